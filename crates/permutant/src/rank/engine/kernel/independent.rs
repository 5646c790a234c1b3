//! Algorithm 3 of Hughes, Hwang and Xia: propose a tournament from the likelihood, and accept it by the prior.

use rand::RngExt;

use crate::rank::layout::Layout;
use crate::rank::prior::Prior;
use crate::rank::tournament::{BernoulliEdges, Tournament};
use crate::sampler::Kernel;
use crate::{Random, Square};

/// The independence sampler for Condorcet's model. One sweep is one of the paper's steps.
pub struct Independent<'a> {
    log_odds: Square,
    proposal_edges: BernoulliEdges,
    prior: &'a dyn Prior<Tournament>,
    layout: Layout,
    /// Whether to start from a likeliest tournament, as the paper does. Chains that R-hat is to compare must not.
    pub from_likeliest: bool,
}

impl<'a> Independent<'a> {
    /// The chain for the ballots' log odds of each item beating each other, and any prior.
    pub fn new(log_odds: Square, prior: &'a dyn Prior<Tournament>, layout: Layout) -> Self {
        Self { proposal_edges: BernoulliEdges::new(&log_odds), log_odds, prior, layout, from_likeliest: false }
    }

    fn create_state(&self, tournament: Tournament) -> (Tournament, f64) {
        let log_prior = self.prior.log_prior(&tournament);
        (tournament, log_prior)
    }
}

impl Kernel for Independent<'_> {
    /// A tournament and its log prior.
    type State = (Tournament, f64);

    fn start(&self, rng: &mut Random) -> Self::State {
        self.create_state(if self.from_likeliest {
            Tournament::likeliest(&self.log_odds)
        } else {
            self.proposal_edges.sample_tournament(rng)
        })
    }

    fn sweep(&self, state: &mut Self::State, rng: &mut Random) {
        let proposal = self.create_state(self.proposal_edges.sample_tournament(rng));
        if state.1 == f64::NEG_INFINITY || rng.random::<f64>().ln() < proposal.1 - state.1 {
            *state = proposal;
        }
    }

    fn log_weight(&self, (tournament, log_prior): &Self::State) -> f64 {
        log_prior - tournament.violation(&self.log_odds)
    }

    fn draw(&self, (tournament, _): &Self::State) -> Vec<u32> {
        tournament.words().to_vec()
    }

    fn monitor(&self, (tournament, _): &Self::State, values: &mut Vec<f32>) {
        values.extend(tournament.defeats().into_iter().map(|defeats| defeats as f32));
    }

    fn cells(&self) -> usize {
        self.layout.cells()
    }

    fn tally(&self, (tournament, _): &Self::State, marginal_sums: &mut [f64]) {
        let layout = self.layout;
        let defeats = tournament.defeats();
        // Few defeats put an item in the top K only if the top K beat all the rest.
        let without_top = Layout { top: 0, ..layout };
        for (item, &rank) in defeats.iter().enumerate() {
            without_top.add_rank(marginal_sums, item, rank as usize, 1.0);
            marginal_sums[layout.first(item)] += f64::from(rank == 0);
            for other in (0..layout.size).filter(|&other| layout.pairs && tournament.beats(item, other)) {
                marginal_sums[layout.pair(item, other)] += 1.0;
            }
        }
        tournament.top(layout.top).into_iter().flatten().for_each(|item| marginal_sums[layout.in_top(item)] += 1.0);
    }
}
