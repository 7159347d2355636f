"""Prediction, other players, joining and leaving, over links in memory."""

import itertools
import json
import zlib

import numpy as np
import pytest
from animating import straight
from matching_scenes import mannequin_database
from networking import BAD, FLAT, TICK, WALKER, Game, QuicGame, flat_world
from pytest import approx
from scenes import X, Y, Z, box
from wall_run import CompiledWallRun, WallRun, corridor

import footwork as fw
from footwork import net
from footwork.animation import State, StateMachine, mannequin
from footwork.matching import Matcher
from footwork.net import messages
from footwork.replay.tour import Tour
from footwork.trials.netsim import Network

SLAB = box((-4, 0, -4), (4, 1, 4))


def test_the_tour_needs_no_correction_and_others_see_all_of_it():
    level = fw.playground()
    game = Game(
        lambda: fw.World(level, threads=1), net.Terms(machine=mannequin()), 2, view_distance=99
    )
    tour, watcher = Tour(game.client.world, game.hero), game.clients[1]
    real, seen, unpredicted = [], set(), set()
    for _ in tour.ticks():
        game.run(1)
        real.append((game.real.mode, game.server.animator.state[0]))
        row = watcher.other_ids.tolist().index(0)
        seen.add((watcher.others[row].mode, watcher.others_animator.state[row]))
        unpredicted |= set() if game.client.predicting else {game.hero.mode}
    assert tour.lost_at is None and game.client.stats.corrections == 0
    assert {mode for mode, _ in real} == {*game.server.world.modes} - {
        "external",
        "ragdoll",
        "get_up",
    }
    assert not unpredicted and game.disagreements() == [0, 0]
    for part in (0, 1):  # What lasts less than the time between two views can go unseen.
        runs = [(name, len(list(run))) for name, run in itertools.groupby(e[part] for e in real)]
        lasting, shown = {name for name, ticks in runs if ticks > 3}, {e[part] for e in seen}
        assert lasting <= shown <= dict(runs).keys() and len(lasting) > 15


@pytest.mark.parametrize("seed", range(3))
def test_a_bad_link_doubles_no_press_and_seldom_corrects(seed):
    terms = net.Terms(fw.Settings(jump={"air_jumps": 1}))
    game = Game(terms=terms, link=BAD | {"seed": seed, "duplication": 0.05})
    for tick in range(3600):  # The stick and the look change in every tick, which is the worst.
        if tick % 90 == 0:
            game.hero.jump()
        game.hero.look((np.cos(tick / 9), np.sin(tick / 5), np.sin(tick / 9)))
        game.run(1, (np.cos(tick / 15), 0, np.sin(tick / 15)))
    assert game.client.stats.bytes_sent / 60 < 2000
    game.run(120)
    assert game.jumps() == [40, 40] and game.client.stats.corrections < 6
    assert game.disagreements()[0] < 1e-6


def test_a_press_whose_messages_are_all_lost_comes_late_and_once():
    game = Game(terms=net.Terms(WALKER.replace(jump={"air_jumps": 1})))
    game.up[0].loss = 1
    game.hero.jump()
    game.run(10)
    game.up[0].loss = 0
    game.run(120)
    assert game.jumps() == [1, 1] and game.happened[0].tick > game.predicted[0].tick
    assert game.disagreements() == [0]


@pytest.mark.parametrize("kind", [Game, QuicGame])
@pytest.mark.parametrize("count", [2, 3])
def test_several_jumps_in_one_gap_all_arrive(kind, count):
    game = kind(terms=net.Terms(WALKER.replace(jump={"air_jumps": 3})))
    game.up[0].loss = 1
    for _ in range(count):
        game.hero.jump()
        game.run(2)
    game.run(8)
    game.up[0].loss = 0
    game.run(180)
    assert game.jumps() == [count, count] and game.disagreements() == [0]


