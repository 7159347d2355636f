"""`Reconciler`: takes in the server's corrections, and keeps them from showing as jumps."""

from dataclasses import dataclass

import numpy as np

from footwork.math import ZERO
from footwork.math.springs import decay
from footwork.net.following import FURTHEST_SMOOTHED
from footwork.net.mailbox import Correction, Mailbox
from footwork.net.others import Others
from footwork.net.prediction import Prediction
from footwork.net.replica import Replica
from footwork.world.character import Character
from footwork.world.inside import body_of


@dataclass
class ClientStats:
    """Counts since the client was made."""

    corrections: int = 0
    """States from the server that were not what had been predicted, to the bit."""
    last_correction: float = 0.0
    """How far the last one moved the character, in m."""
    longest_replay: int = 0
    """In ticks."""
    clock_jumps: int = 0
    """Times that it was too far out of step with the server to ease back."""
    round_trip: float = 0.0
    """In s, with up to a tick of waiting at each end."""
    invalid: int = 0
    """Messages that were thrown away as damaged."""
    bytes_sent: int = 0
    """In messages, without the transport's own."""
    bytes_received: int = 0
    """Likewise."""


class Reconciler:
    def __init__(
        self, hero: Character, prediction: Prediction, others: Others, smoothing: float
    ) -> None:
        self._hero, self._prediction, self._others = hero, prediction, others
        self._pieces, self._smoothing = prediction.pieces, smoothing
        self.has_joined, self._loads = False, 0
        self.offset = ZERO
        """What is left of the hero's corrections, by which it is drawn away from its place."""

    def begin_frame(self, seconds: float) -> None:
        share = 1 - decay(self._smoothing, seconds) if seconds else 0.0
        self.offset *= 1 - share
        self._pieces.fade(share, seconds)
        self._pieces.note_drawing()

    def take_news(self, mail: Mailbox, replica: Replica, stats: ClientStats) -> None:
        pieces, correction, mail.correction = self._pieces, mail.correction, None
        if pieces.has_a_new_route and not (correction or pieces.is_predicting_props):
            # Or a rider would be left inside its lift until the server's next word.
            correction = mail.confirmed(replica.loads)
        is_of_this_scene = (
            correction and replica.is_whole and correction.loads == replica.loads % 256
        )
        has_changed = bool(correction and is_of_this_scene and self._reconcile(correction, stats))
        if pieces.has_news:
            pieces.review()
            pieces.go_to(self._prediction.now)
            has_changed = True
        if has_changed and self._smoothing and self.has_joined:
            pieces.keep_drawing()
        pieces.has_a_new_route = False

    def _reconcile(self, correction: Correction, stats: ClientStats) -> bool:
        """Returns whether it was of use."""
        (tick, loads, state, props), prediction, hero = correction, self._prediction, self._hero
        own = prediction.predicted(tick)
        if tick > prediction.now or (state := own if state is None else state) is None:
            return False
        is_loaded, self._loads = loads != self._loads, loads
        is_right = own is not None and np.array_equal(own, state)
        has_news = len(props) or self._pieces.has_a_new_route
        if (is_right and not has_news) or not prediction.states.fits_the_scene(state):
            return False
        if self.has_joined and not (prediction.can_predict(state) or self._others.own_body()):
            return False  # It would have nothing to follow yet.

        self.place_drawing()
        drawn, position, was_following = hero.draw_position, hero.position, prediction.is_following
        stats.longest_replay = max(stats.longest_replay, prediction.correct(state, props, tick))
        self.place_drawing()
        self.offset += drawn - hero.draw_position
        is_a_leap = is_loaded or self.offset.length() > FURTHEST_SMOOTHED
        if is_a_leap or not (self.has_joined and self._smoothing):
            self.offset = ZERO
        self.has_joined = True
        if not (was_following or prediction.is_following or is_right):
            stats.corrections += 1
            stats.last_correction = (hero.position - position).length()
        return True

    def place_drawing(self) -> None:
        """A hero that follows the server is drawn as its puppet is."""
        body, shown = body_of(self._hero), self._prediction.is_following and self._others.own_body()
        body.draw_offset = self.offset
        if shown:
            body.draw_offset += shown.position + shown.draw_offset - body.position
            body.previous_position = body.position + (shown.previous_position - shown.position)
            body.facing, body.previous_facing = shown.facing, shown.previous_facing
            body.up, body.previous_up = shown.up, shown.previous_up
