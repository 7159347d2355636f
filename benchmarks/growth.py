"""The CPU time of each system's jobs at a usual size and at ten times that. Name some to run those.

A job "among" many things should take no longer, and any other about ten times as long.
"""

import contextlib
import gc
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from workload import DATA, megabytes

import footwork as fw
from footwork import net
from footwork.animation import Animator, Clip, Recorder, Skeleton, mannequin_clips
from footwork.navigation import Navigator, Trajectories
from footwork.trials.netsim import Network

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from rigs import MALE
from routes import town

GROUND = fw.LevelBuilder().box((-999, -1, -999), (999, 0, 999), name="ground").build()
CRATE = fw.LevelBuilder().box((-0.4, 0, -0.4), (0.4, 0.8, 0.4), name="crate").build()
SECONDS: dict[str, float] = {}


@contextlib.contextmanager
def timed(job):
    gc.freeze()  # A full collection takes 0.2 s, in whichever job it falls.
    start = time.process_time()
    yield
    SECONDS[job] = time.process_time() - start


def grid(count, height=0.0):
    """Places 3 m apart, in a square."""
    rows, columns = np.divmod(np.arange(count), math.isqrt(count) + 1)
    return np.column_stack([3.0 * rows, np.full(count, height), 3.0 * columns])


def run(world, ticks, *walkers):
    events = []
    for _ in range(ticks):
        for each in walkers:
            each.move((1, 0, 0))
        events.append(world.step())
    return events


def store(world):
    with timed("5 snapshots and restores"):
        for _ in range(5):
            snapshot = world.snapshot()
            world.step()
            world.restore(snapshot)
    with tempfile.TemporaryDirectory() as folder:
        with timed("saving"):
            world.save(Path(folder, "slot.save"))
        with timed("loading"):
            loaded = fw.World.load(Path(folder, "slot.save"), world.level, threads=1)
    assert [each.position for each in loaded.pieces] == [each.position for each in world.pieces]
    assert np.array_equal(loaded.characters.positions, world.characters.positions)


def pieces(count, add, height=0.0):
    """The life of pieces of one kind, with a hero who walks between them."""
    world = fw.World(GROUND, threads=1)
    hero, places = world.spawn((0, 0, 1.5)), grid(count, height)
    with timed("adding"):
        added = [add(world, place, name=str(number)) for number, place in enumerate(places)]
    with timed("the first 120 ticks"):
        run(world, 120, hero)
    with timed("120 more ticks"):
        run(world, 120)
    assert hero.position.x > 5 and hero.grounded
    with timed("100 ticks that each add and remove one"):
        for _ in range(100):
            piece = add(world, places[0] - (3, 0, 0), name="brief")
            world.step()
            piece.remove()
    with timed("100 rays and camera frames among them"):
        camera = fw.FollowCamera(hero)
        for _ in range(100):
            camera.update(1 / 60, turn=(3.6, 0))
            assert world.raycast(camera.position, (0, -1, 0), ignore=hero)
    with timed("finding 100 by name among them"):
        assert all(world.piece(piece.name) is piece for piece in added[-1:] * 100)
    store(world)
    with timed("removing"):
        for piece in added:
            piece.remove()
        world.step()
    assert len(world.pieces) == 1


def statics(shape):
    return lambda count: pieces(
        count, lambda world, *at, **how: world.add_static(shape, *at, **how)
    )


def platforms(count):
    route = fw.Route([(0, 2, 0)])
    pieces(
        count, lambda world, place, name: world.add_platform(CRATE, place, path=route, name=name)
    )


def triggers(count):
    pieces(count, lambda world, place, name: world.add_trigger(fw.SphereVolume(place, 2), name))


def props(count, **how):
    pieces(count, lambda world, place, name: world.add_prop(CRATE, place, name=name, **how), 0.3)


