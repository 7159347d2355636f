"""Fuzzers of what footwork stores: snapshots, saves, databases, models and bakes."""

import functools
import io
import json
import struct
import zlib

import mutating
import numpy as np
import sample_files as samples
from fuzzing_files import animate, playground, run, written
from matching_scenes import mannequin_database

import footwork as fw
from footwork.animation import Animator
from footwork.matching import Database, LearnedMatcher, LearnedModel, Matcher, MotionGraph
from footwork.navigation import Navigator
from footwork.replay.tour import Tour
from footwork.world.snapshot_header import columns_of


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


def changed_columns(random, saved, names):
    """Its tables, with some changes to those that are named. A name can come more than once."""
    tables = {name: table.copy() for name, table in saved._tables.items()}
    for name in random.choices(names, k=random.choice((1, 1, 2, 3))):
        columns = [column for _, column in columns_of({name: tables[name]})]
        columns += [column for column in columns if column.dtype.kind == "i"]
        column = random.choice(columns)
        column[...] = mutating.items(random, column)
    return tables


def unpacked(data):
    end = 16 + struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[16:end]), data[end:]


def changed_header(random, header):
    systems, way = header["systems"], random.random()
    if systems and way < 0.6:
        name = random.choice(sorted(systems))
        systems[name] = json.dumps(mutating.document(random, json.loads(systems[name])))
        return header
    part = random.choice([["columns"], ["settings"], header.keys() - {"columns", "settings"}])
    return header | mutating.document(random, {key: header.pop(key) for key in sorted(part)})


def snapshot(random):
    world, animators, by_mode = toured()
    mode = random.choice(sorted(by_mode))
    saved, way = random.choice(by_mode[mode]), random.random()
    tables, own = saved._tables, f"state.{world._simulation.roster.modes[mode]._home}"
    if way < 0.8:
        names = [*tables, *["body"] * 12, *[own, "matching", "piece"] * 4]
        tables = changed_columns(random, saved, names)
    if way < 0.1:  # The state of one mode, in another.
        other = random.choice(by_mode[random.choice(sorted(by_mode))])
        tables["body"][random.choice(("mode", "next_mode"))] = other._tables["body"]["mode"][0]
    header, content = unpacked(bytes(fw.Snapshot(saved._header, tables)))
    if way > 0.95:
        content = mutating.binary(random, content)
    elif way > 0.8:
        header = changed_header(random, header)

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


@functools.cache
def yard(is_patched=False):
    slab = fw.LevelBuilder().box((-1, -0.2, -1), (1, 0, 1)).build()
    level = fw.LevelBuilder().box((-9, -1, -9), (9, 0, 9 + is_patched), name="ground")
    return level.platform(slab, (6, 1, 6), path=fw.Route([(0, 2, 0)]), name="lift").build()


@functools.cache
def played_game():
    """With pieces of every kind, a ragdoll, a ball and agents on their way."""
    world, crate = fw.World(yard(), threads=1), fw.BoxVolume((-0.4, 0, -0.4), (0.4, 0.8, 0.4))
    wing = fw.LevelBuilder().box((0, 0, 0), (2, 1, 2), surface="ice").water(crate)
    wing = wing.track("rail", [(0, 2, 0), (2, 2, 2)]).prop(crate, (1, 3, 1))
    world.add_static(wing.build(), (-8, 0, -8), name="wing").data["doors"] = (1, fw.Vec3(0, 1, 0))
    world.add_prop(crate, (0, 0.5, 2), name="crate")
    world.add_prop(crate, (4, 1, 0), joints=fw.Hinge((0, 0, 0), (0, 1, 0), (-90, 90)))
    world.add_prop(fw.SphereVolume((0, 0, 0), 0.3), (6, 3, 6), joints=fw.Rope((0, 0, 0), (0, 1, 0)))
    world.add_trigger(fw.SphereVolume((0, 0, 0), 1), on=world.platform("lift"))
    world.add_gravity(fw.PointGravity((0, 9, 0), 3, radius=4))
    world.platform("lift").go_to(1)
    world.spawn((0, 0, 0), name="hero").data["bag"] = ["key", np.arange(2)]
    world.spawn((0, 0, -4)).press("ball")
    navigator = Navigator(world, fw.Settings(capsule={"solid": True}))
    agents = world.spawn_many([(-4, 0, 0), (-4, 0, 2)], navigator.settings)
    navigator.send(agents, (-7, 1, -7))
    Animator(world.spawn((3, 0, -4))).ragdoll()
    for _ in range(20):
        world.step()
    return world


def save(random):
    arrays, way = arrays_of(played_game()), random.random()
    saved = fw.Snapshot.from_bytes(arrays["snapshot"].tobytes())
    if way < 0.3:
        path = changed_archive(random, played_game())
    else:
        names = [*saved._tables, *["physics:rigids", "navigation"] * 8, "piece"]
        names.remove("physics:solver")  # rapier3d trusts its own part, as the manual says.
        tables = changed_columns(random, saved, names) if way < 0.7 else saved._tables
        header, content = unpacked(bytes(fw.Snapshot(saved._header, tables)))
        data = packed(header if way < 0.7 else changed_header(random, header), content)
        np.savez(path := "a.npz", **arrays | {"snapshot": np.frombuffer(data, np.uint8)})
    world = fw.World.load(path, yard(random.random() < 0.2), threads=1)
    run(world, 4)
    world.save("again.save")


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
