//! Weight models: the parameters that turn a linker's odds, similarities, points or descriptors into pair weights.
//!
//! Each model is one module, and all are fitted by the one loop in [`em`].

mod descriptors;
mod em;
mod linker;
mod points;
mod similarity;
mod student;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use super::options::MatchOptions;
use super::scale::Scale;
use super::scores::Scores;
use super::vectors::Observations;
use crate::{Error, Result, Run};

/// How the weights of a problem are obtained, where its scores are not weights already.
#[derive(Clone, Copy, PartialEq)]
enum ModelKind {
    Linker,
    Similarity,
    Points,
    Descriptors,
    /// Descriptors with a given sharpness.
    SquaredDistance(f64),
}

impl ModelKind {
    /// The model that `scores` still need. Rejects the options that do not apply to it.
    fn select(scores: &Scores, options: &MatchOptions) -> Result<Option<Self>> {
        options.validate()?;
        if scores.is_resolved {
            return Ok(None);
        }
        let kind = match (&scores.observations, scores.scale) {
            (Some(Observations::Points(_)), _) => Some(Self::Points),
            (Some(Observations::Descriptors(_)), _) => {
                Some(options.sharpness.map_or(Self::Descriptors, Self::SquaredDistance))
            }
            (None, Scale::Similarity) => Some(Self::Similarity),
            (None, scale) => (scale.is_odds() && !options.has_unmatched_scores()).then_some(Self::Linker),
        };
        let is_points = kind == Some(Self::Points);
        let fits_vectors = is_points || kind == Some(Self::Descriptors);
        let has_sharpness = matches!(kind, Some(Self::SquaredDistance(_)));
        let conflicts = [
            (options.sigma.is_some() && !is_points, "`--sigma` requires `--points`"),
            (options.radius.is_some() && !is_points, "`--radius` requires `--points`"),
            (
                options.neighbors.is_some() && !fits_vectors,
                "`--neighbors` requires `--points`, or `--features` without `--sharpness`",
            ),
            (
                options.sizes.is_some() && !scores.scale.is_odds(),
                "`--sizes` requires `--scale probability` or `--scale log2-odds`",
            ),
            (
                options.sharpness.is_some() && !has_sharpness,
                "`--sharpness` requires `--features`; scores are used as they are, and points take `--sigma`",
            ),
            (
                options.scale.is_some_and(|scale| fits_vectors || has_sharpness && scale != Scale::Cost),
                "`--points` and `--features` compute their own scores; omit `--scale`",
            ),
            (
                options.has_unmatched_scores() && (fits_vectors || kind == Some(Self::Similarity)),
                "the weight of staying unmatched is fitted here; omit `--unmatched-row` and `--unmatched-column`, or \
                 give costs with `--scale cost` or `--sharpness`",
            ),
        ];
        match conflicts.into_iter().find(|&(is_conflict, _)| is_conflict) {
            Some((_, message)) => Err(Error::Options(message.into())),
            None => Ok(kind),
        }
    }
}

/// Fits one set of parameters to all `groups`, and replaces their scores by the fitted weights. It does nothing to
/// scores that are weights already.
///
/// [`solve`](super::solve) calls this for a single problem, so it is needed only to share parameters among several.
pub fn fit_weights(groups: &mut [Scores], options: &MatchOptions, run: &Run) -> Result<()> {
    let Some(first) = groups.first() else { return Ok(()) };
    let get_signature = |scores: &Scores| {
        let shape = scores
            .observations
            .as_ref()
            .map(|vectors| (std::mem::discriminant(vectors), vectors.tables()[0].dimension));
        (scores.scale, scores.is_resolved, shape)
    };
    if groups.iter().any(|scores| get_signature(scores) != get_signature(first)) {
        return Err(Error::Options("groups that share parameters must have the same kind of scores".into()));
    }
    let fitted = match ModelKind::select(first, options)? {
        None => return Ok(()),
        Some(ModelKind::Linker) => linker::fit(groups, options, run)?,
        Some(ModelKind::Similarity) => similarity::fit(groups, run)?,
        Some(ModelKind::Points) => points::fit(groups, options, run)?,
        Some(ModelKind::Descriptors) => descriptors::fit(groups, options, run)?,
        Some(ModelKind::SquaredDistance(sharpness)) => {
            return groups.iter_mut().try_for_each(|scores| scores.resolve_with_sharpness(sharpness, run));
        }
    };
    fitted.distribute(groups);
    Ok(())
}

/// `scores` with their final weights.
pub(super) fn resolve_weights<'a>(scores: &'a Scores, options: &MatchOptions, run: &Run) -> Result<Cow<'a, Scores>> {
    let mut scores = Cow::Borrowed(scores);
    if ModelKind::select(&scores, options)?.is_some() {
        fit_weights(std::slice::from_mut(scores.to_mut()), options, run)?;
    }
    Ok(scores)
}