@pytest.mark.parametrize("kind", [Game, QuicGame])
@pytest.mark.parametrize("names", ["ab", "aa", "cab"])
def test_several_commands_in_one_gap_all_arrive_in_order(kind, names):
    used = []

    def ability(name):
        return net.Ability(lambda hero: hero == game.real and used.append(name), cooldown=0)

    game = kind(terms=net.Terms(WALKER, abilities={name: ability(name) for name in "abc"}))
    game.client.use("b")
    game.run(20)
    game.up[0].loss = 1
    for name in names:
        game.client.use(name)
    game.run(14)
    game.up[0].loss = 0
    game.run(120)
    assert "".join(used) == "b" + names and game.disagreements() == [0]


@pytest.mark.parametrize("mode", [WallRun, CompiledWallRun])
def test_a_mode_of_your_own_needs_no_networking_code(mode):
    game = Game(lambda: fw.World(corridor(), modes=[mode]), net.Terms(), start=(-4, 0, 2))
    for tick in range(240):
        if tick == 100:
            game.hero.jump()
        if tick == 140:  # In mid-run, so the client must be told the mode's own state.
            assert game.real.mode == "wall_run"
            game.real.state_of("wall_run").seconds -= 0.05
        game.run(1, (1, 0, 0.1))
    assert game.real.position.x > 11 and game.real.grounded
    assert game.client.stats.corrections == 1 and game.disagreements() == [0]


def test_abilities_are_predicted_and_the_servers_own_moves_correct_once():
    sprinting = WALKER.replace(walk={"max_speed": 6})
    abilities = {
        "dash": lambda hero: hero.add_move(fw.Dash(hero.facing * 10, 0.5, finish_speed=0)),
        "sprint": lambda hero: setattr(hero, "settings", sprinting),
    }
    game = Game(terms=net.Terms([WALKER, sprinting], abilities=abilities))
    game.client.use("dash")
    game.client.use("sprint")
    game.run(1)
    assert game.hero.moves == ("dash",) and game.real.moves == ()
    assert game.run(60)[-1, 2] == approx(5) and game.real.settings == sprinting
    assert game.client.stats.corrections == 0

    game.real.add_move(fw.KnockBack((-4, 3, 0), 1.0))
    game.run(20)
    assert game.hero.moves == game.real.moves != ()
    game.run(100)
    assert game.client.stats.corrections == 1 and game.disagreements() == [0]
    with pytest.raises(fw.InputError, match="did you mean 'dash'"):
        game.client.use("dsah")
    game.real.settings = fw.Settings("arcade")
    with pytest.raises(fw.InputError, match=r"Terms\(settings"):
        game.server.world.step()


def test_an_ability_is_used_only_when_allowed_and_no_action_is_one_unasked():
    dash = net.Ability(
        lambda hero: hero.add_move(fw.Dash(10 * X, 0.1, finish_speed=0)),
        cooldown=1,
        when=lambda hero: hero.grounded,
    )
    game = Game(terms=net.Terms(WALKER, machine=mannequin(), abilities={"dash": dash}))
    for _ in range(5 * 60):
        game.client.use("dash")
        game.run(1)
    game.run(30)
    game.hero.jump()
    game.run(9)
    game.client.use("dash")
    assert game.run(90)[-1, 0] == approx(5) and game.client.stats.corrections == 0
    with pytest.raises(fw.InputError, match="unknown ability 'vault'"):
        game.client.use("vault")


def test_an_ability_that_fails_is_logged_and_stops_nobody(caplog):
    abilities = {
        "broken": lambda hero: hero.hold.track,
        "unlisted": lambda hero: setattr(hero, "settings", fw.Settings("arcade")),
        "hop": lambda hero: hero.jump(),
    }
    game = Game(terms=net.Terms(WALKER, abilities=abilities), count=3)
    for client, name in zip(game.clients, abilities, strict=True):
        client.use(name)
    game.run(90)
    assert game.jumps()[1] == 1 and game.server.characters.settings == [WALKER] * 3
    assert "'broken' failed" in caplog.text and "not among those of the Terms" in caplog.text


def test_a_number_that_is_none_in_a_modes_state_is_still_sent():
    game = Game(lambda: flat_world(modes=[WallRun]))
    game.real.state_of("wall_run").seconds = np.nan
    game.real.teleport(3 * X)
    game.run(30)
    assert game.hero.position.x == 3 and game.client.stats.corrections == 1


