"""A puppet that is a ragdoll has limbs among the client's rigid bodies, which are only drawn."""

import numpy as np

from footwork.jit import kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion, part_way
from footwork.movement.body import Body
from footwork.movement.mover import Workspace
from footwork.net import sightings as words
from footwork.net.puppets import Puppet, Puppets
from footwork.net.sightings import limb_place, number_at, rotation_at, vector_at
from footwork.net.trail import around, between, newest_tick
from footwork.physics.limbs import GET_UP, RAGDOLL, is_down, is_limp
from footwork.physics.tables import LIMB, Bench, Rigid
from footwork.world.simulation import Simulation

_MOST_LIMBS = 1 + words.LIMBS_A_PART * (words.PARTS - 1)
_HERO = 0
_NEVER_TURNED = Quaternion(0.0, 0.0, 0.0, 0.0)


def show_limbs(simulation: Simulation, gallery: Puppets, moment: float, easing: Vec3) -> None:
    """After the puppets have been placed. `easing` is what is left of the hero's corrections."""
    work, physics = simulation.ticker.workspace_for(_HERO), simulation.physics
    while (lack := _pose_all(work, physics.link(), gallery, moment, easing))[1]:
        row, count = lack
        rows, limbs = physics.bodies.take_rows(1, count)[0], physics.bodies.rigids.array
        limbs["kind"][rows], limbs["owner"][rows] = LIMB, simulation.roster.ids[row]
        limbs["limb"]["place"][rows], limbs["is_held_still"][rows] = np.arange(count), True
        simulation.roster.states["ragdoll"][row].first = rows[0] + 1


@kernel
def _pose_all(
    work: Workspace, bench: Bench, gallery: Puppets, moment: float, easing: Vec3
) -> tuple[int, int]:
    """Stops at one that has no limbs yet, and returns its row and how many it needs."""
    for index in range(len(gallery.puppets) * (len(bench.ragdolls) > 0)):
        puppet, shown = gallery.puppets[index], work.bodies[gallery.first_row + index]
        row = _HERO if puppet.id == gallery.own_id else gallery.first_row + index
        body, has_all = work.bodies[row], puppet.is_shown
        for part in range(words.PARTS):
            has_all &= puppet.limbs[part].count > 0
        if not (has_all and is_down(body) and _is_shown_down(shown)):
            if puppet.is_shown and not _is_shown_down(shown):
                _forget_old_limbs(puppet, moment)
            continue
        count = around(puppet.limbs[0], moment)[0].words[words.LIMB_COUNT].value
        if not 0 < count <= _MOST_LIMBS:
            continue
        if not is_limp(bench, body, row, count):
            return row, count
        feet = shown.position + shown.draw_offset + easing * (row == _HERO)
        _pose(bench, row, puppet, feet, moment)
    return 0, 0


@routine
def _is_shown_down(body: Body) -> bool:
    """The client's own puppet is not alive."""
    return body.mode in (RAGDOLL, GET_UP)


@routine
def _forget_old_limbs(puppet: Puppet, moment: float) -> None:
    for part in range(words.PARTS):
        trail = puppet.limbs[part]
        trail.count *= trail.count > 0 and newest_tick(trail) > moment


@routine
def _pose(bench: Bench, row: int, puppet: Puppet, feet: Vec3, moment: float) -> None:
    state, (start, end, share) = bench.ragdolls[row], around(puppet.limbs[0], moment)
    duration = number_at(start, words.DURATION, words.TIME_STEPS)
    # Limbs are turned in the world while it lies, and in its own axes while it gets up.
    is_the_same = (duration > 0.0) == (end.words[words.DURATION].value > 0)
    end, is_cut = end if is_the_same else start, (duration > 0.0) != (state.duration > 0.0)
    time = number_at(start, words.SINCE, words.TIME_STEPS)
    state.time = time + (number_at(end, words.SINCE, words.TIME_STEPS) - time) * share
    lie, state.duration = start.words[words.LIE].value, duration
    state.face_up, state.is_afloat = lie & words.FACE_UP != 0, lie & words.AFLOAT != 0

    offset = vector_at(start, words.POSITION, words.PLACE_STEPS)
    offset = between(offset, vector_at(end, words.POSITION, words.PLACE_STEPS), share)
    for place in range(start.words[words.LIMB_COUNT].value):
        limb, (part, at) = bench.rigids[state.first - 1 + place], limb_place(place)
        first, second, way = around(puppet.limbs[part], moment)
        turns = rotation_at(first, at, words.LIMB_STEPS), rotation_at(second, at, words.LIMB_STEPS)
        position = offset + (ZERO if duration > 0.0 else feet)
        _move(limb, position, part_way(turns[0], turns[1], way * is_the_same), is_cut)


@routine
def _move(limb: Rigid, position: Vec3, rotation: Quaternion, is_cut: bool) -> None:
    is_cut |= limb.rotation == _NEVER_TURNED
    limb.previous_position = position if is_cut else limb.position
    limb.previous_rotation = rotation if is_cut else limb.rotation
    limb.position, limb.rotation = position, rotation
