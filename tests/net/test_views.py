"""Views as differences and by priority; looking back; abilities' arguments; coming back."""

import numpy as np
import pytest
from hypothesis import given
from networking import BAD, CRATE, TICK, WALKER, Game, QuicGame, flat_world, input_message
from properties import SEEDS, examples
from pytest import approx
from scenes import X, Y, Z, box

import footwork as fw
from footwork import net
from footwork.animation import Animator, mannequin
from footwork.net import messages


def circle(game, crowd, ticks, each_tick=lambda: None):
    """Each walks round a small circle of its own, so that all its numbers keep changing."""
    for _ in range(ticks):
        angles = game.server.world.time * 1.5 + np.arange(len(crowd))
        crowd.move(np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)]))
        game.run(1)
        each_tick()


def errors(game, crowd, past):
    """Of those that are shown, against where each truly was at the moment that is shown."""
    moment, client = game.client._others.moment, game.client
    earlier, later = past[int(moment)], past[int(moment) + 1]
    truly, rows = earlier + (later - earlier) * (moment % 1), client.other_ids >= 0
    shown = np.full((len(crowd), 3), np.nan)
    shown[client.other_ids[rows] - crowd.ids[0]] = client.others.positions[rows]
    return np.linalg.norm(shown - truly, axis=1)


def watched(game, crowd, ticks):
    past, found = {}, []

    def look():
        past[game.server.world.tick] = crowd.positions
        if len(past) > 60:
            found.append(errors(game, crowd, past))

    circle(game, crowd, ticks + 60, look)
    return np.array(found)


@pytest.mark.parametrize("link", [None, BAD])
def test_thirty_two_walkers_take_under_11_kb_a_second_and_are_shown_where_they_were(link):
    game = Game(terms=net.Terms(WALKER, machine=mannequin()), link=link)
    crowd = game.server.world.spawn_many(
        np.random.default_rng(0).uniform(-30, 30, (32, 3)) * (X + Z)
    )
    Animator(crowd), circle(game, crowd, 60)
    sent = game.server.stats.bytes_sent
    found = watched(game, crowd, 300)
    assert (game.server.stats.bytes_sent - sent) / 6 < 11_000
    assert np.median(found) < 0.004 and np.percentile(found, 99) < 0.03


def test_with_too_little_room_the_near_go_first_and_none_starves_or_vanishes():
    game, sizes = Game(view_bytes=256), []
    crowd = game.server.world.spawn_many(np.outer(np.geomspace(2, 50, 32), X))
    game.intercept(game.down[0], lambda message: sizes.append(len(message)) or [message])
    circle(game, crowd, 60)
    found = watched(game, crowd, 240)
    assert 240 < max(sizes) <= 256 + 14 and not np.isnan(found).any()
    near, far = found[:, :8].mean(), found[:, -8:].mean()
    trails = game.client._others._puppets["trail"][game.client.other_ids >= 0]
    gaps = np.diff(np.sort(trails["ticks"]["value"])[:, -10:])
    assert near < far / 5 and gaps.max() * TICK < 1


@pytest.mark.parametrize("count", [95, 128, 129, 300])
def test_any_number_of_moving_platforms_are_followed_the_nearest_first(count):
    game = Game()
    rafts = [
        game.server.world.add_platform(box((0, 0, 0), (1, 1, 1)), (3 + row, 0, 9))
        for row in range(count)
    ]
    game.run(90)
    for tick in range(90):
        for row, raft in enumerate(rafts):
            raft.move_to((3 + row, tick / 60, 9))
        game.run(1)
    heights = np.array([each.position.y for each in game.client.world.platforms])
    assert heights[:90] == approx(heights[0], abs=0.001) and heights[0] > rafts[0].position.y
    game.run(90)
    assert [each.position for each in game.client.world.platforms] == [r.position for r in rafts]