def test_motion_matching_that_leads_the_capsule_is_predicted():
    matcher = Matcher(mannequin_database(), following=fw.matching.Following(leads=True))
    game = Game(terms=net.Terms(fw.Settings("realistic"), machine=matcher), count=2)
    game.run(100, X)
    game.real.add_impulse((0, 0, 100))
    game.run(200, Z)
    assert game.real.position.length() > 3 and game.client.stats.corrections == 1
    other = game.clients[1]
    hips = other.others_animator.positions[other.other_ids == 0][0, 0]
    assert np.linalg.norm((hips - other.character(0).draw_position)[::2]) < 0.3


def test_a_state_larger_than_a_message_arrives_in_parts():
    game, sizes = Game(), []
    game.intercept(game.down[0], lambda message: sizes.append(len(message)) or [message])
    for place in range(6):
        curve = [(share, 1 + share * place) for share in np.linspace(0, 1, 8)]
        game.real.add_move(fw.CurveMove((0.1, 0.01, 0.2), 2, curve, mix="add"))
    game.run(30)
    assert max(sizes) == messages.MOST_BYTES and len(game.hero.moves) == 6
    assert game.client.stats.corrections == 1 and game.disagreements() == [0]


def test_others_move_evenly_a_fixed_time_behind_whatever_the_jitter():
    game = Game(count=2, link=BAD | {"loss": 0.02})
    game.run(120, X)
    other, drawn, behind = game.clients[1].character(game.client.id), [], []
    for _ in range(300):
        game.run(1, X)
        drawn.append(other.draw_position.x)
        behind.append((game.real.position.x - other.position.x) / 3)
    assert np.diff(drawn) == approx(0.05, abs=0.006)
    assert np.mean(behind) == approx(0.1 + 0.15, abs=2 * TICK)
    assert (other.mode, other.grounded, other.floor.triangle) == (
        "walk",
        True,
        game.real.floor.triangle,
    )
    assert other.velocity == approx((3, 0, 0), abs=0.01) and other.facing == approx(X, abs=0.01)

    game.hero.crouch()
    game.real.teleport((-20, 0, 0))
    for _ in range(60):
        game.run(1)
        assert not -18 < other.draw_position.x < 15
    assert other.crouched and other.position == approx(game.real.position, abs=0.002)


def test_only_the_nearest_within_the_distance_are_sent():
    game = Game(view_distance=20, max_in_view=3)
    bystanders = game.server.world.spawn_many([(x, 0, 0) for x in (19, -5, 21, 7, 12, 400)])
    for gone, expected in ((None, [1, 3, 4]), (1, [0, 3, 4]), (3, [0, 4])):
        bystanders.despawn(np.arange(6) == gone)
        game.run(30)
        ids = game.client.other_ids
        assert sorted(ids[ids >= 0]) == bystanders.ids[expected].tolist()
        assert np.array_equal(ids >= 0, game.client.others.alive)
        positions = game.server.world.characters.positions[ids[ids >= 0]]
        assert game.client.others.positions[ids >= 0] == approx(positions, abs=0.001)


def test_those_who_stand_still_cost_little_and_are_exact_far_from_the_origin():
    far = fw.Level.from_triangles(FLAT.triangles + (1e6, 5e3, 1e6))
    terms = net.Terms(machine=mannequin())
    game = Game(lambda: fw.World(far, threads=1), terms, link=BAD, start=(1e6, 5e3, 1e6))
    crowd = game.server.world.spawn_many(np.outer(range(490, 506), (1, 0, 1)) + far.bounds[0])
    game.server.stats = net.ServerStats()
    game.run(600, (0.3, 0, 0.2))
    assert game.server.stats.bytes_sent / 10 < 3000
    assert game.client.character(crowd[7].id).position == approx(crowd[7].position, abs=0.002)


def test_another_rider_is_shown_on_the_platform_where_that_is_now():
    def make_world():
        world = flat_world()
        world.add_platform(SLAB, path=fw.Route([(90, 0, 0)], speed=2, spin=(0, 40, 0)))
        return world

    game = Game(make_world, count=2, start=[(2, 1, 0), (0, 0, 20)])
    watcher, radius = game.clients[1], game.real.position - game.server.world.platforms[0].position
    for _ in range(120):
        game.run(1)
        offset = watcher.character(0).draw_position - watcher.world.platforms[0].draw_position
        assert offset.length() == approx(radius.length(), abs=0.003)