def characters(count):
    world = fw.World(GROUND, threads=1)
    with timed("spawning one by one"):
        people = [world.spawn(place, name=str(number)) for number, place in enumerate(grid(count))]
        for each in people:
            each.data["health"] = 80
    with timed("10 ticks, commanding each"):
        run(world, 10, *people)
    with timed("finding 100 by name among them"):
        assert all(world.character(each.name) is each for each in people[-1:] * 100)
    with timed("100 rays among them"):
        for each in people[:1] * 100:
            assert world.raycast(each.position + (0, 1, 0), (0, 0, 1), ignore=each).character
    with timed("100 calls of `near` among them"):
        assert all(len(world.near(each.position, 1)) == 1 for each in people[:1] * 100)
    with timed("adding 100 pieces among them"):
        for place in grid(100, 9):
            world.add_static(CRATE, place)
    store(world)
    with timed("despawning one by one"):
        for each in people:
            each.despawn()
    assert not world.characters.alive.any()


def ragdolls(count):
    world = fw.World(GROUND, threads=1)
    crowd = world.spawn_many(grid(count))
    animator = Animator(crowd)
    run(world, 10, crowd)
    with timed("going limp"):
        animator.ragdoll()
        world.step()
    with timed("falling for 120 ticks, posed"):
        for _ in range(120):
            world.step()
            joints = animator.positions
    assert joints[..., 1].max() < 0.7
    store(world)
    with timed("getting up"):
        assert animator.get_up().all()
        world.step()


def animators(count):
    world = fw.World(GROUND, threads=1)
    with timed("attaching one to each hero"):
        own = [Animator(world.spawn(place)) for place in grid(count)]
        world.step()
    with timed("30 ticks, posed"):
        for _ in range(30):
            run(world, 1, world.characters)
            assert all(each.positions[:, 1].max() > 1.4 for each in own)


def houses(count):
    world = fw.World(town(count, 10 * count**0.5 + 9), threads=1)
    with timed("baking"):
        navigator = Navigator(world)
    with timed("drawing 100 pairs"):
        starts, goals = navigator.pairs(100)
    with timed("100 paths across them"):
        lengths = navigator.distances(starts, goals)
    assert (lengths >= np.linalg.norm(goals - starts, axis=1) - 1e-6).all()
    with timed("5 new doors among them"):
        for place in starts[:5]:
            area = navigator.area
            world.add_static(CRATE, place)
            assert navigator.area != area
    with timed("a field"):
        assert np.isfinite(navigator.field(goals[0]).distances(goals)).any()


