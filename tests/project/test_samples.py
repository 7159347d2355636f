"""Each Python sample of the manual is run, and must do what it and the text around it say."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

import footwork as fw
from footwork import net
from footwork.modes import SKIN
from footwork.trials.netsim import Network

ROOT = Path(__file__).parents[2]
SAMPLES = {
    f"{page.stem}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if page.parent.name != "tutorials"  # The steps of one are a single program: test_tutorials.py.
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}
CLAIMS = {}


def claim(name):
    """The check is given the sample's variables, with what it printed as `printed`."""
    return lambda check: CLAIMS.setdefault(name, check)


def run(world, ticks):
    return [event for _ in range(ticks) for event in world.step()]


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() | CLAIMS.keys()))
def test_a_sample_does_what_it_claims(name, tmp_path, capsys):
    (tmp_path / "sample.py").write_text(SAMPLES[name], "utf-8")
    variables = runpy.run_path(str(tmp_path / "sample.py"))
    CLAIMS[name](SimpleNamespace(**variables, printed=capsys.readouterr().out))


@claim("README-0")
def it_lands_once_on_the_stairs_and_goes_up_them(s):
    assert s.printed.count("landed on wood") == 1
    assert (s.hero.mode, s.hero.floor.object) == ("walk", "terrace") and s.hero.position.y > 2


@claim("acrobatics-0")
def it_hangs_from_the_middle_of_the_first_straight(s):
    assert s.printed.split() == ["ledge", "2.0"]


@claim("acrobatics-1")
def the_frame_is_at_the_closest_point(s):
    gaps = [(s.spline.point(at) - (5, 1, 2)).length() for at in np.linspace(0, s.spline.length)]
    assert (s.point - (5, 1, 2)).length() <= min(gaps)
    assert (s.tangent.length(), s.normal.length(), s.tangent.dot(s.normal)) == approx((1, 1, 0))


@claim("animation-0")
def the_joints_are_in_the_world(s):
    head = s.joints[s.animator.skeleton.index("Head"), :3, 3]
    assert s.joints.shape == (22, 4, 4) and s.hero.position.x > 3
    assert head - s.hero.position == approx((0, 1.55, 0), abs=0.25)


@claim("animation-1")
def the_dodge_ends_at_its_target(s):
    assert s.hero.position == approx((-1.5, SKIN, 1)) and s.hero.facing == approx((0, 0, 1))


@claim("camera-0")
def it_has_turned_a_quarter_to_the_right(s):
    assert s.camera.heading == approx((-1, 0, 0)) and s.hero.velocity.unit().x < -0.9
    assert s.camera.position.x > s.hero.position.x


@claim("camera-1")
def the_post_stops_the_hero_and_not_the_camera(s):
    s.camera.update(1 / 60)
    assert s.camera.position.z < -2
    for _ in range(60):
        s.hero.move((0.025, 0, -1)), s.world.step()
    assert s.hero.position.z == approx(-0.95 + s.hero.radius, abs=0.02)


@claim("posing-0")
def both_hands_are_on_the_top(s):
    assert s.animator.traversal == "mantle"
    assert s.animator.holds[:, :2] == approx(np.tile((1.03, 2.0), (2, 1)), abs=0.01)


@claim("props-0")
def it_pushes_a_crate_falls_back_and_begins_to_get_up(s):
    assert s.crate.position.z > 4 and s.hero.position.z < s.crate.position.z - 1
    s.world.step()
    assert s.hero.mode == "get_up"


@claim("own-characters-0")
def it_steps_raises_dust_and_holds_a_sword(s):
    assert s.printed.count("footstep stone") >= 3 and "dust stone" in s.printed
    hand = s.animator.positions[s.model.humanoid["right_hand"]]
    assert np.linalg.norm(s.sword.position - hand) == approx(0.08)
    assert s.recorder.positions.shape == (120, 22, 3)


@claim("characters-0")
def it_jumps_and_moves(s):
    assert "jump" in s.events.kind and min(s.hero.velocity[:2]) > 0


@claim("characters-1")
def just_those_in_the_mask_jump(s):
    jumped, is_right = s.crowd.velocities[:, 1] > 4, s.crowd.positions[:, 0] > 0
    assert len(s.crowd) == 1000 and jumped[is_right].mean() > 0.9 and not jumped[~is_right].any()


