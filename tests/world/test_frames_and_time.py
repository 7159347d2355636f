import numpy as np
import pytest
from pytest import approx
from scenes import (
    Scene,
    X,
    Y,
    Z,
    floor,
    instant,
    is_full_jump,
    panelled_wall,
    profile,
    slope,
    staircase,
    turn_up_to,
    wall,
)

import footwork as fw

RATES = [30, 60, 144, 240, 1000]


def step_of(height):
    return [profile((-30, 0), (0, 0), (0, height), (10, height))]


TURNED_SCENES = {
    "along a wall": ([floor(), panelled_wall()], (0.68, 0, 0), [(3, 0, 3), (-3, 0, 0)]),
    "down a wall": ([floor(), panelled_wall()], (0.68, 2, 0), [(3, 0, 0)]),
    **{f"step {h}": (step_of(h), (-2, 0, 0), [3 * X]) for h in (0.05, 0.2, 0.39, 0.42, 0.45, 0.8)},
    "stairs": ([staircase()], (-1, 0, 0), [3 * X, -3 * X]),
    "stairs by a wall": (
        [staircase(), wall((-30, 0.31), (30, 0.31))],
        (-1, 0, 0),
        [(3, 0, 0.5), (-3, 0, 0.5)],
    ),
    "slope": ([slope(30)], (0, 0, 0), [3 * (X + Z) / 2**0.5, -3 * (X + Z) / 2**0.5]),
}


@pytest.mark.parametrize("name", TURNED_SCENES)
@pytest.mark.parametrize("up", [Z, X, -Y, (1, 2, 3)], ids=str)
def test_any_direction_can_be_up(name, up):
    shapes, start, legs = TURNED_SCENES[name]
    plain, turned = Scene(*shapes, at=start), Scene(*shapes, at=start, turn=turn_up_to(up))
    for velocity in legs:
        assert turned.run(120, velocity) == approx(plain.run(120, velocity), abs=0.001)
        assert turned.grounded == plain.grounded
    assert [e.kind for e in turned.events] == [e.kind for e in plain.events]


@pytest.mark.parametrize("rate", RATES)
class TestTickRates:
    def test_jump(self, rate):
        assert is_full_jump(Scene(floor(), rate=rate).jump_rise())

    def test_smooth_walking(self, rate):
        scene = Scene(floor(), rate=rate, settings=fw.Settings(walk={"max_speed": 4}))
        tolerance = 0.001 if rate <= 60 else 0.06
        assert scene.run(3 * rate, 4 * X)[-1, 0] == approx(10.9735, abs=tolerance)

    def test_tiny_moves_add_up(self, rate):
        assert Scene(floor(), rate=rate).run(10 * rate, 0.01 * X)[-1, 0] == approx(0.1, abs=0.001)


