//! The posterior of pairwise terms alone: split the items into blocks, sum the small ones and sample the others.
//!
//! The log odds are `concentration * margins`, and the partition function is that of exp(-violation).

use itertools::iproduct;

use super::exact::{self, Split, Sums, Wanted};
use super::kernel::{Block, Insertion};
use super::{InferenceOutput, InferenceRequest, SamplingMode};
use crate::math::permutation::scatter;
use crate::rank::distance::Concentration;
use crate::rank::options::Method;
use crate::rank::posterior::TruthDraw;
use crate::sampler::ProductKernel;
use crate::{Result, Square};

/// Up to this many items, a subset table is faster than a replicate's short chain.
const MAX_ALWAYS_EXACT_IN_REPLICATES: usize = 13;
/// Up to this many items, a single posterior always uses a subset table.
const MAX_ALWAYS_EXACT: usize = 24;
/// `auto` limits a table to 1 GiB.
const MAX_AUTO_ITEMS: usize = 26;

/// Items that occupy consecutive ranks.
#[derive(Clone, Copy)]
struct RankedBlock<'a> {
    first_rank: usize,
    items: &'a [u32],
}

/// A split's blocks, by the engine that the request allows for each.
struct BlockPartition<'a> {
    exact: Vec<RankedBlock<'a>>,
    sampled: Vec<RankedBlock<'a>>,
}

impl<'a> BlockPartition<'a> {
    fn new(split: &'a Split, request: &InferenceRequest) -> Result<Self> {
        let always_exact = match request.sampling_mode {
            SamplingMode::UntilConverged => MAX_ALWAYS_EXACT,
            _ => MAX_ALWAYS_EXACT_IN_REPLICATES,
        };
        let max_items = if request.method == Method::Exact { exact::MAX_TABLE_ITEMS } else { MAX_AUTO_ITEMS };
        // Each block may use its items' fraction of the time.
        let estimate_seconds = |item_count: usize| match item_count <= always_exact {
            true => 0.0,
            false => exact::estimate_seconds(item_count) * (request.layout.size / item_count) as f64,
        };
        let blocks = split
            .blocks
            .iter()
            .scan(0, |end, items| Some(RankedBlock { first_rank: std::mem::replace(end, *end + items.len()), items }));
        let (exact, sampled): (Vec<_>, Vec<_>) = blocks.partition(|block| {
            block.items.len() <= max_items && request.allows_exact(estimate_seconds(block.items.len()))
        });
        if let Some(max_count) = sampled.iter().map(|block| block.items.len()).max() {
            request.require_sampling(|| {
                format!("{max_count} items do not split, and a table holds at most {}", exact::MAX_TABLE_ITEMS)
            })?;
        }
        Ok(Self { exact, sampled })
    }
}

impl RankedBlock<'_> {
    fn sum_orders(self, margins: &Square, scale: f64, outputs: Wanted, request: &InferenceRequest) -> Result<Sums> {
        let Self { first_rank, items } = self;
        let log_odds = Square::from_fn(items.len(), |a, b| scale * margins[items[a] as usize][items[b] as usize]);
        exact::sum_orders(&log_odds, outputs, &request.run.fork(!(first_rank as u64)))
    }
}

/// The exact log partition function, for a request that forbids sampling.
pub fn compute_log_partition(
    margins: &Square,
    concentration: Concentration,
    request: &InferenceRequest,
) -> Result<f64> {
    let split = exact::split(margins, concentration.0);
    BlockPartition::new(&split, request)?.exact.into_iter().try_fold(0.0, |sum, block| {
        Ok(sum + block.sum_orders(margins, concentration.0, Wanted::default(), request)?.log_total)
    })
}

pub fn solve(
    margins: &Square,
    concentration: Concentration,
    request: &InferenceRequest,
    marginal_sums: &mut [f64],
) -> Result<InferenceOutput> {
    let layout = request.layout;
    let split = exact::split(margins, concentration.0);
    let blocks = BlockPartition::new(&split, request)?;
    let mut output = match blocks.sampled.is_empty() {
        true => InferenceOutput::from_exact_ranks(vec![vec![0; layout.size]; request.draw_count], 0.0),
        false => sample_blocks(margins, concentration, &blocks.sampled, request, marginal_sums)?,
    };
    output.error += split.error;

    let unit = request.unit_weight();
    let outputs = Wanted { ranks: true, pairs: layout.pairs, draws: output.draws.len() };
    for block in blocks.exact {
        let RankedBlock { first_rank, items } = block;
        let sums = block.sum_orders(margins, concentration.0, outputs, request)?;
        output.log_partition = output.log_partition.map(|sum| sum + sums.log_total);
        for (&item, row) in items.iter().zip(sums.ranks.rows()) {
            for (probability, rank) in row.iter().zip(first_rank..) {
                layout.add_rank(marginal_sums, item as usize, rank, unit * probability);
            }
        }
        for (&a, row) in items.iter().zip(sums.pairs.rows()) {
            for (&b, probability) in items.iter().zip(row) {
                marginal_sums[layout.pair(a as usize, b as usize)] += unit * probability;
            }
        }
        for (draw, block_ranks) in output.draws.iter_mut().zip(sums.draws) {
            let TruthDraw::Ranks(ranks) = draw else { unreachable!("this engine draws ranks") };
            items.iter().zip(block_ranks).for_each(|(&item, rank)| ranks[item as usize] = first_rank as u32 + rank);
        }
    }
    for (index, block) in split.blocks.iter().enumerate().filter(|_| layout.pairs) {
        for (&a, &b) in iproduct!(block, split.blocks[index + 1..].iter().flatten()) {
            marginal_sums[layout.pair(a as usize, b as usize)] += unit;
        }
    }
    Ok(output)
}

/// Samples the blocks as one chain.
fn sample_blocks(
    margins: &Square,
    Concentration(concentration): Concentration,
    blocks: &[RankedBlock],
    request: &InferenceRequest,
    marginal_sums: &mut [f64],
) -> Result<InferenceOutput> {
    let layout = request.layout;
    let items: Vec<u32> = blocks.iter().flat_map(|block| block.items).copied().collect();
    let blocks: Vec<Block> = blocks.iter().map(|block| Block::new(margins, block.items, block.first_rank)).collect();
    let log_odds = blocks.iter().map(|block| concentration * block.rms_margin).fold(0.0, f64::max);
    let create_kernel = |inverse_temperature| {
        let create_factor = |block| Insertion { block, layout, sharpness: concentration, heat: inverse_temperature };
        ProductKernel(blocks.iter().map(create_factor).collect())
    };
    let mut chain = request.sample_tempered(create_kernel, log_odds, marginal_sums)?;
    chain.burn_in_bias = scatter(&chain.burn_in_bias, &items, layout.size);
    Ok(chain.into_output(|ranks| TruthDraw::Ranks(scatter(&ranks, &items, layout.size))))
}
