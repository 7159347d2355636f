"""A few straight walks or loops: the speeds, turns and lean that are made up for them."""

from pathlib import Path

import numpy as np
import pytest
from matching_scenes import on_the_flat, push
from pytest import approx

import footwork as fw
from footwork.animation import Animator, Clip, load_clips, mannequin_clips
from footwork.matching import Database, Following, Matcher, MotionGraph
from footwork.matching.takes import FOUND_TAGS
from footwork.trials.steering import steer

LIMITS = {"slide": 0.5, "pops": 1.25, "walking_velocity_error": 0.3, "velocity_error": 0.55}
QUATERNIUS = "characters/quaternius/AnimationLibrary_Godot_Standard.gltf"


def loops(*names):
    return [mannequin_clips()[name] for name in names]


def derived(database):
    return [take for take in database.takes if "m/s" in take.name]


def toe_slip(positions, planted, travel):
    """Of planted toes, (frames, ..., 2, 3), as a share of the way gone."""
    steps = np.linalg.norm(np.diff(positions[..., ::2], axis=0), axis=-1)
    is_down = planted[1:] & planted[:-1]
    return steps[is_down].mean() * len(steps) / travel


@pytest.fixture(scope="module")
def database():
    return Database.bake(loops("walk", "run"))


class TestDerivedLoops:
    def test_the_play_rate_bridges_every_speed_from_standing_to_the_run(self, database):
        speeds = np.unique(database.root_velocities[database.searchable(), 1].round(2))
        assert speeds[[0, 1, -1]] == approx([0, 0.2, loops("run")[0].speed], rel=0.02)
        assert (speeds[3:] / speeds[2:-1]).max() < 1.25 / 0.7

    def test_their_toes_stay_on_the_floor_where_they_are_put_down(self, database):
        toes = database.skeleton._toes
        floor = np.median(database.takes[0].positions[:, toes, 1][database.takes[0].contacts])
        for loop in derived(database):
            places = loop.positions[:, toes]
            assert loop.loop and loop.rotations[0] == approx(loop.rotations[-1], abs=1e-6)
            assert places[..., 1][loop.contacts] == approx(floor, abs=0.05)
            assert toe_slip(places, loop.contacts, max(loop.speed, 0.01) * loop.duration) < 0.1
            assert places[..., 1].min() > floor - 0.005

    def test_they_are_announced_tagged_and_stored(self, database, tmp_path):
        assert str(database.findings[0]) == "walk: 0.00 m/s (derived)"
        assert database.findings[-1].take == "walk and run"
        assert database.tags["derived"].sum() == sum(take.frames for take in derived(database))
        database.save(tmp_path / "a.npz")
        stored = Database.load(tmp_path / "a.npz")
        assert stored.findings == database.findings and (stored.values == database.values).all()

    def test_they_can_be_left_out_or_avoided(self, database):
        plain = Database.bake(loops("walk", "run"), fill=False)
        assert len(plain.takes) == 4 and not plain.findings
        avoided = database.searchable(avoid=(*FOUND_TAGS, "derived"))
        assert (database.values[avoided] == plain.values[plain.searchable()]).all()

    def test_what_is_avoided_is_not_played_in_a_blend_either(self):
        tagged = Database.bake(loops("walk", "run"), tags={"limp": "run"})
        takes = {tagged.locate(int(f))[0].name for f in np.flatnonzero(tagged.tags["limp"])}
        assert takes == {take.name for take in tagged.takes if "run" in take.name}
        assert len(takes) > 2
        assert not derived(Database.bake(loops("idle", "run"), tags={"jump": "run"}))

    def test_a_rich_set_gets_none(self, accad):
        assert not accad.tags["derived"].any()

    def test_a_loop_of_several_strides_serves_too(self):
        walk = loops("walk")[0].extract_root_motion()
        rows = np.arange(3 * (walk.frames - 1) + 1) % (walk.frames - 1)
        pose = walk.rotations[rows], walk.translations[rows]
        long = Clip(walk.skeleton, *pose, frame_rate=walk.frame_rate, loop=True)
        speeds = [take.speed for take in derived(Database.bake([long], mirror=False))]
        assert speeds[:6] == approx(0.2 * np.arange(6), abs=0.02)

    def test_the_command_says_them(self, footwork):
        loops("walk")[0].save(Path("walk.glb"))
        assert "walk: 0.00 m/s, 0.20 m/s" in footwork("bake", "walk.glb")[1]


