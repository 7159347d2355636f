"""How each of a camera's views frames its character."""

from typing import Literal, NamedTuple

View = Literal["orbit", "shoulder", "first_person"]


class Framing(NamedTuple):
    """Lengths are from the head, in heights of the standing character. Angles are in degrees."""

    side: float
    rise: float
    distance: float
    pitch: float  # At first.
    lowest: float
    highest: float
    is_loose: bool  # It trails the character, and does not turn with what that stands on.


STEEPEST = 89.0
VIEWS = {
    "orbit": Framing(0.0, -0.15, 2.6, -16, -85, 60, True),
    "shoulder": Framing(0.3, 0.05, 1.3, -5, -75, 60, True),
    "first_person": Framing(0.0, 0.07, 0.0, 0, -STEEPEST, STEEPEST, False),
}
