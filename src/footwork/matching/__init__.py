"""From motion capture to a steerable person: motion matching, graphs, and learned matching."""

from footwork.matching.base import Following, Roots
from footwork.matching.curating import Finding
from footwork.matching.database import Database
from footwork.matching.features import Features
from footwork.matching.graph import MotionGraph
from footwork.matching.learned import LearnedMatcher
from footwork.matching.matcher import Match, Matcher
from footwork.matching.model import LearnedModel
from footwork.matching.training.train import train

__all__ = [
    "Database",
    "Features",
    "Finding",
    "Following",
    "LearnedMatcher",
    "LearnedModel",
    "Match",
    "Matcher",
    "MotionGraph",
    "Roots",
    "train",
]