def test_platforms_that_the_server_moves_or_removes_reach_the_client():
    def make_world():
        world = flat_world()
        world.add_platform(SLAB)
        return world

    game = Game(make_world, start=(0, 1, 0))
    real, shown = game.server.world.platforms[0], game.client.world.platforms[0]
    for tick in range(1, 181):
        real.move_to((tick * 0.05, 0, 0))
        game.run(1)
        assert game.hero.position.x - shown.position.x == approx(0, abs=1e-4) or tick < 12
    ahead = game.client.world.tick - game.server.world.tick
    assert shown.position.x == approx(9 + 0.05 * ahead, abs=1e-4)
    game.run(60)
    corrections = game.client.stats.corrections
    game.run(120, 0.1 * Z)
    assert shown.position == real.position and game.client.stats.corrections == corrections
    real.remove()
    game.run(90)
    assert not shown.alive and game.hero.position.y < 0.02 and game.disagreements() == [0]


def test_solid_players_block_each_other_and_agree_in_the_end():
    terms = net.Terms(WALKER.replace(capsule={"solid": True}))
    game = Game(terms=terms, count=2, start=[(-2, 0, 0), (0, 0, 0)])
    for _ in range(90):
        game.run(1, X)
        assert game.hero.position.x < -0.599
    game.run(60)
    counts = [client.stats.corrections for client in game.clients]
    assert game.disagreements() == [0, 0] and game.real.position.x > -0.63
    assert counts == [client.stats.corrections for client in game.clients]


def test_a_body_that_the_server_drives_is_followed_smoothly():
    game, drawn = Game(), []
    game.real.set_mode("external")
    for tick in range(1, 150):
        game.real.drive(Y * 0.04 * tick)
        game.run(1, X)
        drawn.append(game.hero.draw_position)
    assert not game.client.predicting and game.hero.mode == "external"
    assert np.diff(drawn, axis=0)[100:] == approx(np.tile(0.04 * Y, (48, 1)), abs=0.003)
    assert np.linalg.norm(np.diff(drawn, axis=0), axis=1).max() < 0.15
    game.real.set_mode("fall")
    game.run(150)
    assert game.client.predicting and game.disagreements() == [0]


@pytest.mark.parametrize("drift", [0.99, 1.01])
def test_the_clock_follows_drift_and_a_change_of_latency(drift):
    game = Game()
    advance = game.client.advance
    game.client.advance = lambda seconds: advance(seconds * drift)
    for latency in (6, 9, 3):
        game.up[0].latency = latency * TICK
        game.run(400, X)
        assert game.client.world.tick - game.server.world.tick == approx(latency + 5, abs=2)
    assert game.client.stats.corrections == game.client.stats.clock_jumps == 0


@pytest.mark.parametrize("stalled", ["client", "server"])
def test_a_stall_of_either_end_is_recovered_from(stalled):
    game = Game()
    game.run(30, X)
    for _ in range(120):
        game.server.world.step() if stalled == "client" else game.client.advance(TICK)
        game.deliver(TICK)
    game.client.advance(2.0 * (stalled == "client"))
    game.run(60)
    corrections = game.client.stats.corrections
    game.hero.jump()
    game.run(90, Z)
    assert game.client.stats.clock_jumps == 1 and game.client.stats.corrections == corrections
    assert game.jumps() == [1, 1] and game.disagreements() == [0]


def test_a_server_in_a_game_with_frames_of_its_own():
    game = Game()
    for frame in np.random.default_rng(0).uniform(0.002, 0.04, 400):
        game.hero.move(X)
        game.client.advance(frame)
        game.server.world.advance(frame)
        game.deliver(frame)
    assert game.real.position.x > 20 and game.client.stats.corrections == 0


def with_a_slab():
    world = flat_world()
    world.add_platform(SLAB)
    return world


def with_water():
    pool = fw.BoxVolume((9, 0, 9), (12, 2, 12))
    return fw.World(fw.LevelBuilder().triangles(FLAT.triangles).water(pool).build())