class TestLookingBack:
    def shooting(self, link, **options):
        self.hits = []

        def on_use(peer, name, origin, aim):
            seen, world = game.server.seen_by(peer), game.server.world
            self.hits.append(
                [each.raycast(origin, aim, ignore=game.real) for each in (seen, world)]
            )

        shot = net.Ability(takes=[fw.Vec3, fw.Vec3])
        game = Game(terms=net.Terms(WALKER, abilities={"shoot": shot}), link=link, **options)
        game.server.on_use = on_use
        return game

    @examples(3)
    @given(SEEDS)
    def test_a_shot_hits_a_runner_where_it_was_drawn_at_any_latency_and_frame_rate(self, seed):
        random = np.random.default_rng(seed)
        game = self.shooting({"latency": random.uniform(0, 0.25), "jitter": 0.02, "seed": seed})
        runner, expected = game.server.world.spawn((-9, 0, 9), fw.Settings("instant")), []
        for frame in range(240):
            seconds = random.uniform(0.005, 0.03)
            runner.move(X), game.client.advance(seconds), game.server.world.advance(seconds)
            game.deliver(seconds)
            if frame % 20 == 0 and 60 <= frame <= 160:
                middle = game.client.character(runner.id).draw_position + Y
                game.client.use("shoot", middle - 9 * Z, Z)
                expected.append(9 - runner.radius)
        assert all(seen.character is runner and not now for seen, now in self.hits)
        assert [seen.distance for seen, _ in self.hits] == approx(expected, abs=0.003)

    def test_so_does_one_at_a_prop_and_nothing_is_changed(self):
        game = self.shooting(None)
        crate = game.server.world.add_prop(CRATE, (-9, 0, 20), friction=0)
        crate.velocity = 6 * X
        game.run(60)
        edge = game.client.world.props[0].draw_position + (0.48, 0.5, -9)
        for offset in (0, 0.04):
            game.client.use("shoot", edge + offset * X, Z)
            game.run(1)
            edge += crate.velocity * TICK
        game.run(30)
        assert [bool(seen) for seen, _ in self.hits] == [True, False] and not self.hits[0][1]
        before = game.server.world.snapshot()
        assert game.server.seen_by(0).overlap(crate.position - 3 * X, 0.1).piece is crate
        assert game.server.world.snapshot() == before
        assert game.server.world.overlap(crate.position + 0.1 * Y, 0.1).piece is crate

    def test_it_sees_nobody_who_was_hidden_and_goes_back_a_second_at_most(self):
        game = Game(count=1, link={"latency": 0.7}, client={"history": 600})
        runner, ghost = game.server.world.spawn_many([(0, 0, 9), (0, 0, -9)], WALKER)
        game.server.set_visible(ghost, False, 0)
        for _ in range(240):
            runner.move(X), game.run(1)
        seen = game.server.seen_by(0)
        assert [*seen.near((0, 0, 0), 99)] == [game.real, runner]
        assert game.server.world.time - seen.moment == approx(1, abs=2 * TICK)
        assert [*seen.near(runner.position - 3 * X + Y, 0)] == [runner]


class TestArguments:
    def game(self, **options):
        self.used = []

        def lunge(hero, target, speed):
            hero.add_move(fw.Dash((target.position - hero.position).unit() * speed, 0.2))

        def is_fair(hero, target, speed):
            return speed <= 10 and (target.position - hero.position).length() < 6

        abilities = {
            "all": net.Ability(takes=[bool, int, float, fw.Vec3, fw.Prop | None]),
            "blink": net.Ability(lambda hero, to: hero.teleport(to), takes=[fw.Vec3]),
            "lunge": net.Ability(lunge, takes=[fw.Character, float], when=is_fair),
        }
        terms = net.Terms(WALKER, abilities=abilities)
        return Game(terms=terms, on_use=lambda *given: self.used.append(given), **options)

    @pytest.mark.parametrize("link", [None, BAD])
    def test_they_arrive_exactly_and_in_order_and_are_predicted(self, link):
        game = self.game(link=link)
        crate = game.server.world.add_prop(CRATE, (-9, 0, 0))
        game.run(90)
        sent = [
            (n % 2 == 0, -n, n / 3, fw.Vec3(n, 0.1, 1e7), crate if n % 3 else None)
            for n in range(7)
        ]
        for *values, prop in sent:
            game.client.use("all", *values, prop and game.client.world.props[0])
        game.client.use("blink", (1 / 3, 0, 5))
        game.run(8)
        assert game.hero.position.x == 1 / 3 != game.real.position.x
        before = game.run(90) is None or game.client.stats.bytes_sent
        assert self.used == [*((0, "all", *each) for each in sent), (0, "blink", (1 / 3, 0, 5))]
        game.run(60)
        assert game.client.stats.corrections == 0 and game.client.stats.bytes_sent - before < 800

    def test_they_come_with_a_command_that_was_held_up(self):
        game = self.game()
        game.up[0].loss = 1
        game.client.use("blink", X), game.client.use("blink", 2 * X)
        game.run(12)
        game.up[0].loss = 0
        game.run(60)
        assert [each[2].x for each in self.used] == [1, 2] and game.disagreements() == [0]

    def test_the_server_refuses_a_target_that_is_unfair_hidden_or_gone(self):
        game = self.game()
        near, far, hidden, gone = game.server.world.spawn_many([3 * X, 9 * X, 3 * Z, -3 * Z])
        game.run(60)
        for target, speed in (far, 5), (near, 11), (hidden, 5), (gone, 5), (near, 5):
            game.client.use("lunge", game.client.character(target.id), speed)
        game.server.set_visible(hidden, False, 0), gone.despawn()
        game.run(90)
        assert self.used == [(0, "lunge", near, 5)] and game.disagreements() == [0]

    @pytest.mark.parametrize(
        "numbers", [(np.nan, 0, 0), (np.inf, 0, 0), (1e300, 0, 0), (1, 2), (4, 0, 0)]
    )
    def test_it_checks_what_a_client_makes_up(self, numbers, caplog):
        """Written from the description in net/arguments.py."""
        game = self.game()
        game.up[0].loss, tick = 1, game.server.world.tick + 12
        content, blink = np.array(numbers, float).tobytes(), len(game.server.world.buttons) + 1
        use = tick.to_bytes(2, "little") + b"\1" + bytes(4) + bytes([len(content)]) + content
        game.server.receive(0, b"\x28\1" + use + input_message(tick, (0, 0, 0), 0, 1, blink))
        game.run(30)
        assert game.real.position.x == 4 * (numbers[0] == 4) and not caplog.text

    def test_misuse_is_named(self):
        client = self.game().client
        for reason, misuse in {
            "takes 1 arguments, not 0": lambda: client.use("blink"),
            "argument 1 must be three numbers": lambda: client.use("blink", 3),
            "argument 1 must be a Character": lambda: client.use("lunge", None, 1),
            "not in this client's world": lambda: client.use("lunge", flat_world().spawn(X), 1),
            "an ability takes bool, int": lambda: net.Ability(takes=[str]),
            "also with `| None`; not": lambda: net.Ability(takes=[float | None]),
            "can take 64 bytes, and these take 72": lambda: net.Ability(takes=[fw.Vec3] * 3),
        }.items():
            with pytest.raises(fw.InputError, match=reason):
                misuse()


