//! `permutant match`.

use std::path::PathBuf;

use permutant::io::{ScoreOptions, Source};
use permutant::matching::{MatchOptions, Posterior};
use permutant::report::{Answer, AnswerKind};
use permutant::service::{MatchInput, MatchRequest};
use permutant::{Result, RunOptions};

use crate::output::{OutputArguments, OutputPlan};
use crate::session;
use crate::terminal::ExitStatus;

pub const EXAMPLES: &str = "\
Examples:
  A matrix of costs
    permutant match costs.csv --scale cost
  Tracks and detections, frame by frame; a track may be missed
    permutant match edges.csv --scale log --unmatched-row -4 --by frame
  A record linker's output, keeping only the sure pairs
    permutant match links.csv --scale log2-odds --sizes 5000,4800 --decide above:0.9
  Two tables of coordinates
    permutant match --points before.csv after.csv --columns x,y
  Two tables of descriptors
    permutant match --features left.csv right.csv";

#[derive(clap::Args)]
pub struct MatchArguments {
    /// A matrix of scores, or a list of row,column,value edges; - is standard input
    #[arg(required_unless_present_any = ["features", "points"], conflicts_with_all = ["features", "points"])]
    file: Option<PathBuf>,
    /// Two tables of descriptors, instead of FILE
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, help_heading = "Matching")]
    features: Vec<PathBuf>,
    /// Two tables of coordinates, instead of FILE
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, help_heading = "Matching")]
    #[arg(conflicts_with = "features")]
    points: Vec<PathBuf>,
    /// Reviewed rows, as row,column lines; a blank column means no partner
    #[arg(long, value_name = "FILE", help_heading = "Matching")]
    known: Option<PathBuf>,
    #[command(flatten)]
    options: MatchOptions,
    #[command(flatten)]
    read: ScoreOptions,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    run_options: RunOptions,
}

impl MatchArguments {
    pub fn run(self) -> Result<ExitStatus> {
        let input = match (&self.file, &self.points[..]) {
            (Some(file), _) => MatchInput::ScoreTable(file.into()),
            (None, [rows, columns]) => MatchInput::PointTables(rows.into(), columns.into()),
            (None, _) => MatchInput::FeatureTables((&self.features[0]).into(), (&self.features[1]).into()),
        };
        let paths: Vec<PathBuf> = self.file.into_iter().chain(self.features).chain(self.points).collect();
        let plan = OutputPlan::new(
            self.output,
            AnswerKind::Matching,
            &Posterior::table_names(),
            &paths,
            self.known.as_slice(),
        )?;
        let keep_input = self.read.keep_input || plan.files.iter().any(|file| file.table == Some("input"));
        let request = MatchRequest {
            input,
            known: self.known.map(Source::from),
            read: ScoreOptions { keep_input, ..self.read },
            options: self.options,
        };
        session::run_request(request, plan, &self.run_options)
    }
}
