"""The moving props that each player is lent, for its client to predict along with its character.

Those are the ones that it may soon touch, or that nobody else is as near to. Their states go with
its corrections. It shows every other moving prop in the past, beside whoever is pushing that.
"""

from typing import Annotated

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Reads, Record, Table, kernel, routine
from footwork.math import Vec3
from footwork.math.poses import Quaternion, rotated
from footwork.movement.body import Body
from footwork.movement.mover import Workspace
from footwork.net.choosing import Numbers
from footwork.net.sightings import Frame, number_of
from footwork.net.watching import Watch
from footwork.physics.tables import Rigid

MOST_LENT = 8
NEAR = 1.5  # In m, between a capsule and the sphere round a prop.

_TOUCHING = 0.3  # In m.
_FASTEST = 8.0  # In m/s. What flies past quicker would only jump from the past to the present.

# In s.
_FORESIGHT = 0.4
_LEASE, _AFTER_REST = 2.0, 0.6


class Lease(Record):
    slot: int
    id: int  # 0 if it is free.
    until: int


class PropState(Record):
    """The place of its origin, and these fields of its `Rigid`."""

    slot: int
    id: int
    position: Vec3
    rotation: Quaternion
    velocity: Vec3
    spin: Vec3
    previous_velocity: Vec3
    push: Vec3
    grip: Quaternion
    is_asleep: bool
    is_carried: bool


class Loans(Record):
    """One player's."""

    leases: Annotated[Table[Lease], MOST_LENT]
    count: int
    states: Annotated[Table[PropState], MOST_LENT]


_WIRE = np.dtype(
    [
        *((name, "<u4") for name in ("slot", "id")),
        ("position", "<f8", 3),
        ("rotation", "<f4", 4),
        *((name, "<f4", 3) for name in ("velocity", "spin", "previous_velocity", "push")),
        ("grip", "<f4", 4),
        *((name, "?") for name in ("is_asleep", "is_carried")),
    ]
)


def packed(loans: Table[Loans], seat: int) -> bytes:
    own = loans.array[seat]
    return bytes([own["count"]]) + bytes(own["states"][: own["count"]].astype(_WIRE).data)


def unpacked(content: bytes) -> tuple[Table[PropState], bytes]:
    """Also returns what follows them."""
    count = checks.count(content[0] if content else -1, "the number of props", 0, MOST_LENT)
    end, states = 1 + count * _WIRE.itemsize, Table(PropState, count)
    if len(content) < end:
        raise InputError("the props' states are cut short")
    if count:
        with np.errstate(invalid="ignore"):
            states.array[:] = np.frombuffer(content, _WIRE, count, 1)
        for name in ("position", "velocity", "spin", "previous_velocity", "push"):
            checks.floats(states.array[name], name, count, 3)
        for name in ("rotation", "grip"):
            turns = checks.floats(states.array[name], name, count, 4)
            sizes = np.linalg.norm(turns, axis=1, keepdims=True)
            states.array[name] = np.where(sizes > 0.5, turns / sizes.clip(0.5), (0, 0, 0, 1))
    return states, content[end:]


@routine
def gap_between(body: Body, rigid: Rigid) -> float:
    height = min(max((rigid.position - body.position).dot(body.up), 0.0), body.height)
    way = rigid.position - body.position - body.up * height
    return way.length() - rigid.radius - body.radius


@kernel
def lend(
    work: Workspace,
    rigids: Table[Rigid],
    watches: Table[Watch],
    frame: Frame,
    loans: Table[Loans],
    due: Annotated[Numbers, Reads(axes=2)],
    nearest: Annotated[Numbers, Reads(axes=1)],
) -> None:
    """Each of `due` is a seat, its row in the frame, and its body's row.

    `nearest` has the frame's row of the character nearest to each of its last sightings.
    """
    setups, first = work.scene[0].setups, frame.count - len(nearest)
    for index in range(len(due)):
        own, body = loans[due[index, 0]], work.bodies[due[index, 2]]
        for place in range(len(nearest)):
            slot = number_of(frame.sightings[first + place].key)
            if setups[slot].rigid:
                rigid, is_nearest = rigids[setups[slot].rigid - 1], nearest[place] == due[index, 1]
                until = frame.tick + round(_LEASE / work.seconds)
                _review(own, watches[slot], body, rigid, is_nearest, until)
        own.count = 0
        for place in range(MOST_LENT):
            lease = own.leases[place]
            if lease.slot >= len(watches) or watches[lease.slot].place.id != lease.id:
                lease.id = 0
            elif lease.id:
                has_rested = (
                    frame.tick - watches[lease.slot].moved_at
                ) * work.seconds > _AFTER_REST
                lease.id *= not has_rested and frame.tick <= lease.until
            if lease.id and setups[lease.slot].rigid:
                _describe(own.states[own.count], lease, rigids[setups[lease.slot].rigid - 1], body)
                own.count += 1


@routine
def _review(
    own: Loans, watch: Watch, body: Body, rigid: Rigid, is_nearest: bool, until: int
) -> None:
    velocity, gap = body.velocity + body.base_velocity, gap_between(body, rigid)
    is_close = gap < max(_TOUCHING + _FORESIGHT * body.velocity.length(), NEAR * is_nearest)
    is_close &= (rigid.velocity - velocity).length() < _FASTEST
    is_wanted = rigid.carrier == body.id + 1 if rigid.carrier else is_close
    chosen = -1
    for place in range(MOST_LENT):
        if own.leases[place].id == watch.place.id or (chosen < 0 and not own.leases[place].id):
            chosen = place
    if chosen < 0:
        return
    lease = own.leases[chosen]
    if is_wanted:
        lease.slot, lease.id, lease.until = watch.place.slot, watch.place.id, until
    elif rigid.carrier or not is_nearest:
        lease.id = 0


@routine
def _describe(state: PropState, lease: Lease, rigid: Rigid, body: Body) -> None:
    state.slot, state.id, state.is_carried = lease.slot, lease.id, rigid.carrier == body.id + 1
    state.position = rigid.position - rotated(rigid.rotation, rigid.center)
    state.rotation, state.grip = rigid.rotation, rigid.grip
    state.velocity, state.spin, state.push = rigid.velocity, rigid.spin, rigid.push
    state.previous_velocity, state.is_asleep = rigid.previous_velocity, rigid.is_asleep
