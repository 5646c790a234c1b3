//! What the text at one position of an order names: an item, tied items, or nothing.

use foldhash::HashSet;
use itertools::Itertools;

use crate::Result;
use crate::io::Row;
use crate::io::rankings::collector::BallotCollector;
use crate::io::rankings::options::Format;
use crate::io::rankings::tables::cells::{CellKind, classify_cell};
use crate::io::rankings::tables::rejection::{Rejection, TableResult};
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::table::TIE_SEPARATOR;
use crate::io::words::{fold_name, is_one_of};
use crate::runtime::message::quote;

/// How the positions of an order are delimited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiting {
    /// A column for each position, so short orders are padded. `A=B` is a tie and `A|B` an overvote.
    Columns,
    /// The same in a typed list, where ` = ` is always a tie.
    TypedColumns,
    /// `A > B = C`.
    Arrows,
    /// The source keeps the names apart, and nothing within one splits it.
    Verbatim,
}

pub(super) struct NameSyntax {
    delimiting: Delimiting,
    /// The folded names that fill a cell on their own. A cell is split at `=` or `|` only beside one of them.
    known_names: HashSet<String>,
    /// The placeholder words of the sample, each with whether it is an item.
    placeholders: Vec<(String, bool)>,
}

/// How a word such as `NA` or `none` occurs in the sample.
struct PlaceholderUsage<'a> {
    text: &'a str,
    row_count: usize,
    is_repeated: bool,
    /// The rows in which it precedes a name.
    ahead_rows: Vec<&'a Row>,
}

impl NameSyntax {
    /// The syntax of the sampled rows, whose positions `get_cells` returns.
    pub fn new<'a>(
        schema: &TableSchema<'a>,
        delimiting: Delimiting,
        get_cells: impl Fn(&'a Row) -> Vec<&'a str>,
    ) -> TableResult<Self> {
        let mut syntax = Self { delimiting, known_names: HashSet::default(), placeholders: vec![] };
        let orders = schema.rows.iter().map(|&row| {
            let parts = get_cells(row).into_iter().flat_map(|cell| syntax.split_ties(cell));
            (row, parts.filter(|part| !matches!(classify_cell(part), CellKind::Empty | CellKind::Mark)).collect_vec())
        });
        let orders = orders.filter(|(_, parts)| !parts.is_empty()).collect_vec();
        let is_name = |part: &&str| classify_cell(part) == CellKind::Name;
        let names: HashSet<&str> = orders.iter().flat_map(|(_, parts)| parts).copied().filter(is_name).collect();
        let are_numeric = names.iter().all(|name| name.parse::<f64>().is_ok());
        let usages = find_placeholders(&orders);
        let has_under = usages.iter().any(|usage| usage.text.eq_ignore_ascii_case("under"));
        for usage in usages {
            let is_in_every_order =
                usage.row_count == orders.len() && orders.iter().all(|(_, parts)| parts.len() > names.len());
            let is_item = match usage.ahead_rows.first() {
                _ if usage.is_repeated && 2 * usage.ahead_rows.len() <= usage.row_count => false,
                None => {
                    syntax.is_item_by_default(usage.text) || (are_numeric && is_in_every_order && usage.text == "0")
                }
                Some(_) if !usage.is_repeated && (is_in_every_order || !syntax.is_padded()) => true,
                Some(_) if are_numeric => usage.text == "0",
                Some(_)
                    if is_one_of(&fold_name(usage.text), "under|over")
                        && 4 * usage.row_count <= orders.len().max(4) =>
                {
                    false
                }
                Some(_) if usage.text.eq_ignore_ascii_case("over") && has_under => false,
                Some(_) if schema.options.format == Some(Format::Orders) => true,
                Some(row) => {
                    let message = format!(
                        "{} could be an item or an empty position; if the latter, empty its cells",
                        quote(usage.text)
                    );
                    let suggestion = schema.suggest("it is an item", |options| options.format = Some(Format::Orders));
                    return Err(Rejection::from(row.input_error(message)).with_suggestions([suggestion]));
                }
            };
            syntax.placeholders.push((usage.text.into(), is_item));
        }
        if syntax.is_padded() {
            syntax.known_names = names.into_iter().filter(|name| !name.contains(['=', '|'])).map(fold_name).collect();
        }
        Ok(syntax)
    }

