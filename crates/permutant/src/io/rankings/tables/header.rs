//! Whether a table starts with a header. Mistaking a ballot for one would lose it, and the reverse would invent items.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::cells::{has_number, is_blank, parse_worded_rank};
use super::orders::packed::is_packed_order;
use super::rank_checks::are_ranks;
use super::vocabulary::{KeyPair, SIDES, find_paired_keys, is_column_name};
use crate::Result;
use crate::io::rankings::options::{Format, ReadOptions};
use crate::io::words::{fold_name, normalize_header};
use crate::io::{Row, Table};
use crate::runtime::message::quote_list;

/// Takes the rows that name the columns, if there are any.
pub(super) fn take_header(table: &mut Table, options: &ReadOptions) -> Result<()> {
    let export = [find_qualtrics_header, find_dominion_header, find_stacked_header, find_grouped_header]
        .iter()
        .find_map(|find| find(table));
    if let Some(MultiRowHeader { row_count, names }) = export {
        (0..row_count).for_each(|_| table.take_header());
        table.skip_row_if(has_import_ids);
        table.set_header(names);
    } else if table.has_header().map_or_else(|| detect_header(table, options), Ok)? {
        table.take_header();
    }
    Ok(())
}

struct MultiRowHeader {
    row_count: usize,
    names: Vec<String>,
}

/// Qualtrics puts codes in the first row, the questions in the second, and in current CSV its own IDs in the third.
fn find_qualtrics_header(table: &Table) -> Option<MultiRowHeader> {
    let [codes, questions, body @ ..] = table.sample_rows() else { return None };
    let is_response_id = |(code, question): (&str, &str)| {
        code != question && [code, question].map(normalize_header) == ["response id"; 2]
    };
    let is_legacy = &codes[0] == "V1" && &questions[0] == "ResponseID";
    if !is_legacy
        && !body.first().is_some_and(has_import_ids)
        && !codes.cells().zip(questions.cells()).any(is_response_id)
    {
        return None;
    }
    let mut names = questions.cells().map(String::from).collect_vec();
    // The legacy export joins a question and an item with a bare hyphen, which either may contain too.
    let columns = (0..names.len()).filter_map(|column| Some((codes[column].rsplit_once('_')?.0, column)));
    for columns in columns.into_group_map().into_values().filter(|columns| columns.len() > 1) {
        let first = &questions[columns[0]];
        let is_shared = |prefix: &str| columns.iter().all(|&column| questions[column].starts_with(prefix));
        let hyphen = first.rmatch_indices('-').map(|(offset, _)| offset).find(|&offset| is_shared(&first[..=offset]));
        if let Some(offset) = hyphen.filter(|_| is_legacy) {
            columns.into_iter().for_each(|column| names[column].replace_range(offset..=offset, " - "));
        }
    }
    Some(MultiRowHeader { row_count: 2, names })
}

fn has_import_ids(row: &Row) -> bool {
    row.cells().any(|cell| cell.starts_with('{') && cell.contains("ImportId"))
}

/// Dominion's CSV has a row of contests, a row such as `Oak(2)` of candidates and ranks, and a row of parties that
/// also names the metadata. The names become `contest:rank:candidate`.
fn find_dominion_header(table: &Table) -> Option<MultiRowHeader> {
    let rows = table.sample_rows();
    let row_count = 1 + rows.iter().take(4).position(|row| &row[0] == "CvrNumber")?;
    let [.., contests, candidates, metadata] = &rows[..row_count] else { return None };
    let get_name = |column: usize| match candidates[column].strip_suffix(')').and_then(|name| name.rsplit_once('(')) {
        Some((candidate, rank)) => format!("{}:{rank}:{candidate}", contests[column].replace(':', " ")),
        None if candidates[column].is_empty() => metadata[column].into(),
        None => format!("{} - {}", &contests[column], &candidates[column]),
    };
    Some(MultiRowHeader {
        row_count,
        names: Vec::from_fn(candidates.cell_count().max(metadata.cell_count()), get_name),
    })
}