@claim("characters-2")
def the_clock_is_restored_too(s):
    assert s.world.tick == 0 and bytes(s.world.snapshot()) == s.stored


@claim("debugging-0")
def the_watcher_explains_a_step(s):
    assert re.search(r"(?s)floor +stairs.*hit 'stairs'.*step up.*find floor", s.printed)


@claim("debugging-1")
def the_profile_has_the_sweeps_of_each_mode(s):
    sweeps = float(re.search(r"^walk .*% +([\d.]+)", s.printed, re.M)[1])
    assert 1 < sweeps < 4


@claim("fitting-0")
def it_nears_a_walking_pace(s):
    assert float(s.printed) == approx(0.29 * s.person.settings.walk.max_speed, rel=0.05)


@claim("gpu-0")
def there_is_a_row_for_each_character(s):
    assert s.positions.shape == (1000, 3) and 0 < s.distances.min() < 9
    assert s.distances.max().item() == approx(10)
    assert (s.crowd.positions != s.starts).any(axis=1).all()


@claim("input-0")
def forward_is_away_from_the_camera_and_the_pads_drift_is_ignored(s):
    assert s.hero.velocity.unit() == approx((0, 0, -1))


@claim("learning-0")
def observations_have_the_documented_size(s):
    assert s.observations.shape == (1024, 3 + 1 + 3 + 16 + 2 + 17)
    assert s.env.observation_space.contains(s.observation) and s.frame.std() > 0


@claim("learning-1")
def the_expert_finishes_episodes_by_short_ways(s):
    assert len(s.printed.split()) > 50 and np.mean(np.array(s.printed.split(), float)) > 0.95


@claim("learning-2")
def the_crowds_episodes_all_end(s):
    assert not s.env.agents and len(s.env.possible_agents) == 8 and s.rewards


@claim("learning-4")
def the_task_pays_for_speed_and_ends_in_time(s):
    for _ in range(30):
        _, rewards, terminated, *_ = s.envs.step(np.ones(16, int))
    assert terminated.all() and rewards == approx(s.envs.state.velocities[:, 0])


@claim("navigation-0")
def it_stands_on_the_high_tower(s):
    assert s.hero.position == approx((54, 7, 3), abs=0.3) and "ladder" in s.printed


@claim("navigation-1")
def the_mode_offers_a_jump_under_the_top_of_its_track(s):
    level = (
        fw.LevelBuilder().level(fw.playground()).track("zipline", [(0, 3, 0), (9, 3, 0)]).build()
    )
    (attempt,) = s.Zipline.attempts(level, fw.Vec3(0, 1, 0))
    assert attempt.start == approx((0, 0.5, 0)) and attempt.heading == approx((1, 0, 0))


@claim("learning-3")
def each_observation_is_the_way_to_the_goal(s):
    assert np.linalg.norm(s.observations, axis=1) == approx(s.envs.state.distances, rel=1e-5)


@claim("levels-0")
def the_ray_meets_the_ramp_half_way_up(s):
    assert s.hit.point == approx((2.5, 1, 4))


@claim("markup-0")
def the_world_has_all_that_was_marked(s):
    world = fw.World(s.level)
    swimmer, flier = world.spawn((-20, 0.1, 20)), world.spawn((5, 19, 0))
    run(world, 60)
    half = np.radians(30) / 2
    assert world.platform("carousel").rotation == approx((0, np.sin(half), 0, np.cos(half)))
    assert swimmer.mode == "swim" and flier.position.x < 1


@claim("matching-0")
def it_walks_and_the_prediction_lies_ahead(s):
    assert s.animator.positions[0, ::2] == approx(s.hero.position[::2], abs=0.2)
    assert (np.diff(s.matcher.roots(s.animator).predicted[:, 2]) > 0).all() and "walk" in s.printed


@claim("matching-1")
def the_clips_last_and_go_as_asked(s):
    assert s.wandering.duration == approx(10, abs=0.5)
    hips = s.straight.positions[:, 0]
    assert hips[-1, 2] == approx(5, abs=0.5) and np.abs(hips[:, 0]).max() < 0.2


@claim("modes-0")
def a_jump_at_a_wall_becomes_a_run_on_it(s):
    s.world.add_platform(fw.LevelBuilder().box((-9, 0, 1), (4, 30, 2)).build())
    s.hero.launch((0, 0, 5))
    s.hero.jump()
    assert "wall_run" in [event.mode for event in run(s.world, 30)]
    assert s.hero.settings.to_dict()["wall_run"]["longest"] == 3


