"""The ways in which motion matching is known to fail."""

import re

import numpy as np
import pytest
from matching_scenes import moving, on_the_flat, push
from pytest import approx

import footwork as fw
from footwork.animation import Animator, Clip, load_clips
from footwork.matching import Database, Features, Following, Matcher


def full_scan(database, queries, **tags):
    frames = np.flatnonzero(database.searchable(**tags))
    features = database.scaled(database.values[frames])
    costs = [((features - query) ** 2).sum(axis=1) for query in database.scaled(queries)]
    return frames[np.argmin(costs, axis=1)], np.min(costs, axis=1)


def random_queries(database, count):
    random = np.random.default_rng(0)
    noise = random.normal(size=(count, database.features.size)) * random.random((count, 1)) ** 3
    return database.values[random.integers(len(database), size=count)] + noise


class TestFeaturesThatRunOffAClip:
    @pytest.fixture(scope="class")
    @classmethod
    def database(cls):
        run = moving("run", 4, 120, False, start=50, gait="run")
        return Database.bake([moving("walk", 1.5, 61, True), run], mirror=False, fill=False)

    def test_a_loop_goes_round_and_a_take_goes_straight_on(self, database):
        paths = database.values[:, database.features.groups["path"]]
        assert paths[:61] == approx(np.tile([0, 0.5, 0, 1, 0, 1.5], (61, 1)), abs=0.001)
        assert paths[61:, 1::2] == approx(np.tile([4 / 3, 8 / 3, 4], (120, 1)), abs=0.001)
        speeds = np.hypot(*database.root_velocities[:, :2].T)
        assert speeds == approx([1.5] * 61 + [4] * 120, abs=0.001)
        hips = database.values[:, database.features.groups["hips"]]
        assert hips[:, 2] == approx(speeds, abs=0.001)

    def test_no_barred_frame_is_returned(self, database):
        frames = database.search(random_queries(database, 10_000), threads=2)[0]
        assert frames.max() == 61 + 120 - 13 and 60 not in frames

    @pytest.mark.parametrize("rate", [24, 60, 144])
    def test_playback_never_passes_into_the_next_take(self, database, rate):
        driver = Matcher(database, interval=10)
        world, hero, animator = on_the_flat(driver, fw.Settings("instant"), tick_rate=rate)
        root, takes = world._simulation.roster.tables["matching"][0], set()
        for speed in (1.5, 4, 1.5):
            for _ in push(world, hero, (0, 0, speed / 5), 5):
                take = database.locate(root.chosen)[0]
                assert take is database.locate(int(np.ceil(root.frame)))[0]
                takes.add(take.name)
        assert takes == {"walk", "run"} and np.isfinite(animator.positions).all()


