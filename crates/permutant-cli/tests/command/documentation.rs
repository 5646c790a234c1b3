//! The documentation agrees with the command.

use std::fs;
use std::path::{Path, PathBuf};

use permutant::matching::Posterior;
use permutant::rank::Ranking;
use permutant::report::Answer;

use crate::{DRINKS, TestDirectory, WEIGHTS, assert_contains, parse_json_lines};

fn repository_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn list_pages(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

fn copy_directory(source: &Path, destination: &Path) {
    fs::create_dir_all(destination).unwrap();
    for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_directory(&entry.path(), &destination.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), destination.join(entry.file_name())).unwrap(),
        }
    }
}

/// trycmd runs the `console` blocks of `PAGE.md` in the directory `PAGE.in`, which here contains only `examples/`.
#[test]
fn every_console_block_runs() {
    let root = repository_root();
    let directory = TestDirectory::with_files(&[]);
    let cases = trycmd::TestCases::new();
    for page in list_pages(&root).chain(list_pages(&root.join("docs"))) {
        if fs::read_to_string(&page).unwrap().contains("```console") {
            let copy = directory.0.path().join(page.strip_prefix(&root).unwrap());
            copy_directory(&root.join("examples"), &copy.with_extension("in").join("examples"));
            fs::copy(&page, &copy).unwrap();
            cases.case(copy);
        }
    }
    assert!(directory.path("README.md").exists());
    cases.run();
}

/// Asserts that each of `names` appears at the start of a code span, on some page under `docs/`.
#[track_caller]
fn assert_documented(names: impl IntoIterator<Item: AsRef<str>>) {
    let pages = list_pages(&repository_root().join("docs"));
    let manual: String = pages.map(|page| fs::read_to_string(page).unwrap()).collect();
    let is_documented = |name: &String| ["`", " ", "="].iter().any(|end| manual.contains(&format!("`{name}{end}")));
    let names = names.into_iter().map(|name| name.as_ref().to_owned());
    let missing: Vec<_> = names.filter(|name| !is_documented(name)).collect();
    assert!(missing.is_empty(), "no page under docs/ describes {missing:?}");
}

#[test]
fn every_option_is_in_the_completions_and_the_manual() {
    let directory = TestDirectory::with_files(&[]);
    let completions = directory.run_ok("completions bash");
    for subcommand in ["rank", "match", "inspect", "simulate"] {
        let help = directory.run_ok(&format!("{subcommand} -h"));
        assert_contains(&help, "Example");
        let words = help.split(|character: char| !character.is_ascii_lowercase() && character != '-');
        let options: Vec<_> = words.filter(|word| word.starts_with("--")).collect();
        options.iter().for_each(|option| assert_contains(&completions, option));
        assert_documented(options);
    }
}

/// The keys of `value` at every depth, taking an array's first element as typical.
fn collect_keys(value: &serde_json::Value) -> Vec<String> {
    let fields = value.get(0).unwrap_or(value).as_object().into_iter().flatten();
    fields.flat_map(|(key, value)| [vec![key.clone()], collect_keys(value)].concat()).collect()
}

#[test]
fn every_json_key_is_in_the_manual() {
    let directory = TestDirectory::with_files(&[("in.txt", DRINKS), ("in.csv", WEIGHTS)]);
    for line in ["rank in.txt --phi 0.5 --method adjacent --json", "match in.csv --scale weight --json"] {
        assert_documented(collect_keys(&parse_json_lines(&directory.run_ok(line))[0]));
    }
}

#[test]
fn every_table_is_in_the_manual() {
    assert_documented([Ranking::table_names(), Posterior::table_names()].concat());
}