@claim("modes-1")
def the_same_check_finds_a_mode_that_goes_through_the_floor(s):
    class Sink(fw.modes.Mode):
        name = "sink"

        def physics(self, mover, seconds):
            mover.body.position -= mover.body.up * seconds

    with pytest.raises(fw.testing.ContractError):
        s.check_mode(Sink, fw.playground(), start=(0, 0, 0), inputs=lambda _: s.Input(mode="sink"))


@claim("modes-2")
def the_higher_priority_is_added_to_the_dash(s):
    assert s.hero.position[::2] == approx((12 / 60, 6 / 60), rel=0.02)
    assert s.hero.moves == ("knock_back",)


@claim("networking-0")
def the_dash_is_predicted_with_no_correction(s):
    assert s.client.stats.corrections == 0 and s.client.hero.position.z > 12 * 0.2


@claim("networking-1")
def the_client_has_joined_and_then_left(s):
    assert s.server.world.tick > 0 and s.client.stats.bytes_received > 0 and not s.server.players


@claim("networking-2")
def the_name_has_gone_up_and_the_welcome_down(s):
    assert (s.message, s.server.characters[0].name) == (b"Ada", "Ada")


@claim("networking-3")
def a_shot_hurts_and_only_a_near_target_can_be_lunged_at(s):
    client = net.Client(fw.World(fw.playground()), s.server.terms)
    near, far = s.server.world.spawn_many([(0, 0, 3), (0, 0, -9)])
    near.data["health"], network, path = 3, Network(s.server, [client], latency=0.05), []
    for use in [None, ("shoot", (0, 0, 1)), ("lunge", far), ("lunge", near)]:
        if use:
            client.use(use[0], client.character(use[1].id) if use[0] == "lunge" else use[1])
        for _ in range(60):
            network.run_a_tick()
        path.append(client.hero.position.z)
    assert near.data == {"health": 2} and path[2] == 0 and path[3] > 1.9


@claim("playtesting-0")
def the_fall_is_from_the_slabs_edge(s):
    fall = s.report.falls[0]
    assert max(map(abs, fall.position[:2])) == approx(5, abs=0.4) and fall.path[-1][2] < -6


@claim("settings-0")
def a_copy_leaves_the_original_alone(s):
    assert (s.settings.walk.max_speed, s.sprinting.walk.max_speed) == (9, 14)
    assert s.sprinting.jump == s.settings.jump


@claim("scene-0")
def it_walks_through_what_is_gone_to_what_is_not(s):
    assert s.printed.strip() == "['level', 'second crate']" and s.hero.position.x == approx(5.195)


@claim("scene-1")
def the_enemy_is_seen_and_pushed(s):
    s.world.step()
    assert (
        s.printed == "enemy is 2.7 m away\n" and s.enemy.velocity.z > 1 and not any(s.hero.velocity)
    )


@claim("scene-2")
def the_gate_stops_one_team(s):
    for _ in range(70):
        s.world.characters.move((0, 0, 1))
        s.world.step()
    assert s.blue.position.z == approx(1.695) and s.red.position.z > 2.5


@claim("scene-3")
def the_coin_is_taken(s):
    assert s.hero.data == {"coins": 1} and "coin" not in [each.name for each in s.world.pieces]


@claim("scene-4")
def the_save_has_the_data_and_the_piece(s):
    assert s.hero.data == {"health": 80} and s.world.piece("built").position == (2, 0, 2)


@claim("worlds-0")
def each_platform_moves_in_its_own_way(s):
    assert s.swing.position == approx((1 / 60, 2, -5)) and not s.raft.alive
    assert max((s.world.step(), s.lift.position.y)[1] for _ in range(300)) == approx(3.2)


@claim("worlds-1")
def the_door_opens_and_stays_open(s):
    run(s.world, 120)
    assert (s.door.stop, s.door.paused, s.door.rotation.angle) == (1, True, approx(90))


@claim("worlds-2")
def each_field_pulls_in_its_own_place(s):
    crowd = s.world.spawn_many([(22, 3, 0), (0, 25, 0), (0, 9, 0)])
    s.world.step()
    assert crowd.velocities * 60 == approx(np.array([(9.81, 0, 0), (0, -4, 0), (0, -3.7, 0)]))
