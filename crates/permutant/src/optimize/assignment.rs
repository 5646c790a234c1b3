//! The linear assignment problem, by shortest augmenting paths (Jonker and Volgenant, 1987).
//!
//! Rows are assigned one at a time. Dijkstra's algorithm on the reduced costs finds the shortest alternating path from
//! the row to a free column. Nothing farther than the nearest free column so far enters the queue, so a search visits
//! little of a sparse problem, and only streams through the rows of a dense one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Error, Result, Run, Square};

const NO_INDEX: u32 = u32::MAX;

/// A minimum-cost assignment of every row, with the dual potentials that certify it.
///
/// `cost - row_potentials[row] - column_potentials[column]` is never negative, and is 0 for the assigned pairs. If
/// there are more columns than rows, no column's potential is above 0, and that of a free column is 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// The column of each row.
    pub columns: Vec<u32>,
    /// The dual variable of each row.
    pub row_potentials: Vec<f64>,
    /// The dual variable of each column.
    pub column_potentials: Vec<f64>,
}

/// A certificate that no assignment exists: rows that outnumber their neighbours, against Hall's condition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HallViolator {
    /// The rows, in increasing order.
    pub rows: Vec<u32>,
    /// All the columns adjacent to them, in increasing order: one fewer.
    pub columns: Vec<u32>,
}

/// The column of each row in a minimum-cost assignment. An infinite cost forbids its pair.
pub fn cheapest(costs: &Square, run: &Run) -> Result<Vec<u32>> {
    let outcome = solve(costs.size(), costs.size(), |row| (0..).zip(costs[row].iter().copied()), run)?;
    outcome.map(|assignment| assignment.columns).map_err(|_| Error::Infeasible("every assignment is forbidden".into()))
}

/// A minimum-cost assignment of every row, where `get_costs(row)` lists the row's `(column, cost)` entries.
///
/// A pair that is not listed, or costs infinity, is forbidden. The outer error is a cancellation.
pub fn solve<Costs: Iterator<Item = (u32, f64)>>(
    row_count: usize,
    column_count: usize,
    get_costs: impl Fn(usize) -> Costs,
    run: &Run,
) -> Result<Result<Assignment, HallViolator>> {
    let mut search = AugmentingPathSearch::new(row_count, column_count);
    if row_count == column_count {
        search.reduce_columns((0..row_count).flat_map(&get_costs));
    }
    for row in 0..row_count {
        if row % 16 == 15 {
            run.check_cancelled()?;
        }
        match search.find_nearest_free_column(row, &get_costs) {
            Some(column) => search.augment(row, column),
            None => return Ok(Err(search.extract_violator(row))),
        }
    }
    Ok(Ok(search.assignment))
}

/// The state of a column in the search.
#[derive(Clone, Copy)]
struct ColumnLabel {
    matched_row: u32,
    /// The previous row on its shortest path.
    predecessor: u32,
    distance: f64,
}

/// Entries sort by distance and then by insertion, so that ties are explored breadth first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueueEntry {
    /// The bits of a non-negative float sort as it does.
    distance_bits: u64,
    sequence_number: u32,
    column: u32,
}

struct AugmentingPathSearch {
    assignment: Assignment,
    labels: Vec<ColumnLabel>,
    queue: BinaryHeap<Reverse<QueueEntry>>,
    /// The columns whose distance must be reset.
    reached_columns: Vec<u32>,
    /// The columns whose distance is final, with that distance.
    settled_columns: Vec<(u32, f64)>,
}

impl AugmentingPathSearch {
    fn new(row_count: usize, column_count: usize) -> Self {
        Self {
            assignment: Assignment {
                columns: vec![NO_INDEX; row_count],
                row_potentials: vec![0.0; row_count],
                column_potentials: vec![0.0; column_count],
            },
            labels: vec![
                ColumnLabel { matched_row: NO_INDEX, predecessor: NO_INDEX, distance: f64::INFINITY };
                column_count
            ],
            queue: BinaryHeap::new(),
            reached_columns: Vec::with_capacity(column_count),
            settled_columns: Vec::new(),
        }
    }

    /// Initialises each column's potential to its minimum cost, which is valid if every column will be matched.
    fn reduce_columns(&mut self, costs: impl Iterator<Item = (u32, f64)>) {
        let potentials = &mut self.assignment.column_potentials;
        potentials.fill(f64::MAX);
        costs.for_each(|(column, cost)| potentials[column as usize] = potentials[column as usize].min(cost));
    }

