"""Changes valid input at random. Whatever reads it must work, or raise a `FootworkError`.

    NUMBA_BOUNDSCHECK=1 python tests/support/fuzzing.py snapshot replay --seconds 120

A case depends only on its target and its number, so `--first N --rounds 1` repeats one.
"""

import argparse
import contextlib
import faulthandler
import functools
import io
import itertools
import json
import struct
import sys
import tempfile
import time
import traceback
import warnings
import zlib
from collections import Counter
from pathlib import Path
from random import Random

import mutating
import numba
import numpy as np
import sample_files as samples
import tomli_w
from fuzzing_calls import call_functions
from matching_scenes import mannequin_database

import footwork as fw
from footwork.animation import Animator, load_clips
from footwork.matching import Database, LearnedMatcher, LearnedModel, Matcher, MotionGraph
from footwork.navigation import Navigator
from footwork.replay.replay import Replay
from footwork.replay.script import ScriptPlayer
from footwork.replay.tour import Tour
from footwork.world.snapshot_header import columns_of

HANG = 60  # Seconds for one case. The first of a run may also compile, and has ten times that.
IN_TOML = [value for value in mutating.VALUES if value is not None]
# A tick raises a plain FootworkError for an index out of bounds, as for a result that is not
# finite. Only a case that also raises it with no bounds checking is of the harmless kind.
REFUSALS = (fw.InputError, fw.FileError) if numba.config.BOUNDSCHECK else fw.FootworkError

playground = functools.cache(fw.playground)


def written(name, content):
    Path(name).write_bytes(content)
    return Path(name)


def run(world, ticks, *animators):
    crowd = world.characters
    for tick in range(ticks):
        crowd.move((1, 0, 0.3))
        crowd.jump(tick == 2)
        list(world.advance(1.1 / world.tick_rate))
        for animator in animators:
            _ = animator.matrices, animator.local_transforms, animator.state, animator.action
    for character in crowd:
        _ = repr(character), character.floor, character.hold, character.moves, character.rotation


def walk_in(path):
    level = fw.Level.load(path)
    world = fw.World(level, threads=1)
    world.spawn_many([(1, 0.1, 1), *level.triangles[:3].mean(axis=1)])
    run(world, 6)


def animate(motion):
    world = fw.World(playground(), threads=1)
    run(world, 8, Animator(world.spawn((0, 0, 0)), motion))


def play(path):
    for clip in load_clips(path).values():
        _ = clip.flaws, clip.speed
        clip.save("again.glb")
        animate(clip)


def changed_gltf(random, document, data):
    way = random.random()
    document = mutating.document(random, document) if way < 0.75 else document
    content = samples.as_glb(document, mutating.binary(random, data) if 0.65 < way < 0.9 else data)
    return written("a.glb", mutating.binary(random, content) if way > 0.9 else content)


def gltf_level(random):
    walk_in(changed_gltf(random, *samples.gltf_level()))


def gltf_rig(random):
    play(changed_gltf(random, *samples.gltf_rig()))


def bvh(random):
    play(written("a.bvh", mutating.text(random, samples.BVH)))


def obj(random):
    walk_in(written("a.obj", mutating.text(random, samples.OBJ)))


def ply(random):
    both = mutating.text(random, samples.PLY), mutating.binary(random, samples.BINARY_PLY)
    walk_in(written("a.ply", random.choice(both)))


def stl(random):
    both = mutating.text(random, samples.STL), mutating.binary(random, samples.BINARY_STL)
    walk_in(written("a.stl", random.choice(both)))


def changed_toml(random, document):
    if random.random() < 0.1:
        return mutating.text(random, tomli_w.dumps(document).encode())
    return tomli_w.dumps(mutating.document(random, document, IN_TOML)).encode()


def markup(random):
    written("marked.markup.toml", changed_toml(random, samples.MARKUP))
    walk_in(written("marked.obj", samples.OBJ))


