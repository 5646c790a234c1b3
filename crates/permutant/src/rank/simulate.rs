//! Sampling ballots from Mallows' model, by repeated insertion (Doignon, Pekeč and Regenwetter 2004).

use rand::RngExt;

use crate::data::MAX_ENTRY_COUNT;
use crate::{Error, Profile, Random, Result, Unranked};

const MAX_ITEM_COUNT: usize = 20_000;

/// `voter_count` complete ballots on `item_count` items, whose true order is `Item 1`, `Item 2` and so on.
///
/// Each item in turn is inserted ahead of j earlier ones with probability proportional to phi^j.
pub fn simulate(item_count: usize, voter_count: usize, phi: f64, rng: &mut Random) -> Result<Profile> {
    if !(phi > 0.0 && phi <= 1.0) {
        return Err(Error::Options(format!("`--phi` must be above 0 and at most 1, not {phi}")));
    }
    if !(1..=MAX_ITEM_COUNT).contains(&item_count)
        || !(1..=MAX_ENTRY_COUNT).contains(&item_count.saturating_mul(voter_count))
    {
        let message = format!(
            "`--size` must be from 1 to {MAX_ITEM_COUNT}, and `--size` times `--voters` from 1 to {MAX_ENTRY_COUNT}"
        );
        return Err(Error::Options(message));
    }
    let log_phi = phi.ln().min(-1e-200);
    let partial_sums: Vec<f64> =
        (1..=item_count).map(|position_count| (log_phi * position_count as f64).exp_m1()).collect();
    let sample_ballot = |_| {
        let mut order = Vec::with_capacity(item_count);
        for (item, partial_sum) in partial_sums.iter().enumerate() {
            let displacement = ((rng.random::<f64>() * partial_sum).ln_1p() / log_phi) as usize;
            order.insert(item.saturating_sub(displacement), item as u32);
        }
        (1.0, order)
    };
    Profile::from_orders(
        (1..=item_count).map(|item| format!("Item {item}")).collect(),
        (0..voter_count).map(sample_ballot),
        Unranked::Below,
    )
}
