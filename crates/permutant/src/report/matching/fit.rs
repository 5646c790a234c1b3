//! The parameters of the fitted weight model.

use itertools::Itertools;

use crate::matching::Posterior;
use crate::report::format::{format_number, format_significant};
use crate::report::section::{Section, Visibility};
use crate::report::table::{ResultColumn, ResultTable};

pub(super) fn build_section(posterior: &Posterior) -> Option<Section<'_>> {
    let parameters = Some(&posterior.fit).filter(|parameters| !parameters.is_empty())?;
    let format_value = |value: f64| match value.abs() {
        100.0.. => format_number(value.round()),
        1.0.. => format_number(value),
        magnitude => format!("{}{}", if value < 0.0 { "-" } else { "" }, format_significant(magnitude, 3)),
    };
    let values =
        parameters.iter().map(|parameter| format!("{} {}", parameter.name, format_value(parameter.value))).join(", ");
    let scope = if posterior.group.is_some() { " to all groups together" } else { "" };
    let build_table = || {
        ResultTable::new([
            ResultColumn::text("parameter", "Parameter", parameters.iter().map(|parameter| parameter.name.clone())),
            ResultColumn::float("value", "Value", 4, parameters.iter().map(|parameter| parameter.value)),
        ])
    };
    let description = format!("The weights were fitted{scope}: {values}.");
    Some(Section::new("Fitted weights", description, build_table).with_visibility(Visibility::Summary))
}