@pytest.mark.parametrize(
    ("make_world", "terms", "token", "reason"),
    [
        (flat_world, net.Terms(WALKER), "guess", "token"),
        (lambda: fw.World(corridor()), net.Terms(WALKER), "open", "level"),
        (with_water, net.Terms(WALKER), "open", "level"),
        (with_a_slab, net.Terms(WALKER), "open", "other pieces"),
        (lambda: flat_world(tick_rate=30), net.Terms(WALKER), "open", "tick rate"),
        (lambda: flat_world(disabled_modes=["fly"]), net.Terms(WALKER), "open", "modes"),
        (flat_world, net.Terms(WALKER.replace(jump={"speed": 6})), "open", "settings"),
        (flat_world, net.Terms(WALKER.replace(swim={"max_speed": 9})), "open", "settings"),
        (flat_world, net.Terms(WALKER, abilities={"wave": print}), "open", "abilities"),
        (flat_world, net.Terms(WALKER), "open", "full"),
    ],
)
def test_a_client_that_differs_is_refused_with_the_reason(make_world, terms, token, reason):
    game = Game(token="open", client={"token": "open"})
    client = net.Client(make_world(), terms, token=token)
    client.advance(TICK)
    game.server.receive("other", *client.outgoing())
    client.receive(dict(game.server.outgoing())["other"])
    with pytest.raises(net.DisconnectedError, match=f"refused: .*{reason}"):
        client.advance(TICK)
    assert list(game.server.players) == [0]


def test_another_version_of_the_protocol_is_refused_and_understands_that(monkeypatch):
    server, client = net.Server(flat_world()), net.Client(flat_world())
    with monkeypatch.context() as later:
        later.setattr(messages, "VERSION", 3)
        client.advance(TICK)
    server.receive(0, client.outgoing()[0] + b"and more")
    monkeypatch.setattr(messages, "VERSION", 3)
    client.receive(server.outgoing()[0][1])
    with pytest.raises(net.DisconnectedError, match="version of the protocol"):
        client.advance(TICK)


def test_a_client_of_the_first_protocol_is_told_why_it_cannot_join():
    server, session = net.Server(flat_world()), b"\1\2\3\4"
    server.receive("old", b"\x10" + session + bytes(58))
    ((_, answer),) = server.outgoing()
    # As that version reads it: a refusal of any version, its session, a reason, words and a CRC.
    assert answer[0] % 16 == 1 and answer[1:6] == session + b"\0"
    assert answer[6:-4] == b"the server has version 2, and this client 1"
    assert answer[-4:] == zlib.crc32(answer[:-4]).to_bytes(4, "little") and not server.players


def test_leaving_timing_out_and_being_removed_free_the_seat():
    log = []
    game = Game(count=3, timeout=5, on_leave=lambda peer, character, why: log.append((peer, why)))
    game.run(30, X)
    leaver, silent, removed = game.clients
    leaver.leave()
    game.server.players[2].despawn()
    game.up[1].loss = 1
    for _ in range(320):
        game.server.world.step()
        game.deliver(TICK)
    assert sorted(log) == [(0, "left"), (1, "timed out"), (2, "removed")]
    for client in (silent, removed):
        with pytest.raises(net.DisconnectedError, match="dropped"):
            client.advance(TICK)

    game.clients[:] = [net.Client(flat_world(), net.Terms(WALKER), timeout=5)]
    game.join()
    assert game.real.id == 0 and game.real.position.x == 0 and game.real.velocity == (0, 0, 0)
    game.down[0].loss = 1
    with pytest.raises(net.DisconnectedError, match="not been heard for 5 s"):
        game.run(320)


def test_callbacks_may_remove_players_or_fail():
    def end_the_match(*_):
        for peer in game.server.players:
            game.server.remove(peer, "the match\x1b is over")

    game = Game(count=3, on_leave=end_the_match)
    game.server.characters.despawn(np.array([True, True, False]))
    game.server.world.step()
    game.deliver(1.0)
    with pytest.raises(net.DisconnectedError, match=r"\(the match is over\)"):
        game.clients[2].advance(TICK)

    game.server.on_join, game.clients[:] = (
        lambda *_: 1 / 0,
        [net.Client(flat_world(), game.server.terms)],
    )
    with pytest.raises(ZeroDivisionError):
        game.join()
    assert not game.server.players


