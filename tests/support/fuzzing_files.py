"""Fuzzers of the files that people bring: meshes, clips, markup and replays."""

import functools
from pathlib import Path

import mutating
import sample_files as samples
import sample_models as models
import tomli_w

import footwork as fw
from footwork.animation import Animator, Skeleton, load_clips, mannequin_clips
from footwork.net import Invitation
from footwork.replay.replay import Replay
from footwork.replay.script import ScriptPlayer

IN_TOML = [value for value in mutating.VALUES if value is not None]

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


def meshopt(random):
    walk_in(changed_gltf(random, *models.under_meshopt()))


def draco(random):
    walk_in(changed_gltf(random, *models.under_draco()))


def materials(random):
    from footwork.integrations.panda3d import load_level, node_from

    node_from(load_level(changed_gltf(random, *models.painted())))


def vrm(random):
    """With no clips of its own, it takes the mannequin's."""
    skeleton = Skeleton.load(changed_gltf(random, *models.avatar(random.choice((0, 1)))))
    clip = mannequin_clips()["walk"].retarget(skeleton)
    clip.save(random.choice(("again.glb", "again.bvh")))
    animate(clip)


def fbx(random):
    random.choice((walk_in, play))(written("a.fbx", mutating.text(random, models.FBX)))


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


def invitation(random):
    document = {"address": "localhost", "port": 4000, "certificate": "a", "token": "b"}
    document |= {"version": 1, "modes": ["walk", "fall"]}
    Invitation.load(written("a.toml", changed_toml(random, document))).save("again.toml")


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
