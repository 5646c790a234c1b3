//! Algorithm 2 of Hughes, Hwang and Xia: lazy swaps of two neighbours.

use std::hint::select_unpredictable;

use rand::Rng;
use rand::seq::SliceRandom;

use crate::math::permutation::invert;
use crate::rank::layout::Layout;
use crate::sampler::Kernel;
use crate::{Random, Square};

/// The lazy Metropolis chain of adjacent swaps, for Kendall's distance and a prior of pair terms.
pub struct Adjacent {
    log_odds: Square,
    /// `[a][b]`: 2^32 times the probability of swapping a with the b that follows it, which is ½ min(1, weight ratio).
    swap_thresholds: Square<u32>,
    layout: Layout,
    /// The paper's steps that make one sweep: initially 2m², so that accumulating the marginals costs little.
    pub steps: usize,
}

impl Adjacent {
    /// The chain for these log odds of each item before each other.
    pub fn new(log_odds: Square, layout: Layout) -> Self {
        let swap_thresholds =
            Square::from_fn(log_odds.size(), |a, b| ((-log_odds[a][b]).min(0.0).exp() * 2f64.powi(31)) as u32);
        Self { steps: 2 * log_odds.size().pow(2), log_odds, swap_thresholds, layout }
    }
}

impl Kernel for Adjacent {
    type State = Vec<u32>;

    fn start(&self, rng: &mut Random) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.log_odds.size() as u32).collect();
        order.shuffle(rng);
        order
    }

    fn sweep(&self, order: &mut Vec<u32>, rng: &mut Random) {
        let order = &mut order[..];
        let swap_thresholds = self.swap_thresholds.values();
        // A local copy of the generator stays in registers.
        let mut local_rng = rng.clone();
        for _ in 0..if order.len() > 1 { self.steps } else { 0 } {
            let bits = local_rng.next_u64();
            let position = (((bits >> 32) * (order.len() as u64 - 1)) >> 32) as usize;
            let (a, b) = (order[position], order[position + 1]);
            let is_accepted = (bits as u32) < swap_thresholds[a as usize * order.len() + b as usize];
            (order[position], order[position + 1]) = select_unpredictable(is_accepted, (b, a), (a, b));
        }
        *rng = local_rng;
    }

    fn log_weight(&self, order: &Vec<u32>) -> f64 {
        -crate::optimize::ordering::violation(&self.log_odds, order)
    }

    fn draw(&self, order: &Vec<u32>) -> Vec<u32> {
        invert(order)
    }

    fn cells(&self) -> usize {
        self.layout.cells()
    }

    fn tally(&self, order: &Vec<u32>, marginal_sums: &mut [f64]) {
        self.layout.add_order(marginal_sums, 0, order.iter().map(|&item| item as usize), 1.0);
    }
}