def test_a_hello_that_was_held_up_does_not_undo_a_removal():
    server, client = net.Server(flat_world()), net.Client(flat_world())
    client.advance(TICK)
    (hello,) = client.outgoing()
    server.receive("ada", hello)
    server.remove("ada", "banned")
    for _ in range(60):
        server.world.step()
        server.receive("ada", hello)
    assert not server.players


def test_the_same_peer_can_leave_and_join_again_at_once():
    game = Game(link=BAD)
    for _ in range(10):
        game.hero.jump()
        game.run(90)
        game.client.leave()
        game.deliver(0)
        game.clients[0] = game.client = net.Client(flat_world(), game.server.terms)
        game.hero = game.client.hero
        game.join()
        game.run(20)
    assert game.jumps() == [10, 10]


def test_other_root_motion_is_refused():
    slow, fast = (StateMachine([State("go", straight(speed))]) for speed in (1, 1.01))
    server = net.Server(flat_world(), net.Terms(machine=slow))
    with pytest.raises(net.DisconnectedError, match="other animation"):
        Network(server, [net.Client(flat_world(), net.Terms(machine=fast))]).join()


def test_misuse_is_named():
    world = flat_world()
    saved, server, client = world.snapshot(), net.Server(world), net.Client(flat_world())
    for reason, misuse in {
        "already has a Server": lambda: net.Server(world),
        "world of its own": lambda: net.Client(world),
        "must be bytes": lambda: server.receive(0, "hello"),
        "an ability is a function": lambda: net.Terms(abilities={"dash": 3}),
        "unknown action 'fly'": lambda: net.Terms(abilities={"up": net.Ability("fly")}),
        "a client cannot add a platform": lambda: client.world.add_platform(SLAB),
        "is not one of this server's players": lambda: server.seen_by("nobody"),
        "settings must be a Settings": lambda: net.Terms("arcade"),
        "start": lambda: net.Server(flat_world(), start=(0, 0)),
        "does not have this server's seats": lambda: world.restore(saved),
    }.items():
        with pytest.raises(fw.InputError, match=reason):
            misuse()


def test_netsim_reports_and_repeats(footwork, tmp_path):
    link = "--latency", 100, "--jitter", 30, "--loss", 0.1, "--clients", 3, "--seconds", 4
    first, second = (json.loads(footwork("netsim", *link, "--json")[1]) for _ in range(2))
    assert first == second and first["final_error"] < 1e-6 and first["round_trip_ms"] > 180
    assert 0 < first["bytes_up_per_second"] < first["bytes_down_per_second"] < 15_000

    code, out, _ = footwork("netsim", "--loss", 0.8, "--clients", 2, "--plot", "net.png")
    assert code == 0 and "corrections  0," not in out and (tmp_path / "net.png").stat().st_size
    code, _, errors = footwork("netsim", "--loss", 10)
    assert code == 2 and "fraction" in errors


def test_netsim_runs_over_quic_and_repeats(footwork):
    link = "--loss", 0.1, "--clients", 3, "--seconds", 4, "--json"
    first, second = (json.loads(footwork("netsim", "--quic", *link)[1]) for _ in range(2))
    assert first == second and first["corrections"] == 0 and first["final_error"] == 0
    # Each of the 60 packets a second has at least a header of 11 bytes and a tag of 16.
    assert first["link_bytes_up_per_second"] > first["bytes_up_per_second"] + 60 * 27
    bare = json.loads(footwork("netsim", *link)[1])
    assert bare["link_bytes_up_per_second"] == bare["bytes_up_per_second"]
    code, _, errors = footwork("netsim", "--bandwidth", 0)
    assert code == 2 and "--bandwidth" in errors


def test_netsim_predicts_its_restarts_on_a_real_level(footwork, data):
    level = data / "levels" / "recast_nav_test.obj"
    summary = json.loads(footwork("netsim", level, "--seconds", 20, "--json")[1])
    assert summary["corrections"] == 0 and summary["final_error"] == 0
