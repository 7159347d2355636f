"""Keeps a client's ticks just ahead of the server's. All times here are in ticks.

The server says in which tick an input arrived, and the client knows when it sent that. Their
difference does not depend on how the client paces itself, so steering by it cannot oscillate.
"""

import statistics
from collections import deque

_SAMPLES = 9
_GOOD_ENOUGH = 0.75
_GAIN, _MOST_HURRY, _MOST_DAWDLE = 0.05, 0.25, 0.05
_NEARLY_DUE = 1e-9


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        """The client's own time, which nothing adjusts."""
        self.owed = 0.0
        """The part of the next tick that has passed."""
        self.buffer = 0
        self._up: deque[float] = deque(maxlen=_SAMPLES)
        self._down: deque[float] = deque(maxlen=_SAMPLES)
        self._arrival = self._news = 0.0

    def note_arrival(self, sent_at: float, tick: int) -> None:
        """A message that was sent then came in time for this tick of the server's."""
        self._up.append(tick - sent_at)
        self._arrival = statistics.median(self._up)

    def note_news(self, tick: int) -> None:
        """News of this tick of the server's has just come."""
        self._down.append(tick - self.now)
        self._news = statistics.median(self._down)

    @property
    def wanted(self) -> float:
        """The tick whose input should be leaving now."""
        return self.now + self._arrival + self.buffer

    @property
    def round_trip(self) -> float:
        return max(self._arrival - self._news, 0.0)  # Just after a stall, the two disagree.

    def ticks_due(self, frame: float, behind: float) -> int:
        """In a frame that has just passed. It runs a little fast or slow to get in step."""
        error = behind - min(max(behind, -_GOOD_ENOUGH), _GOOD_ENOUGH)
        change = frame * min(max(error * _GAIN, -_MOST_DAWDLE), _MOST_HURRY)
        due = self.owed + frame + min(change, abs(error))
        whole = int(due + _NEARLY_DUE)
        self.owed = max(due - whole, 0.0)
        return whole