class TestScalingAndSearch:
    @pytest.fixture(scope="class")
    @classmethod
    def clips(cls):
        gaits = [("idle", 0, 121), ("walk", 1.5, 61), ("run", 4, 43)]
        return [moving(name, speed, frames, True, gait=name) for name, speed, frames in gaits]

    @pytest.fixture(scope="class")
    @classmethod
    def database(cls, clips):
        return Database.bake(clips, mirror=False)

    def test_constant_features_stay_finite_and_each_frame_finds_itself(self, clips):
        turns = clips[1].rotations.copy()
        turns[::2, 0, 1] = 1e-12
        shaky = Clip(clips[1].skeleton, turns, clips[1].translations, frame_rate=60, loop=True)
        database = Database.bake([clips[0], shaky, clips[2]], mirror=False)
        scaled, facing = database.scaled(database.values), database.features.groups["facing"]
        assert np.isfinite(scaled).all() and np.abs(scaled[:, facing]).max() < 1e-6
        assert database.search(database.values[database.searchable()])[1].max() <= 1e-9

    def test_centimetres_give_the_same_winners(self, clips, tmp_path):
        def loaded(clip, scale):
            clip.save(path := tmp_path / f"{clip.name}.bvh")
            head, frames = re.split(r"(?<=\d)\n(?=-?\d)", path.read_text(), maxsplit=1)
            head = re.sub(
                r"(?<=OFFSET).*",
                lambda m: "".join(f" {float(x) / scale}" for x in m[0].split()),
                head,
            )
            rows = np.loadtxt(frames.splitlines())
            rows[:, :3] /= scale
            path.write_text("\n".join([head, *(" ".join(map(str, row)) for row in rows)]))
            return Clip.load(path, scale=scale).with_loop()

        metres, centimetres = (
            Database.bake([loaded(c, s) for c in clips], mirror=False) for s in (1, 0.01)
        )
        queries = random_queries(metres, 1000)
        (winners, costs), (others, other_costs) = (
            metres.search(queries),
            centimetres.search(queries),
        )
        assert (
            other_costs == approx(costs, rel=1e-4, abs=1e-6) and (winners == others).mean() > 0.99
        )

    def test_each_of_the_path_s_times_has_the_group_s_weight(self, accad):
        path = accad.scaled(accad.values)[:, accad.features.groups["path"]]
        assert path.std(axis=0).reshape(3, 2).mean(axis=1) == approx([accad.features.path] * 3)

    def test_the_search_equals_a_full_scan(self, database):
        queries = random_queries(database, 1000)
        assert database.search(queries)[1] == approx(full_scan(database, queries)[1], rel=1e-9)

    @pytest.mark.parametrize("tags", [{}, {"require": "crouch"}, {"avoid": ()}])
    def test_so_it_does_on_real_capture_and_far_from_it(self, accad, tags):
        queries = random_queries(accad, 300)
        queries[::30] *= 1e6
        frames, costs = accad.search(queries, **tags, threads=2)
        wanted_frames, wanted_costs = full_scan(accad, queries, **tags)
        assert costs == approx(wanted_costs, rel=1e-9) and (frames == wanted_frames).all()

    @pytest.mark.parametrize("frames", [25, 28, 29, 269, 270, 4109])
    def test_and_with_any_number_of_frames(self, frames):
        database = Database.bake([moving("walk", 1, frames + 1, False)], mirror=False, fill=False)
        queries = random_queries(database, 50)
        assert database.search(queries)[1] == approx(full_scan(database, queries)[1], rel=1e-9)

    def test_a_tie_keeps_the_playing_frame(self, database):
        path_alone = database.with_features(Features(positions=0, velocities=0, hips=0))
        driver = Matcher(path_alone, loyalty=0)
        world, hero, animator = on_the_flat(driver, fw.Settings("instant"))
        list(push(world, hero, (0, 0, 0), 1))
        assert driver.explain(animator).take == "idle"
        next(ticks := push(world, hero, (0, 0, 0.8), 10))
        cuts = animator._playbacks["cuts"][0]
        assert driver.explain(animator).take == "run"
        list(ticks)
        assert animator._playbacks["cuts"][0] == cuts


@pytest.mark.parametrize("leads", [False, True])
def test_the_play_rate_follows_the_controller_between_searches(leads):
    database = Database.bake([moving("walk", 1.5, 61, True)], mirror=False, fill=False)
    driver = Matcher(database, Following(leads=leads), interval=10)
    world, hero, animator = on_the_flat(driver, fw.Settings("instant", walk={"max_speed": 3}))
    for speed, played in ((1.5, 1.5), (1.8, 1.8), (1.2, 1.2), (0.9, 0.7 * 1.5)):
        list(push(world, hero, (0, 0, speed / 3), 0.6))
        assert driver.roots(animator).velocity == approx((0, 0, played), abs=0.01)


def test_takes_with_few_turns_do_not_leave_it_going_sideways(data):
    driver = Matcher(Database.bake(load_clips(data / "mocap/cmu")))
    world = on_the_flat(driver)[0]
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    ways = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    people = world.spawn_many(5 * ways, fw.Settings("realistic", walk={"max_speed": 1.5}))
    animator = Animator(people, driver)
    list(push(world, people, 0 * ways, 1))
    list(push(world, people, ways, 2))
    left, right = (animator.positions[:, leg.thigh] for leg in driver.skeleton.legs)
    across = (left - right) / np.linalg.norm(left - right, axis=1, keepdims=True)
    assert np.degrees(np.arcsin(np.abs(np.vecdot(across, ways)))).max() < 40


def test_a_turn_on_the_spot_by_any_angle_does_not_overshoot(accad):
    driver, random = Matcher(accad), np.random.default_rng(0)
    world, places = on_the_flat(driver)[0], random.normal(0, 9, (100, 3)) * (1, 0, 1)
    people = world.spawn_many(places, fw.Settings("realistic"))
    animator, thighs = Animator(people, driver), [leg.thigh for leg in driver.skeleton.legs]
    for angles in random.uniform(0, 2 * np.pi, (3, 100)):
        people.look(np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)]))
        hips = np.array([animator.positions[:, thighs] for _ in push(world, people, 0 * places, 3)])
        x, _, z = (hips[90:, :, 0] - hips[90:, :, 1]).T
        assert (np.cos(np.arctan2(-z, x).T - angles) > np.cos(np.radians(10))).all()
