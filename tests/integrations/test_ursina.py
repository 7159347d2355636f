"""Ursina changes Panda3D's axes for a whole process, so each test has its own."""

import json
from pathlib import Path

import numpy as np
from pytest import approx
from windows import Window

WATCHED = """
import runpy, sys
from footwork.integrations.ursina import FirstPersonController

def watched(player, update=FirstPersonController.update):
    update(player)
    print("@", *player.position, player.grounded, player.character.wall)

FirstPersonController.update = watched
runpy.run_path(sys.argv[1])
"""


def test_the_example_climbs_stairs_and_is_stopped_by_a_ceiling(screen, tmp_path):
    example = Path(__file__).parents[2] / "examples" / "ursina_game.py"
    (tmp_path / "game.py").write_text(
        example.read_text().replace("Ursina()", "Ursina(size=(320, 240))")
    )
    with Window(screen, "-c", WATCHED, "game.py", cwd=tmp_path) as game:

        def frames():
            for line in game.lines(120):
                if line.startswith("@"):
                    _, _, y, z, grounded, _ = line.split(maxsplit=5)
                    yield float(y), float(z), grounded == "True"

        game.wait_for("True None")
        game.focus()
        game.do("keydown", "w")
        height, _, grounded = next(frame for frame in frames() if frame[1] > 10.8)
        assert grounded and height == approx(2, abs=0.011)
        game.do("keyup", "w", "key", "space")
        heights = [next(frame for frame in frames() if not frame[2])[0]]
        for height, _, grounded in frames():
            heights.append(height)
            if grounded:
                break
    # Unhindered it would reach 4. The ceiling is at 4.5, and the capsule 1.9 m tall.
    assert 2.05 < max(heights) <= 4.5 - 1.9


SCENES = """
import time
from pytest import approx
from ursina import Entity, Ursina, Vec3, camera, destroy, held_keys
from footwork.integrations.ursina import FirstPersonController

app = Ursina(size=(160, 120))
player = FirstPersonController(y=0)

def run(seconds, each=lambda: None):
    time.dt, heights = 1 / 60, []
    for _ in range(round(60 * seconds)):
        each()
        player.update()
        heights.append(player.y)
    return heights

ground = Entity(model="cube", scale=(60, 1, 60), collider="box")  # After it, and round its feet.
Entity(model="cube", parent=camera, z=0.3, collider="box")  # A gun.
Entity(model="quad", parent=camera.ui, collider="box")
assert run(0.5)[-1] == approx(0.5, abs=0.011) and player.grounded

player.input("space")
leap = max(run(1.5)) - player.y
assert 0.9 * player.jump_height < leap < player.jump_height

player.rotation_y, held_keys["w"] = 90, 1  # Left-handed: that faces +x, with -z to the right.
run(1)
assert player.x > 4 and abs(player.z) < 1e-3
held_keys["w"], held_keys["d"], player.speed = 0, 1, 9
run(1)
assert player.z < -7 and player.character.velocity == approx((0, 0, 9), abs=0.01)

held_keys["d"], held_keys["w"], player.position = 0, 1, (0, 0.5, 0)
wall = Entity(model="cube", position=(3, 2, 0), scale=(1, 4, 9), collider="box")
run(1)
assert player.x == approx(2.5 - 0.36, abs=0.011)
wall.enabled = False
run(0.5)
assert player.x > 4
held_keys["w"], player.position = 0, (10, 3, 10)

lift = Entity(model="cube", position=(9, 1.5, 10), scale=(5, 1, 5), collider="box")
run(1)
def rise():
    lift.y += 1 / 60
    lift.rotation_y += 1.5
run(1, rise)
run(0.1)
assert tuple(player.position) == approx((9, 3, 9), abs=0.03), player.position
destroy(lift)
assert run(2)[-1] == approx(0.5, abs=0.011)

def stays_put(entity, *changes, frames=5):
    before = tuple(player.position)
    for name, value in changes:
        run(frames / 60)
        setattr(entity, name, value)
    run(0.5)
    destroy(entity)
    assert tuple(player.position)[::2] == approx(before[::2], abs=1e-3), player.position
    assert player.y == approx(0.5, abs=0.011)
player.position = (0, 0.5, 0)
run(0.2)
box = {"model": "cube", "collider": "box"}
stays_put(Entity(**box, position=(0, 1.5, 30), scale_y=2), ("z", 10), ("z", -10))
pad = Entity(**box, position=(1, 0.2, 0), scale_x=4)
stays_put(pad, ("y", 0.21), ("rotation_y", 90), ("x", 25))
flight = [("z", 5 - frame / 2) for frame in range(20)]
stays_put(Entity(**box, position=(0, 1.5, 5), scale=0.2), *flight, frames=1)

def wind():
    player.x += 0.01
player.rotation_y, held_keys["w"], player.position = 0, 1, (0, 0.5, 0)
player.input("space")
assert max(run(1.5, wind)) == approx(0.5 + leap, abs=0.02)
assert player.z > 10 and player.x == approx(0.9, abs=0.02)
held_keys["w"] = 0
run(1)
Entity(model="cube", position=player.position + Vec3(0.3, 0.5, 0), collider="box")
assert run(1)[-1] == approx(1.5, abs=0.02)

falls, player.land = [], lambda: falls.append(player.air_time)
player.world, player.settings = "overworld", {"volume": 1}
player.jump()
run(0.3)
player.grounded = True
player.jump()
assert max(run(2)) == approx(1.5 + 2 * leap, abs=0.02) and falls[0] > 0.9
player.jump()
run(0.05)
player.start_fall()
assert max(run(1)) < 2.6
player.jump()
run(0.2)
height, player.gravity = player.character.position.y, 0  # What is drawn is a tick behind.
assert height > 2 and run(1)[-1] == approx(height, abs=0.01)
destroy(player)
print("all done")
"""


