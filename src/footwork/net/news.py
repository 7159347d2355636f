"""What the server tells its clients after a tick."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from footwork.net import messages, near_props
from footwork.net.inbox import Inbox
from footwork.net.inputs import check_of
from footwork.net.labels import Labels
from footwork.net.messages import sealed
from footwork.net.post import Post
from footwork.net.scene_news import SceneNews
from footwork.net.states import PART_BYTES, States
from footwork.net.view_writer import ViewWriter
from footwork.world.members import Members
from footwork.world.simulation import Simulation

Shown = Callable[[int, int], object]
"""For a seat and another character's id: the data that it is shown."""


class News:
    def __init__(
        self,
        simulation: Simulation,
        states: States,
        view_writer: ViewWriter,
        post: Post,
        seats: Members,
    ) -> None:
        self._states, self._view_writer, self._post, self._seats = states, view_writer, post, seats
        self.scene, self.labels = SceneNews(simulation), Labels(simulation)
        self._next_id, self._has_labels = -1, False
        # By seat and id. A new version of a label may look the same once `shown` has cut it down.
        self._last_sent: dict[int, dict[int, bytes]] = {}

    def tell_of_the_scene(self) -> None:
        self._post.write_to_all(self.scene.changes(self._post.tick))

    def welcome(self, seat: int, has_the_setup: bool) -> None:
        """Call `tell_of_the_scene` before its exchange is opened, and this just after."""
        self._view_writer.clear(seat, id := int(self._seats.ids[seat]))
        self.labels.forget(id)
        self._next_id, self._last_sent[seat] = -1, {}
        self._post.write(seat, self.scene.everything(has_the_setup, self._post.tick))

    def messages(self, inbox: Inbox, shown: Shown | None) -> list[tuple[int, bytes]]:
        """Each with its seat. Seats take turns, so that every tick costs the same."""
        tick, interval, seats = (
            self._post.tick,
            self._view_writer.viewers.interval,
            inbox.seats.array,
        )
        self.tell_of_the_scene()
        self._post.write_to_all(self.scene.moves(tick))
        size = self._view_writer.note_places(tick)
        if tick % interval == 0:
            self._post.write_to_all(self.scene.data_changes())
        if tick % interval == 0 or self._next_id != self._seats.roster.next_id:
            self._next_id = self._seats.roster.next_id  # Nobody is first seen without its label.
            self._tell_of_own_labels(seats["taken"], shown is not None)
        due = np.flatnonzero(seats["taken"] & ((self._seats.ids + tick) % interval == 0))
        due = due[self._seats.read("alive")[due]]
        if not len(due):
            return [*self._post.packets()]
        views = self._view_writer.views(tick, due, self._seats.rows[due], size, self.scene.watches)
        self._tell_of_labels_in_view(shown)
        sums = [zlib.crc32(view).to_bytes(4, "little") for view in views]
        return [
            *self._post.packets(),
            *zip(due.tolist(), map(bytes.__add__, views, sums), strict=True),
            *self._corrections(inbox, due),
        ]

    def _tell_of_own_labels(self, is_taken: np.typing.NDArray[np.bool_], is_chosen: bool) -> None:
        changed = self.labels.changed(is_chosen)
        if self.labels.versions or self._has_labels:
            self._view_writer.set_labels(self.labels.versions)
            self._has_labels = bool(self.labels.versions)
        for id in changed:
            if 0 <= (seat := id - int(self._seats.ids[0])) < len(is_taken) and is_taken[seat]:
                self._tell(seat, id, self.labels.record(id))
                if is_chosen:  # What it is shown of others may depend on its own data.
                    told = self._view_writer.in_view(seat)["label"]
                    told[told != 0] = -1

    def _tell_of_labels_in_view(self, shown: Shown | None) -> None:
        viewers = self._view_writer.viewers
        for seat, id, is_gone in viewers.changes.array[: viewers.change_count].tolist():
            if is_gone:
                self._last_sent[seat].pop(id, None)
                self._post.write(seat, self.labels.forgetting(id))
            else:
                self._tell(seat, id, self.labels.record(id, shown and partial(shown, seat, id)))

    def _tell(self, seat: int, id: int, record: bytes) -> None:
        if self._last_sent[seat].get(id) != record:
            self._last_sent[seat][id] = record
            self._post.write(seat, record)

    def _corrections(
        self, inbox: Inbox, due: np.typing.NDArray[np.intp]
    ) -> Iterator[tuple[int, bytes]]:
        """One whose prediction was right is sent only the props that it has been lent."""
        states, loans = (
            self._states.take(self._seats.rows[due], inbox.obeyed.array[due]),
            self._view_writer.loans,
        )
        checks = inbox.seats.array["held"]["check"][due]
        agreed = check_of(self._states.digests(states), self._post.tick) == checks
        when = self._post.tick & 0xFFFFFFFF, self.scene.loads % 256
        for index in np.flatnonzero(~agreed | (loans.array["count"][due] > 0)).tolist():
            content = near_props.packed(loans, seat := int(due[index]))
            content += b"" if agreed[index] else self._states.packed(states[index])
            starts = range(0, len(content), PART_BYTES)
            for number, start in enumerate(starts):
                fields = messages.CORRECTION_FIELDS.pack(*when, number, len(starts))
                yield seat, sealed(messages.CORRECTION, fields + content[start:][:PART_BYTES])
