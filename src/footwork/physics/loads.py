"""Gravity fields and water, as loads on a body."""

from footwork.collision.box_tree import next_touching
from footwork.collision.pieces import LEVEL, NO_PIECE, box_to_local, next_piece
from footwork.collision.shapes import Box
from footwork.jit import routine
from footwork.math import Vec3
from footwork.math.poses import pose_of, rotated, to_world
from footwork.physics.tables import Rigid, press, velocity_of
from footwork.scene.tables import SceneTables
from footwork.scene.volumes import depth_at, gravity_at

_WATER = 1000.0  # In kg/m³.
_DRAGGED = 0.5  # The share of the water that it displaces which moves with it, as for a sphere.
_DRAG = 3.0  # In 1/s, on the water that it displaces.
_ACROSS = 3  # It is sounded in so many cells along each of its axes.
_CELLS = _ACROSS * _ACROSS * _ACROSS


@routine
def weigh(scene: SceneTables, rigid: Rigid, has_water: bool, seconds: float) -> None:
    """After its riders are in its load."""
    pull, load = gravity_at(scene, rigid.position), rigid.load
    extra = pull - scene.gravity
    load.force += extra * (rigid.mass + load.mass)
    load.torque += rotated(rigid.rotation, load.moment).cross(extra)
    corner = Vec3(rigid.radius, rigid.radius, rigid.radius)
    if has_water and _is_near_water(scene, Box(rigid.position - corner, rigid.position + corner)):
        _float(scene, rigid, pull, seconds)


@routine
def _is_near_water(scene: SceneTables, box: Box) -> bool:
    colliders, piece = scene.colliders[0], LEVEL
    while piece != NO_PIECE:
        water = scene.setups[piece].features[0].water
        local = box_to_local(colliders.rows[piece].pose, box)
        if len(water.rows) and next_touching(water.boxes, local, 0) >= 0:
            return True
        piece = next_piece(colliders, box, piece)
    return False


@routine
def _float(scene: SceneTables, rigid: Rigid, pull: Vec3, seconds: float) -> None:
    """Each cell of its box holds an equal share of its volume."""
    pose, up, (low, high) = pose_of(rigid.position, rigid.rotation), -pull.unit(), rigid.bounds
    cell, displaced = (high - low) / _ACROSS, 0.0
    tall = abs(pose.x.dot(up)) * cell.x + abs(pose.y.dot(up)) * cell.y
    tall += abs(pose.z.dot(up)) * cell.z
    for index in range(_CELLS * (tall > 0.0)):
        x, y, z = index % _ACROSS + 0.5, index // _ACROSS % _ACROSS + 0.5, index // _ACROSS**2 + 0.5
        point = to_world(pose, low + Vec3(cell.x * x, cell.y * y, cell.z * z))
        # It is sounded where it is going, or something light would bob for ever.
        soon = point + up * (velocity_of(rigid, point).dot(up) * seconds)
        wet = depth_at(scene, soon, up)  # On a pool's bed, a cell's bottom is just out of it.
        wet = wet + 0.5 * tall if wet else depth_at(scene, soon - up * (0.5 * tall), up)
        water = min(wet / tall, 1.0) * _WATER * rigid.volume / _CELLS
        press(rigid, (pull + velocity_of(rigid, point) * _DRAG) * -water, point)
        displaced += water
    # Without this mass, a light body would be shot out of the water. It has no weight.
    dragged, load = _DRAGGED * displaced, rigid.load
    load.mass, load.force = load.mass + dragged, load.force - scene.gravity * dragged
    load.second_moment += dragged * (high - low).dot(high - low) / 18.0
