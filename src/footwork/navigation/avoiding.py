"""How a solid agent gets along with others: it keeps a time gap, keeps right, and gives way."""

import math
from typing import NamedTuple

from footwork.jit import inlined, shared
from footwork.math import ZERO, Vec3
from footwork.navigation.mesh import flat, turn
from footwork.navigation.neighbours import Neighbour, Neighbours, bucket_of, goal_of

SIGHT = 8.0  # In radii.
WEDGED = 1.0  # A queue is, when nobody ahead has got on for this long, in s.

_PERSON = 0.2  # The radius for which Weidmann's figures hold, in m.
_JAM, _CROWDING = 5.4, 1.913  # His constants, in persons a square metre.


# Distances are in the two radii that a pair has together. The constants were chosen on doors of
# 1 to 2 m and on a corridor, so that the flows are those measured with people.
_TIME_GAP = 0.35  # In s.
_GIVING_WAY, _HOLDING_ON = 4.0, 1.0  # How hard it steers from one that it touches.
_PERSONAL_SPACE = 0.25
_KEEPING_RIGHT = 0.7
_OWN_SHARE = 0.25  # Of the crowding ahead, which no neighbour can stand in.
_ONCOMING_SHARE = 0.5  # They will soon be behind it.
_ROUNDING, _ONE_SIDE = 0.7, 10.0  # The gap within which it goes round a group, and the seconds.
_SQUEEZING, _PASSING = 0.3, 1.0  # In m/s.
_ONE_STREAM = 0.3  # A cosine.
_SHUFFLE = 0.15  # The least share of its speed that crowding leaves.


class Advice(NamedTuple):
    way: Vec3
    speed: float
    is_hindered: bool
    queue_unmoved: float
    gathering: float  # If it touches those who have arrived at its goal, the radius that they need,
    fellow: Vec3  # and the way to the nearest of them.


@inlined
def weidmann(density: float) -> float:
    """The share of its free speed that a person keeps."""
    return 1.0 - math.exp(-_CROWDING * (1.0 / max(density, 1e-9) - 1.0 / _JAM))


@inlined
def _meet(own: Neighbour, other: Neighbour) -> bool:
    is_level = -other.height < other.position.z - own.position.z < own.height
    collide = own.collides_with & other.layer != 0 and other.collides_with & own.layer != 0
    return is_level and collide and other.id != own.id


@inlined
def _free_run(offset: Vec3, way: Vec3, touching: float) -> float:
    along, aside = offset.dot(way), turn(way, offset)
    if along <= 0.0 or abs(aside) >= touching:
        return math.inf
    return max(along - math.sqrt(touching * touching - aside * aside), 0.0)


@inlined
def _gives_way(own: Neighbour, other: Neighbour, offset: Vec3) -> bool:
    """Of two in one stream, the one behind does. Otherwise, the one with further to go."""
    lead = offset.dot(own.wish + other.wish)
    if own.stream.dot(other.stream) > _ONE_STREAM and lead != 0.0:
        return lead > 0.0
    return (other.urgency, own.id) > (own.urgency, other.id)


@inlined
def _sidestep(offset: Vec3, wish: Vec3, against: float, touching: float) -> Vec3:
    """Round one that stands, by the nearer side. Past one that comes, rather by the right."""
    left = turn(wish, offset) / touching
    side = math.copysign(1.0, left + _KEEPING_RIGHT * against + 0.01)
    return Vec3(wish.y, -wish.x, 0.0) * (side * math.exp(-0.5 * left * left))


@inlined
def _way_round(push: Vec3, seconds: float) -> Vec3:
    """Along the edge of a group that stands: by the right, and if that fails by the left."""
    out, side = push.unit(), 1.0 if seconds % (3.0 * _ONE_SIDE) < _ONE_SIDE else -1.0
    return Vec3(-out.y, out.x, 0.0) * side + out * min(0.25 * push.length() - 0.3, 0.5)


@shared
def advise(neighbours: Neighbours, own: Neighbour, wish: Vec3, way: Vec3, pace: float) -> Advice:
    """`wish` is where it wants to go, `way` where it last steered, and `pace` its speed alone."""
    sight, push, crowding, free = SIGHT * own.radius, ZERO, 0.0, math.inf
    is_hindered, unmoved, yielding, standing = False, own.queue_unmoved, ZERO, ZERO
    fellow, fellow_gap = ZERO, 1.0
    for cell in range(9):
        x, y = own.cell_x + cell % 3 - 1, own.cell_y + cell // 3 - 1
        index = bucket_of(neighbours, x, y).first + 0
        while index >= 0:
            other = neighbours.rows[index]
            index, offset = other.next, flat(other.position - own.position)
            is_here = other.cell_x == x and other.cell_y == y
            if offset.dot(offset) > sight * sight or not (is_here and _meet(own, other)):
                continue
            apart, touching = max(offset.length(), 1e-9), own.radius + other.radius
            gap, nearness = max(apart / touching - 1.0, 0.0), 1.0 - apart / sight
            ahead, against = offset.dot(wish) / apart, -other.wish.dot(wish)
            free = min(free, _free_run(offset, way, touching))
            crowding += max(ahead, 0.0) * nearness * (1.0 if against < 0.0 else _ONCOMING_SHARE)
            if gap < 2.0:
                gives_way = _gives_way(own, other, offset)
                unmoved = min(unmoved, other.queue_unmoved) if gives_way else unmoved
                weight = _GIVING_WAY if gives_way else _HOLDING_ON
                away = offset * (-weight * math.exp(-gap / _PERSONAL_SPACE) / apart)
                push, yielding = push + away, yielding + away * gives_way
                standing += away * (other.wish == ZERO and gap < _ROUNDING)
                is_hindered |= gap < 1.0
                shares_the_goal = other.has_arrived and (other.goal - own.goal).length() < touching
                if shares_the_goal and gap < fellow_gap:
                    fellow, fellow_gap = other.position - own.position, gap
            if against >= 0.0 and ahead > 0.0:
                push += _sidestep(offset, wish, against, touching) * nearness
    # The weights add up to a third of the square of the sight, in a crowd of one a square metre.
    density = (crowding + min(crowding, _OWN_SHARE)) * 3.0 * (own.radius / _PERSON / sight) ** 2
    speed = min(pace * max(weidmann(density), _SHUFFLE), free / _TIME_GAP)
    if own.unmoved > WEDGED and standing.dot(wish) < 0.0:
        push, speed = _way_round(standing, own.unmoved) - wish, max(speed, min(pace, _PASSING))
    elif unmoved > WEDGED:  # An arch falls when each backs away from those that go before it.
        push, speed = yielding - own.stream * yielding.length(), max(speed, _SQUEEZING)
    # Discs that are dropped at random cover about half of the ground.
    gathering = own.radius * (1.0 + math.sqrt(2.0 * goal_of(neighbours, own.goal).count))
    gathering *= fellow_gap < 1.0
    return Advice((wish + push).unit(), speed, is_hindered, unmoved, gathering, fellow)
