"""The server's sightings of one tick: of all who are alive, their limbs, and moving pieces."""

from footwork.animation.baked import Flag, Whole
from footwork.animation.limpness import turn_of_limb
from footwork.animation.playback import Playback
from footwork.collision.pieces import LEVEL, is_added, piece_of, velocity_at
from footwork.collision.shapes import Box, boxes_touch
from footwork.jit import Record, Table, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import composed, inverse_of, spin_of, to_local
from footwork.movement.body import Body
from footwork.movement.mover import Workspace
from footwork.net import sightings as words
from footwork.net.sightings import Frame, Sighting, begin, key_for, put_byte, put_vector
from footwork.net.watching import Watch
from footwork.physics.limbs import is_down
from footwork.physics.tables import LIMB, Bench

_RIDING_HEIGHT = 3.0  # In m: of a pile of props that goes with the platform under it.


class ModelCues(Record):
    plays_by_cue: Table[Flag]  # By state: its time follows a mode's state, which is not sent.


class Extra(Record):
    """What is known of a character besides its row."""

    teleports: int
    left_at: Vec3  # By the last tick.
    model: int  # Its index plus 1; or 0 if its animator has none of the terms' machines.
    label: int  # A version, or 0 for none.


class Subject(Record):
    """Beside each sighting, for choosing."""

    low: Vec3  # The box that it is in.
    high: Vec3
    label: int
    limbs: int  # Its first sighting of those, or 0.
    is_followed: bool  # Its own client does not predict it.
    is_seen_from_afar: bool


class Sources(Record):
    extras: Table[Extra]  # By row.
    playbacks: Table[Playback]
    models: Table[ModelCues]
    settings: Table[Whole]  # For each of the world's, its place among the terms'.
    predicted: Table[Flag]  # By mode.
    bench: Table[Bench]  # One row, or none.
    watches: Table[Watch]
    subjects: Table[Subject]


@kernel
def note_teleports(bodies: Table[Body], extras: Table[Extra]) -> None:
    """Before a tick: whoever is not where the last one left it has been put somewhere."""
    for row in range(len(extras)):
        extras[row].teleports += bodies[row].position != extras[row].left_at


@kernel
def note_places(bodies: Table[Body], extras: Table[Extra]) -> int:
    """After a tick. Returns the most sightings that the characters can need."""
    count = 0
    for row in range(len(extras)):
        extras[row].left_at = bodies[row].position
        count += bodies[row].alive + words.PARTS * is_down(bodies[row])
    return count


@kernel
def describe(work: Workspace, sources: Sources, frame: Frame) -> int:
    """Returns how many characters there are. They come first."""
    frame.count = 0
    for row in range(len(sources.extras)):
        if work.bodies[row].alive:
            _describe_character(work, sources, row, frame)
    characters, index = frame.count, 0
    for row in range(len(sources.extras) * len(sources.bench)):
        if work.bodies[row].alive:
            _describe_limbs(sources, work.bodies[row], row, index, frame)
            index += 1
    for slot in range(len(sources.watches)):
        if sources.watches[slot].place.id and not sources.watches[slot].place.is_resting:
            _describe_piece(work, sources, slot, frame)
    return characters


@routine
def _add(sources: Sources, frame: Frame, key: int, box: Box) -> tuple[Sighting, Subject]:
    sighting, subject = frame.sightings[frame.count], sources.subjects[frame.count]
    begin(sighting, key)
    subject.low, subject.high, subject.label, subject.limbs = box.low, box.high, 0, 0
    subject.is_seen_from_afar, frame.count = False, frame.count + 1
    return sighting, subject


@routine
def _describe_character(work: Workspace, sources: Sources, row: int, frame: Frame) -> None:
    body, extra, mode = work.bodies[row], sources.extras[row], 0
    key = key_for(words.CHARACTER, body.id)
    sighting, subject = _add(sources, frame, key, Box(body.position, body.position))
    while work.modes[mode].key != body.mode and mode + 1 < len(work.modes):
        mode += 1
    subject.label, subject.is_followed = extra.label, not sources.predicted[mode].value

    # Others are drawn in the past and platforms in the present, so riders go by theirs.
    piece, position = body.hold.piece or piece_of(body.floor.triangle), body.position
    if is_down(body) and not body.floor.found:
        piece = _platform_under(work, position, body.velocity)
    if is_added(piece) and work.scene[0].setups[piece].is_platform:
        position = to_local(work.nearby.colliders[0].rows[piece].pose, position)
        sighting.words[words.RIDDEN].value = piece
    put_vector(sighting, words.POSITION, position, words.PLACE_STEPS)
    put_vector(sighting, words.VELOCITY, body.velocity + body.added_velocity, words.SPEED_STEPS)
    put_vector(sighting, words.FACING, body.facing, words.DIRECTION_STEPS)
    put_vector(sighting, words.UP, body.up, words.DIRECTION_STEPS)

    is_crouched = body.height < work.modes[mode].rules[body.settings_row].height
    flags = words.GROUNDED * body.floor.found + words.CROUCHED * is_crouched
    put_byte(sighting, words.LOOKS, words.FLAGS, flags + words.LABELLED * (extra.label != 0))
    put_byte(sighting, words.LOOKS, words.MODE, mode)
    settings = max(sources.settings[body.settings_row].value, 0)
    put_byte(sighting, words.LOOKS, words.SETTINGS, settings)
    put_byte(sighting, words.LOOKS, words.TELEPORTS, extra.teleports)
    if extra.model:
        put_byte(sighting, words.LOOKS, words.MODEL, extra.model)
        _describe_animation(sources.playbacks[row], sources.models[extra.model - 1], sighting)


