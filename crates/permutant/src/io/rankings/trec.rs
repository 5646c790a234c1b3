//! Search runs: `topic Q0 document rank score tag` as trec_eval reads it, or `{"topic": {"document": score}}` as ranx
//! and pytrec_eval hold it. The scores give the order.

use foldhash::HashSet;
use itertools::Itertools;

use super::dataset_builder::DatasetBuilder;
use super::options::{Better, ReadOptions};
use crate::data::interner::LabelInterner;
use crate::io::table::json::{ValueStream, visit_entries};
use crate::io::text::{Line, Text};
use crate::runtime::message::quote;
use crate::{Error, Result, Unranked};

/// The fields of a line. Any after the sixth are ignored.
struct Fields<'a> {
    topic: &'a str,
    iteration: &'a str,
    document: &'a str,
    rank: &'a str,
    score: &'a str,
    tag: &'a str,
}

impl<'a> Fields<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let [topic, iteration, document, rank, score, tag] = line.split_ascii_whitespace().next_array()?;
        Some(Self { topic, iteration, document, rank, score, tag })
    }
}

/// One retrieved document.
struct Retrieval {
    item: u32,
    tag: u32,
    /// The rank field, which only shows where runs start.
    stated_rank: u32,
    score: f64,
    line: usize,
}

/// The lines of one file.
#[derive(Default)]
struct RunFile {
    /// By the index of the topic's group.
    topics: Vec<Vec<Retrieval>>,
    tags: LabelInterner,
}

pub(super) fn detect(text: &Text) -> bool {
    if text.buffered().trim_start().starts_with('{') {
        return is_json_run(text.buffered());
    }
    let is_number = |field: &str| field.parse::<f64>().is_ok();
    let mut lines = text.peek_lines().filter(|line| !line.starts_with('#')).map_while(Fields::parse).take(3).peekable();
    match lines.peek() {
        Some(first) if first.iteration.eq_ignore_ascii_case("q0") => is_number(first.rank) && is_number(first.score),
        // Any word may stand for Q0. Without it, the other columns must all fit, or this is a table.
        _ => {
            let lines = lines.collect_vec();
            let is_constant = |get_field: for<'a> fn(&Fields<'a>) -> &'a str| lines.iter().map(get_field).all_equal();
            let ranks: Option<Vec<u32>> = lines.iter().map(|fields| fields.rank.parse().ok()).collect();
            let is_counting = ranks.as_ref().is_some_and(|ranks| ranks == &[0, 1, 2] || ranks == &[1, 2, 3]);
            lines.first().is_some_and(|first| first.iteration == "0" || is_counting)
                && ranks.is_some()
                && is_constant(|fields| fields.iteration)
                && lines.iter().all(|fields| is_number(fields.score) && !is_number(fields.tag))
        }
    }
}

/// Whether `sample` starts one object of objects of numbers, and is not another table of that shape: ranks and
/// relevance judgements are integers, and a table of scores has the same keys in every object.
fn is_json_run(sample: &str) -> bool {
    let Some(end) = sample.rfind('}') else { return false };
    let document = format!("{}}}", &sample[..=end]);
    let mut key_lists = vec![];
    let mut has_fraction = false;
    let outcome = visit_entries(&document, |_, topic| {
        let mut keys = vec![];
        let visit = |key: Option<&str>, score: &str| {
            keys.push(key.ok_or("not an object")?.to_owned());
            has_fraction |= score.parse::<f64>().map_err(|_| "not a number")?.fract() != 0.0;
            Ok(())
        };
        visit_entries(topic, visit).map_err(|error| error.to_string())?;
        key_lists.push(keys.into_iter().sorted().collect_vec());
        Ok(())
    });
    let is_only_value = outcome.is_ok_and(|length| document[length..].trim().len() <= 1);
    is_only_value && has_fraction && (key_lists.len() == 1 || !key_lists.iter().all_equal())
}

