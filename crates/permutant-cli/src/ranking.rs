//! `permutant rank`.

use std::path::PathBuf;

use permutant::io::{ReadOptions, Source};
use permutant::rank::{Anchor, RankOptions, Ranking};
use permutant::report::{Answer, AnswerKind};
use permutant::service::RankRequest;
use permutant::{Error, Result, RunOptions};

use crate::output::{OutputArguments, OutputPlan};
use crate::session;
use crate::terminal::ExitStatus;

pub const EXAMPLES: &str = "\
Examples:
  Who wins, and how sure is that?
    permutant rank election.soi --unranked below
  The best three, with a report to share
    permutant rank poll.xlsx --decide set:3 --output report.html
  A leaderboard, where each column of numbers is a benchmark
    permutant rank models.csv --scores high --judges all
  Search runs fused, topic by topic
    permutant rank runs/*.trec --output fused.trec
  Kemeny's order alone
    permutant rank ballots.soc --order-only";

#[derive(clap::Args)]
pub struct RankArguments {
    /// Files of rankings, whose format is detected and whose ballots are pooled; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Ballots that set the prior
    #[arg(long, value_name = "FILE", help_heading = "Model and decision")]
    prior: Option<PathBuf>,
    /// Give Elo ratings relative to this item's (default: their mean is 1000)
    #[arg(long, value_name = "ITEM=RATING", help_heading = "Ratings")]
    anchor: Option<Anchor>,
    /// Give the probabilities of a win, a tie and a loss for each pair of items in this table
    #[arg(long, value_name = "FILE", help_heading = "Ratings")]
    predict: Option<PathBuf>,
    #[command(flatten)]
    options: RankOptions,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    run_options: RunOptions,
}

impl RankArguments {
    pub fn run(self) -> Result<ExitStatus> {
        if self.options.order_only && self.output.draws.is_some() {
            return Err(Error::Options("`--order-only` computes no posterior to draw from; omit `--draws`".into()));
        }
        let auxiliary_inputs: Vec<PathBuf> = self.prior.iter().chain(&self.predict).cloned().collect();
        let plan =
            OutputPlan::new(self.output, AnswerKind::Ranking, &Ranking::table_names(), &self.files, &auxiliary_inputs)?;
        let request = RankRequest {
            sources: self.files.iter().map(Source::from).collect(),
            prior: self.prior.map(Source::from),
            anchor: self.anchor,
            predict: self.predict.map(Source::from),
            read: self.read,
            options: self.options,
        };
        session::run_request(request, plan, &self.run_options)
    }
}
