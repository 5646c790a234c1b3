//! Which covariates and side advantage the games can identify.

use petgraph::unionfind::UnionFind;

use super::input::RatingInput;
use super::parameters::Regressor;
use crate::data::{Covariate, Game};
use crate::math::vector::{add_scaled, dot};
use crate::rank::options::SideAdvantage;
use crate::runtime::message::{quote, quote_list};
use crate::{Error, Result};

/// A column is collinear with others if they leave less than this fraction of its sum of squares.
const COLLINEARITY_TOLERANCE: f64 = 1e-10;

/// The covariates, then the side advantage if it is requested, or is allowed and identified.
pub fn select_regressors<'a>(input: &RatingInput<'a>, side_advantage: SideAdvantage) -> Result<Vec<Regressor<'a>>> {
    let games = &*input.games;
    let obstacle = match side_advantage {
        SideAdvantage::Off => Some(""),
        _ if !games.iter().any(|game| game.has_sides) => Some("the input has no games with sides"),
        // Such a log lists the winner first, or last.
        _ if games.iter().all(|game| !game.has_sides || game.score >= 0.5) => Some("the first side never loses"),
        _ if games.iter().all(|game| !game.has_sides || game.score <= 0.5) => Some("the first side never wins"),
        _ => None,
    };
    let reject_side = |cause: &str| match side_advantage {
        SideAdvantage::On => Err(Error::Options(format!("`--side-advantage on` cannot be fitted: {cause}"))),
        _ => Ok(()),
    };
    obstacle.map(reject_side).transpose()?;

    let mut regressors: Vec<_> = input.covariates.iter().map(standardize_covariate).collect::<Result<_>>()?;
    regressors.extend(obstacle.is_none().then_some(Regressor::SIDE));
    if let Some((index, cause)) = find_collinear_regressor(games, input.item_count, &regressors) {
        if !regressors[index].is_side() {
            let name = quote(regressors[index].name);
            return Err(Error::Options(format!("covariate {name} is {cause}; remove it from `--covariates`")));
        }
        reject_side(&format!("the side is {cause}"))?;
        regressors.pop();
    }
    Ok(regressors)
}

fn standardize_covariate(covariate: &Covariate) -> Result<Regressor<'_>> {
    let Covariate { name, values } = covariate;
    if values.iter().all(|&value| value == values[0]) {
        let message = format!("covariate {} is constant ({}); remove it from `--covariates`", quote(name), values[0]);
        return Err(Error::Options(message));
    }
    // Dividing by the largest magnitude first keeps the squares finite.
    let magnitude = values.iter().fold(0.0, |max, value| value.abs().max(max));
    let mean = values.iter().map(|value| value / magnitude).sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|value| (value / magnitude - mean).powi(2)).sum::<f64>() / values.len() as f64;
    Ok(Regressor { name, values: Some(values), scale: magnitude * variance.sqrt() })
}

/// The first regressor that the ratings and earlier regressors explain exactly, and a description of those.
///
/// Ratings can reproduce any values on a spanning forest of the games, so what they cannot explain is the remainder on
/// the other games. Gram-Schmidt orthogonalisation then tests the remainders for linear dependence.
fn find_collinear_regressor(games: &[Game], item_count: usize, regressors: &[Regressor]) -> Option<(usize, String)> {
    regressors.first()?;
    let forest = build_spanning_forest(games, item_count);
    let mut basis: Vec<Vec<f64>> = vec![];
    for (regressor_index, regressor) in regressors.iter().enumerate() {
        let mut values = Vec::from_fn(games.len(), |index| regressor.get_value(index, games[index]) / regressor.scale);
        let tolerance = COLLINEARITY_TOLERANCE * dot(&values, &values);
        let mut potentials = vec![0.0; item_count];
        for &(item, index) in &forest {
            let Game { first, second, .. } = games[index];
            potentials[item as usize] = match item == first {
                true => potentials[second as usize] + values[index],
                false => potentials[first as usize] - values[index],
            };
        }
        for (value, game) in values.iter_mut().zip(games) {
            *value -= potentials[game.first as usize] - potentials[game.second as usize];
        }
        let mut overlapping_names = vec![];
        for (direction, earlier) in basis.iter().zip(regressors) {
            let overlap = dot(direction, &values);
            add_scaled(&mut values, -overlap, direction);
            overlapping_names.extend((overlap * overlap > tolerance).then_some(earlier.name));
        }
        let squared_norm = dot(&values, &values);
        if squared_norm <= tolerance {
            let cause = match overlapping_names.is_empty() {
                true => "the ratings, since the two items determine it".into(),
                false => quote_list(overlapping_names),
            };
            return Some((regressor_index, format!("collinear with {cause}")));
        }
        basis.push(values.into_iter().map(|value| value / squared_norm.sqrt()).collect());
    }
    None
}

/// Each item but the roots, with the index of a game against an item that is a root or comes earlier.
fn build_spanning_forest(games: &[Game], item_count: usize) -> Vec<(u32, usize)> {
    let mut components = UnionFind::new(item_count);
    let mut neighbors = vec![vec![]; item_count];
    for (index, game) in games.iter().enumerate().filter(|(_, game)| components.union(game.first, game.second)) {
        neighbors[game.first as usize].push((game.second, index));
        neighbors[game.second as usize].push((game.first, index));
    }
    let mut forest = vec![];
    let mut stack: Vec<_> =
        (0..item_count as u32).filter(|&item| components.find(item) == item).map(|root| (root, None)).collect();
    while let Some((item, parent_game)) = stack.pop() {
        for &(child, index) in neighbors[item as usize].iter().filter(|&&(_, index)| Some(index) != parent_game) {
            forest.push((child, index));
            stack.push((child, Some(index)));
        }
    }
    forest
}