def replay(random):
    """It holds settings and a script too."""
    push, tables = [1.0, 2.0, 0.0], fw.Settings().to_dict()
    table = random.choice(sorted(tables))
    inputs = [
        {"at": 0.0, "move": [1.0, 0.0, 0.0], "look": push, "jump": True, "crouch": False},
        {"at": 0.1, "press": random.choice(("roll", "fly", "levitation_ball")), "impulse": push},
        {"at": 0.2, "launch": push, "teleport": [1.0, 0.0, 0.0], "settings": {"preset": "arcade"}},
    ]
    document = {"version": 1, "ticks": 20, "start": [0.0, 0.0, 0.0], "facing": push, "end": push}
    document |= {"input": inputs, "settings": {table: tables[table]}}
    if random.random() < 0.2:
        clips = [str(written("walk.bvh", samples.BVH))]
        document |= {"level": str(written("yard.obj", samples.OBJ)), "file_up": "y", "scale": 1.0}
        document["figure"] = {"clips": clips, "driver": "rate-warped", "clip_scale": 0.01}
    played = Replay.load(written("replay.toml", changed_toml(random, document)))
    level = played.level and fw.Level.load(played.level, played.file_up, scale=played.scale)
    world = fw.World(level or playground(), threads=1)
    _, animator = played.spawn(world)
    player = ScriptPlayer(played.inputs, world.characters, world.tick_rate)
    for tick in range(min(played.ticks, 40)):
        player.give_input(tick)
        list(world.step())
    _ = animator and animator.matrices


@functools.cache
def toured():
    """A world with one character for each kind of animation, and its snapshots by mode."""
    world, database = fw.World(playground(), threads=1), mannequin_database()
    hero, solid = world.spawn((0, 0, 0)), fw.Settings(capsule={"solid": True})
    others = world.spawn_many([(-2, 0, 0), (-2, 0, 1), (-2, 0, 2)], solid)
    drivers = Matcher(database), MotionGraph(database), LearnedMatcher(samples.untrained_model())
    animators = [Animator(hero), *map(Animator, others, drivers)]
    world.add_gravity(fw.DirectionalGravity((0, -5, 0), fw.SphereVolume((-2, 0, 2), 1)))
    by_mode = {}
    for tick in Tour(world, hero).ticks():
        others.move((np.cos(tick / 20), 0, np.sin(tick / 20)))
        if tick % 20 == 0:
            others[0].add_move(fw.Dash((0.1, 0, 0), 0.3))
        changed = "mode" in world.step().of(hero).kind
        if changed or tick % 15 == 0:
            by_mode.setdefault(hero.mode, []).append(world.snapshot())
    hero.set_mode("external")
    world.step()
    return world, animators, by_mode | {hero.mode: [world.snapshot()]}


def packed(header, content):
    text = json.dumps(header).encode()
    return struct.pack("<8sII", b"footwork", zlib.crc32(text + content), len(text)) + text + content


def snapshot(random):
    world, animators, by_mode = toured()
    mode = random.choice(sorted(by_mode))
    saved = random.choice(by_mode[mode])
    tables, way = {name: table.copy() for name, table in saved._tables.items()}, random.random()
    for _ in range(random.choice((1, 1, 2, 3)) if way < 0.8 else 0):
        own = f"state.{world._simulation.roster.modes[mode]._home}"
        name = random.choice([*tables, *["body"] * 12, *[own, "matching", "piece"] * 4])
        columns = [column for _, column in columns_of({name: tables[name]})]
        columns += [column for column in columns if column.dtype.kind == "i"]
        column = random.choice(columns)
        column[...] = mutating.items(random, column)
    if way < 0.1:  # The state of one mode, in another.
        tables["body"][random.choice(("mode", "next_mode"))] = random.choice(
            by_mode[random.choice(sorted(by_mode))]
        )._tables["body"]["mode"][0]
    data = bytes(fw.Snapshot(saved._header, tables))
    end = 16 + struct.unpack_from("<I", data, 12)[0]
    header, content = json.loads(data[16:end]), data[end:]
    if way > 0.95:
        content = mutating.binary(random, content)
    elif way > 0.8:
        part = random.choice([["columns"], ["settings"], header.keys() - {"columns", "settings"}])
        changed = mutating.document(random, {key: header.pop(key) for key in sorted(part)})
        header |= changed

    world.restore(saved)
    try:
        world.restore(fw.Snapshot.from_bytes(packed(header, content)))
    except fw.InputError:
        assert world.snapshot() == saved, "a refused snapshot changed the world"
        raise
    _ = [animator.matrices for animator in animators]
    for animator in animators[1:]:
        for driver in animator.machine._sources.values():
            _ = driver.roots(animator), isinstance(driver, Matcher) and driver.explain(animator)
    run(world, 4, *animators)