class TestComingBack:
    def move(self, game, address):
        """The first client's messages now come from there, and reach it only there."""
        receive, outgoing = net.Server.receive, net.Server.outgoing
        game.server.receive = lambda peer, m: receive(
            game.server, address if peer == 0 else peer, m
        )
        game.server.outgoing = lambda: [
            (0 if peer == address else peer, message)
            for peer, message in outgoing(game.server)
            if peer not in {0, "cafe"} - {address}
        ]

    @pytest.mark.parametrize("kind", [Game, QuicGame])
    def test_after_ten_seconds_it_has_its_character_and_all_that_it_missed(self, kind):
        log = []
        game = kind(link=BAD, on_leave=lambda *given: log.append(given))
        game.run(60, X)
        real, game.up[0].loss, game.down[0].loss = game.real, 1, 1
        game.client.send(b"up"), game.server.send(0, b"down")
        game.server.world.add_static(box((5, 0, 5), (6, 1, 6)), name="new")
        game.run(600, Z)
        assert game.client.silence > 9.8
        game.up[0].loss = game.down[0].loss = 0.1
        game.run(150)
        assert game.real is real and not log and game.disagreements() == [0]
        assert (game.client.messages(), game.server.messages()) == ([b"down"], [(0, b"up")])
        assert game.client.world.piece("new") and real.position.x == approx(3, abs=0.8)

    def test_from_a_new_address_it_keeps_its_character_and_its_name_on_the_server(self):
        game, hellos = Game(seats=2, link=BAD), []
        game.intercept(game.up[0], lambda m: hellos.extend([m] * (m[0] == 0x20)) or [m])
        for address in ("cafe", "train"):
            self.move(game, address)
            game.client.send(address.encode())
            game.run(120, X)
        game.run(60)
        assert game.server.messages() == [(0, b"cafe"), (0, b"train")]
        assert list(game.server.players) == [0] and game.disagreements() == [0]
        assert game.real.position.x > 6

        net.Server.receive(game.server, "cafe", hellos[0])  # One that was held up changes nothing.
        newcomer = net.Client(flat_world(), game.server.terms)
        newcomer.advance(TICK)
        net.Server.receive(game.server, 0, *newcomer.outgoing())
        assert list(game.server.players) == [0, (0, 2)]
        assert game.server._seating.by_peer[0].address == "train"

    def test_another_client_cannot_take_it_and_one_that_is_too_late_is_told(self):
        game = Game(seats=2, timeout=2)
        thief = net.Client(flat_world(), game.server.terms)
        thief._mail._session, thief._mail.id = game.client._mail._session, 0
        game.server.receive("thief", *thief._mail.hellos(""))
        assert game.server.outgoing()[0][1][0] % 16 == messages.REFUSAL
        game.up[0].loss = game.down[0].loss = 1
        for _ in range(180):
            game.run_a_tick()
        self.move(game, "cafe")
        game.up[0].loss = game.down[0].loss = 0
        with pytest.raises(net.DisconnectedError, match="away for too long"):
            for _ in range(60):
                game.run_a_tick()

    def test_in_a_full_game_one_who_is_silent_gives_way(self):
        game = Game()
        game.up[0].loss = 1
        game.run(120)
        with pytest.raises(net.DisconnectedError, match="full"):
            game.admit()
        game.clients.pop(), game.run(90)
        game.down[0].loss = 1
        game.clients.append(net.Client(flat_world(), game.server.terms)), game.join()
        assert list(game.server.players) == [1]