pub(super) fn read(text: Text, options: &ReadOptions, builder: &mut DatasetBuilder) -> Result<()> {
    let name = text.name.clone();
    builder.begin_file(&name, "trec", Some(Unranked::Below), true)?;
    let mut file = RunFile::default();
    match text.buffered().trim_start().starts_with('{') {
        true => file.read_json(text, builder)?,
        false => file.read_lines(text, builder)?,
    }
    if file.topics.is_empty() {
        return Err(Error::input(&name, None, "the input is empty"));
    }
    let better = options.scores.unwrap_or(Better::High);
    let has_several_runs = file.has_several_runs();
    for (group, retrievals) in file.topics.iter_mut().enumerate() {
        let get_run = |retrieval: &Retrieval| if has_several_runs { retrieval.tag } else { 0 };
        retrievals.sort_by_key(get_run);
        let collector = builder.collector_mut(group);
        for (ballot, run) in retrievals.chunk_by(|first, second| get_run(first) == get_run(second)).enumerate() {
            if let Some(repeated) = run.iter().duplicates_by(|retrieval| retrieval.item).next() {
                let message = "this run retrieves the document twice for the topic; give each run its own file or tag";
                return Err(Error::input(&name, repeated.line, message));
            }
            // Toolkits write one default tag for every run, so only a file's name identifies a run across files.
            let run_name = if has_several_runs { &file.tags[run[0].tag as usize] } else { &name };
            collector.name_open_ballot(ballot, run_name, run[0].line);
            for Retrieval { item, score, line, .. } in run {
                collector.rank_item_on_open_ballot(ballot, *item, better.score_to_rank(*score), *line)?;
            }
        }
        collector.add_open_ballots(|_, _, _| Ok(()))?;
    }
    Ok(())
}

impl RunFile {
    fn read_lines(&mut self, mut text: Text, builder: &mut DatasetBuilder) -> Result<()> {
        while let Some(line) = text.next_line()? {
            if line.text.starts_with('#') {
                continue;
            }
            let Some(fields) = Fields::parse(line.text) else {
                let expected = "topic Q0 document rank score tag";
                return Err(line.input_error(format!("invalid line {}: expected {expected}", quote(line.text))));
            };
            self.add(&fields, line, builder)?;
        }
        builder.notes.append(&mut text.notes);
        Ok(())
    }

    fn read_json(&mut self, text: Text, builder: &mut DatasetBuilder) -> Result<()> {
        let mut values = ValueStream::new(text);
        while let Some((json, number)) = values.next_value()? {
            let mut retrievals = vec![];
            let outcome = visit_entries(&json, |topic, documents| {
                let visit = |document: Option<&str>, score| {
                    let (topic, document) = topic.zip(document).ok_or("found a list")?;
                    retrievals.push((topic.to_owned(), document.to_owned(), score));
                    Ok(())
                };
                visit_entries(documents, visit).map(drop).map_err(|error| error.to_string())
            });
            if outcome.is_err() {
                return Err(Error::input(values.name(), number, r#"expected {"topic": {"document": score}}"#));
            }
            for (topic, document, score) in &retrievals {
                let fields = Fields { topic, iteration: "", document, rank: "", score, tag: "" };
                self.add(&fields, Line { file: values.name(), number, text: score }, builder)?;
            }
        }
        builder.notes.append(&mut values.take_notes());
        Ok(())
    }

    fn add(&mut self, fields: &Fields, line: Line, builder: &mut DatasetBuilder) -> Result<()> {
        let Some(score) = fields.score.parse().ok().filter(|score: &f64| !score.is_nan()) else {
            return Err(line.input_error(format!("invalid score {}: expected a number", quote(fields.score))));
        };
        let group = builder.intern_group(fields.topic);
        self.topics.resize_with(self.topics.len().max(group + 1), Vec::new);
        self.topics[group].push(Retrieval {
            item: builder.collector_mut(group).intern_exact_name(fields.document)?,
            tag: self.tags.intern(fields.tag),
            stated_rank: fields.rank.parse().unwrap_or(0),
            score,
            line: line.number,
        });
        Ok(())
    }

    /// trec_eval takes a file as one run, whatever its tags. Concatenated runs show by repeating a topic's documents,
    /// or its ranks, under different tags.
    fn has_several_runs(&self) -> bool {
        let has_repeat = |get_key: fn(&Retrieval) -> u32| {
            self.topics.iter().any(|retrievals| {
                let distinct: HashSet<_> =
                    retrievals.iter().map(|retrieval| (get_key(retrieval), retrieval.tag)).collect();
                !distinct.iter().map(|(key, _)| key).all_unique()
            })
        };
        let has_tag_per_line = self.tags.len() == self.topics.iter().map(Vec::len).sum::<usize>();
        self.tags.len() > 1
            && (has_repeat(|retrieval| retrieval.item)
                || (!has_tag_per_line && has_repeat(|retrieval| retrieval.stated_rank)))
    }
}
