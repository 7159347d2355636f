"""Props, the ball and ragdolls over the network: what is predicted, and what is only shown."""

import numpy as np
import pytest
from networking import BAD, CRATE, FLAT, TICK, WALKER, Game, flat_world
from pytest import approx
from scenes import X, Y, Z, box, floor

import footwork as fw
from footwork import net
from footwork.animation import Animator, mannequin

RUNNER = fw.Settings()


def steps(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1)


def film(game, real, shown, sticks, each_tick=lambda tick: None):
    """Each frame's step as drawn, and the true step between the moments that were drawn."""
    moments, drawn, ticks, path = [], [], [], []
    for frame, stick in enumerate([*sticks, *[sticks[-1]] * 30]):
        each_tick(frame)
        game.run(1, stick)
        moments.append(game.client.world.tick - 1 + game.client._clock.owed)
        (
            drawn.append(shown.draw_position),
            ticks.append(game.server.world.tick),
            path.append(real.position),
        )
    truly = np.transpose([np.interp(moments, ticks, axis) for axis in np.transpose(path)])
    return steps(drawn[:-30]), steps(truly[:-30])


def push(game, crate, sticks):
    return film(game, crate, game.client.world.piece(crate.id), sticks)


@pytest.mark.parametrize(("link", "up"), [(None, "y"), (BAD, "y"), (BAD | {"seed": 1}, "z")])
def test_a_pushed_crate_is_drawn_as_it_truly_moves(link, up):
    turn = fw.Quaternion.from_axis_angle(X, 90 * (up == "z"))
    ground = np.concatenate([FLAT.triangles, box((26, 0, -9), (27, 3, 9))])
    level = fw.Level.from_triangles(turn.rotate(ground.reshape(-1, 3)).reshape(-1, 3, 3), up=up)
    game = Game(lambda: fw.World(level, threads=1), net.Terms(RUNNER), link=link)
    crate = game.server.world.add_prop(CRATE, 2 * X, turn)
    game.run(90)
    drawn, truly = push(game, crate, [X * (not 200 < tick < 260) for tick in range(600)])
    assert crate.position.x == approx(25.5, abs=0.03) and truly.max() > 3 * TICK
    assert (drawn - truly).max() < 0.02 and (truly - drawn).max() < 0.03
    game.run(180)
    assert (game.client.world.props[0].draw_position - crate.position).length() < 1e-4
    assert game.client.world.props[0].position == crate.position and game.disagreements() == [0]


def test_no_crate_jumps_in_a_pile_of_more_than_a_client_predicts():
    game, places = Game(terms=net.Terms(RUNNER)), []
    for place in np.ndindex(3, 3, 3):
        game.server.world.add_prop(CRATE, np.multiply(place, 1.01) + (3, 0, -1), mass=3)
    game.run(90)
    for _ in range(300):
        game.run(1, X)
        places.append([crate.draw_position for crate in game.client.world.props])
    assert game.real.position.x > 10
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.3


def test_another_s_crate_is_shown_in_its_hands_and_moves_evenly():
    game = Game(terms=net.Terms(RUNNER), count=2, start=[(0, 0, 0), (10, 0, 4)], link=BAD)
    crate, watcher, gaps, path = game.server.world.add_prop(CRATE, 2 * X), game.clients[1], [], []
    game.run(90)
    corrections = watcher.stats.corrections
    for _ in range(300):
        game.run(1, X)
        path.append(watcher.world.props[0].draw_position)
        gaps.append(path[-1].x - watcher.character(0).draw_position.x)
    assert gaps[120:] == approx([crate.position.x - game.real.position.x] * 180, abs=0.02)
    assert steps(path).max() < crate.velocity.length() * TICK + 0.02
    assert watcher.stats.corrections == corrections


def test_two_who_push_together_see_no_jump():
    game = Game(terms=net.Terms(RUNNER), count=2, start=[(0, 0, -0.5), (-1, 0, 0.5)], link=BAD)
    wide = fw.BoxVolume((-0.5, 0, -1.5), (0.5, 1, 1.5))
    crate, run_a_tick = game.server.world.add_prop(wide, 2 * X, mass=70), game.run_a_tick
    game.run(90)
    game.run_a_tick = lambda: game.clients[1].hero.move(X) or run_a_tick()
    drawn, truly = push(game, crate, [X] * 360)
    assert crate.position.x > 6 and (drawn - truly).max() < 0.02


def test_standing_on_a_pile_and_walking_by_it_need_no_more_corrections_once_it_rests():
    game = Game(start=(0, 2.1, 0))
    for place in (0 * Y, Y, X, 3 * X):
        game.server.world.add_prop(CRATE, place, mass=60)
    game.real.teleport((0, 2.05, 0))
    game.run(300)
    assert game.real.floor.piece.kind == "prop" and all(p.asleep for p in game.server.world.props)
    corrections, sent = game.client.stats.corrections, game.server.stats.bytes_sent
    game.run(240)
    assert game.client.stats.corrections == corrections and game.disagreements() == [0]
    assert game.server.stats.bytes_sent - sent < 4 * 400


