//! A whole order in one cell: Microsoft Forms' `a;b;c;`, Typeform's `a,b,c`, a typed `a > b = c`, or a JSON list.

use foldhash::{HashMap, HashSet};
use itertools::{Either, Itertools};

use super::name_syntax::{Delimiting, NameSyntax};
use super::typed_lists::{check_typed_lists, reject_unnamed_numbers};
use crate::Unranked;
use crate::io::Row;
use crate::io::rankings::options::Format;
use crate::io::rankings::tables::cells::is_blank;
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::layout::{Layout, assign_roles};
use crate::io::rankings::tables::rejection::TableResult;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::RANKS;
use crate::io::rankings::tables::voter_columns::VoterColumns;
use crate::io::table::RANK_SEPARATOR;
use crate::io::words::is_one_of;
use crate::runtime::message::quote;

/// Longer parts are prose, not names.
const MAX_NAME_LENGTH: usize = 300;
/// Two names that are adjacent in so many distinct orders are not so by chance.
const MIN_ADJACENT_ORDER_COUNT: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// Between the elements of a list in JSON or in memory.
    List,
    Arrow,
    Semicolon,
    Comma,
    /// A comma without a space after it. Typeform does not escape the commas within names.
    TightComma,
}

impl Separator {
    fn as_str(self) -> &'static str {
        match self {
            Self::List => RANK_SEPARATOR,
            Self::Arrow => ">",
            Self::Semicolon => ";",
            Self::Comma | Self::TightComma => ",",
        }
    }

    #[inline]
    fn split(self, cell: &str) -> impl Iterator<Item = &str> {
        let parts = match self {
            Self::TightComma => {
                let ends = cell.match_indices(',').map(|(offset, _)| offset);
                let ends = ends.filter(|&offset| !cell[offset + 1..].starts_with(' ')).chain([cell.len()]);
                Either::Left(ends.scan(0, |start, end| Some(&cell[std::mem::replace(start, end + 1)..end])))
            }
            _ => Either::Right(cell.split(self.as_str())),
        };
        parts.map(str::trim).filter(|part| !part.is_empty())
    }
}

/// Whether a cell of the `first` row is an order, some of whose names recur in the `body` below it.
pub(in super::super) fn is_packed_order(first: &Row, column: usize, body: &[Row]) -> bool {
    let separators = [Separator::List, Separator::Arrow, Separator::Semicolon].into_iter();
    separators.filter(|separator| first[column].contains(separator.as_str())).any(|separator| {
        let names: HashSet<_> = separator.split(&first[column]).collect();
        body.iter().any(|row| separator.split(&row[column]).any(|name| names.contains(name)))
    })
}

/// What separates the names in a column, if it holds orders.
fn find_separator(schema: &TableSchema, column: &ColumnProfile) -> Option<Separator> {
    let cells = schema.rows.iter().map(|row| &row[column.index]).filter(|cell| !is_blank(cell)).collect_vec();
    let is_common =
        |separator: &Separator| 3 * cells.iter().filter(|cell| cell.contains(separator.as_str())).count() > cells.len();
    let mut separator =
        [Separator::List, Separator::Arrow, Separator::Semicolon, Separator::Comma].into_iter().find(is_common)?;
    let has_rank_name = is_one_of(&column.key, RANKS);
    let has_commas = separator == Separator::Comma;
    if !has_commas && (schema.columns.len() == 1 || has_rank_name) {
        return Some(separator);
    }
    let count_names = |separator: Separator| cells.iter().flat_map(|cell| separator.split(cell)).unique().count();
    if has_commas
        && cells.iter().any(|cell| Separator::TightComma.split(cell).nth(1).is_some())
        && count_names(Separator::TightComma) < count_names(Separator::Comma)
    {
        separator = Separator::TightComma;
    }
    let orders = cells.iter().map(|cell| separator.split(cell).collect_vec()).collect_vec();
    let names: HashSet<_> = orders.iter().flatten().collect();
    let steps: HashSet<(_, _)> = orders.iter().flat_map(|order| order.iter().tuple_windows()).collect();
    // Comments have such separators too, but their parts are long or do not recur.
    let are_short = names.iter().all(|name| name.len() < MAX_NAME_LENGTH);
    let are_recurring = 4 * names.len() <= 3 * orders.iter().map(Vec::len).sum::<usize>();
    // Checkboxes and tags are exported alike, but they omit items and keep one order.
    let is_reordered = steps.iter().any(|&(a, b)| a != b && steps.contains(&(b, a)));
    let is_complete = orders.iter().all(|order| order.len() == names.len());
    let is_varied = !orders.iter().all_equal();
    let is_ranking = if has_commas {
        // Commas occur in names too, so the parts must change positions, under a header that is not an order itself.
        let has_header = separator.split(schema.table.header().get(column.index)?).any(|part| !names.contains(&part));
        has_header && ((is_complete && is_varied) || (has_rank_name && is_reordered))
    } else {
        let is_only_answer = separator != Separator::Semicolon && schema.columns.len() == 2;
        (is_complete && (cells[0].ends_with(';') || is_varied)) || (are_recurring && (is_reordered || is_only_answer))
    };
    (are_short && is_ranking).then_some(separator)
}

