"""`Allowance`: a limit on a rate, which lets a burst through."""

from dataclasses import dataclass, field


@dataclass
class Allowance:
    rate: float
    most: float
    since: float
    left: float = field(init=False)

    def __post_init__(self) -> None:
        self.left = self.most

    def covers(self, cost: float, now: float) -> bool:
        self.left, self.since = min(self.left + (now - self.since) * self.rate, self.most), now
        covered = self.left >= cost
        self.left -= cost * covered
        return covered
