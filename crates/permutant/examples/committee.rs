//! A prior, a loss and a decision space of one's own: a committee funds two of five projects within a budget.

use permutant::loss::{DecisionSpace, Loss, best_choice};
use permutant::rank::{Order, Prior, Problem, RankOptions};
use permutant::{Profile, Run, Unranked};

const PROJECTS: [(&str, u32); 5] = [("Bridge", 9), ("Library", 5), ("Park", 3), ("Pool", 7), ("Bike lane", 2)];

/// Before the vote, a survey made this project twice as likely as any other to be the best.
struct Favourite(u32);

impl Prior<Order> for Favourite {
    fn log_prior(&self, order: &Order) -> f64 {
        if order[0] == self.0 { 2f64.ln() } else { 0.0 }
    }

    fn log_largest_ratio(&self) -> Option<f64> {
        Some(2f64.ln())
    }
}

/// Every pair of projects that this budget covers.
struct Affordable(u32);

impl DecisionSpace for Affordable {
    type Choice = [u32; 2];

    fn choices(self) -> Vec<[u32; 2]> {
        let pairs = (0..5).flat_map(|b| (0..b).map(move |a| [a, b]));
        pairs.filter(|pair| pair.iter().map(|&project| PROJECTS[project as usize].1).sum::<u32>() <= self.0).collect()
    }
}

/// One complaint for each unfunded project that is truly better than a funded one.
struct Complaints;

impl Loss<Order, [u32; 2]> for Complaints {
    fn loss(&self, order: &Order, funded: &[u32; 2]) -> f64 {
        let last_funded = order.iter().rposition(|project| funded.contains(project)).unwrap_or(0);
        order[..last_funded].iter().filter(|project| !funded.contains(project)).count() as f64
    }
}

fn main() -> permutant::Result<()> {
    let votes = [(3.0, vec![0, 1, 2, 3, 4]), (2.0, vec![1, 3, 2, 0, 4]), (2.0, vec![2, 4, 1, 0, 3])];
    let profile = Profile::from_orders(PROJECTS.map(|(name, _)| name.into()).into(), votes, Unranked::Below)?;
    let run = Run::default();
    let ranking = Problem::new(profile, RankOptions::default()).with_prior(Favourite(2)).solve(&run)?;
    let best = best_choice(&ranking.orders(None, &run)?, &Complaints, Affordable(12))?;
    let [first, second] = best.choice.map(|project| PROJECTS[project as usize].0);
    println!("Fund {first} and {second}, and expect {:.2} ± {:.2} complaints.", best.expected_loss, best.error);
    Ok(())
}
