//! The probability of each item at each rank, in long form.

use std::iter::repeat_n;

use crate::rank::Ranking;
use crate::report::section::{Section, Visibility};
use crate::report::table::{ResultColumn, ResultTable};

pub(super) fn build_section(ranking: &Ranking) -> Option<Section<'_>> {
    let probabilities = ranking.rank_probabilities.as_ref()?;
    let build_table = || {
        let items = &ranking.items;
        let probabilities = probabilities.values().iter().copied();
        ResultTable::new([
            ResultColumn::text("item", "Item", items.iter().flat_map(|item| repeat_n(item.clone(), items.len()))),
            ResultColumn::integer("rank", "Rank", items.iter().flat_map(|_| 1..=items.len() as i64)),
            ResultColumn::probability("probability", "Probability", &ranking.diagnostics.sampler, probabilities),
        ])
    };
    Some(Section::new("Rank probabilities", "", build_table).with_visibility(Visibility::FileOnly))
}