def test_carrying_and_throwing_are_predicted():
    abilities = {
        "lift": net.Ability(fw.Character.pick_up, takes=[fw.Prop]),
        "throw": net.Ability(lambda hero, aim: hero.throw(aim.unit() * 7), takes=[fw.Vec3]),
    }
    game = Game(terms=net.Terms(WALKER, abilities=abilities), link=BAD)
    crate = game.server.world.add_prop(
        fw.BoxVolume((-0.2, 0, -0.2), (0.2, 0.4, 0.2)), 0.8 * Z, mass=5
    )
    game.run(90)
    game.client.use("lift", shown := game.client.world.props[0])
    game.run(1)
    assert game.hero.carrying is shown and not game.real.carrying
    drawn, truly = push(game, crate, [Z] * 90)
    assert game.hero.carrying is shown and game.real.carrying is crate and crate.position.y > 0.6
    game.client.use("throw", (0, 1, 1))
    more, more_truly = push(game, crate, [0 * Z] * 150)
    assert max((drawn - truly).max(), (more - more_truly).max()) < 0.03
    game.run(120)
    assert shown.position == crate.position and crate.position.z > game.real.position.z + 4


def test_a_crate_on_a_far_lift_is_shown_on_it():
    game, world = Game(), None
    world, slab = game.server.world, box((-2, -0.2, -2), (2, 0, 2))
    lift = world.add_platform(slab, (9, 0.3, 0), path=fw.Route([(0, 30, 0)], speed=2, paused=True))
    world.add_prop(CRATE, (9, 0.3, 0))
    game.run(90), lift.go_to(1), game.run(90)
    for _ in range(120):
        game.run(1)
        crate, shown = game.client.world.props[0], game.client.world.platforms[0]
        assert crate.draw_position.y == approx(shown.draw_position.y, abs=0.02)


def test_a_prop_that_is_teleported_or_whose_floor_goes_ends_where_the_server_has_it():
    game, world = Game(link=BAD), None
    world = game.server.world
    shelf, crate = world.add_static(floor(3, (8, 10), (-1, 1))), world.add_prop(CRATE, (9, 3, 0))
    game.run(90), shelf.remove()
    heights = [
        game.run(1) is None or game.client.world.props[0].draw_position.y for _ in range(150)
    ]
    assert min(heights) > -0.05 and np.diff(heights).max() < 0.02
    crate.teleport((11, 0, 3))
    places = [game.run(1) is None or game.client.world.props[0].draw_position for _ in range(90)]
    assert all(min(abs(p.z), abs(p.z - 3)) < 0.01 for p in places)
    assert game.client.world.props[0].position == crate.position


@pytest.mark.parametrize("link", [None, BAD])
def test_the_ball_answers_at_once_and_is_drawn_as_it_truly_moves(link):
    game = Game(terms=net.Terms(RUNNER), link=link)
    game.server.world.add_prop(CRATE, (14, 0, 0.4), mass=10)
    game.run(60, X)
    game.hero.press("ball")
    game.run(1, X)
    assert game.hero.mode == "ball" != game.real.mode

    def nudge(frame):
        game.real.add_impulse(30 * Z * (frame == 300))

    drawn, truly = film(game, game.real, game.hero, [X] * 200 + [-X] * 200, nudge)
    assert np.abs(drawn - truly).max() < 0.02 and truly.max() > 6 * TICK
    assert game.client.predicting and game.hero.mode == "ball"
    assert game.server.world.props[0].position.x > 15


@pytest.mark.parametrize("whose", ["another", "own"])
def test_a_ragdoll_is_shown_as_it_falls_lies_and_gets_up(whose):
    game = Game(terms=net.Terms(WALKER, machine=mannequin()), link={"latency": 0.1, "loss": 0.05})
    if whose == "own":
        victim, animator = game.real, game.server.animator
    else:
        animator = Animator(victim := game.server.world.spawn((3, 0, 0)))

    def poses():
        real = animator.positions.reshape(-1, len(animator.skeleton), 3)[0]
        if whose == "own":
            return real, game.client.animator.positions
        return real, game.client.others_animator.positions[game.client.other_ids == victim.id][0]

    def watch(ticks):
        frames.extend(game.run(1) is None or poses() for _ in range(ticks))

    frames = []
    game.run(30), watch(5), animator.ragdoll(), victim.add_impulse((300, 100, 0)), watch(300)
    real, shown = frames[-1]
    assert real[:, 1].max() < 0.5 and shown == approx(real, abs=0.03)
    assert np.all(animator.get_up())
    watch(300)
    real, shown = frames[-1]
    assert victim.mode == "walk" and shown == approx(real, abs=0.05) and real[:, 1].max() > 1.4
    fastest = np.linalg.norm(np.diff(frames, axis=0), axis=3).max(axis=(0, 2))
    assert fastest[1] < fastest[0] + 0.05
    assert game.disagreements() == [0] and not game.client.world._simulation.physics.bodies.used


def test_a_client_that_has_no_props_does_no_physics():
    game = Game(lambda: flat_world(disabled_modes=["ball"]))
    game.run(30, X)
    assert not game.client.world._simulation.physics._solver