/// Two parts that always occur together, and so are probably one name that contains the separator.
fn find_split_name(orders: &[Vec<&str>]) -> Option<String> {
    let distinct = orders.iter().unique().collect_vec();
    let counts = distinct.iter().copied().flatten().counts();
    let mut positions: HashMap<(&&str, &&str), Vec<usize>> = HashMap::default();
    for (position, pair) in distinct.iter().flat_map(|order| order.iter().tuple_windows().enumerate()) {
        positions.entry(pair).or_default().push(position);
    }
    let is_split = |((first, second), positions): &(&(&&str, &&str), &Vec<usize>)| {
        let is_continuation = first.starts_with(char::is_uppercase) && second.starts_with(char::is_lowercase);
        [first, second].iter().all(|part| counts[*part] == positions.len())
            && !positions.iter().all_equal()
            && (is_continuation || positions.len() >= MIN_ADJACENT_ORDER_COUNT)
    };
    positions.iter().filter(is_split).map(|((first, second), _)| format!("{first}, {second}")).min()
}

pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    if schema.table.separator() == Some(b'>') || schema.has_list_rows() {
        return Ok(None);
    }
    let text_columns = schema.columns.iter().filter(|column| column.is_text);
    let candidates =
        text_columns.filter_map(|column| Some((column.index, find_separator(schema, column)?))).collect_vec();
    let (column, separator) = match candidates[..] {
        [] => return Ok(None),
        [candidate] => candidate,
        _ => {
            let names = schema.quote_columns(candidates.iter().map(|&(column, _)| column));
            let select = |&(column, _)| {
                schema.suggest("", |options| options.table.columns = Some(schema.format_columns([column])))
            };
            let rejection = schema.reject(format!("{names} each hold orders; pick one with `--columns`"));
            return Err(rejection.with_suggestions(candidates.iter().take(3).map(select)));
        }
    };
    if !schema.has_header() {
        // Only the voters' labels stand beside an order. Other names mean that `x>5` is a name too.
        let mut others = schema.columns.iter().filter(|other| other.index != column);
        if others.clone().any(|other| other.is_text && other.distinct_count < schema.rows.len()) {
            return Ok(None);
        } else if let Some(numbers) = others.find(|other| other.is_numeric() && !other.is_row_number()) {
            return Err(reject_unnamed_numbers(schema, numbers.index));
        }
    }
    let delimiting = if separator == Separator::Arrow { Delimiting::Arrows } else { Delimiting::Verbatim };
    let syntax = NameSyntax::new(schema, delimiting, |row| split_cell(separator, &row[column]).collect())?;
    if schema.options.format.is_none() {
        check_names(schema, column, separator, &syntax)?;
    }

    let voters = VoterColumns::for_ballots(schema, schema.find_count_column(|_| true)?, &[column]);
    let is_choice_export = separator == Separator::Semicolon;
    Ok(Some(Layout {
        format: if is_choice_export { "choices" } else { "orders" },
        unranked: is_choice_export.then_some(Unranked::Below),
        roles: voters.extend_roles(assign_roles([(&[column], "order")])),
        options: &["--count", "--voter", "--depth"],
        is_conclusive: false,
        read: Box::new(move |rows, builder| {
            voters.read_ballots(rows, builder, |row, _, count, collector| {
                let mut parts = split_cell(separator, &row[column]).enumerate();
                Ok(parts.try_for_each(|(position, part)| syntax.rank_cell(part, position, count, collector))?)
            })
        }),
    }))
}

/// The positions of the order in `cell`. A missing value has none.
#[inline]
fn split_cell(separator: Separator, cell: &str) -> impl Iterator<Item = &str> {
    separator.split(if is_blank(cell) { "" } else { cell })
}

fn check_names(schema: &TableSchema, column: usize, separator: Separator, syntax: &NameSyntax) -> TableResult<()> {
    let positions = schema.rows.iter().map(|row| split_cell(separator, &row[column]));
    let orders = positions.map(|parts| parts.flat_map(|part| syntax.split_ties(part)).collect_vec()).collect_vec();
    let name = schema.quote_columns([column]);
    let (message, condition) = match separator {
        Separator::Arrow => return check_typed_lists(schema, &schema.rows.iter().copied().zip(orders).collect_vec()),
        _ if orders.iter().flatten().all(|name| name.parse::<f64>().is_ok()) => {
            (format!("the numbers in {name} could be ranks or items"), "they are items, best first")
        }
        Separator::Comma | Separator::Semicolon if let Some(joined) = find_split_name(&orders) => (
            format!("{} in {name} could be one item or two; remove the separator from its name", quote(&joined)),
            "it is two",
        ),
        _ => return Ok(()),
    };
    Err(schema
        .reject(message)
        .with_suggestions([schema.suggest(condition, |options| options.format = Some(Format::Orders))]))
}