    fn find_nearest_free_column<Costs: Iterator<Item = (u32, f64)>>(
        &mut self,
        source_row: usize,
        get_costs: impl Fn(usize) -> Costs,
    ) -> Option<u32> {
        let Assignment { row_potentials, column_potentials, .. } = &mut self.assignment;
        let reduced_costs = get_costs(source_row).map(|(column, cost)| cost - column_potentials[column as usize]);
        row_potentials[source_row] = reduced_costs.fold(f64::MAX, f64::min);
        let mut row = source_row;
        let mut row_distance = 0.0;
        let mut nearest_column = None;
        let mut nearest_distance = f64::INFINITY;
        loop {
            let offset = row_distance - row_potentials[row];
            for (column, cost) in get_costs(row) {
                let distance = cost - column_potentials[column as usize] + offset;
                let label = &mut self.labels[column as usize];
                if distance < nearest_distance && distance < label.distance {
                    // Rounding must not make a path shorter as it grows.
                    label.distance = if distance > row_distance { distance } else { row_distance };
                    label.predecessor = row as u32;
                    self.reached_columns.push(column);
                    if label.matched_row == NO_INDEX {
                        nearest_column = Some(column);
                        nearest_distance = label.distance;
                    } else {
                        let distance_bits = label.distance.to_bits();
                        let sequence_number = self.reached_columns.len() as u32;
                        self.queue.push(Reverse(QueueEntry { distance_bits, sequence_number, column }));
                    }
                }
            }
            let next_entry = std::iter::from_fn(|| self.queue.pop().map(|Reverse(entry)| entry))
                .take_while(|entry| entry.distance_bits < nearest_distance.to_bits())
                .find(|entry| self.labels[entry.column as usize].distance.to_bits() == entry.distance_bits);
            let Some(QueueEntry { distance_bits, column, .. }) = next_entry else { return nearest_column };
            row_distance = f64::from_bits(distance_bits);
            self.settled_columns.push((column, row_distance));
            self.labels[column as usize].distance = f64::NEG_INFINITY;
            row = self.labels[column as usize].matched_row as usize;
        }
    }

    /// Updates the potentials so that the path to `free_column` is tight, and flips its edges.
    fn augment(&mut self, source_row: usize, free_column: u32) {
        let Assignment { columns, row_potentials, column_potentials } = &mut self.assignment;
        let path_length = self.labels[free_column as usize].distance;
        row_potentials[source_row] += path_length;
        for (column, distance) in self.settled_columns.drain(..) {
            column_potentials[column as usize] -= path_length - distance;
            row_potentials[self.labels[column as usize].matched_row as usize] += path_length - distance;
        }
        let mut column = free_column;
        while column != NO_INDEX {
            let label = &mut self.labels[column as usize];
            label.matched_row = label.predecessor;
            column = std::mem::replace(&mut columns[label.predecessor as usize], column);
        }
        self.reached_columns.drain(..).for_each(|column| self.labels[column as usize].distance = f64::INFINITY);
        self.queue.clear();
    }

    /// The rows and columns that a failed search from `source_row` visited.
    fn extract_violator(&self, source_row: usize) -> HallViolator {
        let mut columns: Vec<u32> = self.settled_columns.iter().map(|&(column, _)| column).collect();
        let mut rows: Vec<u32> = columns.iter().map(|&column| self.labels[column as usize].matched_row).collect();
        rows.push(source_row as u32);
        rows.sort_unstable();
        columns.sort_unstable();
        HallViolator { rows, columns }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;

    use super::*;

    #[test]
    fn results_match_enumeration_and_carry_certificates() {
        let run = Run::default();
        let mut feasible_count = 0;
        for seed in 0..600 {
            let mut rng = run.random(seed);
            let row_count = rng.random_range(1..=5);
            let column_count = row_count + rng.random_range(0..3);
            let mut sample_cost = |_| match rng.random_range(0..5) {
                0 | 1 => f64::INFINITY,
                2 => f64::from(rng.random_range(-2..3)),
                _ => rng.random_range(-9.0..9.0),
            };
            let costs = Vec::from_fn(row_count, |_| Vec::from_fn(column_count, &mut sample_cost));
            let sum_costs =
                |columns: Vec<u32>| costs.iter().zip(columns).map(|(row, column)| row[column as usize]).sum::<f64>();
            let min_cost =
                (0..column_count as u32).permutations(row_count).map(sum_costs).fold(f64::INFINITY, f64::min);
            match solve(row_count, column_count, |row| (0..).zip(costs[row].iter().copied()), &run).unwrap() {
                Ok(Assignment { columns, row_potentials, column_potentials }) => {
                    assert!(columns.iter().all_unique() && (sum_costs(columns) - min_cost).abs() < 1e-9);
                    assert!((row_potentials.iter().chain(&column_potentials).sum::<f64>() - min_cost).abs() < 1e-9);
                    for (row, column) in (0..row_count).cartesian_product(0..column_count) {
                        assert!(costs[row][column] - row_potentials[row] - column_potentials[column] > -1e-9);
                    }
                    feasible_count += 1;
                }
                Err(HallViolator { rows, columns }) => {
                    let is_adjacent =
                        |&column: &u32| rows.iter().any(|&row| costs[row as usize][column as usize].is_finite());
                    assert_eq!((0..column_count as u32).filter(is_adjacent).collect_vec(), columns);
                    assert!(min_cost.is_infinite() && rows.len() > columns.len());
                }
            }
        }
        assert!((100..550).contains(&feasible_count));
    }

    #[test]
    fn squared_distances_on_a_line_are_matched_in_order() {
        let costs = Square::from_fn(60, |a, b| (a as f64 + b as f64 - 59.0).powi(2));
        assert_eq!(cheapest(&costs, &Run::default()).unwrap(), (0..60).rev().collect_vec());
    }
}