@pytest.mark.parametrize(("most", "degrees"), [(0, 40), (60, 6)])
def test_its_steps_go_the_way_of_a_capsule_whose_facing_lags(database, most, degrees):
    """With no foot locking, planted toes slip by the sine of the angle that is left."""
    driver, toes = Matcher(database, Following(max_veer=most)), database.skeleton._toes
    settings = fw.Settings("realistic", walk={"max_speed": 1.2, "rotation_halflife": 60})
    world, hero, animator = on_the_flat(driver, settings)
    animator.set_stages(["strides"])
    way = np.sin(np.radians(42)), 0, np.cos(np.radians(42))
    list(push(world, hero, way, 3))
    rows = [(animator.positions[toes], animator.planted) for _ in push(world, hero, way, 3)]
    slip = toe_slip(*map(np.array, zip(*rows, strict=True)), 3 * 1.2)
    assert slip == approx(np.sin(np.radians(degrees)), abs=0.1)


def test_from_a_stand_that_is_dragged_along_it_starts_to_walk(data):
    driver = Matcher(Database.bake([Clip.load(data / "mocap/accad_male1/Male1_B3_Walk.bvh")]))
    world, angles = on_the_flat(driver)[0], np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ways = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    people = world.spawn_many(9 * ways, fw.Settings("realistic", walk={"max_speed": 1.3}))
    animator = Animator(people, driver)
    list(push(world, people, 0 * ways, 1))
    list(push(world, people, ways, 1.2))
    assert np.vecdot(driver.roots(animator).velocity, ways).min() > 0.4


def test_it_leans_into_an_acceleration_that_its_takes_lack(database):
    leans = []
    for stages in (["strides", "feet"], ["strides", "feet", "lean"]):
        settings = fw.Settings("smooth", walk={"max_speed": 4, "acceleration": 3})
        world, hero, animator = on_the_flat(Matcher(database), settings)
        animator.set_stages(stages)
        list(push(world, hero, (0, 0, 0), 0.5))
        head, hips = (database.skeleton.humanoid[part] for part in ("head", "hips"))
        trunks = [
            np.subtract(*animator.positions[[head, hips]]) for _ in push(world, hero, (0, 0, 1), 1)
        ]
        leans.append(np.degrees(np.arctan2(trunks[-1][2], trunks[-1][1])))
    # As a blend does: 0.04 radians for each m/s².
    assert leans[1] - leans[0] == approx(np.degrees(0.04 * 3), abs=2)


@pytest.mark.parametrize("kind", [Matcher, pytest.param(MotionGraph, marks=pytest.mark.soak)])
@pytest.mark.parametrize(
    "names",
    [
        ["02_01", "02_02", "02_03", "02_04"],
        pytest.param(["08_01", "08_04"], marks=pytest.mark.soak),
        pytest.param(["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"], marks=pytest.mark.soak),
    ],
)
def test_random_sticks_give_a_sound_run(data, kind, names):
    if names[0].endswith("Loop"):
        clips = list(map(load_clips(data / QUATERNIUS).get, names))
    else:
        clips = [Clip.load(data / f"mocap/cmu/{name}.bvh") for name in names]
    figures = steer(kind(Database.bake(clips)), 60, seed=11)[1]
    assert not {key: figures[key] for key, most in LIMITS.items() if figures[key] > most}