def agents(count):
    world, walker = (
        fw.World(town(count // 75, 3 * count**0.5), threads=1),
        fw.Settings("pedestrian"),
    )
    navigator = Navigator(world, walker)
    starts, goals = navigator.pairs(count)
    crowd = world.spawn_many(starts, walker)
    with timed("finding each its own way, across a town that grows too"):
        navigator.send(crowd, goals)
        world.step()
    with timed("60 ticks, recorded"):
        trajectories = Trajectories(crowd)
        for _ in range(60):
            world.step()
            trajectories.capture()
    assert np.median(np.linalg.norm(crowd.positions - starts, axis=1)) > 0.5
    with timed("sending one 100 times among them"):
        for goal in goals[:1].repeat(100, axis=0):
            navigator.send(crowd[0], goal)
    store(world)


def joined(world):
    network = Network(net.Server(world), [net.Client(fw.World(GROUND, threads=1))], latency=0.05)
    network.join()
    return network, network.server, network.clients[0]


def messages(count):
    network, server, client = joined(fw.World(GROUND, threads=1))
    sent, received = [number.to_bytes(20) for number in range(count)], []
    with timed("sending at once, until all arrive"):
        for message in sent:
            server.send(0, message)
        while len(received) < count:
            network.run_a_tick()
            received += client.messages()
    assert received == sent


def shared_pieces(count):
    world = fw.World(GROUND, threads=1)
    for number, place in enumerate(grid(count) + (3, 0, 3)):
        (world.add_static if number % 2 else world.add_prop)(CRATE, place).data["health"] = 3
    with timed("joining"):
        network, _, client = joined(world)
        while len(client.world.pieces) <= count:
            network.run_a_tick()
    for _ in range(120):
        network.run_a_tick()
    with timed("120 ticks among them"):
        for _ in range(120):
            network.run_a_tick()
    with timed("120 ticks among them, that each add one"):
        for place in grid(120, 9):
            world.add_static(CRATE, place)
            network.run_a_tick()
    assert len(client.world.pieces) > count + 100


def retargeting(count):
    walk, model = mannequin_clips()["walk"], Skeleton.load(DATA / MALE)
    frames = np.arange(count) % (len(walk.rotations) - 1)
    pose = walk.rotations[frames], walk.translations[frames]
    with timed("making a clip"):
        clip = Clip(walk.skeleton, *pose, frame_rate=walk.frame_rate)
    with timed("retargeting it"):
        assert len(clip.retarget(model).rotations) == count


def recording(ticks, people):
    world = fw.World(GROUND, threads=1)
    crowd = world.spawn_many(grid(people))
    recorder = Recorder(Animator(crowd))
    with timed("capturing"):
        for _ in range(ticks):
            run(world, 1, crowd)
            recorder.capture()
    with tempfile.TemporaryDirectory() as folder, timed("saving"):
        recorder.save(Path(folder, "crowd.glb"))
    assert recorder.positions.shape[:2] == (ticks, people)


def kit():
    return fw.LevelBuilder().level(CRATE)


SYSTEMS = {
    "statics": (statics(CRATE), 500),
    "rails": (statics(kit().track("rail", [(-1.5, 1, 0), (1.5, 1, 0)]).build()), 100),
    "pools": (statics(kit().water(fw.BoxVolume((0, 0, 0), (1, 1, 1))).build()), 100),
    "planets": (statics(kit().gravity(fw.PointGravity((0, 0, 0), 4, radius=0.5)).build()), 50),
    "platforms": (platforms, 200),
    "triggers": (triggers, 200),
    "props": (props, 200),
    "doors": (lambda count: props(count, joints=fw.Hinge((0.4, 0, 0), (0, 1, 0))), 50),
    "characters": (characters, 500),
    "ragdolls": (ragdolls, 10),
    "animators": (animators, 20),
    "houses": (houses, 10),
    "agents": (agents, 300),
    "messages": (messages, 1000),
    "shared_pieces": (shared_pieces, 200),
    "retargeted_frames": (retargeting, 2000),
    "recorded_ticks": (lambda count: recording(count, 5), 300),
    "recorded_people": (lambda count: recording(60, count), 30),
}


def measure(name, times):
    """Each job's ms, and the MB that all of them add at the peak."""
    system, usual = SYSTEMS[name]
    system(max(usual // 20, 4))  # Loads the kernels.
    before = megabytes("VmRSS")
    system(usual * times)
    return {job: 1000 * seconds for job, seconds in SECONDS.items()} | {
        "peak MB": megabytes("VmHWM") - before
    }


def main():
    print("| | Job | Usual, ms | Ten times | Growth |\n" + "|---" * 5 + "|")
    for name in sys.argv[1:] or SYSTEMS:
        runs = [[sys.executable, __file__, "--measure", name, times] for times in ("1", "10")]
        usual, large = (json.loads(subprocess.check_output(each)) for each in runs)
        title = f"{SYSTEMS[name][1]:,} {name.replace('_', ' ')}"
        for job, small in usual.items():
            growth = large[job] / small if small else math.inf
            print(
                f"| {title} | {job} | {small:.1f} | {large[job]:.1f} | {growth:.1f} |", flush=True
            )
            title = ""


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(sys.argv[2], int(sys.argv[3]))))
    else:
        main()