/// Two rows, whose upper cells each span several columns of numbers, as SurveyMonkey's do.
fn find_stacked_header(table: &Table) -> Option<MultiRowHeader> {
    let [upper, lower, body @ ..] = table.sample_rows() else { return None };
    let column_count = upper.cell_count().max(lower.cell_count());
    let is_spanned = |column| upper[column].is_empty() && !is_blank(&lower[column]) && is_mostly(body, column, true);
    let has_only_words =
        |row: &Row| (0..column_count).all(|column| !row.is_number(column) && parse_worded_rank(&row[column]).is_none());
    if !has_only_words(upper) || !has_only_words(lower) || !(1..column_count).any(is_spanned) {
        return None;
    }
    // Where the lower row names every column, the upper one only groups them.
    let is_grouping = (0..column_count).all(|column| upper[column].is_empty() || !lower[column].is_empty());
    let mut question = "";
    let get_name = |column: usize| {
        question = if upper[column].is_empty() { question } else { &upper[column] };
        match &lower[column] {
            "" => upper[column].into(),
            name if is_grouping || question.is_empty() => name.into(),
            name => format!("{question} - {name}"),
        }
    };
    Some(MultiRowHeader { row_count: 2, names: Vec::from_fn(column_count, get_name) })
}

/// A row of known column names, below a sparse row that only groups them.
fn find_grouped_header(table: &Table) -> Option<MultiRowHeader> {
    let [upper, lower, body @ ..] = table.sample_rows() else { return None };
    let columns = 0..lower.cell_count();
    let is_sparse = !upper[0].is_empty() && columns.clone().any(|column| upper[column].is_empty());
    if table.has_header().is_some() || !is_sparse || body.is_empty() || upper.cells().any(is_column_name) {
        return None;
    }
    let known_count = lower.cells().filter(|cell| is_column_name(cell)).count() + find_side_columns(lower).len();
    let is_unique = |column: usize| !lower[column].is_empty() && body.iter().all(|row| row[column] != lower[column]);
    let names = lower.cells().map(String::from).collect();
    (known_count > 1 && columns.clone().all(is_unique)).then_some(MultiRowHeader { row_count: 2, names })
}

/// Whether the first row names the columns.
fn detect_header(table: &Table, options: &ReadOptions) -> Result<bool> {
    let [first, body @ ..] = table.sample_rows() else { return Ok(false) };
    let filled = (0..first.cell_count()).filter(|&column| !is_blank(&first[column]));
    let (number_columns, word_columns): (Vec<_>, Vec<_>) = filled.partition(|&column| has_number(first, column));
    if table.separator() == Some(b'>') || word_columns.iter().any(|&column| is_packed_order(first, column, body)) {
        return Ok(false);
    }
    let (copies, mut others): (Vec<_>, Vec<_>) = body.iter().partition(|row| row.cells().eq(first.cells()));
    // The headers of joined files may differ in order and letter case.
    let sort_cells = |row: &Row| row.cells().map(str::to_ascii_lowercase).sorted().collect_vec();
    if !find_side_columns(first).is_empty() || word_columns.iter().any(|&column| is_column_name(&first[column])) {
        let names = sort_cells(first);
        let rest = others.iter().copied().filter(|row| sort_cells(row) != names).collect_vec();
        others = if 2 * rest.len() > others.len() { rest } else { others };
    }
    let has_numbers = |column| is_mostly(others.iter().copied(), column, true);
    let has_text = |column| is_mostly(others.iter().copied(), column, false);
    let is_sequence = |columns: &[usize]| {
        (0..2).any(|start| columns.iter().zip(start..).all(|(&column, number)| first[column].parse() == Ok(number)))
    };
    let is_numbered = number_columns.len() > 1 && is_sequence(&number_columns);
    if is_numbered && word_columns.len() < 2 && number_columns.iter().all(|&column| has_text(column)) {
        return Ok(true);
    } else if word_columns.is_empty() {
        // No name stands above the rows' labels, or above the index that pandas writes.
        let is_index = || {
            others.iter().zip(0..).all(|(row, index)| row[0].parse() == Ok(index) || row[0].parse() == Ok(index + 1))
        };
        let starts_at_zero = || first.cells().skip(1).zip(0..).all(|(cell, number)| cell.parse() == Ok(number));
        return Ok(
            first[0].is_empty() && (has_text(0) || starts_at_zero() || (is_numbered && others.len() > 2 && is_index()))
        );
    }

    let names = NameOccurrences::new(&others);
    let (recurring, unique): (Vec<usize>, Vec<usize>) =
        word_columns.iter().partition(|&&column| names.contains(&first[column]));
    let is_matrix = word_columns.len() > 1 && word_columns.iter().all(|&column| column == 0 || has_numbers(column));
    let is_evidence = |&column: &usize| is_column_name(&first[column]) || has_numbers(column);
    if !others.is_empty() && (is_matrix || unique.iter().any(is_evidence) || names.has_side_names(first, &unique)) {
        return Ok(true);
    }
    // A ballot shares about as many of its names with the others as they do with each other.
    let recurring_fraction = recurring.len() as f64 / word_columns.len() as f64;
    if recurring_fraction > 0.5 * names.recurring_fraction || !copies.is_empty() {
        return Ok(false);
    } else if number_columns.iter().any(|&column| has_numbers(column)) {
        return is_numbered_header(first, &number_columns);
    }
    let mut named_columns = options.table.columns.iter().chain(&options.table.by).chain(&options.voter);
    Ok(options.format != Some(Format::Orders)
        || named_columns.any(|name| name != "none" && table.find_columns(name, "").is_err())
        || (recurring.is_empty() && names.recurring_fraction >= 0.5))
}

