//! Probabilities as percentages, with no more digits than the run supports.

use crate::sampler::Diagnostics;

/// The smallest probability that a run can distinguish from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ProbabilityResolution(f64);

impl ProbabilityResolution {
    /// By the rule of three, an event unseen in n independent draws may still have a probability of 3/n.
    pub fn from_diagnostics(diagnostics: &Diagnostics) -> Self {
        let bag_count = diagnostics.bags.map(|bag_count| bag_count as f64);
        let draw_count = bag_count.or(diagnostics.ess).unwrap_or(diagnostics.draws as f64);
        let bound = if draw_count > 0.0 { 3.0 / draw_count } else { 0.0 };
        Self([0.001, 0.01, 0.05, 0.1, 0.2, 0.3].into_iter().find(|&resolution| bound <= resolution).unwrap_or(0.5))
    }

    /// The expected number of correct items among `item_count`. Like a probability, it is never shown as certain.
    pub fn format_hit_count(self, item_count: usize, expected_miss_count: f64) -> String {
        let min_miss_count = self.0.max(0.01);
        let qualifier = if expected_miss_count < min_miss_count { "over " } else { "" };
        format!("{qualifier}{:.2}", item_count as f64 - expected_miss_count.max(min_miss_count))
    }

    /// A percentage for a table, which is never 0% or 100%.
    pub fn format_percent(self, probability: f64) -> String {
        let Self(resolution) = self;
        let sign = match probability {
            _ if probability < resolution => "<",
            _ if probability > 1.0 - resolution => ">",
            _ => "",
        };
        let decimal_count = usize::from(resolution < 0.01);
        format!("{sign}{:.decimal_count$}%", 100.0 * probability.clamp(resolution, 1.0 - resolution))
    }

    /// The same percentage for a sentence.
    pub fn format_probability(self, probability: f64) -> String {
        self.format_percent(probability).replace('<', "under ").replace('>', "over ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_percents(bags: Option<usize>) -> String {
        let resolution = ProbabilityResolution::from_diagnostics(&Diagnostics { bags, ..Default::default() });
        let probabilities = [0.0, 0.0009, 0.004, 0.6234, 0.996, 0.9996, 1.0];
        probabilities.map(|probability| resolution.format_percent(probability)).join(" ")
    }

    #[test]
    fn no_probability_is_displayed_as_certain() {
        assert_eq!(format_percents(None), "<0.1% <0.1% 0.4% 62.3% 99.6% >99.9% >99.9%");
        assert_eq!(format_percents(Some(400)), "<1% <1% <1% 62% >99% >99% >99%");
        assert_eq!(format_percents(Some(30)), "<10% <10% <10% 62% >90% >90% >90%");
    }

    #[test]
    fn few_bags_support_only_weak_claims() {
        assert_eq!(format_percents(Some(20)), "<20% <20% <20% 62% >80% >80% >80%");
        assert_eq!(format_percents(Some(3)), "<50% <50% <50% >50% >50% >50% >50%");
        let format_hit_count = |bags| {
            ProbabilityResolution::from_diagnostics(&Diagnostics { bags, ..Default::default() })
                .format_hit_count(2, 0.0)
        };
        assert_eq!([None, Some(3)].map(format_hit_count), ["over 1.99", "over 1.50"]);
    }
}
