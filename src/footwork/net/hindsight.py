"""`Hindsight`: queries of the server's world as one client was showing it."""

import bisect

import numpy as np

from footwork.jit import Table, kernel, routine
from footwork.movement.body import Body
from footwork.movement.mover import Workspace
from footwork.net import sightings as words
from footwork.net.choosing import Viewers, frame_at
from footwork.net.near_props import MOST_LENT, Loans
from footwork.net.sightings import Frame, byte_at, key_for, vector_at
from footwork.net.trail import between, feet_between, pose_between
from footwork.net.view_writer import ViewWriter
from footwork.scene import placing
from footwork.scene.tables import SceneTables
from footwork.world.character import Character
from footwork.world.inside import simulation_of
from footwork.world.queries import QueriesOfCopy
from footwork.world.world import World


class Hindsight(QueriesOfCopy):
    """Made by `Server.seen_by`. It has a world's queries, and changes nothing.

    The characters and props that the client was shown are where it showed them, and it was shown
    no other characters. Its own character, the platforms and the props that it predicts are in the
    present, as they were there. Use it at once, and ask for another after the next tick.
    """

    moment: float
    """The server's time that it shows, in s."""

    def __init__(
        self,
        world: World,
        writer: ViewWriter,
        seat: int,
        own: Character,
        tick: int,
        behind: float,
    ) -> None:
        simulation, viewers = simulation_of(world), writer.viewers
        views = viewers.sent.array[seat * viewers.kept :][: viewers.kept]
        views = views[views["tick"] > max(tick - len(viewers.frames), 0)]
        views = views[views["tick"].argsort()]
        ticks, scene, keys = views["tick"].tolist(), simulation.scene, [own.id]
        moment = min(max(tick - behind, ticks[0]), ticks[-1]) if ticks else tick - 1
        self.moment = world.time - (tick - 1 - moment) / world.tick_rate
        if ticks:
            view = views[bisect.bisect(ticks, moment) - 1]
            first, rows = int(view["tick"]), view["rows"]["value"][: view["count"]]
            then = viewers.frames[first % len(viewers.frames)].sightings.array["key"][rows]
            keys += [*then, *writer.in_view(seat)["key"]]

        rows = simulation.roster.find(np.unique(keys))
        bodies = simulation.roster.bodies.part(rows[rows >= 0])
        if ticks:
            work = simulation.ticker.workspace_for(0)
            _put_characters_back(work, viewers, bodies, own.id, first, moment)
        if ticks and scene.props:
            scene = scene.copy(True)
            _put_props_back(scene.tables, viewers, writer.loans[seat], first, ticks[-1], moment)
        super().__init__(world, scene, bodies)


@routine
def _row_of(frame: Frame, tick: int, key: int) -> int:
    """-1 if it has none, or is not that tick's frame."""
    low, high = 0, frame.count * (frame.tick == tick)
    count = high
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if frame.sightings[middle].key < key else (low, middle)
    return low if low < count and frame.sightings[low].key == key else -1


@kernel
def _put_characters_back(
    work: Workspace, viewers: Viewers, bodies: Table[Body], own: int, tick: int, moment: float
) -> None:
    earlier, later = frame_at(viewers, tick), frame_at(viewers, tick + viewers.interval)
    for index in range(len(bodies)):
        body, key = bodies[index], key_for(words.CHARACTER, bodies[index].id)
        first, second = _row_of(earlier, tick, key), _row_of(later, tick + viewers.interval, key)
        if body.id == own or first < 0:
            continue
        start, share = earlier.sightings[first], (moment - tick) / viewers.interval
        end = later.sightings[second] if second >= 0 else start
        body.position = feet_between(work.scene[0], start, end, share)
        ups = vector_at(start, words.UP, 1.0), vector_at(end, words.UP, 1.0)
        body.up = between(ups[0], ups[1], share).unit()
        rules = work.modes[byte_at(start, words.LOOKS, words.MODE)].rules[body.settings_row]
        is_crouched = byte_at(start, words.LOOKS, words.FLAGS) & words.CROUCHED
        body.radius = rules.radius
        body.height = rules.crouched_height if is_crouched else rules.height


@kernel
def _put_props_back(
    scene: SceneTables, viewers: Viewers, loans: Loans, first: int, last: int, moment: float
) -> None:
    """One that has begun to move since goes back to its first sighting."""
    for slot in range(len(scene.states)):
        is_shown = scene.states[slot].alive and scene.setups[slot].is_prop
        for place in range(MOST_LENT):
            is_shown &= not (loans.leases[place].id and loans.leases[place].slot == slot)
        key, step = key_for(words.PIECE, slot), viewers.interval
        for tick in range(first, (last + 1) * is_shown, step):
            earlier, later = frame_at(viewers, tick), frame_at(viewers, tick + step)
            row, second = _row_of(earlier, tick, key), _row_of(later, tick + step, key)
            if row >= 0:
                start, share = earlier.sightings[row], max(moment - tick, 0.0) / step
                end = later.sightings[second] if second >= 0 else start
                position, rotation = pose_between(scene, start, end, share)
                placing.put(scene, slot, position, rotation, True)
                break
