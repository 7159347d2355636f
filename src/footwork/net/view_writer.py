"""`ViewWriter`: describes the server's world after a tick, and writes each client's view of it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.animation.baked import Flag, Whole, column_of, table_of
from footwork.animation.machine import StateMachine
from footwork.animation.playback import Playback
from footwork.animation.system import TABLE, AnimationSystem
from footwork.jit import Table
from footwork.net import choosing, describing, near_props
from footwork.net.choosing import HEAD_SIZE, LabelChange, Listing, Numbers, Sent, Viewers
from footwork.net.describing import Extra, ModelCues, Sources, Subject
from footwork.net.differences import LONGEST_SIGHTING
from footwork.net.hiding import ALL_PLAYERS, Hiding
from footwork.net.inbox import Seat
from footwork.net.messages import MOST_BYTES
from footwork.net.near_props import Loans
from footwork.net.sightings import MOST_IN_VIEW, MOST_LISTED, PIECE, Frame, Sighting, key_for
from footwork.net.states import Rows, States
from footwork.net.terms import Terms
from footwork.net.watching import Watch
from footwork.physics.system import Physics
from footwork.world.simulation import Simulation

MOST_KEPT = 64  # Views, as bases for later ones and for looking back.
LEAST_BUDGET, MOST_BUDGET = 256, MOST_BYTES - HEAD_SIZE - 4
_KEPT_FOR = 1.1  # In s.
_MOST_PASSED_OVER = 224  # Hidden characters that are nearer than those in view.


class ViewLimits(NamedTuple):
    """How much a client is told."""

    interval: int  # Ticks between views.
    distance: float
    most: int
    budget: int


def cues_of(machine: StateMachine) -> ModelCues:
    baked = machine._baked.states
    cued = [bool(s.by) or baked[index].follows_climb for index, s in enumerate(machine.states)]
    return ModelCues.new(plays_by_cue=column_of(Flag, cued))


class ViewWriter:
    def __init__(
        self,
        simulation: Simulation,
        terms: Terms,
        states: States,
        seats: Table[Seat],
        limits: ViewLimits,
    ) -> None:
        from scipy.spatial import KDTree  # SciPy is slow to import.

        self.simulation, self._terms, self._states, self._tree = simulation, terms, states, KDTree
        kept = min(math.ceil(_KEPT_FOR * simulation.tick_rate / limits.interval) + 1, MOST_KEPT)
        self.viewers = Viewers.new(
            frames=Table(Frame, kept * limits.interval),
            seats=seats,
            listings=Table(Listing, len(seats)),
            sent=Table(Sent, kept * len(seats)),
            changes=Table(LabelChange, 2 * (MOST_IN_VIEW + 1) * len(seats)),
            kept=kept,
            **limits._asdict(),
        )
        self.loans = Table(Loans, len(seats))
        self._sources = Sources.new(
            models=table_of(ModelCues, [*map(cues_of, terms.models.values())]),
            predicted=column_of(Flag, [m.predicted for m in simulation.roster.modes.values()]),
            extras=Table(Extra, 0),
        )
        self._ids, self._linked = np.zeros(0, np.int64), object()
        found = simulation.system_named(Hiding.name)  # A world that was loaded may have it.
        self.hiding = found if isinstance(found, Hiding) else Hiding()
        simulation.join(self.hiding)
        self._hiding_version, self._passed_over, self._is_lending = -1, 0, False
        self._out = np.zeros(len(seats) * MOST_BYTES + MOST_LISTED * LONGEST_SIGHTING, np.uint8)

    def clear(self, seat: int, id: int) -> None:
        """For the seat's next player."""
        kept = self.viewers.kept
        self.viewers.sent.array["tick"][seat * kept :][:kept] = -1
        self.viewers.listings[seat].count, self.loans.raw[seat] = 0, 0
        self.hiding.clear(id)

    def in_view(self, seat: int) -> NDArray[np.void]:
        """The entries of its listing, to read or to change."""
        listing = self.viewers.listings.array[seat]
        return np.asarray(listing["entries"][: listing["count"]])

    def note_teleports(self, tick: int) -> None:
        describing.note_teleports(self.simulation.roster.bodies, self._extras(tick))

    def note_places(self, tick: int) -> int:
        return describing.note_places(self.simulation.roster.bodies, self._extras(tick))

    def set_labels(self, versions: dict[int, int]) -> None:
        """Call it after `note_places`."""
        rows = self.simulation.roster.find(np.fromiter(versions, np.int64, len(versions)))
        values = np.fromiter(versions.values(), np.int64, len(versions))
        labels = self._sources.extras.array["label"]
        labels[:], labels[rows[rows >= 0]] = 0, values[rows >= 0]

    def views(
        self, tick: int, seats: Numbers, rows: Rows, size: int, watches: Table[Watch]
    ) -> list[bytes]:
        """For some seats, whose bodies have these rows. `size` is what `note_places` gave."""
        frame, characters = self._describe(tick, size + len(watches), watches)
        viewers, keys = self.viewers, frame.sightings.array["key"][: frame.count]
        subjects = viewers.subjects.array
        own = keys[:characters].searchsorted(self._ids[rows])
        tree = self._tree(subjects["low"][:characters], balanced_tree=False)
        if self._hiding_version != self.hiding.version:
            self._link_the_hidden()
        ranks = range(1, viewers.most + 2 + self._passed_over)
        _, near = tree.query(subjects["low"][own], ranks, 0, 2, viewers.distance)
        due, ends = np.column_stack([seats, own, rows]), np.zeros(len(seats), np.int64)
        choosing.write_views(viewers, tick, due, near, characters, self._out, ends)

        pieces = subjects[keys.searchsorted(key_for(PIECE, 0)) : frame.count]
        if self.simulation.scene.props and (len(pieces) or self._is_lending):
            _, nearest = tree.query((pieces["low"] + pieces["high"]) / 2)
            work, rigids = self.simulation.ticker.workspace_for(0), self._sources.bench[0].rigids
            near_props.lend(work, rigids, watches, frame, self.loans, due, nearest)
            self._is_lending = bool(self.loans.array["count"].any())
        elif self._is_lending:
            self.loans.raw[:], self._is_lending = 0, False
        content, stops = self._out[: ends[-1]].tobytes(), ends.tolist()
        return [content[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]

    def _describe(self, tick: int, size: int, watches: Table[Watch]) -> tuple[Frame, int]:
        sources, frame = self._sources, self.viewers.frames[tick % len(self.viewers.frames)]
        if not size <= len(frame.sightings) <= 2 * size + 64:
            frame.sightings = Table(Sighting, size + size // 8)
        if not size <= len(sources.subjects) <= 2 * size + 64:
            sources.subjects = self.viewers.subjects = Table(Subject, size + size // 8)
        physics = self.simulation.system_named(Physics.name)
        if isinstance(physics, Physics):
            sources.bench = physics.link()._table
        if self._settings != self.simulation.roster.settings:
            self._link_settings()
        sources.watches, frame.tick = watches, tick
        return frame, describing.describe(self.simulation.ticker.workspace_for(0), sources, frame)

    def _link_the_hidden(self) -> None:
        seats, self._hiding_version = self.hiding.seats, self.hiding.version
        pairs = [
            (choosing.EVERYONE if viewer == ALL_PLAYERS else viewer - seats.start) << 32 | id
            for viewer, id, _ in self.hiding.hidden
            if viewer == ALL_PLAYERS or viewer in seats
        ]
        self.viewers.hidden = column_of(Whole, sorted(pairs))
        self._passed_over = min(len({each.id for each in self.hiding.hidden}), _MOST_PASSED_OVER)

    def _link_settings(self) -> None:
        self._settings = list(self.simulation.roster.settings)
        self._sources.settings = column_of(Whole, self._states.settings_indices())

    def _extras(self, tick: int) -> Table[Extra]:
        """Made anew when rows have come or gone, or an animator has."""
        roster, sources = self.simulation.roster, self._sources
        if self._linked != (linked := (roster.version, roster.layout, roster.count)):
            extras, rows = Table(Extra, roster.count), roster.find(self._ids)
            # After a load, an id may be another character's, which must not glide to its place.
            extras.array["teleports"] = tick
            extras.array["left_at"] = roster.bodies.array["position"][: roster.count]
            extras.raw[rows[rows >= 0]] = sources.extras.raw[rows >= 0]
            extras.array["model"] = self._models()
            sources.extras, self._ids, self._linked = extras, roster.ids.copy(), linked
            sources.playbacks = roster.tables.get(TABLE, Table(Playback, 0))
            self._link_settings()
            self.hiding.forget_the_gone()
        return sources.extras

    def _models(self) -> Numbers:
        roster, system = self.simulation.roster, self.simulation.system_named(AnimationSystem.name)
        models, found = list(self._terms.models.values()), np.zeros(roster.count, np.int64)
        for attachment in system.attachments if isinstance(system, AnimationSystem) else ():
            if attachment.machine in models:
                found[attachment.rows_in(roster)] = 1 + models.index(attachment.machine)
        return found
