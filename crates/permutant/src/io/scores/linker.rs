//! A record linker's predictions, as Splink writes them, and the checks that they link exactly two files.

use foldhash::HashSet;

use crate::Result;
use crate::io::words::fold_name;
use crate::io::{Row, Table};
use crate::matching::{Scale, Scores};
use crate::runtime::message::quote;

fn find_heading(table: &Table, name: &str) -> Option<usize> {
    table.header().iter().position(|heading| fold_name(heading).replace(' ', "_") == name)
}

/// The columns `STEM_l` and `STEM_r`.
fn find_column_pair(table: &Table, stem: &str) -> Option<[usize; 2]> {
    Some([find_heading(table, &format!("{stem}_l"))?, find_heading(table, &format!("{stem}_r"))?])
}

/// The ID columns: `unique_id_l` and `unique_id_r`.
pub fn find_id_columns(table: &Table) -> Option<[usize; 2]> {
    find_column_pair(table, "unique_id")
}

/// The two IDs and the score that `scale` calls for, if the table has a linker's headings.
pub fn find_linker_columns(table: &Table, scale: Scale, data_columns: &[usize]) -> Result<Option<[usize; 3]>> {
    let Some([left, right]) = find_id_columns(table) else { return Ok(None) };
    let score = match scale {
        Scale::Probability => find_heading(table, "match_probability"),
        Scale::Log2Odds => find_heading(table, "match_weight"),
        _ => None,
    };
    let only_other =
        data_columns.iter().copied().find(|column| ![left, right].contains(column) && data_columns.len() == 3);
    let hint = "give `--scale log2-odds` or `--scale probability`, or `--columns ROW,COLUMN,VALUE`";
    let score = score.or(only_other).ok_or_else(|| table.input_error(format!("these are a linker's pairs; {hint}")))?;
    Ok(Some([left, right, score]))
}

/// The columns `source_dataset_l` and `source_dataset_r`.
pub fn find_source_columns(table: &Table) -> Option<[usize; 2]> {
    find_column_pair(table, "source_dataset")
}

/// Checks that every line of a group links the same two different sources. IDs are unique only within a source.
#[derive(Default)]
pub struct SourceCheck(Option<[String; 2]>);

impl SourceCheck {
    pub fn check_line(&mut self, line: &Row, columns: [usize; 2]) -> Result<()> {
        let actual = columns.map(|column| &line[column]);
        let expected = self.0.get_or_insert_with(|| actual.map(String::from));
        let cause = match actual {
            [left, right] if left == right => {
                format!("source {} is linked with itself, which is deduplication", quote(left))
            }
            _ if *expected == actual => return Ok(()),
            _ => {
                let [first, second] =
                    [expected.each_ref().map(String::as_str), actual].map(|pair| pair.map(quote).join(" and "));
                format!("source_dataset_l and source_dataset_r are {second} here, but {first} before")
            }
        };
        Err(line.input_error(format!(
            "{cause}; a matching links two different sources, so select them with `--where source_dataset_l=A` and \
             `--where source_dataset_r=B`"
        )))
    }
}

/// Rejects the output of deduplication, which names no sources: its two sides share IDs, and each pair has the lower
/// ID first.
pub fn reject_deduplication(table: &Table, scores: &Scores) -> Result<()> {
    let get_ids = |(row, column, _)| [scores.rows().name(row), scores.columns().name(column)];
    let is_numerically_ordered = |ids: [_; 2]| matches!(ids.map(|id: std::borrow::Cow<str>| id.parse::<i128>()), [Ok(left), Ok(right)] if left < right);
    let pairs = || scores.log_weights().map(get_ids);
    if !pairs().all(is_numerically_ordered) && !pairs().all(|[left, right]| left < right) {
        return Ok(());
    }
    let row_ids: HashSet<_> = scores.rows().names().collect();
    match scores.columns().names().find(|id| row_ids.contains(id)) {
        None => Ok(()),
        Some(id) => Err(table.input_error(format!(
            "these pairs seem to link one file with itself, as dedupe_only does: {} is on both sides, and the lower \
             ID always comes first. Duplicates form clusters, not a one-to-one matching; if the IDs do come from two \
             files, give `--format edges`",
            quote(&id)
        ))),
    }
}
