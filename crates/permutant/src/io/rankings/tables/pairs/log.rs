//! Pair logs: `winner,loser`, two contestants and an outcome, or head-to-head totals.

use itertools::Itertools;

use super::detection::{PairReading, find_side_score, is_high_by_convention, list_readings};
use super::game_columns::GameColumns;
use super::outcome::{FractionColumn, Outcome};
use super::outcome_labels::GameResult;
use crate::Unranked;
use crate::data::Game;
use crate::io::Row;
use crate::io::rankings::collector::BallotCollector;
use crate::io::rankings::dataset_builder::DatasetBuilder;
use crate::io::rankings::options::{Better, Format};
use crate::io::rankings::tables::cells::is_blank;
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::layout::{Layout, assign_roles};
use crate::io::rankings::tables::rejection::{Rejection, Suggestion, TableResult};
use crate::io::rankings::tables::row_stream::RowStream;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::{JUDGES, is_named};
use crate::io::rankings::tables::voter_columns::VoterColumns;
use crate::io::rankings::times::TimeColumn;
use crate::io::words::is_one_of;
use crate::runtime::message::quote;

/// A forecast does not favour the winner of so many games in a row.
const MIN_SOFT_LABEL_COUNT: usize = 20;
const OPTIONS: [&str; 6] = ["--scores", "--voter", "--count", "--neutral", "--covariates", "--time"];

struct PairLogReader {
    contestants: [usize; 2],
    outcome: Outcome,
    /// The probability from which the outcome was rounded.
    soft_label: Option<FractionColumn>,
    has_sides: bool,
    voters: VoterColumns,
    game_columns: GameColumns,
    /// The option under which `NA` and the like name contestants, unless it is given.
    any_name_suggestion: Option<Suggestion>,
}

pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    let Some(reading) = select_reading(schema)? else { return Ok(None) };
    let soft_label = find_soft_label(schema, &reading);
    let is_conclusive = reading.contestants.columns[0].is_text && !reading.outcome.is_ordered();
    let PairReading { contestants, outcome, .. } = reading;
    if let Outcome::Points(columns, _) = outcome
        && schema.options.scores.is_none()
        && !is_high_by_convention(schema, columns)
    {
        let rejection =
            schema.reject(format!("{} hold scores, which require `--scores`", schema.quote_columns(columns)));
        return Err(rejection.with_suggestions([
            schema.suggest("the higher score wins", |options| options.scores = Some(Better::High)),
            schema.suggest("the lower score wins", |options| options.scores = Some(Better::Low)),
        ]));
    }
    let is_totals = matches!(outcome, Outcome::Totals(_));
    // Totals list each pair in an arbitrary order, unless the columns name real sides.
    let has_sides = !outcome.is_ordered() && (!is_totals || is_one_of(contestants.words[0], "home|host|white|left"));
    if !has_sides && schema.options.neutral.is_some() {
        return Err(schema.reject("`--neutral` requires a log with sides, such as home and away"));
    }
    let game_columns = GameColumns::new(schema, schema.options.neutral.as_deref(), schema.options.time.as_deref())?;

    let indices = contestants.indices();
    let [first_role, second_role] = if outcome.is_ordered() { ["winner", "loser"] } else { ["contestant"; 2] };
    let mut roles = assign_roles([
        (&indices[..1], first_role),
        (&indices[1..], second_role),
        (outcome.columns(), if is_totals { "total" } else { "outcome" }),
        (soft_label.map(|label| label.column).as_slice(), "soft label"),
    ]);
    roles.extend(game_columns.list_roles());
    let is_unused = |column: &ColumnProfile| roles.iter().all(|&(index, _)| index != column.index);
    let count = schema.find_count_column(|column| !is_totals && is_unused(column))?;
    let voter_indices = match schema.options.voter {
        Some(_) => schema.voter_columns.iter().map(|column| column.index).collect(),
        None => {
            let is_judge = |column: &ColumnProfile| is_named(&column.key, JUDGES);
            Vec::from_iter(schema.find_column("voter", is_judge, |options, name| options.voter = Some(name))?)
        }
    };
    let voters = VoterColumns::new(schema, count, voter_indices);
    let roles = voters.extend_roles(roles);
    let options = if matches!(outcome, Outcome::Points(..)) { &OPTIONS[..] } else { &OPTIONS[1..] };
    let any_name_suggestion = schema
        .options
        .format
        .is_none()
        .then(|| schema.suggest("it is an item", |options| options.format = Some(Format::Pairs)));
    let reader = PairLogReader {
        contestants: indices,
        outcome,
        soft_label,
        has_sides,
        voters,
        game_columns,
        any_name_suggestion,
    };
    Ok(Some(Layout {
        format: "pairs",
        unranked: Some(Unranked::Unseen),
        roles,
        options,
        is_conclusive,
        read: Box::new(move |rows, builder| reader.read(rows, builder)),
    }))
}

