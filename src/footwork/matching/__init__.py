"""From motion capture to a steerable person: motion matching, graphs, and learned matching."""

from footwork.matching.database import Database
from footwork.matching.driver import Following, Roots
from footwork.matching.features import Features
from footwork.matching.matcher import Match, Matcher

__all__ = ["Database", "Features", "Following", "Match", "Matcher", "Roots"]
