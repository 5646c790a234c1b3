//! Enumeration of all matchings by backtracking: the only exact method under higher-order terms.

use crate::math::csr::CsrMatrix;

/// The concatenated edges of every matching, unless the search takes more than `max_steps`.
pub fn enumerate_matchings(graph: &CsrMatrix, max_steps: usize) -> Option<Vec<u32>> {
    let mut matchings = Vec::new();
    let mut is_matched = vec![false; graph.column_count];
    let mut stack = Vec::new();
    let mut next_edge = 0;
    for _ in 0..max_steps {
        let row = stack.len();
        let row_end = if row < graph.row_count() { graph.edges(row).end } else { 0 };
        if row == graph.row_count() {
            matchings.extend(&stack);
        }
        if let Some(edge) = (next_edge..row_end).find(|&edge| !is_matched[graph.columns[edge] as usize]) {
            is_matched[graph.columns[edge] as usize] = true;
            stack.push(edge as u32);
            next_edge = row_end;
        } else if let Some(edge) = stack.pop() {
            is_matched[graph.columns[edge as usize] as usize] = false;
            next_edge = edge as usize + 1;
        } else {
            return Some(matchings);
        }
        if matchings.len() > 4 * max_steps {
            break;
        }
    }
    None
}
