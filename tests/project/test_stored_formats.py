"""Files as users have stored them. Never rewrite one: for a new version, add a folder."""

import json
from pathlib import Path

import numpy as np
import pytest
from matching_scenes import on_the_flat, push
from pytest import approx

import footwork as fw
from footwork import net
from footwork.animation import Animator
from footwork.matching import Database, LearnedMatcher, LearnedModel, Matcher
from footwork.navigation import Navigator

STORED = Path(__file__).parents[1] / "stored" / "1"


def test_settings():
    settings = fw.Settings.load(STORED / "settings.toml")
    assert (settings.capsule.radius, settings.walk.max_speed) == (0.25, 6.5)
    assert (settings.jump.air_jumps, settings.ball.shape) == (2, "egg")
    assert settings.ball.force_by_speed(0.75) == approx(0.5)


def test_markup():
    level = fw.Level.load(STORED / "yard.obj")
    world = fw.World(level)
    skater, swimmer = world.spawn((-10, 0.125, 10)), world.spawn((-10, 1, -10))
    for _ in range(60):
        skater.move((1, 0, 0))
        world.step()
    assert skater.velocity.x == approx(0.15 * 9.81, rel=0.02) and swimmer.mode == "swim"
    assert world.platform("Lift").velocity == approx((0, 1, 0))
    assert [(track.kind, track.spline.length) for track in level.tracks] == [("rail", approx(10))]


def test_bake():
    world = fw.World(fw.Level.load(STORED / "yard.obj"))
    navigator, hero = Navigator.load(STORED / "yard.bake", world), world.spawn((-10, 1.65, -10))
    assert navigator.distances((0, 0, 0), (8, 0, -6)) == approx(10)
    assert "swim" in {link.kind for link in navigator.links}
    navigator.send(hero, (0, 0, 0))
    assert "arrived" in [event.kind for _ in range(600) for event in world.step()]


def test_a_save_with_an_agent_on_its_way():
    world = fw.World.load(STORED / "agent.save", fw.Level.load(STORED / "yard.obj"))
    for _ in range(300):
        world.step()
    assert world.character("agent").position == approx((8, 0, -6), abs=0.25)


def test_script(footwork):
    run = "run", STORED / "yard.obj", "--at", "0,0,0", "--script", STORED / "script.toml"
    assert json.loads(footwork(*run, "--json", "--out", "run.npz")[1])["events"]["jump"] == 1
    with np.load("run.npz") as ran:
        assert ran["positions"][-1, 0] == approx((4, 0.005, 0), abs=0.001)
        assert ran["facings"][-1, 0] == approx((0, 0, 1))


def test_replay(footwork):
    ended = json.loads(footwork("run", "--replay", STORED / "replay.toml", "--json")[1])["replay"]
    assert ended["end"] == approx((4, 0.005, 0), abs=0.001) == ended["recorded_end"]


def test_snapshot():
    """Half a second in: one jumping and dashing, one on the lift, and one on the rail."""
    world = fw.World(fw.Level.load(STORED / "yard.obj"))
    crowd = world.spawn_many(np.zeros((3, 3)))
    animator = Animator(crowd)
    world.restore(fw.Snapshot.from_bytes((STORED / "snapshot.bin").read_bytes()))
    jumper, rider, grinder = crowd
    assert (
        world.tick == 30 and jumper.moves == ("stored dash",) and grinder.hold.track.name == "Grind"
    )
    assert jumper.settings == fw.Settings("instant") and animator.state[2] == "surf"
    assert jumper.position == approx((1, 0.005 + 5 * 0.5 - 4.905 * 0.25, 0), abs=0.001)
    for _ in range(90):
        world.step()
    assert jumper.position == approx((2, 0.005, 0), abs=0.001)
    assert rider.position == approx((10, 2.255, 10), abs=0.001)


@pytest.mark.parametrize("name", ["database", "model"])
def test_database_and_model(name):
    """Of the mannequin's idle and walk."""
    if name == "database":
        driver = Matcher(database := Database.load(STORED / "database.npz"))
        assert {take.name for take in database.takes} == {"idle", "walk"}
    else:
        driver = LearnedMatcher(LearnedModel.load(STORED / "model.npz"))
    world, hero, animator = on_the_flat(driver, fw.Settings("realistic", walk={"max_speed": 1.4}))
    left, right = (animator.skeleton.names.index(f"{side}Foot") for side in ("Left", "Right"))
    strides = [
        np.subtract(*animator.positions[[left, right], 2]) for _ in push(world, hero, (0, 0, 1), 4)
    ]
    assert min(strides) < -0.3 and max(strides) > 0.3


def test_invitation():
    invitation = net.Invitation.load(STORED / "invitation.toml")
    assert (invitation.address, invitation.port, invitation.token) == ("127.0.0.1", 4433, "example")
    assert invitation.modes == ("walk", "fall") and "BEGIN CERTIFICATE" in invitation.certificate


def turned_world(**options):
    world = fw.World(fw.Level.load(STORED / "turned.gltf", **options))
    return world, fw.Snapshot.from_bytes((STORED / "turned_snapshot.bin").read_bytes())


def test_a_snapshot_whose_hashes_came_from_blas():
    """Half a second in: one on a turned floor, and one on a turned lift that is rising."""
    world, snapshot = turned_world()
    assert world.snapshot()._header.level != snapshot._header.level
    assert world.snapshot()._header.pieces[1].shape_hash != snapshot._header.pieces[1].shape_hash
    world.restore(fw.Snapshot.from_bytes(bytes(snapshot)))
    for _ in range(30):
        world.step()
    (stander, rider), lift = world.characters, world.platform("Lift").position
    assert world.tick == 60 and stander.position == approx((2, 0.005, 1), abs=0.001)
    assert lift.y > 3.5 and rider.position == approx(lift + (0, 0.005, 0), abs=0.001)


def test_such_a_snapshot_is_still_refused_in_another_level():
    on_its_side, snapshot = turned_world(file_up="z")
    for world in (
        on_its_side,
        fw.World(fw.playground()),
        fw.World(fw.Level.load(STORED / "yard.obj")),
    ):
        with pytest.raises(fw.FootworkError, match="taken in another level"):
            world.restore(snapshot)


def test_a_snapshot_of_today_needs_the_very_same_triangles():
    with pytest.raises(fw.FootworkError, match="taken in another level"):
        turned_world()[0].restore(turned_world(scale=1 + 1e-12)[0].snapshot())


def test_a_replay_whose_hash_came_from_blas(footwork):
    status, out, _ = footwork("run", "--replay", STORED / "turned_replay.toml", "--json")
    ended = json.loads(out)["replay"]
    assert status == 0 and ended["end"] == approx(ended["recorded_end"], abs=1e-9)