@routine
def _describe_animation(playback: Playback, model: ModelCues, sighting: Sighting) -> None:
    state = playback.now.state % len(model.plays_by_cue)
    put_byte(sighting, words.ANIMATION, words.STATE, state + 1)
    put_byte(sighting, words.ANIMATION, words.ACTION, playback.action)
    if playback.action or model.plays_by_cue[state].value:
        time = playback.action_time if playback.action else playback.now.time
        words.put_number(sighting, words.TIME, time, words.TIME_STEPS)


@routine
def _describe_limbs(sources: Sources, body: Body, row: int, index: int, frame: Frame) -> None:
    bench = sources.bench[0]
    if not (len(bench.ragdolls) and is_down(body) and bench.ragdolls[row].first):
        return
    state, rigids, first, count = (
        bench.ragdolls[row],
        bench.rigids,
        bench.ragdolls[row].first - 1,
        0,
    )
    sources.subjects[index].limbs, start = frame.count, frame.count
    for part in range(words.PARTS):
        key = key_for(words.LIMBS, body.id * words.PARTS + part)
        _add(sources, frame, key, Box(body.position, body.position))
    while first + count < len(rigids) and rigids[first + count].kind == LIMB:
        part, at = words.limb_place(count)
        if rigids[first + count].limb.place != count or part == words.PARTS:
            break
        turn = turn_of_limb(rigids, first, count, 1.0)
        words.put_rotation(frame.sightings[start + part], at, turn, words.LIMB_STEPS)
        count += 1
    if count:
        # Limbs that are held still for getting up are already as seen from the feet.
        sighting, pelvis = frame.sightings[start], rigids[first]
        place = pelvis.position - body.position * (not pelvis.is_held_still)
        put_vector(sighting, words.POSITION, place, words.PLACE_STEPS)
        words.put_number(sighting, words.SINCE, state.time, words.TIME_STEPS)
        words.put_number(sighting, words.DURATION, state.duration, words.TIME_STEPS)
        lie = words.FACE_UP * state.face_up + words.AFLOAT * state.is_afloat
        sighting.words[words.LIE].value, sighting.words[words.LIMB_COUNT].value = lie, count


@routine
def _describe_piece(work: Workspace, sources: Sources, slot: int, frame: Frame) -> None:
    scene, place = work.scene[0], sources.watches[slot].place
    state, colliders = scene.states[slot], work.nearby.colliders[0]
    sighting, subject = _add(sources, frame, key_for(words.PIECE, slot), colliders.rows[slot].box)
    position, rotation, is_a_prop = state.position, state.rotation, scene.setups[slot].is_prop
    shift = position - state.previous_position
    ridden = _platform_under(work, position, shift / work.seconds) if is_a_prop else LEVEL
    if not is_a_prop:
        subject.is_seen_from_afar = True
        put_vector(sighting, words.SHIFT, shift, words.CHANGE_STEPS)
        spin = spin_of(composed(rotation, inverse_of(state.previous_rotation)))
        put_vector(sighting, words.SPIN, spin, words.CHANGE_STEPS)
    if ridden != LEVEL:
        position = to_local(colliders.rows[ridden].pose, position)
        rotation = composed(inverse_of(scene.states[ridden].rotation), rotation)
        sighting.words[words.RIDDEN].value = ridden
    put_vector(sighting, words.POSITION, position, words.PIECE_STEPS)
    words.put_rotation(sighting, words.TURN, rotation, words.PIECE_STEPS)
    sighting.words[words.ID].value = place.id
    sighting.words[words.PIECE_TELEPORTS].value = place.teleports


@routine
def _platform_under(work: Workspace, point: Vec3, velocity: Vec3) -> int:
    """The one that a body goes along with. A floor would not do, for a pile or for a bounce."""
    scene, corner = work.scene[0], Vec3(_RIDING_HEIGHT, _RIDING_HEIGHT, _RIDING_HEIGHT)
    for index in range(len(scene.platforms)):
        slot = scene.platforms[index].value
        collider = work.nearby.colliders[0].rows[slot]
        is_on_a_prop = scene.setups[scene.setups[slot].parent].is_prop
        if boxes_touch(collider.box, Box(point - corner, point + corner)) and not is_on_a_prop:
            own = velocity_at(collider, point, work.seconds)
            if own != ZERO and (velocity - own).length() < 0.5 * own.length():
                return slot
    return LEVEL
