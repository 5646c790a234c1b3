//! Many independent problems, each solved as if it were alone.

use std::sync::Mutex;
use std::thread;

use itertools::Itertools;

use crate::{Result, Run, RunOptions, Watcher};

/// Problems with up to this many items or rows gain more from running side by side than from sharing threads.
const MOST_TINY: usize = 20;
/// The answers that a thread may have waiting for their turn.
const BATCH: usize = 128;

impl RunOptions {
    /// Solves each of the `groups` with the same seed and a clock of its own, and hands on the results in order.
    ///
    /// `size` counts a group's items or rows. The first error from `then` ends the work.
    pub fn start_each<G: Send, T: Send>(
        &self,
        watcher: &dyn Watcher,
        groups: Vec<G>,
        size: impl Fn(&G) -> usize,
        solve: impl Fn(G, &Run) -> Result<T> + Sync,
        mut then: impl FnMut(Result<T>) -> Result<()>,
    ) -> Result<()> {
        let threads = if groups.len() > 1 { self.start(watcher, |_| Ok(rayon::current_num_threads()))? } else { 1 };
        let mut groups = groups.into_iter().peekable();
        while let Some(first) = groups.next() {
            let most = if size(&first) <= MOST_TINY { BATCH * threads } else { 1 };
            let others = groups.peeking_take_while(|group| size(group) <= MOST_TINY).take(most - 1);
            let batch = [first].into_iter().chain(others).collect_vec();
            if batch.len() >= 2 * threads {
                self.side_by_side(watcher, batch, threads, &solve)?.into_iter().try_for_each(&mut then)?;
            } else {
                batch.into_iter().try_for_each(|group| then(self.start(watcher, |run| solve(group, run))))?;
            }
        }
        Ok(())
    }

    /// Each thread is a pool of its own. In a shared pool, a group's clock would run on while its thread stole others.
    fn side_by_side<G: Send, T: Send>(
        &self,
        watcher: &dyn Watcher,
        batch: Vec<G>,
        threads: usize,
        solve: &(impl Fn(G, &Run) -> Result<T> + Sync),
    ) -> Result<Vec<Result<T>>> {
        let queue = Mutex::new(batch.into_iter().enumerate());
        let work = || {
            Self { threads: Some(1), ..*self }.start(watcher, |_| {
                let taken = std::iter::from_fn(|| queue.lock().expect("taking a group cannot panic").next());
                Ok(taken.map(|(index, group)| (index, solve(group, &Run::new(self, watcher)))).collect_vec())
            })
        };
        let solved: Vec<_> = thread::scope(|scope| {
            let workers = Vec::from_fn(threads, |_| scope.spawn(work));
            let joined = workers
                .into_iter()
                .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.flatten_ok().try_collect()
        })?;
        Ok(solved.into_iter().sorted_by_key(|(index, _)| *index).map(|(_, result)| result).collect())
    }
}
