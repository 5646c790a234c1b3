//! Exact sums over orders.

mod factors;
mod marginals;
mod split;
mod table;
mod weight;

pub use split::{Split, split};
pub(super) use table::{MAX_TABLE_ITEMS, estimate_seconds};
pub use table::{Sums, Wanted, sum_orders};