@functools.cache
def arrays_of(baked):
    baked.save("valid.npz")
    with np.load("valid.npz") as archive:
        return dict(archive)


def changed_archive(random, baked):
    arrays, way, content = dict(arrays_of(baked)), random.random(), io.BytesIO()
    name = random.choice(sorted(arrays))
    if way < 0.35:
        about = mutating.document(random, json.loads(arrays["about"].tobytes()))
        arrays["about"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
    elif way < 0.85:
        arrays[name] = mutating.array(random, arrays[name])
    elif way < 0.9:
        del arrays[name]
    (np.savez if way < 0.95 else np.savez_compressed)(content, **arrays)
    data = content.getvalue()
    directory = data.index(b"PK\1\2")  # All else is under a checksum.
    data = data[:directory] + mutating.binary(random, data[directory:]) if way > 0.9 else data
    return written("a.npz", data)


def database(random):
    driver = random.choice((Matcher, Matcher, MotionGraph))
    animate(driver(Database.load(changed_archive(random, mannequin_database()))))


def model(random):
    animate(LearnedMatcher(LearnedModel.load(changed_archive(random, samples.untrained_model()))))


@functools.cache
def baked():
    level = fw.LevelBuilder().box((-3, -1, -3), (3, 0, 3)).box((0, 0, 0), (3, 1.5, 3)).build()
    return level, Navigator(fw.World(level))


def bake(random):
    level, saved = baked()
    world = fw.World(level, threads=1)
    navigator = Navigator.load(changed_archive(random, saved), world)
    navigator.send(world.spawn((-2, 0, -2), navigator.settings), (2, 1.5, 2))
    navigator.distances(np.zeros((40, 3)) - (2, 0, 2), (2, 1.5, 2))
    navigator.path((2, 1.5, 2), (-2, 0, -2))
    run(world, 60)


def arguments(random):
    run(call_functions(random.random()), 3)


_ALL = (
    gltf_level,
    gltf_rig,
    bvh,
    obj,
    ply,
    stl,
    markup,
    replay,
    snapshot,
    database,
    model,
    bake,
    arguments,
)
TARGETS = {target.__name__: target for target in _ALL}


def fuzz(name, numbers):
    """Yields, for each case, "worked", "refused", or the fault."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for number in numbers:
            try:
                with warnings.catch_warnings(action="error", category=RuntimeWarning):
                    TARGETS[name](Random(f"{name} {number}"))
                yield "worked"
            except REFUSALS:
                yield "refused"
            except Exception as error:
                error.add_note(f"in case {number} of {name}")
                yield error


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)}; or else all")
    parser.add_argument("--seconds", type=float, default=60, help="for each target")
    parser.add_argument("--rounds", type=int, help="in place of --seconds")
    parser.add_argument("--first", type=int, default=0)
    options, places = parser.parse_args(), set()
    faulthandler.enable()

    def numbers(name):
        end = None
        for number in itertools.islice(itertools.count(options.first), options.rounds):
            if end and not options.rounds and time.monotonic() > end:
                break
            # A hang or a crash ends the process, and this is then its last line.
            print(name, number, end="\r", file=sys.stderr)
            faulthandler.dump_traceback_later(HANG if end else 10 * HANG, exit=True)
            yield number
            end = end or time.monotonic() + options.seconds

    for name in options.targets or TARGETS:
        outcomes = Counter()
        for outcome in fuzz(name, numbers(name)):
            outcomes[outcome if isinstance(outcome, str) else "faults"] += 1
            if not isinstance(outcome, str):
                frames = traceback.extract_tb(outcome.__traceback__)
                own = [f for f in frames if Path(fw.__file__).parent in Path(f.filename).parents]
                last = (own or frames)[-1]
                if (place := (last.filename, last.lineno, type(outcome))) not in places:
                    places.add(place)
                    print(f"{last.filename}:{last.lineno}: {outcome!r:.200}", *outcome.__notes__)
        print(f"{name}: {outcomes.total():,} cases, {dict(outcomes)}", flush=True)
    return bool(places)


if __name__ == "__main__":
    sys.exit(main())
