"""Bayesian ranking and matching: the best decision for your loss, with probabilities you can trust."""

from ._api import Diagnosis, diagnose
from ._errors import Error, InfeasibleError, InputError, NotConvergedError, OptionError, TooLargeError
from ._match_api import BestMatchings, best_matchings, log_permanent, match
from ._matching import MatchDecision, Matching, RankedMatching, Review
from ._options import MatchOptions, RankOptions
from ._permutant import VERSION
from ._posterior import Choice, Posterior, save, to_frame
from ._rank_api import rank, simulate
from ._ranking import Interval, RankDecision, Ranking
from ._ratings import Prediction

__version__ = VERSION

__all__ = [
    "BestMatchings",
    "Choice",
    "Diagnosis",
    "Error",
    "InfeasibleError",
    "InputError",
    "Interval",
    "MatchDecision",
    "MatchOptions",
    "Matching",
    "NotConvergedError",
    "OptionError",
    "Posterior",
    "Prediction",
    "RankDecision",
    "RankOptions",
    "RankedMatching",
    "Ranking",
    "Review",
    "TooLargeError",
    "best_matchings",
    "diagnose",
    "log_permanent",
    "match",
    "rank",
    "save",
    "simulate",
    "to_frame",
]
