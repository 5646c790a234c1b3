//! Decompresses and parses rows on a second thread, while the caller interprets earlier ones.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use super::reader::RowReader;
use super::row::{Row, RowBatch};
use crate::Result;

/// Small enough to remain in cache between the threads.
const BATCH_BYTES: usize = 1 << 17;
const QUEUE_LENGTH: usize = 4;

enum Message {
    Rows(RowBatch),
    /// The reader's notes, or its error.
    End(Result<Vec<String>>),
}

struct Prefetcher {
    receiver: Receiver<Message>,
    thread: Option<JoinHandle<()>>,
    batch: RowBatch,
    notes: Vec<String>,
}

/// Replaces `reader` by one that reads ahead, unless there is only one core or no thread can be started.
pub(super) fn start_prefetch(reader: &mut Box<dyn RowReader>, file: &str) {
    if !thread::available_parallelism().is_ok_and(|count| count.get() > 1) {
        return;
    }
    let (sender, receiver) = sync_channel(QUEUE_LENGTH);
    let (reader_sender, reader_receiver) = sync_channel(1);
    let row = Row::new(file);
    let run = move || _ = reader_receiver.recv().map(|reader| send_rows(reader, row, &sender));
    if let Ok(thread) = thread::Builder::new().name("permutant-reader".into()).spawn(run) {
        let prefetcher = Prefetcher { receiver, thread: Some(thread), batch: RowBatch::default(), notes: vec![] };
        _ = reader_sender.send(std::mem::replace(reader, Box::new(prefetcher)));
    }
}

/// Stops early if the receiver is dropped.
fn send_rows(mut reader: Box<dyn RowReader>, mut row: Row, sender: &SyncSender<Message>) {
    let mut batch = RowBatch::default();
    let outcome = loop {
        match reader.read_row(&mut row) {
            Ok(true) => batch.push(&row),
            outcome => break outcome.map(|_| reader.take_notes()),
        }
        if batch.byte_count() >= BATCH_BYTES {
            let next_batch = RowBatch::with_capacity_of(&batch);
            if sender.send(Message::Rows(std::mem::replace(&mut batch, next_batch))).is_err() {
                return;
            }
        }
    };
    _ = sender.send(Message::Rows(batch));
    _ = sender.send(Message::End(outcome));
}

impl RowReader for Prefetcher {
    fn read_row(&mut self, row: &mut Row) -> Result<bool> {
        while !self.batch.pop_front(row) {
            match self.receiver.recv() {
                Ok(Message::Rows(batch)) => self.batch = batch,
                Ok(Message::End(notes)) => {
                    self.notes = notes?;
                    return Ok(false);
                }
                // A panic must not pass for the end of the table.
                Err(_) => match self.thread.take().map(JoinHandle::join) {
                    Some(Err(payload)) => std::panic::resume_unwind(payload),
                    _ => return Ok(false),
                },
            }
        }
        Ok(true)
    }

    fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }
}
