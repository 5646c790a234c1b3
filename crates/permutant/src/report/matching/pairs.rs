//! Every pair whose probability is above 0, row by row.

use itertools::Itertools;

use crate::matching::Posterior;
use crate::report::section::{Section, Visibility};
use crate::report::table::{ResultColumn, ResultTable};

pub(super) fn build_section(posterior: &Posterior) -> Option<Section<'_>> {
    let build_table = || {
        let pairs = posterior.pairs().sorted_by_key(|pair| pair.row).collect_vec();
        let rows = pairs.iter().map(|pair| posterior.rows.name(pair.row).into_owned());
        let columns = pairs.iter().map(|pair| posterior.columns.name(pair.column).into_owned());
        let probabilities = pairs.iter().map(|pair| pair.probability);
        ResultTable::new([
            ResultColumn::text("row", "Row", rows),
            ResultColumn::text("column", "Column", columns),
            ResultColumn::probability("probability", "Probability", &posterior.diagnostics, probabilities),
        ])
    };
    Some(Section::new("Pairs", "", build_table).with_visibility(Visibility::FileOnly))
}