/// The names in the rows below the first.
struct NameOccurrences {
    /// The columns in which each folded name occurs, with repetitions.
    columns: HashMap<String, Vec<usize>>,
    /// The fraction of the occurrences whose name occurs more than once.
    recurring_fraction: f64,
}

impl NameOccurrences {
    fn new(rows: &[&Row]) -> Self {
        let cells = rows.iter().flat_map(|row| row.cells().zip(0..)).filter(|(cell, _)| !cell.is_empty());
        let mut columns: HashMap<String, Vec<usize>> = HashMap::default();
        for (cell, cell_columns) in cells.into_group_map().into_iter().filter(|(cell, _)| cell.parse::<f64>().is_err())
        {
            columns.entry(fold_name(cell)).or_default().extend(cell_columns);
        }
        let counts = columns.values().map(Vec::len);
        let recurring_count: usize = counts.clone().filter(|&count| count > 1).sum();
        let recurring_fraction = recurring_count as f64 / counts.sum::<usize>().max(1) as f64;
        Self { columns, recurring_fraction }
    }

    fn contains(&self, name: &str) -> bool {
        self.columns.contains_key(&fold_name(name))
    }

    /// Whether `row` has two names such as `left` and `right` that recur only under names that are `unique`, as the
    /// outcomes of a pair log do.
    fn has_side_names(&self, row: &Row, unique: &[usize]) -> bool {
        let unique: HashSet<_> = unique.iter().collect();
        find_side_columns(row).iter().any(|pair| {
            let columns = pair.indices.iter().filter_map(|&index| self.columns.get(&fold_name(&row[index]))).flatten();
            columns.unique().exactly_one().is_ok_and(|column| unique.contains(column))
        })
    }
}

/// The pairs of cells such as `left` and `right`.
fn find_side_columns(row: &Row) -> Vec<KeyPair> {
    let keys = row.cells().map(normalize_header).collect_vec();
    find_paired_keys(&keys.iter().map(String::as_str).collect_vec(), SIDES)
}

/// Whether most of a column's cells are numbers, or if not `is_numeric`, text.
fn is_mostly<'a>(rows: impl IntoIterator<Item = &'a Row>, column: usize, is_numeric: bool) -> bool {
    let filled = rows.into_iter().filter(|row| !is_blank(&row[column]));
    filled.map(|row| if row.is_number(column) == is_numeric { 1 } else { -1 }).sum::<i32>() > 0
}

/// Whether a row such as `Dish,2019,2020` is a header, and not a label with its ranks.
fn is_numbered_header(row: &Row, columns: &[usize]) -> Result<bool> {
    let mut values: Vec<f64> = columns.iter().map(|&column| row.parse_number(column)).try_collect()?;
    if values.iter().all(|year| (1800.0..2200.0).contains(year)) && values.is_sorted() {
        Ok(true)
    } else if !values.is_sorted() && are_ranks(&mut values) {
        Ok(false)
    } else {
        let cells = quote_list(row.nonempty_cells());
        Err(row.input_error(format!("{cells} could be a header or data; name the columns with words")))
    }
}
