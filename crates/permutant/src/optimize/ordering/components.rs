//! Splits the items into components that can be ordered independently.

use crate::{Result, Run, Square};

/// The strongly connected components of the graph of positive margins, in topological order.
///
/// This is Kosaraju's algorithm on the matrix itself: adjacency lists would double the memory.
pub fn find_strong_components(margins: &Square<f64>, run: &Run) -> Result<Vec<Vec<u32>>> {
    // Starting from the last item keeps items with no margins between them in their input order.
    let postorder = search_depth_first(margins, (0..margins.size() as u32).rev(), |margin| margin > 0.0, run)?.concat();
    search_depth_first(margins, postorder.into_iter().rev(), |margin| margin < 0.0, run)
}

/// The trees of a depth-first search from each of `roots` in turn, each in postorder.
fn search_depth_first(
    margins: &Square<f64>,
    roots: impl Iterator<Item = u32>,
    is_arc: impl Fn(f64) -> bool,
    run: &Run,
) -> Result<Vec<Vec<u32>>> {
    let mut is_visited = vec![false; margins.size()];
    let mut trees = Vec::new();
    let mut stack = Vec::new();
    for root in roots {
        if std::mem::replace(&mut is_visited[root as usize], true) {
            continue;
        }
        let mut tree = Vec::new();
        stack.push((root as usize, 0));
        while let Some((item, first_candidate)) = stack.pop() {
            run.check_cancelled()?;
            let row = &margins[item];
            match (first_candidate..row.len()).find(|&next| !is_visited[next] && is_arc(row[next])) {
                Some(next) => {
                    is_visited[next] = true;
                    stack.extend([(item, next + 1), (next, 0)]);
                }
                None => tree.push(item as u32),
            }
        }
        trees.push(tree);
    }
    Ok(trees)
}
