//! Exact rank probabilities the plain ways.

use itertools::Itertools;
use permutant::Square;

/// The plain way: the same table and the same two look-ups a product, but scalar and in the log domain.
pub fn log_domain_table(odds: &Square) -> Square {
    let (size, half) = (odds.size(), odds.size() / 2);
    let members =
        |set: usize| std::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1))).take_while(|&set| set > 0);
    let members = |set| members(set).map(|set| set.trailing_zeros() as usize);
    let sums = |shift: usize, bits: usize| {
        let sum = |(set, b): (usize, usize)| members(set << shift).map(|a| odds[a][b].min(0.0)).sum::<f64>();
        (0..1 << bits).cartesian_product(0..size).map(sum).collect_vec()
    };
    let (low, high) = (sums(0, half), sums(half, size - half));
    let before = |set: usize, item: usize| low[set % (1 << half) * size + item] + high[(set >> half) * size + item];
    let (mut table, mut terms) = (vec![0.0; 1 << size], [0.0; 32]);
    for set in 1..table.len() {
        members(set).zip(&mut terms).for_each(|(last, term)| *term = table[set ^ 1 << last] + before(set, last));
        let terms = &terms[..set.count_ones() as usize];
        let largest = terms.iter().copied().fold(f64::MIN, f64::max);
        table[set] = largest + terms.iter().map(|term| (term - largest).exp()).sum::<f64>().ln();
    }
    let (all, mut top) = (table.len() - 1, Square::<f64>::zeros(size + 1));
    for set in 1..=all {
        let cut: f64 = members(all ^ set).map(|item| before(set, item)).sum();
        let (probability, row) =
            ((table[set] + cut + table[all ^ set] - table[all]).exp(), &mut top[set.count_ones() as usize]);
        members(set).for_each(|item| row[item] += probability);
    }
    Square::from_fn(size, |item, rank| top[rank + 1][item] - top[rank][item])
}

/// Enumeration that shares each prefix's weight among its orders. Returns the weight of the orders of `rest`.
fn enumerate(factors: &Square, rest: &mut [usize], prefix: f64, ranks: &mut Square) -> f64 {
    let mut total = f64::from(rest.is_empty()) * prefix;
    for next in 0..rest.len() {
        rest.swap(0, next);
        let weight = rest[1..].iter().fold(prefix, |weight, &later| weight * factors[rest[0]][later]);
        let below = if rest.len() > 1 { enumerate(factors, &mut rest[1..], weight, ranks) } else { weight };
        ranks[rest[0]][factors.size() - rest.len()] += below;
        total += below;
        rest.swap(0, next);
    }
    total
}

/// Rank probabilities by listing every order.
pub fn enumeration(odds: &Square) -> Square {
    let (size, mut ranks) = (odds.size(), Square::zeros(odds.size()));
    let factors = Square::from_fn(size, |a, b| odds[a][b].min(0.0).exp());
    let total = enumerate(&factors, &mut (0..size).collect_vec(), 1.0, &mut ranks);
    Square::from_fn(size, |item, rank| ranks[item][rank] / total)
}
