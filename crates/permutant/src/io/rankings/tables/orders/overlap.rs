//! How names recur among the sampled rows. In rankings, the same names occur at different positions.

use foldhash::HashMap;
use itertools::Itertools;

use crate::io::rankings::options::Format;
use crate::io::rankings::tables::cells::{CellKind, classify_cell};
use crate::io::rankings::tables::rejection::TableResult;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::words::{fold_name, normalize_name};
use crate::runtime::message::quote;

/// With fewer rows, a column may share no name with the others by chance.
const MIN_ROW_COUNT: usize = 4;

pub(in super::super) struct Overlap<'a> {
    /// Each row's names, as a position and an index into `names`.
    rows: Vec<Vec<(usize, usize)>>,
    names: Vec<NameStatistics<'a>>,
}

struct NameStatistics<'a> {
    text: &'a str,
    count: usize,
    first_position: usize,
    has_moved: bool,
}

impl<'a> Overlap<'a> {
    /// The statistics of rows of positions of names. Marks and blanks are left out.
    pub fn new(schema: &TableSchema, rows: impl Iterator<Item: Iterator<Item: IntoIterator<Item = &'a str>>>) -> Self {
        let normalize = if schema.options.case_sensitive { normalize_name } else { fold_name };
        let mut spellings: HashMap<&str, usize> = HashMap::default();
        let mut keys: HashMap<String, usize> = HashMap::default();
        let mut names: Vec<NameStatistics> = vec![];
        let mut count_name = |(position, text): (usize, &'a str)| {
            let index = *spellings.entry(text).or_insert_with(|| *keys.entry(normalize(text)).or_insert(names.len()));
            if index == names.len() {
                names.push(NameStatistics { text, count: 0, first_position: position, has_moved: false });
            }
            names[index].count += 1;
            names[index].has_moved |= names[index].first_position != position;
            (position, index)
        };
        let rows = rows.map(|row| {
            let cells =
                row.enumerate().flat_map(|(position, names)| names.into_iter().map(move |name| (position, name)));
            cells.filter(|(_, name)| classify_cell(name) == CellKind::Name).map(&mut count_name).collect_vec()
        });
        let rows = rows.filter(|row| !row.is_empty()).collect();
        Self { rows, names }
    }

    /// Whether a name occurs at two positions.
    pub fn has_moving_name(&self) -> bool {
        self.names.iter().any(|name| name.has_moved)
    }

    /// Whether each position always has the same name.
    pub fn is_unanimous(&self) -> bool {
        self.names.iter().map(|name| name.first_position).all_unique()
    }

    /// Whether a name occurs twice, on average.
    pub fn are_names_recurring(&self) -> bool {
        2 * self.names.len() <= self.rows.iter().map(Vec::len).sum()
    }

    /// Whether more than half of the rows, and at least two, have a name twice.
    pub fn do_most_rows_repeat_a_name(&self) -> bool {
        let count = self.rows.iter().filter(|row| !row.iter().map(|&(_, name)| name).all_unique()).count();
        count > 1 && 2 * count > self.rows.len()
    }

    /// A position with names of its own, while the other positions share theirs. Most rows fill it with various names,
    /// or it is detached from the list by an empty position.
    fn find_unrelated_position(&self) -> Option<usize> {
        let entries = self.rows.iter().flatten();
        let by_position = entries.map(|&(position, name)| (position, name)).into_group_map();
        let (unrelated, related): (Vec<_>, Vec<_>) =
            by_position.iter().partition(|(_, names)| names.iter().all(|&name| !self.names[name].has_moved));
        let related_names = related.iter().flat_map(|(_, names)| names.iter()).collect_vec();
        let is_evident = self.rows.len() >= MIN_ROW_COUNT
            && 2 * related_names.iter().unique().count() <= related_names.len()
            && (!related.is_empty() || self.rows.len() >= 2 * MIN_ROW_COUNT);
        let has_position = |row: &[(usize, usize)], position| row.iter().any(|&(other, _)| other == position);
        let is_detached = |position: usize| match position.checked_sub(1) {
            Some(previous) => self.rows.iter().any(|row| has_position(row, position) && !has_position(row, previous)),
            None => 2 * self.rows.iter().filter(|row| has_position(row, 0)).count() < self.rows.len(),
        };
        let is_varied = |names: &[usize]| 4 * names.len() >= 3 * self.rows.len() && !names.iter().all_equal();
        let sorted = unrelated.into_iter().filter(|_| is_evident).sorted();
        // Only the two ends are searched for gaps, since long lists have many positions.
        let last = by_position.keys().copied().max()?;
        sorted.map(|(&position, names)| (position, names)).find_map(|(position, names)| {
            (is_varied(names) || ([0, last].contains(&position) && is_detached(position))).then_some(position)
        })
    }

    /// A name that follows others and then repeats in several rows, and that never precedes another name.
    fn find_padding(&self) -> Option<&'a str> {
        let mut padded_row_counts = vec![0; self.names.len()];
        let mut is_ahead = vec![false; self.names.len()];
        for row in &self.rows {
            for ((_, name), (_, next)) in row.iter().tuple_windows() {
                is_ahead[*name] |= name != next;
            }
            if let [(_, first), .., (_, previous), (_, last)] = row[..] {
                padded_row_counts[last] += usize::from(previous == last && first != last);
            }
        }
        (0..self.names.len())
            .find(|&name| padded_row_counts[name] > 1 && !is_ahead[name])
            .map(|name| self.names[name].text)
    }
}

/// Rejects one of the `columns` whose names are unrelated to the others', unless `--columns` vouches for it.
pub(super) fn check_unrelated_column(schema: &TableSchema, overlap: &Overlap, columns: &[usize]) -> TableResult<()> {
    let Some(position) = overlap.find_unrelated_position().filter(|_| schema.options.table.columns.is_none()) else {
        return Ok(());
    };
    let name = schema.quote_columns([columns[position]]);
    let rejection = schema.reject(format!("{name} shares no name with the other positions, so it may not be one"));
    let all = schema.suggest("it is one", |options| options.table.columns = Some("all".into()));
    Err(rejection.with_suggestions([schema.suggest_without("it is not", columns[position]), all]))
}

/// Rejects an unknown word that pads the ballots, unless `--format` vouches for it.
pub(super) fn check_padding(schema: &TableSchema, overlap: &Overlap) -> TableResult<()> {
    let Some(name) = overlap.find_padding().filter(|_| schema.options.format.is_none()) else { return Ok(()) };
    let message = format!("{} only fills the ends of ballots, so it looks like padding; empty its cells", quote(name));
    let suggestion = schema.suggest("it is an item", |options| options.format = Some(Format::Orders));
    Err(schema.reject(message).with_suggestions([suggestion]))
}
