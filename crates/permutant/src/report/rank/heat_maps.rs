//! The heat maps of a ranking's leading items. Their cost is linear in the number of items.

use itertools::iproduct;

use crate::Run;
use crate::rank::{Ranking, TruthKind, head_to_head};
use crate::report::figure::{Figure, HeatMap, HeatMapCell, Palette};
use crate::report::format::format_number;
use crate::report::resolution::ProbabilityResolution;

/// Above this many items, rank probabilities come from `SMALL_DRAW_COUNT` draws, which bounds their memory.
const MAX_ITEMS_FOR_ALL_DRAWS: usize = 10_000;
const SMALL_DRAW_COUNT: usize = 100;

/// `leaders` are the items in the first rows of the main table.
pub(super) fn build_figures(ranking: &Ranking, leaders: &[usize]) -> Vec<Figure> {
    let rank_map = build_rank_map(ranking, leaders);
    let head_to_head_map = (leaders.len() > 1).then(|| build_head_to_head_map(ranking, leaders));
    rank_map.into_iter().chain(head_to_head_map).map(Figure::HeatMap).collect()
}

fn collect_names(ranking: &Ranking, leaders: &[usize]) -> Vec<String> {
    leaders.iter().map(|&item| ranking.items[item].clone()).collect()
}

fn format_scope(ranking: &Ranking, leaders: &[usize]) -> String {
    if leaders.len() == ranking.items.len() {
        return String::new();
    }
    format!(" These are the first {} of {} items.", leaders.len(), format_number(ranking.items.len() as f64))
}

/// The ranks that the leaders' intervals reach are divided into at most as many bins as there are leaders.
fn build_rank_map(ranking: &Ranking, leaders: &[usize]) -> Option<HeatMap> {
    let intervals = ranking.rank_intervals.as_ref().filter(|_| ranking.truth_kind() == TruthKind::Order)?;
    let max_rank = leaders.iter().map(|&item| intervals[item][1] as usize).max()?.max(leaders.len());
    let bin_width = max_rank.div_ceil(leaders.len());
    let bin_count = max_rank.div_ceil(bin_width);
    let format_bin = |bin: usize| {
        let first = bin * bin_width + 1;
        let last = ranking.items.len().min((bin + 1) * bin_width);
        if first < last { format!("{first}–{last}") } else { first.to_string() }
    };
    let resolution = ProbabilityResolution::from_diagnostics(&ranking.diagnostics.sampler);
    let probabilities = compute_bin_probabilities(ranking, leaders, bin_width, bin_count)?;
    Some(HeatMap {
        title: "Rank probabilities".into(),
        caption: format!(
            "The probability, in percent, that each item has each rank in the true order.{}",
            format_scope(ranking, leaders)
        ),
        palette: Palette::Sequential,
        row_labels: collect_names(ranking, leaders),
        column_labels: Vec::from_fn(bin_count, format_bin),
        cells: probabilities.into_iter().map(|value| HeatMapCell::from_probability(value, resolution)).collect(),
    })
}

/// `[leader][bin]`, in row-major order. A problem too large to tabulate is estimated from its draws.
fn compute_bin_probabilities(
    ranking: &Ranking,
    leaders: &[usize],
    bin_width: usize,
    bin_count: usize,
) -> Option<Vec<f64>> {
    let cells = iproduct!(leaders.iter().copied(), 0..bin_count);
    if let Some(table) = &ranking.rank_probabilities {
        return Some(cells.map(|(item, bin)| table[item].iter().skip(bin * bin_width).take(bin_width).sum()).collect());
    }
    let draw_count = (ranking.items.len() > MAX_ITEMS_FOR_ALL_DRAWS).then_some(SMALL_DRAW_COUNT);
    let draws = ranking.draws(draw_count, &Run::default()).ok()?;
    let count_draws = |item: usize, bin| draws.iter().filter(|ranks| ranks[item] as usize / bin_width == bin).count();
    Some(cells.map(|(item, bin)| count_draws(item, bin) as f64 / draws.len() as f64).collect())
}

fn build_head_to_head_map(ranking: &Ranking, leaders: &[usize]) -> HeatMap {
    let win_counts = head_to_head(ranking.problem().profile(), leaders);
    let build_cell = |(row, column): (usize, usize)| {
        let wins = win_counts[row][column];
        let losses = win_counts[column][row];
        (wins + losses > 0.0).then(|| {
            let value = wins / (wins + losses);
            // Only a unanimous result is labelled 0 or 100.
            let percent = (100.0 * value).round().clamp(f64::from(wins > 0.0), 100.0 - f64::from(losses > 0.0));
            let tooltip = format!("{} to {}", format_number(wins), format_number(losses));
            HeatMapCell { value, label: percent.to_string(), tooltip }
        })
    };
    HeatMap {
        title: "Head to head".into(),
        caption: format!(
            "Of the ballots that put one of two items before the other, the percentage for the item in the row. \
             It wins where blue and loses where orange. These are counts, independent of the model.{}",
            format_scope(ranking, leaders)
        ),
        palette: Palette::Diverging,
        row_labels: collect_names(ranking, leaders),
        column_labels: collect_names(ranking, leaders),
        cells: iproduct!(0..leaders.len(), 0..leaders.len()).map(build_cell).collect(),
    }
}