def test_it_stands_in_for_ursina_s_controller_in_a_changing_scene(screen, tmp_path):
    (tmp_path / "game.py").write_text(SCENES)
    with Window(screen, "game.py", cwd=tmp_path) as game:
        assert game.wait_for("all done")


SIDE_BY_SIDE = """
import json, time
from ursina import Entity, Ursina, application, held_keys
from ursina.prefabs.first_person_controller import FirstPersonController as Reference
from footwork.integrations.ursina import FirstPersonController

app, application.calculate_dt = Ursina(size=(80, 60)), False
app.win.setActive(False)
Entity(model="cube", scale=(900, 1, 900), y=-0.5, collider="box")
players = Reference(), FirstPersonController()

def run(name, frames):
    paths = []
    for _ in range(frames):
        time.dt = time.dt_unscaled = 1 / 60
        app.step()
        paths.append([tuple(player.position) for player in players])
    print("@", json.dumps([name, paths]))

others = {"speed": 9, "gravity": 0.5, "jump_height": 4, "jump_up_duration": 0.8, "fall_after": 0.5}
for options in ({}, others, {"jump_up_duration": 0.4, "fall_after": 0.6}):
    for player in players:
        player.mouse_sensitivity, player.position = (0, 0), (0, 0, 0)
        for name, value in options.items():
            setattr(player, name, value)
    run("standing", 5)
    held_keys["w"] = 1
    run("starting", 15)
    held_keys["w"] = 0
    run("stopping", 15)
    for player in players:
        player.jump()
    held_keys["d"] = 1
    run("jump", 80)
    held_keys["d"] = 0
    for player in players:
        player.y = 10
    run("fall", 90)
print("all done")
"""


def test_it_starts_stops_jumps_and_falls_as_ursina_s_own_does(screen, tmp_path):
    (tmp_path / "game.py").write_text(SIDE_BY_SIDE)
    with Window(screen, "game.py", cwd=tmp_path) as game:
        game.wait_for("all done")
    runs = [json.loads(line[1:]) for line in game.seen if line.startswith("@")]
    assert len(runs) == 15
    for name, paths in runs:
        theirs, ours = np.swapaxes(paths, 0, 1)
        # Nowhere is it as much as a frame ahead or behind, and along the ground, a quarter of one.
        a_frame = np.abs(np.diff(theirs[:, 1], prepend=theirs[0, 1])).max()
        assert ours[:, 1] == approx(theirs[:, 1], abs=a_frame + 0.01), name
        assert ours[:, ::2] == approx(theirs[:, ::2], abs=9 / 240 + 1e-3), name
        assert ours[:, 1].max() == approx(theirs[:, 1].max(), abs=0.02), name
        in_the_air = [np.count_nonzero(path[:, 1] > 0.02) for path in (theirs, ours)]
        assert in_the_air[1] == approx(in_the_air[0], abs=1), name
        assert (in_the_air[0] > 30) == (name in ("jump", "fall"))