class TestFrames:
    @pytest.fixture
    def walker(self):
        world = fw.World(fw.Level.from_triangles(floor(0, (-200, 200))))
        hero = world.spawn((0, 0, 0), instant(walk={"max_speed": 3}))

        def frame(seconds):
            hero.move(X)
            world.advance(seconds)
            return hero.draw_position.x

        return world, hero, frame

    def test_drawing_is_even(self, walker):
        drawn = [walker[2](1 / 144) for _ in range(300)]
        assert np.diff(drawn[5:]) == approx(3 / 144, abs=0.00001)

    def test_frames_of_one_tick_run_one_each(self, walker):
        world, _, frame = walker
        for count in range(1, 1000):
            frame(1 / 60)
            assert world.tick == count

    def test_a_stall_is_dropped(self, walker):
        world, hero, frame = walker
        frame(2.0)
        assert hero.position.x == approx(3 * 0.25, abs=0.001)
        frame(1 / 60)
        assert world.tick == 16

    @pytest.mark.parametrize("rate", [1, 7, 30, 60, 144, 240, 1000])
    def test_no_frame_up_to_a_quarter_of_a_second_loses_time(self, rate):
        world = fw.World(fw.Level.from_triangles(floor()), rate)
        frames = [0.05] * 20 + [0.25] * 5 + np.random.default_rng(rate).uniform(0, 0.25, 9).tolist()
        for seconds, passed in zip(frames, np.cumsum(frames), strict=True):
            world.advance(seconds)
            assert world.tick == int(passed * rate + 1e-6)

    @pytest.mark.parametrize(
        "limit, ticks", [({}, 60), ({"longest_frame": 0.1}, 24), ({"max_catch_up": 8}, 8)]
    )
    def test_the_limit_is_in_seconds_or_in_ticks(self, limit, ticks):
        world = fw.World(fw.Level.from_triangles(floor()), 240, **limit)
        world.advance(2.0)
        assert world.tick == ticks

    def test_but_not_in_both(self):
        with pytest.raises(fw.InputError, match="not both"):
            fw.World(fw.Level.from_triangles(floor()), longest_frame=1, max_catch_up=8)

    @pytest.mark.parametrize("frames", [[1 / 144], [1 / 50], [0.011, 0.043, 0.007]], ids=str)
    def test_a_driven_body_is_handed_back_at_its_true_speed(self, frames):
        world = fw.World(fw.Level.from_triangles([]), gravity=(0, 0, 0))
        hero, speeds, time = world.spawn((0, 0, 0)), [], 0.0
        hero.set_mode("external")
        for seconds in frames * 30:
            time += seconds
            hero.drive((4 * time, 0, 0))
            world.advance(seconds)
            speeds += [hero.velocity.x] * (world.tick > 0)
        hero.set_mode("fall")
        world.step()
        assert [*speeds, hero.velocity.x] == approx([4] * (len(speeds) + 1))

    @pytest.mark.parametrize("frames_before", range(10, 15))
    def test_nothing_is_drawn_along_a_teleport(self, walker, frames_before):
        _, hero, frame = walker
        for _ in range(frames_before):
            frame(1 / 144)
        hero.teleport((100, 0, 0))
        assert hero.draw_position.x == 100
        assert all(100 <= frame(1 / 144) < 100.3 for _ in range(10))

    def test_no_time_changes_nothing(self, walker):
        world, hero, frame = walker
        frame(0.03)
        hero.move(X)
        before = bytes(world.snapshot())
        world.advance(0)
        for seconds in (-0.1, float("nan"), float("inf"), None):
            with pytest.raises(fw.FootworkError, match="seconds"):
                world.advance(seconds)
        assert bytes(world.snapshot()) == before

    @pytest.mark.parametrize("seconds, ticks_with_a_jump", [(4 / 60, 4), (1 / 200, 0)])
    def test_a_press_is_one_jump_however_many_ticks_run(self, walker, seconds, ticks_with_a_jump):
        world, hero, _ = walker
        hero.settings = hero.settings.replace(jump={"air_jumps": 1})
        hero.jump()
        events = list(world.advance(seconds))
        assert world.tick == ticks_with_a_jump
        events += world.advance(5 / 60)
        assert [event.tick for event in events if event.kind == "jump"] == [1]


class TestReplay:
    TICKS = 600

    @staticmethod
    def play(world, first, last=TICKS):
        """Inputs are a function of the tick. Yields after each one."""
        hero = world.characters[0]
        for tick in range(first, last):
            hero.move((np.cos(tick / 70), 0, np.sin(tick / 45)))
            hero.crouch(200 < tick < 260)
            if tick % 83 in (20, 45):
                hero.jump()
            if tick % 166 == 27:
                hero.stop_jumping()
            if tick == 300:
                hero.settings = fw.Settings("classic", jump={"air_jumps": 1})
            if tick == 400:
                hero.add_impulse((100, 300, 0))
            yield list(world.step())

    @pytest.fixture(scope="class")
    @classmethod
    def recording(cls):
        level = fw.Level.from_triangles([*staircase(), *wall((-30, 4), (30, 4))])
        world = fw.World(level)
        world.spawn((-2, 0, 0), fw.Settings(jump={"air_jumps": 1}))
        saved, events = [bytes(world.snapshot())], []
        for happened in cls.play(world, 0):
            events.append(happened)
            saved.append(bytes(world.snapshot()))
        assert {e.kind for tick in events for e in tick} == {"jump", "land", "step", "hit", "mode"}
        return level, saved, events

    @pytest.mark.parametrize(
        "stride", [pytest.param(7, marks=pytest.mark.slow), pytest.param(1, marks=pytest.mark.soak)]
    )
    def test_from_every_tick_in_a_fresh_world(self, recording, stride):
        level, saved, events = recording
        for tick in range(0, self.TICKS, stride):
            world = fw.World(level)
            world.restore(fw.Snapshot.from_bytes(saved[tick]))
            assert list(self.play(world, tick)) == events[tick:]
            assert bytes(world.snapshot()) == saved[-1]

    def test_back_five_and_at_once_ten(self, recording):
        level, saved, _ = recording
        world = fw.World(level)
        for tick in (305, 300, 295):
            world.restore(fw.Snapshot.from_bytes(saved[tick]))
        list(self.play(world, 295))
        assert bytes(world.snapshot()) == saved[-1]

    def test_events_already_seen_are_told_apart(self):
        world = fw.World(fw.Level.from_triangles(floor()), max_catch_up=100)
        hero = world.spawn((0, 0, 0))
        hero.jump()
        saved = world.snapshot()
        assert "jump" in world.advance(0.5).kind
        seen = world.tick
        world.restore(saved)
        assert list(world.advance(1.5).after(seen).kind) == ["land", "mode"]
