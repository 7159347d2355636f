"""Automatic playtesting: a swarm looks for holes, traps and goals that cannot be reached."""

from footwork.playtest.cluster import run_playtests
from footwork.playtest.job import Playtest
from footwork.playtest.report import Report
from footwork.playtest.results import Finding, Goal, WarningPlace

__all__ = ["Finding", "Goal", "Playtest", "Report", "WarningPlace", "run_playtests"]
