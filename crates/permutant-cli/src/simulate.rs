//! `permutant simulate`.

use std::path::PathBuf;

use permutant::{Result, Run, RunOptions, io, rank};

use crate::files::Destination;
use crate::terminal::{self, ExitStatus};

pub const EXAMPLES: &str = "\
Example:
  permutant simulate --size 8 --voters 30 --phi 0.8 | permutant rank -";

#[derive(clap::Args)]
pub struct SimulateArguments {
    /// Number of items; their true order is Item 1, Item 2 and so on
    #[arg(long = "size", value_name = "M")]
    item_count: usize,
    /// Number of voters
    #[arg(long = "voters", value_name = "N")]
    voter_count: usize,
    /// The dispersion, above 0 (voters never err) and at most 1 (they guess)
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    phi: f64,
    /// Seed of the random number generator
    #[arg(long, value_name = "N", default_value_t = RunOptions::default().seed)]
    seed: u64,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl SimulateArguments {
    pub fn run(self) -> Result<ExitStatus> {
        let Self { item_count, voter_count, phi, seed, output } = self;
        let destination = output.filter(|path| path != "-").map(|path| Destination::new(&path, &[])).transpose()?;
        let mut rng = Run::new(&RunOptions { seed, ..Default::default() }, &()).random(0);
        let profile = rank::simulate(item_count, voter_count, phi, &mut rng)?;
        let title = format!("Mallows ballots with phi {phi} and seed {seed}");
        match destination {
            Some(destination) => {
                let mut writer = destination.open()?;
                io::write_preflib(&profile, &title, &mut writer).map_err(|cause| destination.write_error(cause))?;
                destination.commit(writer)?;
            }
            None => _ = terminal::write_stdout(|stdout| io::write_preflib(&profile, &title, stdout))?,
        }
        Ok(ExitStatus::Success)
    }
}