/// The reading that explains the most sampled rows.
fn select_reading<'a>(schema: &'a TableSchema) -> TableResult<Option<PairReading<'a>>> {
    let mut best = list_readings(schema).into_iter().max_set_by_key(|reading| {
        let is_label = !matches!(reading.outcome, Outcome::Fraction(_));
        (is_label, reading.count_played(), reading.contestants.rank_as_contestants())
    });
    best.dedup_by(|a, b| a.contestants.indices() == b.contestants.indices() && a.results == b.results);
    match &best[..] {
        [] if schema.options.format.is_some() => Err(schema.reject(
            "`--format pairs` requires `--columns` to name a winner and a loser, or two contestants and an outcome",
        )),
        [reading, ..]
            if reading.count_played() == 0 && !reading.outcome.is_ordered() && schema.options.format.is_none() =>
        {
            let indices = reading.contestants.indices();
            let mut errors =
                schema.rows.iter().filter_map(|row| reading.outcome.parse(row, indices.map(|index| &row[index])).err());
            let is_certain = schema.columns.iter().any(|column| column.key == "winner");
            match errors.next().map(Rejection::from) {
                Some(rejection) if is_certain => Err(rejection),
                Some(rejection) if reading.contestants.columns[0].is_text => Err(rejection.into_tentative()),
                // The games that were played may all lie beyond the sample.
                None if is_certain => Ok(best.pop()),
                _ => Ok(None),
            }
        }
        [] | [_] => Ok(best.pop()),
        readings => {
            let list_columns =
                |reading: &PairReading| [&reading.contestants.indices()[..], reading.outcome.columns()].concat();
            let names = schema.quote_columns(readings.iter().flat_map(list_columns).unique());
            let suggestions = readings.iter().take(3).map(|reading| {
                schema.suggest("", |options| options.table.columns = Some(schema.format_columns(list_columns(reading))))
            });
            Err(schema.reject(format!("several comparisons can be read from {names}")).with_suggestions(suggestions))
        }
    }
}

/// A column such as `p_b` that favours the winner of every sampled game.
fn find_soft_label(schema: &TableSchema, reading: &PairReading) -> Option<FractionColumn> {
    let label = find_side_score(schema, reading.contestants, "p|prob|probability")?;
    let mut decisive_count = 0;
    for (row, result) in schema.rows.iter().zip(&reading.results) {
        match (label.parse(row).ok()?, (*result)?) {
            (GameResult::Score(soft), GameResult::Score(hard)) if (soft - 0.5) * (hard - 0.5) < 0.0 => return None,
            (GameResult::Score(soft), GameResult::Score(hard)) => {
                decisive_count += usize::from(soft != 0.5 && hard != 0.5)
            }
            _ => {}
        }
    }
    (matches!(reading.outcome, Outcome::Label(_)) && decisive_count >= MIN_SOFT_LABEL_COUNT).then_some(label)
}

impl PairLogReader {
    fn read(self, rows: &mut RowStream, builder: &mut DatasetBuilder) -> TableResult<()> {
        let covariate_names = self.game_columns.covariates.iter().map(|covariate| covariate.name.clone()).collect_vec();
        if !builder.covariate_names.is_empty() && builder.covariate_names != covariate_names {
            return Err(rows
                .input_error(None, "`--covariates` selects other columns here than in the first file")
                .into());
        }
        builder.covariate_names = covariate_names;
        let mut times = std::mem::take(&mut builder.times);
        rows.for_each_row(builder, |row, _, collector| self.read_row(row, collector, &mut times))?;
        builder.times = times;
        Ok(())
    }

    #[inline]
    fn read_row(&self, row: &Row, collector: &mut BallotCollector, times: &mut TimeColumn) -> TableResult<()> {
        let names = self.contestants.map(|column| &row[column]);
        let result = self.outcome.parse(row, names);
        if result == Ok(GameResult::Unplayed) {
            collector.irregularities.unplayed_game_count += 1.0;
            return Ok(());
        } else if let Some(name) = names.into_iter().find(|name| is_blank(name)) {
            self.check_blank_name(row, name)?;
        }
        let result = result?;
        let game = Game {
            first: collector.intern_typed_name(names[0])?,
            second: collector.intern_typed_name(names[1])?,
            score: 1.0,
            has_sides: self.has_sides && !self.game_columns.is_neutral(row)?,
            count: self.voters.parse_count(row)?,
        };
        match result {
            GameResult::Score(score) => self.add_game(Game { score, ..game }, row, collector, times),
            GameResult::Totals(totals) => {
                [1.0, 0.0, 0.5].into_iter().zip(totals).filter(|&(_, total)| total > 0.0).try_for_each(
                    |(score, total)| {
                        self.add_game(Game { score, count: game.count * total, ..game }, row, collector, times)
                    },
                )
            }
            GameResult::Unplayed => Ok(()),
        }
    }

    #[cold]
    fn check_blank_name(&self, row: &Row, name: &str) -> TableResult<()> {
        match &self.any_name_suggestion {
            _ if !name.contains(char::is_alphabetic) => Err(row.input_error("a contestant is missing").into()),
            Some(suggestion) => {
                let error =
                    row.input_error(format!("the contestant {} could be an item or a missing value", quote(name)));
                Err(Rejection::from(error).with_suggestions([suggestion.clone()]))
            }
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn add_game(
        &self,
        game: Game,
        row: &Row,
        collector: &mut BallotCollector,
        times: &mut TimeColumn,
    ) -> TableResult<()> {
        let soft_score = match self.soft_label.map(|label| label.parse(row)).transpose()? {
            Some(GameResult::Score(score)) => Some(score),
            _ => None,
        };
        self.voters.set_voter(row, collector);
        if collector.add_game(game, soft_score, row.line)? {
            for covariate in &self.game_columns.covariates {
                collector.records.covariate_values.push(covariate.parse(row)?);
            }
            if let Some(column) = &self.game_columns.time {
                collector.records.time_indices.push(times.intern(row, column.index, &column.name)?);
            }
        }
        Ok(())
    }
}
