"""Calls public functions with valid arguments, less one or two."""

import contextlib
import functools
import inspect
import reprlib
from collections.abc import Iterator
from pathlib import Path
from random import Random

import mutating
import numpy as np
import sample_files as samples
from matching_scenes import mannequin_database

import footwork as fw
from footwork import animation, matching, navigation

X, TRIANGLE = (1.0, 0.0, 0.0), [[(0, 0, 0), (0, 0, 1), (1, 0, 0)]]
ODDITIES = (
    *mutating.VALUES,
    *(
        b"abc",
        1j,
        object(),
        len,
        int,
        {1},
        range(3),
        {"hips": []},
        {1: {}},
        "a\0.bvh",
        "\ud800.obj",
    ),
    *(np.zeros(shape) for shape in ((), (0,), (0, 3), (2,), (2, 3), (3, 3), (1, 3, 3))),
    *(np.ones(3, kind) for kind in ("?", "u1", ">f8", "f2", "c16", "O", "m8[s]")),
    *(np.float32("nan"), np.int8(-128), (1e-200, 0, 0), (0, 1e8, 0), [[1e8, -1e8, 1e8]] * 2),
)
# Plain values, what only footwork makes, and what takes minutes when it works.
NOT_CALLED = (
    *(fw.ActionEvent, fw.Event, fw.Floor, fw.Hit, fw.Hold, fw.ModeChange, fw.Quaternion, fw.Shape),
    *(fw.SplineFrame, fw.StageCost, fw.Sweep, fw.Track, fw.Vec3, fw.FootworkError, fw.FileError),
    *(fw.InputError, animation.Flaw, animation.Sliding, matching.Match, matching.Roots),
    *(fw.Character, fw.Crowd, fw.Events, fw.Hits, fw.Level, fw.Move, fw.Platform, fw.Snapshot),
    *(fw.Watcher, matching.Database, matching.LearnedModel, matching.train, fw.playground),
    animation.Socket,
)


@functools.cache
def lasting():
    database = mannequin_database()
    drivers = matching.Matcher(database), matching.MotionGraph(database)
    return fw.playground(), database, samples.untrained_model(), *drivers


def scene():
    """A world, objects whose methods can be called, and a valid value for each argument's name."""
    level, database, model, matcher, graph = lasting()
    world, clip = fw.World(level, threads=1), animation.mannequin_clips()["walk"]
    hero, crowd = world.spawn((0, 0, 0)), world.spawn_many([(1, 0, 0), (2, 0, 0)])
    state, action = animation.State("walk", clip), animation.Action(clip, root_motion=True)
    machine, spline = animation.StateMachine([state], {"go": action}), fw.Spline(TRIANGLE[0])
    animator, volume = animation.Animator(crowd, machine), fw.SphereVolume(X, 2)
    holders = [world, hero, crowd, level, fw.LevelBuilder(), world.add_platform(TRIANGLE), spline]
    holders += [fw.Settings(), fw.Actions({"go": fw.Button("space")}), world.step(), fw.Snapshot]
    holders += [clip, clip.skeleton, machine, animator, database, model, matcher, graph]
    small = fw.World(fw.Level.from_triangles(np.multiply(TRIANGLE, 4)), threads=1)
    walkers, navigator = small.spawn_many([(1, 0, 1), (2, 0, 1)]), navigation.Navigator(small)
    holders += [navigator, navigator.field(X), navigation.Trajectories(walkers)]
    holders += [fw.FollowCamera(hero)]
    vectors = "position direction directions velocity velocities impulse impulses force forces "
    vectors += "goal goals starts "
    vectors += "target center point move moves high end gravity camera_forward"
    valid = {
        **dict.fromkeys(vectors.split(), X),
        **dict.fromkeys(("low", "start", "origin"), (-1, -1, -1)),
        **dict.fromkeys(("seconds", "distance", "radius", "width", "cell_size"), 0.2),
        **dict.fromkeys(("count", "steps", "triangle", "frame", "tick"), 2),
        **dict.fromkeys(("positions", "origins"), ((0, 1, 0), (1, 1, 0))),
        **dict.fromkeys(("points", "line", "vertices"), TRIANGLE[0]),
        **dict.fromkeys(("keys", "curve", "heights"), ((0, 1), (1, 2))),
        **dict.fromkeys(("name", "mode", "state"), "walk"),
        **dict.fromkeys(("clip", "motion"), clip),
        "triangles": TRIANGLE,
        "shape": TRIANGLE,
        "faces": [(0, 1, 2)],
        "level": level,
        "volume": volume,
        "field": fw.PointGravity(X),
        "tag": "ice",
        "kind": "rail",
        "button": "roll",
        "action": "go",
        "control": "space",
        "controls": {"space": 1},
        "settings": fw.Settings(),
        "values": {},
        "bindings": {},
        **dict.fromkeys(("character", "characters"), hero),
        **dict.fromkeys(("horizontal", "vertical"), 60),
        "snapshot": world.snapshot(),
        "data": b"",
        "stick": (0, 1),
        "camera_up": (0, 1, 0),
        "skeleton": clip.skeleton,
        "rotations": clip.rotations,
        "rate": 2,
        "frame_rate": 30,
        "times": [0.1],
        "clips": [clip],
        "states": [state],
        "driver": "in-place",
        "animator": animator,
        "names": ["a"],
        "parents": [-1],
        "offsets": [X],
        "path": "a.bvh",
        "model": model,
        "database": database,
        "features": database.features,
        "queries": database.values[:2],
        "toes": np.ones((2, 2, 3)),
        "planted": np.ones((2, 2), bool),
        "roots": np.eye(3)[:2],
    }
    special = {
        "add_move": {"move": fw.Dash(X, 0.1)},
        "platform": {"name": "lift"},
        "index": {"name": "Hips", "value": None},
        "random_walk": {"seconds": 0.5},
        "root_motion": {"start": 0, "end": 1},
        "scaled": {"values": database.values[:2]},
        "Navigator": {"world": small},
        "Trajectories": {"crowd": walkers},
        "send": {"characters": walkers},
        "stop": {"characters": walkers},
        "height_field": {"heights": np.eye(3)},
    }
    return world, holders, valid, special