    fn is_padded(&self) -> bool {
        matches!(self.delimiting, Delimiting::Columns | Delimiting::TypedColumns)
    }

    /// Whether a placeholder word is an item if the sample has no evidence.
    fn is_item_by_default(&self, word: &str) -> bool {
        !self.is_padded() && (classify_cell(word) == CellKind::Filler || word.eq_ignore_ascii_case("na"))
    }

    /// The parts of a cell between its unambiguous tie separators.
    pub fn split_ties<'a>(&self, cell: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let separator = match self.delimiting {
            Delimiting::Arrows => "=",
            Delimiting::TypedColumns => " = ",
            Delimiting::Columns | Delimiting::Verbatim => TIE_SEPARATOR,
        };
        cell.split(separator).map(str::trim)
    }

    /// Ranks the items in one cell at `position`, and counts the marks that name none.
    #[inline]
    pub fn rank_cell(&self, cell: &str, position: usize, count: f64, collector: &mut BallotCollector) -> Result<()> {
        // Few cells have a separator, and one pass over the bytes costs far less than splitting.
        if !cell.bytes().fold(false, |found, byte| found | matches!(byte, b'=' | b'|' | 0x1f)) {
            return self.rank_name(cell, position, count, collector);
        }
        for part in self.split_ties(cell) {
            let is_known =
                |name: &str| self.known_names.contains(&fold_name(name)) || collector.names.contains(name.trim());
            // `Oak=3` is an item with a score, not a tie.
            let is_plausible = |name: &str| is_known(name) || name.trim().parse::<f64>().is_err();
            let joins_items =
                |separator| self.is_padded() && part.contains(separator) && part.split(separator).any(is_known);
            if joins_items('|') {
                collector.skip_marks(part, count);
            } else if joins_items('=') && part.split('=').all(is_plausible) {
                part.split('=').try_for_each(|name| self.rank_name(name.trim(), position, count, collector))?;
            } else {
                self.rank_name(part, position, count, collector)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn rank_name(&self, name: &str, position: usize, count: f64, collector: &mut BallotCollector) -> Result<()> {
        let is_item = match classify_cell(name) {
            CellKind::Empty => return Ok(()),
            CellKind::Name => true,
            CellKind::Mark => false,
            CellKind::Missing | CellKind::Filler => {
                let known = self.placeholders.iter().find(|(word, _)| word.eq_ignore_ascii_case(name));
                known.map_or_else(|| self.is_item_by_default(name), |&(_, is_item)| is_item)
            }
        };
        if is_item {
            let item = collector.intern_typed_name(name)?;
            collector.rank_item(item, position as f64);
        } else {
            collector.skip_marks(name, count);
        }
        Ok(())
    }
}

fn find_placeholders<'a>(orders: &[(&'a Row, Vec<&'a str>)]) -> Vec<PlaceholderUsage<'a>> {
    let mut usages: Vec<PlaceholderUsage> = vec![];
    for (row, parts) in orders {
        let last_name = parts.iter().rposition(|part| classify_cell(part) == CellKind::Name);
        let words = parts.iter().enumerate().filter(|(_, part)| classify_cell(part) != CellKind::Name).collect_vec();
        for &(position, &text) in words.iter().unique_by(|(_, word)| word.to_ascii_lowercase()) {
            let index = usages.iter().position(|usage| usage.text.eq_ignore_ascii_case(text)).unwrap_or(usages.len());
            if index == usages.len() {
                usages.push(PlaceholderUsage { text, row_count: 0, is_repeated: false, ahead_rows: vec![] });
            }
            let usage = &mut usages[index];
            usage.row_count += 1;
            usage.is_repeated |= words.iter().filter(|(_, word)| word.eq_ignore_ascii_case(text)).nth(1).is_some();
            usage.ahead_rows.extend(last_name.is_some_and(|last| position < last).then_some(row));
        }
    }
    usages
}
