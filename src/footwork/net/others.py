"""A client's rows for the other characters, and the moment of the server's that they show."""

import numpy as np
from numpy.typing import NDArray

from footwork.animation.baked import BakedMachine, Whole, table_of
from footwork.animation.system import TABLE
from footwork.jit import Table
from footwork.math import Vec3
from footwork.movement.body import Body
from footwork.net import puppets
from footwork.net.describing import ModelCues
from footwork.net.limp_puppets import show_limbs
from footwork.net.models import Models
from footwork.net.puppets import NOBODY, Puppet, Puppets
from footwork.net.sightings import MOST_IN_VIEW, Frame, Sighting
from footwork.net.terms import Terms
from footwork.net.view_writer import cues_of
from footwork.world.character import Character
from footwork.world.inside import bodies_of, members_of, simulation_of
from footwork.world.labels import set_from_text
from footwork.world.world import World

# Whoever leaves the view is still shown for the delay, when another may have taken its place.
ROWS = MOST_IN_VIEW * 3 // 2
_MOST_HURRY = 0.1
_LEAP = 0.5  # In s. Further from the wanted moment than this, it jumps there.
_NO_LABEL = "", ""


class Others:
    def __init__(self, world: World, terms: Terms) -> None:
        self.simulation, self._terms = simulation_of(world), terms
        self.crowd = world.spawn_many(np.zeros((ROWS, 3)), terms.settings[0])
        bodies, self._first = bodies_of(self.crowd), int(members_of(self.crowd).rows[0])
        bodies["alive"], bodies["remote"] = False, True
        self.models, machines = Models(self.crowd, terms), terms.models.values()
        self._gallery = Puppets.new(
            puppets=Table(Puppet, ROWS),
            first_row=self._first,
            own_id=NOBODY - 1,
            settings_rows=Table(Whole, len(terms.settings)),
            machines=table_of(BakedMachine, [each._baked for each in machines]),
            models=table_of(ModelCues, [*map(cues_of, machines)]),
        )
        self._puppets = self._gallery.puppets.array
        self._puppets["id"] = NOBODY
        self._labels: dict[int, tuple[str, str]] = {}  # A name and JSON, by id.
        self.moment = 0.0

    @property
    def ids(self) -> NDArray[np.int64]:
        return np.where(self.crowd.alive, self._puppets["id"], NOBODY)

    def hide(self, own_id: int) -> None:
        self._gallery.own_id = own_id

    def own_body(self) -> Body | None:
        """The client's own character as it is shown, if the server is sending that."""
        shown = self._puppets
        for index in np.flatnonzero((shown["id"] == self._gallery.own_id) & shown["is_shown"]):
            return self.simulation.roster.bodies[self._first + int(index)]
        return None

    def take_view(self, frame: Frame, silent: Table[Sighting], tick: int) -> None:
        puppets.take_view(self._gallery, frame, silent, tick)
        ids = self._puppets["id"]
        # Its id may have gone to another, who has no label, with no view between the two.
        is_stale = self._puppets["has_its_label"] & ~self._puppets["is_labelled"]
        for row in np.flatnonzero(
            (ids != NOBODY) & (is_stale | ~self._puppets["is_shown"])
        ).tolist():
            self._give_label(row, int(ids[row]))

    def take_label(self, id: int, label: tuple[str, str] | None) -> None:
        """`None` for one that has left the view. Its row keeps the label while it is shown."""
        self._labels.pop(id, None)
        if label:
            self._labels[id] = label
            for row in np.flatnonzero(self._puppets["id"] == id).tolist():
                self._give_label(row, id)

    def _give_label(self, row: int, id: int) -> None:
        self._puppets["has_its_label"][row] = id in self._labels or id == self._gallery.own_id
        give_label(self.crowd[row], self._labels.get(id, _NO_LABEL))

    def go_on(self, wanted: float) -> None:
        """Before every tick. It eases toward the wanted moment, which is a noisy guess."""
        behind = wanted - (self.moment + 1)
        is_far = abs(behind) > _LEAP * self.simulation.tick_rate
        self.moment += 1 + (behind if is_far else min(max(behind / 30, -_MOST_HURRY), _MOST_HURRY))

    def show(self, easing: Vec3) -> None:
        """After every tick. `easing` is what is left of the hero's corrections."""
        simulation, gallery = self.simulation, self._gallery
        gallery.settings_rows.array["value"] = simulation.roster.rows_for(self._terms.settings)
        if self._terms.models:
            gallery.playbacks = simulation.roster.tables[TABLE]
        simulation.edits += 1
        puppets.show(simulation.ticker.workspace_for(gallery.first_row), gallery, self.moment)
        self.models.choose(self._puppets["model"])
        show_limbs(simulation, gallery, self.moment, easing)


def give_label(character: Character, label: tuple[str, str]) -> None:
    character.name = label[0]
    set_from_text(character.data, label[1])
