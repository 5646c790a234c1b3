//! The speed and peak memory of reading files of rankings.
//!
//! With no argument it times large simulated files. `benchmarks/reading.py` passes it real ones.

use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use clap::Parser;
use itertools::Itertools;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use permutant::io::{ReadOptions, read_rankings};
use permutant::{Random, Unranked};
use permutant_bench::{header, time};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

#[derive(Parser)]
struct Arguments {
    /// Time only these files, and print for each its seconds, its distinct ballots and the peak MiB so far
    files: Vec<PathBuf>,
}

type Output = BufWriter<File>;

struct Simulation {
    name: &'static str,
    row_count: usize,
    write: fn(&mut Output, usize, &mut Random) -> Result<()>,
}

const SIMULATIONS: [Simulation; 6] = [
    Simulation {
        name: "Battle log, 100 models",
        row_count: 5_000_000,
        write: |output, row_count, rng| write_csv_battles(output, row_count, None, rng),
    },
    Simulation { name: "Battle log as Parquet, 100 models", row_count: 5_000_000, write: write_parquet_battles },
    Simulation {
        name: "Battle log, 100 models, 10,000 judges",
        row_count: 5_000_000,
        write: |output, row_count, rng| write_csv_battles(output, row_count, Some(10_000), rng),
    },
    Simulation { name: "Battle log as JSON lines, 100 models", row_count: 1_000_000, write: write_json_battles },
    Simulation { name: "Cast-vote record, 5 of 13 candidates", row_count: 1_000_000, write: write_cast_votes },
    Simulation { name: "Rank table, 8 items", row_count: 1_000_000, write: write_rank_table },
];

struct Measurement {
    seconds: f64,
    distinct_count: f64,
    peak_mebibytes: f64,
}

fn main() -> Result<()> {
    let Arguments { files } = Arguments::parse();
    if !files.is_empty() {
        files.iter().for_each(|file| print_measurement(file));
        return Ok(());
    }
    let file = std::env::temp_dir().join(format!("permutant-reading-{}", std::process::id()));
    header(
        "Reading large files",
        "File | Rows | MB | Distinct ballots | Seconds | MB/s | Peak MiB | Time against a tenth",
    );
    for Simulation { name, row_count, write } in SIMULATIONS {
        let measure = |row_count| -> Result<Measurement> {
            let mut output = BufWriter::new(File::create(&file)?);
            write(&mut output, row_count, &mut Random::seed_from_u64(1))?;
            output.flush()?;
            // A separate process, so that the peak memory is this file's.
            let stdout = Command::new(std::env::current_exe()?).arg(&file).output()?.stdout;
            let figures = String::from_utf8_lossy(&stdout).split_whitespace().flat_map(str::parse).collect_array();
            let [seconds, distinct_count, peak_mebibytes] = figures.expect("the file is valid");
            Ok(Measurement { seconds, distinct_count, peak_mebibytes })
        };
        let tenth = measure(row_count / 10)?;
        let Measurement { seconds, distinct_count, peak_mebibytes } = measure(row_count)?;
        let megabytes = file.metadata()?.len() as f64 / 1e6;
        let speed = megabytes / seconds;
        let growth = seconds / tenth.seconds;
        println!(
            "| {name} | {row_count} | {megabytes:.0} | {distinct_count} | {seconds:.2} | {speed:.0} | \
             {peak_mebibytes:.0} | {growth:.1} |"
        );
    }
    std::fs::remove_file(file)
}

fn print_measurement(file: &Path) {
    let options = ReadOptions { unranked: Some(Unranked::Unseen), ..ReadOptions::default() };
    let read = || read_rankings(&[file.into()], &options).expect("the file is valid")[0].profile.ballots().count();
    let (seconds, distinct_count) = time(read);
    // Only Linux reports the peak.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    println!("{seconds} {distinct_count} {}", peak.unwrap_or(f64::NAN) / 1024.0);
}

const BATTLE_COLUMNS: [&str; 3] = ["model_a", "model_b", "winner"];

/// The cells under `BATTLE_COLUMNS`.
fn sample_battle(rng: &mut Random) -> [String; 3] {
    let first = rng.random_range(0..100u32);
    let outcome = ["model_a", "model_a", "model_b", "model_b", "tie"][rng.random_range(0..5)];
    let second = (first + rng.random_range(1..100)) % 100;
    [format!("model-{first}-instruct"), format!("model-{second}-instruct"), outcome.into()]
}

fn write_csv_battles(output: &mut Output, row_count: usize, judge_count: Option<u32>, rng: &mut Random) -> Result<()> {
    writeln!(output, "{}{}", BATTLE_COLUMNS.join(","), if judge_count.is_some() { ",judge" } else { "" })?;
    (0..row_count).try_for_each(|_| {
        write!(output, "{}", sample_battle(rng).iter().format(","))?;
        match judge_count {
            Some(judge_count) => writeln!(output, ",user_{}", rng.random_range(0..judge_count)),
            None => writeln!(output),
        }
    })
}

/// With dictionary encoding and Snappy, which are PyArrow's defaults.
fn write_parquet_battles(output: &mut Output, row_count: usize, rng: &mut Random) -> Result<()> {
    const BATCH_ROW_COUNT: usize = 100_000;
    let create_batch = |battles: &[[String; 3]]| {
        let create_column = |index: usize| StringArray::from_iter_values(battles.iter().map(|battle| &battle[index]));
        let columns =
            BATTLE_COLUMNS.iter().enumerate().map(|(index, name)| (name, Arc::new(create_column(index)) as ArrayRef));
        RecordBatch::try_from_iter(columns).expect("the columns have equal lengths")
    };
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(output, create_batch(&[]).schema(), Some(properties))?;
    for rows in &(0..row_count).chunks(BATCH_ROW_COUNT) {
        writer.write(&create_batch(&rows.map(|_| sample_battle(rng)).collect_vec()))?;
    }
    writer.close()?;
    Ok(())
}

fn write_json_battles(output: &mut Output, row_count: usize, rng: &mut Random) -> Result<()> {
    (0..row_count).try_for_each(|row| {
        let [first, second, outcome] = sample_battle(rng);
        write!(output, r#"{{"model_a": "{first}", "model_b": "{second}", "#)?;
        writeln!(output, r#""winner": "{outcome}", "language": "English", "tstamp": {}}}"#, 1_700_000_000 + row)
    })
}

fn write_cast_votes(output: &mut Output, row_count: usize, rng: &mut Random) -> Result<()> {
    let mut names = ('A'..='M').map(|initial| format!("\"{initial}bbott, Robin\"")).collect_vec();
    writeln!(output, "Cast Vote Record,Precinct,{}", (1..=5).map(|rank| format!("Mayor Choice {rank}")).format(","))?;
    (0..row_count).try_for_each(|row| {
        names.shuffle(rng);
        let marks = names.iter().map(String::as_str).take(rng.random_range(1..=5)).pad_using(5, |_| "undervote");
        writeln!(output, "{row},Ward {},{}", row % 40, marks.format(","))
    })
}

fn write_rank_table(output: &mut Output, row_count: usize, rng: &mut Random) -> Result<()> {
    let mut ranks = [1, 2, 3, 4, 5, 6, 7, 8];
    writeln!(output, "Voter,{}", ('A'..='H').format(","))?;
    (0..row_count).try_for_each(|row| {
        ranks.shuffle(rng);
        writeln!(output, "{row},{}", ranks.iter().format(","))
    })
}