def methods_of(holder):
    kind = holder if inspect.isclass(holder) else type(holder)
    names = [name for name in dir(kind) if name[0] != "_"]
    found = [getattr(holder, name) for name in names if inspect.isroutine(getattr(kind, name))]
    return [each for each in found if inspect.ismethod(each) and "footwork" in each.__module__]


def call_functions(seed):
    """A third of them, in one world, which is returned. What one is given depends on no other."""
    world, holders, valid, special = scene()
    Path("a.bvh").write_bytes(samples.BVH)
    public = [getattr(each, name) for each in (fw, animation, matching) for name in each.__all__]
    public += [navigation.Navigator, navigation.Trajectories]
    functions = [each for each in public if callable(each) and each not in NOT_CALLED]
    for function in functions + [method for holder in holders for method in methods_of(holder)]:
        random = Random(f"{seed} {function.__qualname__}")
        if random.random() < 1 / 3 and inspect.signature(function).parameters:
            with contextlib.suppress(fw.InputError, fw.FileError):
                call(random, function, valid | special.get(function.__name__, {}), world)
    return world


def call(random, function, valid, world):
    parameters = inspect.signature(function).parameters
    needed = [n for n, p in parameters.items() if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    given = {name: valid.get(name) for name in needed}
    changed = random.choices(list(parameters), k=random.choice((1, 1, 1, 2)))
    for name in changed:
        given[name] = random.choice(ODDITIES)
        if isinstance(valid.get(name), list | tuple) and random.random() < 0.3:
            given[name] = [*valid[name][:-1], given[name]]
    shown = ", ".join(f"{name}={reprlib.repr(given[name])}" for name in changed)
    first = [
        given.pop(n) for n, p in parameters.items() if p.kind == p.POSITIONAL_ONLY and n in given
    ]
    first += [given.pop(n) for n, p in parameters.items() if p.kind == p.VAR_POSITIONAL]
    try:
        put_to_use(function(*first, **given), world)
    except Exception as error:
        error.add_note(f"from {function.__qualname__}({shown})")
        raise


def put_to_use(made, world):
    hero = world.characters[0]
    match made:
        case fw.Move():
            hero.add_move(made)
        case fw.Settings():
            hero.settings = made
        case fw.Route():
            world.add_platform(TRIANGLE, path=made)
        case fw.PointGravity() | fw.CylinderGravity() | fw.DirectionalGravity():
            world.add_gravity(made)
        case fw.BoxVolume() | fw.SphereVolume():
            world.add_gravity(fw.DirectionalGravity(X, made))
        case fw.LevelBuilder():
            put_to_use(made.build(), world)
        case fw.Level():
            put_to_use(fw.World(made), world)
        case fw.World():
            made.spawn((0, 0, 0))
            made.step()
        case fw.Spline():
            made.frame(made.closest(X))
        case animation.State():
            put_to_use(animation.StateMachine([made]), world)
        case animation.Action():
            machine = animation.StateMachine([animation.State("a", made.clip)], {"go": made})
            animation.Animator(hero, machine).play("go")
        case animation.Clip() | animation.BlendSpace() | animation.StateMachine():
            put_to_use(animation.Animator(hero, made), world)
        case matching.Matcher() | matching.MotionGraph() | matching.LearnedMatcher():
            put_to_use(animation.Animator(hero, made), world)
        case animation.Animator():
            world.step()
            _ = made.matrices
        case Iterator():
            next(made, None)
