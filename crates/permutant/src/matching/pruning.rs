//! Removes the edges whose probability is provably negligible, so that a large block shrinks or splits.

use super::belief_propagation::{MAX_WEIGHT, bound_probabilities};
use super::block::Block;
use super::problem::CanonicalProblem;
use crate::math::csr::CsrMatrix;

/// Blocks without their negligible edges.
#[derive(Default)]
pub(super) struct PrunedBlocks {
    pub blocks: Vec<Block>,
    /// A bound on the total probability of the edges removed from any one row or column.
    pub max_removed: f64,
    /// A bound on the total probability of all the edges removed.
    pub total_removed: f64,
}

/// Removes edges of total probability at most `budget` from each row and column of `blocks`, and splits them again.
/// `None` if nothing can be removed, as where rows must be matched.
pub(super) fn prune_blocks(problem: &CanonicalProblem, blocks: &[Block], budget: f64) -> Option<PrunedBlocks> {
    let graph = &*problem.log_weights;
    let column_count = problem.orientation.real_column_count;
    let mut rows: Vec<usize> = blocks.iter().flat_map(|block| &block.rows).map(|&row| row as usize).collect();
    rows.sort_unstable();
    // The odds of each real edge against its row's dummy, which is the row's last edge.
    let mut odds = CsrMatrix::with_capacity(column_count, rows.len(), 0);
    for &row in &rows {
        let dummy = Some(graph.edges(row).end - 1).filter(|&edge| graph.columns[edge] as usize >= column_count)?;
        for edge in graph.edges(row).start..dummy {
            odds.push(
                graph.columns[edge],
                Some((graph.values[edge] - graph.values[dummy]).exp()).filter(|&odds| odds < MAX_WEIGHT)?,
            );
        }
        odds.end_row();
    }
    let bounds = bound_probabilities(&odds, &odds.values);

    // Each row and column has a threshold, which is lowered until the edges under it fit in the budget.
    let mut thresholds = vec![budget; rows.len() + column_count];
    let list_removed = |thresholds: &[f64]| -> Vec<(usize, [usize; 2], f64)> {
        let edges = odds.entries().zip(&bounds).enumerate().map(|(index, ((row, column, _), &bound))| {
            let edge = graph.edges(rows[row as usize]).start + index - odds.edges(row as usize).start;
            (edge, [row as usize, rows.len() + column as usize], bound)
        });
        let is_removed = |&(edge, ends, bound): &(usize, [usize; 2], f64)| {
            ends.iter().all(|&end| bound < thresholds[end]) && problem.map_edges[rows[ends[0]]] as usize != edge
        };
        edges.filter(is_removed).collect()
    };
    let (removed, max_removed) = loop {
        let removed = list_removed(&thresholds);
        let mut sums = vec![0.0; thresholds.len()];
        removed.iter().for_each(|&(_, ends, bound)| ends.iter().for_each(|&end| sums[end] += bound));
        let max_sum = sums.iter().copied().fold(0.0, f64::max);
        if max_sum <= budget {
            break (removed, max_sum);
        }
        thresholds.iter_mut().zip(sums).filter(|(_, sum)| *sum > budget).for_each(|(threshold, _)| *threshold /= 2.0);
    };
    if removed.is_empty() {
        return None;
    }
    let mut is_retained = vec![false; graph.len()];
    problem
        .map_edges
        .iter()
        .chain(blocks.iter().flat_map(|block| &block.edges))
        .for_each(|&edge| is_retained[edge as usize] = true);
    removed.iter().for_each(|&(edge, ..)| is_retained[edge] = false);
    Some(PrunedBlocks {
        blocks: problem.split_subgraph(|edge| is_retained[edge]),
        max_removed,
        total_removed: removed.iter().map(|&(.., bound)| bound).sum(),
    })
}
