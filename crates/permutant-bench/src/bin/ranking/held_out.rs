//! How well each model's order predicts voters that it has not seen.

use std::path::Path;

use itertools::Itertools;
use permutant::data::ProfileBuilder;
use permutant::io::{Better, ReadOptions, read_rankings};
use permutant::rank::{Distance, Margins, Model, Problem, RankOptions};
use permutant::{Profile, RunOptions, Unranked};
use permutant_bench::{files, header, name, read_ballots};

const FOLDS: usize = 4;
const MODELS: [(Model, Distance); 6] = [
    (Model::Mallows, Distance::Kendall),
    (Model::Mallows, Distance::Footrule),
    (Model::Mallows, Distance::Spearman),
    (Model::Mallows, Distance::Hamming),
    (Model::Condorcet, Distance::Kendall),
    (Model::PlackettLuce, Distance::Kendall),
];

/// The voters whose numbers `keep` accepts. Voters are numbered group by group, and assigned to folds round-robin.
fn voters(profile: &Profile, keep: impl Fn(usize) -> bool) -> Profile {
    let firsts = profile
        .multiplicities()
        .iter()
        .scan(0, |next, &count| Some(std::mem::replace(next, *next + count as usize)))
        .collect_vec();
    let mut builder = ProfileBuilder::default();
    for ballot in profile.ballots() {
        for voter in (firsts[ballot.voter_group]..)
            .take(profile.multiplicities()[ballot.voter_group] as usize)
            .filter(|&voter| keep(voter))
        {
            builder.add_voter_ballot(voter as u32, ballot.entries, ballot.repeat_count).unwrap();
        }
    }
    builder.finish(profile.items().to_vec(), profile.unranked()).unwrap()
}

/// The share of held-out comparisons that the order by mean rank gets right; `None` if the model refuses or fails.
fn score(folds: &[(Profile, Margins)], (model, distance): (Model, Distance)) -> Option<f64> {
    let (mut wrong, mut all) = (0.0, 0.0);
    for (train, test) in folds {
        let options =
            RankOptions { model: Some(model), distance: Some(distance), bags: Some(50), ..Default::default() };
        let problem = Problem::new(train.clone(), options);
        let ranking = RunOptions { time_limit: 5.0, ..Default::default() }.start(&(), |run| problem.solve(run)).ok()?;
        let ranks = ranking.mean_ranks.as_ref().filter(|_| ranking.converged)?;
        let order = (0..ranks.len() as u32).sorted_by(|&a, &b| ranks[a as usize].total_cmp(&ranks[b as usize]));
        (wrong, all) = (wrong + test.disagreements(&order.collect_vec()), all + test.comparisons);
    }
    Some(1.0 - wrong / all)
}

pub fn accuracy(data: &Path) {
    let scores =
        |judges: &str| ReadOptions { scores: Some(Better::High), judges: Some(judges.into()), ..Default::default() };
    let unseen = ReadOptions { unranked: Some(Unranked::Unseen), ..Default::default() };
    let tables = [
        ("tables/llmfao_crowd_comparisons.csv", ReadOptions::default()),
        ("tables/beach_preferences.csv", ReadOptions::default()),
        ("tables/obsscaling_leaderboard_v2.csv", scores("all")),
        ("tables/obsscaling_base_llm_benchmarks.csv", scores("MMLU..HumanEval")),
        ("tables/potato_visual.csv", ReadOptions::default()),
        ("tables/potato_panel.csv", unseen.clone()),
        ("tables/burlington2009.abif", ReadOptions::default()),
        ("large/00034-00000001.soi", unseen),
    ];
    let tables = tables.map(|(file, options)| (data.join(file), options));
    let tables =
        tables.map(|(file, options)| (name(&file), read_rankings(&[file.into()], &options).unwrap().remove(0).profile));
    let large = files(&data.join("large")).into_iter().map(|file| (name(&file), read_ballots(&file).profile));
    let usable = |(_, profile): &(String, Profile)| profile.items().len() <= 250 && profile.voter_count() >= 6.0;

    let columns = "file | items | voters | Kendall | footrule | Spearman | Hamming | Condorcet | Plackett-Luce";
    header("Held-out comparisons predicted, in percent", columns);
    for (file, profile) in tables.into_iter().chain(large).filter(usable).unique_by(|(file, _)| file.clone()) {
        let fold = |fold| {
            (
                voters(&profile, |voter| voter % FOLDS != fold),
                Margins::of(&voters(&profile, |voter| voter % FOLDS == fold)),
            )
        };
        let folds = (0..FOLDS).map(fold).collect_vec();
        let shown = MODELS.map(|model| score(&folds, model).map_or_default(|share| format!("{:.1}", 100.0 * share)));
        println!("| {file} | {} | {} | {} |", profile.items().len(), profile.voter_count(), shown.join(" | "));
    }
}
