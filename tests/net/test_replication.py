"""Names, data, models, the scene and saves, as they reach clients early and late."""

import random

import numpy as np
import pytest
from networking import BAD, CRATE, FLAT, TICK, WALKER, Game, QuicGame, flat_world
from pytest import approx
from rigs import derived
from scenes import X, Y, Z, box

import footwork as fw
from footwork import net
from footwork.animation import Animator, mannequin

SLAB = box((-2, -0.2, -2), (2, 0, 2))


def scene_of(world):
    return (
        [
            (
                p.id,
                p.name,
                p.kind,
                p.layer,
                p.position,
                p.rotation,
                p.data,
                p.shape.triangles.tolist(),
            )
            for p in world.pieces
        ],
        world.gravity,
        world.gravity_fields,
    )


class TestLabels:
    def test_names_and_data_reach_those_who_see_them_early_or_late(self):
        game = Game(seats=2, link=BAD, on_join=lambda peer, hero: setattr(hero, "name", f"p{peer}"))
        knight = game.server.world.spawn((3, 0, 0), name="knight")
        knight.data |= {"health": 80, "bag": [{"key": fw.Vec3(1, 2, 3)}], "_plan": object()}
        game.real.data["score"] = 1
        for _ in range(60):
            game.run(1)
            if seen := game.client.character(knight.id):
                assert seen.name == "knight"  # It is never shown without its label.
        knight.data["bag"][0]["key"] = None
        del knight.data["health"]
        late = game.admit(**BAD)
        game.run(60)
        for client in game.clients:
            assert client.world.character("knight").data == {"bag": [{"key": None}]}
        assert (game.hero.name, game.hero.data, late.hero.name) == ("p0", {"score": 1}, "p1")
        assert late.character(0).data == {"score": 1} and game.client.character(1).data == {}

    def test_rows_and_seats_that_are_used_again_keep_nothing_of_the_last(self):
        game, world = Game(on_join=lambda _, hero: hero.data.setdefault("lives", 3)), None
        world = game.server.world
        for number in range(70):
            named = world.spawn((3, 0, 0), name=f"n{number}" * (number % 2))
            game.run(20)
            assert game.client.character(named.id).name == named.name
            named.despawn()
        assert len(game.client._others._labels) <= 2
        game.real.name, game.real.data["secret"] = "ada", 1
        game.server.remove(0)
        game.clients[0] = game.client = net.Client(flat_world(), game.server.terms)
        game.join(), game.run(30)
        assert (game.client.hero.name, game.client.hero.data) == ("", {"lives": 3})

    def test_the_server_chooses_what_each_is_shown(self):
        def shown(peer, character):
            is_a_friend = game.server.players[peer].data.get("team") == character.data.get("team")
            return character.data if is_a_friend else {"team": character.data.get("team")}

        game, wire = Game(count=3), []
        game.server.shown = shown
        game.intercept(game.down[2], lambda message: wire.append(message) or [message])
        for peer, hero in game.server.players.items():
            hero.data |= {"team": peer // 2, "hand": f"ace of {peer}"}
        game.run(30)
        assert game.clients[1].character(0).data == {"team": 0, "hand": "ace of 0"}
        assert game.clients[2].character(0).data == {"team": 0}
        assert b"ace of 2" in b"".join(wire) and b"ace of 0" not in b"".join(wire)
        game.server.players[2].data["team"] = 0
        game.run(30)
        assert game.clients[2].character(0).data["hand"] == "ace of 0"

        game.server.set_visible(game.real, False, peer=1)
        game.run(30)
        assert not game.clients[1].character(0) and game.clients[2].character(0)
        game.server.set_visible(game.real, False)
        game.run(30)
        assert not game.clients[2].character(0) and game.clients[2].character(1)
        game.server.set_visible(game.real, True)
        game.run(30)
        assert game.clients[1].character(0).data["team"] == 0 and game.clients[2].character(0)

    def test_what_is_shown_follows_private_keys_and_is_not_sent_again_unchanged(self):
        def shown(peer, character):
            teams = (each.data.get("_team") for each in (game.server.players[peer], character))
            return character.data if len(set(teams)) == 1 else {}

        game, wire = Game(count=2), []
        game.server.shown, other = shown, game.server.players[1]
        other.data["plan"] = "ambush"
        for own, others, wanted in ((1, 1, ["plan"]), (2, 1, []), (2, 2, ["plan"])):
            game.real.data["_team"], other.data["_team"] = own, others
            game.run(30)
            assert list(game.client.character(1).data) == wanted
        game.intercept(game.down[0], lambda message: wire.append(message) or [message])
        for tick in range(30):
            game.real.data["_timer"] = other.data["_timer"] = tick
            game.run(1)
        assert wire and b"ambush" not in b"".join(wire)

    def test_an_id_that_goes_at_once_to_one_with_no_name_keeps_none(self):
        world = (game := Game()).server.world
        before = world.snapshot()
        world.spawn(3 * X, name="boss").data["health"] = 9
        game.run(30)
        world.restore(before)
        other = world.spawn(-3 * X)
        game.run(30)
        seen = game.client.character(other.id)
        assert (seen.name, seen.data) == ("", {})

    def test_data_that_cannot_be_sent_is_named_and_loses_no_other(self):
        game = Game()
        game.real.data["score"] = 7
        game.server.world.spawn((3, 0, 0), name="ogre").data["brain"] = lambda: 0
        with pytest.raises(fw.InputError, match=r"character 'ogre'.* a function.* begins with _"):
            game.run(3)
        del game.server.world.character("ogre").data["brain"]
        game.run(30)
        assert game.hero.data == {"score": 7}

    def test_a_piece_comes_with_its_data_even_after_an_error_in_that(self):
        game = Game(link=BAD)
        first, second = (game.server.world.add_prop(CRATE, (x, 0, 9)) for x in (0, 3))
        first.data["color"], second.data["color"] = "red", {1, 2}
        with pytest.raises(fw.InputError, match=r"piece 'prop'.* a set"):
            game.run(1)
        second.data["color"] = "blue"
        while not game.client.world.props:
            game.run(1)
        assert [each.data["color"] for each in game.client.world.props] == ["red", "blue"]


def test_each_has_its_own_model_and_settings_and_a_player_can_change_them():
    giant, rig = WALKER.replace(capsule={"height": 2.6}), derived(mannequin().skeleton, 1)[0]
    terms = net.Terms([WALKER, giant], models={"hero": mannequin(), "knight": rig})
    game = Game(terms=terms, seats=2, link=BAD)
    knight = game.server.world.spawn((3, 0, 0), giant)
    real = Animator(knight, terms.models["knight"])
    late = game.admit()
    row = late.other_ids.tolist().index(knight.id)
    assert late.other_models[row] == "knight" and late.others[row].height == 2.6
    assert late.others_animators["knight"].positions[row] == approx(real.positions, abs=0.05)
    assert (game.client.model, game.client.animator.skeleton) == ("hero", mannequin().skeleton)

    game.server.set_model(0, "knight")
    game.run(60, X)
    corrections = game.client.stats.corrections
    game.run(60, Z)
    assert game.client.animator.skeleton is rig and game.client.stats.corrections == corrections
    assert sorted(filter(None, late.other_models)) == ["knight", "knight"] and late.model == "hero"
    game.run(120)
    hips = game.server.animators["knight"].positions[0, rig.hips]
    assert game.client.animator.positions[rig.hips] == approx(hips, abs=0.05)
    with pytest.raises(fw.InputError, match="did you mean 'knight'"):
        game.server.set_model(0, "nkight")


def change_something(world, chance):
    place, pieces = (
        (chance.uniform(5, 30), chance.uniform(0, 3), chance.uniform(-9, 9)),
        world.pieces,
    )
    turn, other = fw.Quaternion.from_axis_angle(Y, chance.uniform(0, 360)), chance.choice(pieces)
    kit = fw.LevelBuilder().box((0, 0, 0), (1, chance.choice([1, 2]), 1), name="Block")
    kit = kit.platform(SLAB, (0, 4, 0), path=fw.Route([(0, 1, 0)], paused=True)).build()
    match chance.randrange(9):
        case 0:
            world.add_static(kit, place, turn, name="kit", layer=chance.choice("ab"))
        case 1:
            world.add_platform(SLAB, place, turn, name="raft").data["owner"] = (1, "a")
        case 2:
            world.add_prop(CRATE, (place[0], 0.2, place[2]), turn, mass=chance.uniform(1, 9))
        case 3:
            world.add_trigger(
                fw.SphereVolume(place, 1), on=other if other.kind == "static" else None
            )
        case 4 if other.id:
            other.remove()
        case 5 if other.name == "kit":
            other.set_solid("Block", chance.random() < 0.5)
        case 6 if other.name == "raft":
            other.teleport(place)
        case 7:
            other.data["hits"] = other.data.get("hits", 0) + 1
        case 8:
            world.gravity = (0, -chance.uniform(5, 15), 0)


@pytest.mark.parametrize(("kind", "seed"), [(Game, 0), (Game, 1), (QuicGame, 2)])
def test_any_history_of_a_scene_reaches_a_client_and_a_late_one(kind, seed):
    game, chance = kind(seats=2, link=BAD | {"seed": seed}), random.Random(seed)
    for _ in range(120):
        change_something(game.server.world, chance)
        game.run(chance.choice([0, 0, 1, 5]))
    game.admit(**BAD)
    game.run(240)
    rays = np.random.default_rng(seed).uniform((5, 9, -9), (30, 9, 9), (400, 3))
    real = game.server.world.raycast_many(rays, -Y)
    assert len(set(real.piece)) > 5
    for client in game.clients:
        assert scene_of(client.world) == scene_of(game.server.world) and not client.stats.invalid
        assert np.array_equal(client.world.raycast_many(rays, -Y).distance, real.distance)


def test_a_client_needs_only_the_level_and_keeps_what_it_has_set_up_alike():
    level = fw.LevelBuilder().triangles(FLAT.triangles).prop(CRATE, (9, 0, 0), name="own").build()

    def make_world():
        world = fw.World(level, threads=1)
        world.add_static(SLAB, (0, 5, 0), name="roof")
        return world

    game = Game(make_world, seats=2)
    roof = game.client.world.piece("roof")
    game.server.world.prop("own").remove()
    bare = game.admit(fw.World(level, threads=1, gravity=(0, -1, 0)))
    assert scene_of(bare.world) == scene_of(game.server.world) and roof.alive


def test_new_pieces_are_predicted_exactly_and_so_are_their_triggers():
    game, world = Game(), None
    world = game.server.world
    world.add_static(box((2, 0, -2), (9, 0.3, 2)))
    world.add_platform(SLAB, (11, 0.3, 0), path=fw.Route([(0, 0, 0.5)], speed=0.3))
    world.add_trigger(fw.SphereVolume((5, 1, 0), 0.3), name="coin")
    world.add_gravity(fw.DirectionalGravity((0, -3, 0), fw.BoxVolume((6, 0, -9), (8, 9, 9))))
    game.server.send(0, b"built")
    while not game.client.messages():
        game.run(1)
    assert len(game.client.world.pieces) == 4  # They come before what was sent after them.
    game.run(30)
    corrections = game.client.stats.corrections
    game.run(220, X), game.run(60)
    assert game.real.floor.platform and game.client.stats.corrections == corrections
    assert [e.object for e in game.predicted if e.kind == "enter"] == ["coin"]


@pytest.mark.parametrize("link", [None, BAD])
def test_a_called_lift_is_exact_once_it_is_known_and_is_drawn_without_a_jump(link):
    game, route = Game(start=(0, 0.3, 0), link=link), fw.Route([(0, 6, 0)], speed=2, paused=True)
    lift = game.server.world.add_platform(SLAB, (0, 0.2, 0), path=route, name="lift")
    game.real.teleport((0, 0.21, 0))
    game.run(60)
    shown, corrections, drawn = (
        game.client.world.platform("lift"),
        game.client.stats.corrections,
        [],
    )
    lift.go_to(1)
    for _ in range(240):
        game.run(1)
        drawn.append((shown.draw_position.y, game.hero.draw_position.y))
    assert shown.position == lift.position and shown.stop == 1 and game.disagreements() == [0]
    assert game.client.stats.corrections - corrections <= (8 if link else 1)
    steps = np.diff(drawn, axis=0)
    assert steps.min() > -0.005 and steps.max() < 0.16 and np.ptp(np.diff(drawn)) < 0.03


def test_a_door_that_halts_for_someone_halts_for_the_client_too():
    game, route = Game(), fw.Route([(6, 0, 0)], speed=2, halts=True)
    door = game.server.world.add_platform(box((0, 0, -1), (0.2, 2, 1)), (0, 0, 5), path=route)
    blocker = game.server.world.spawn((door.position.x + 1.5, 0, 5))
    game.run(90)
    shown, sent = game.client.world.platforms[0], game.server.stats.bytes_sent
    game.run(60)
    assert shown.position == door.position and game.server.stats.bytes_sent - sent < 1000
    blocker.despawn()
    game.run(60)
    tick, position = game.client.world.tick, shown.position
    game.run(tick - game.server.world.tick)
    assert door.position == position and door.velocity.length() > 1


def test_a_new_platform_with_a_function_is_followed_as_if_moved_by_hand():
    game = Game()
    raft = game.server.world.add_platform(SLAB, path=lambda tick: (tick * TICK, 1, 9))
    game.run(60)
    assert game.client.world.platforms[0].position.x == approx(game.client.world.time, abs=1e-3)
    assert raft.position.x < game.client.world.time


class TestLoading:
    def played(self, kind=Game):
        def on_join(peer, hero):
            hero.name, hero.data["score"] = f"p{peer}", 0

        game = kind(seats=3, link=BAD, on_join=on_join)
        world = game.server.world
        world.add_platform(SLAB, (0, 3, 9), path=fw.Route([(9, 0, 0)]), name="ferry")
        world.add_prop(CRATE, (9, 0, 0), name="crate")
        world.add_static(box((20, 0, -1), (21, 2, 1)), name="wall")
        world.spawn((0, 0, 4), name="ogre").data["health"] = 9
        game.run(60, X)
        game.real.data["score"] = 5
        return game, world

    def spoil(self, game):
        world = game.server.world
        world.piece("wall").remove(), world.character("ogre").despawn()
        world.add_prop(CRATE, (9, 0, 5), name="other"), world.prop("crate").add_impulse(90 * X)
        world.spawn((0, 0, 6), name="imp")
        game.real.data["score"], world.gravity = 8, (0, -3, 0)
        game.run(200, -Z)

    @pytest.mark.parametrize(
        ("kind", "how"), [(Game, "file"), (QuicGame, "file"), (Game, "snapshot")]
    )
    def test_all_go_back_while_the_clients_stay(self, kind, how, tmp_path):
        (game, world), path = self.played(kind), tmp_path / "slot.save"
        game.run(30)
        saved, ferry = world.save(path) or world.snapshot(), world.platform("ferry")
        tick, position = world.tick, game.real.position
        self.spoil(game)
        late = game.admit(**BAD)
        game.server.players[1].teleport((5, 0, 5))
        game.server.load(path) if how == "file" else world.restore(saved)
        assert (world.tick, game.real.position, ferry.alive) == (tick, position, True)
        game.run(90)
        for client in game.clients:
            there = client.world.platform("ferry").position
            assert (
                scene_of(client.world)[1:] == scene_of(world)[1:] and not client.stats.clock_jumps
            )
            assert scene_of(client.world)[0][2:] == scene_of(world)[0][2:]
            assert client.world.character("ogre").data == {"health": 9}
            assert sorted(e.name for e in client.others if e.alive)[0] == "ogre"
            game.run(client.world.tick - world.tick)
            assert ferry.position == there
        assert game.hero.data == {"score": 5} and game.hero.position == game.real.position
        assert late.hero.position.length() < 0.02 and late.hero.name == "p1"
        corrections = game.client.stats.corrections
        game.run(90, Z)
        assert game.client.stats.corrections == corrections and game.disagreements() == [0, 0]

    @pytest.mark.parametrize("kind", ["add_prop", "add_static"])
    def test_a_piece_comes_back_with_its_parent_when_only_that_differs(self, kind):
        world = (game := Game()).server.world
        start, tries = world.snapshot(), []
        for x in (5, -5):
            world.restore(start)
            parent = getattr(world, kind)(CRATE if kind == "add_prop" else SLAB, (x, 0, 9))
            world.add_trigger(fw.SphereVolume((0, 0, 0), 1), "pickup", on=parent)
            tries.append(world.snapshot())
            game.run(30)
        world.restore(tries[0])
        game.run(60)
        assert [piece.id for piece in game.client.world.pieces] == [0, 1, 2]
        assert game.client.world.piece("pickup").position == approx((5, 0, 9), abs=0.01)

    def test_one_who_is_hidden_comes_back_hidden_and_its_id_hides_no_other(self, tmp_path):
        world = (game := Game()).server.world
        start, spy = world.snapshot(), world.spawn(3 * X)
        game.server.set_visible(spy, False)
        world.save(tmp_path / "spy.save"), spy.despawn()
        for _ in range(200):
            world.spawn(6 * X).despawn(), game.run(1)
        game.server.set_visible(world.spawn(5 * X), False)
        game.server.load(tmp_path / "spy.save")
        game.run(30)
        assert world.character(spy.id).alive and not game.client.others.alive.any()
        world.restore(start)
        ogre = world.spawn(3 * X)
        game.run(30)
        assert ogre.id == spy.id and game.client.character(ogre.id)

    def test_nothing_is_kept_of_the_hidden_who_are_gone(self):
        world, sizes = (game := Game()).server.world, []
        for _ in range(3):
            for ghost in (ghosts := world.spawn_many(np.tile(3 * X, (500, 1)))):
                game.server.set_visible(ghost, False, 0)
            game.run(3), ghosts.despawn(), game.run(3)
            kept = vars(game.server._view_writer.hiding).values()
            sizes.append(sum(len(each) for each in kept if isinstance(each, set | list | dict)))
        assert sizes == [0, 0, 0]

    def test_another_server_s_save_says_who_is_hidden_from_whom(self, tmp_path):
        def named(*names):
            count, everyone = len(names) - 1, {"seats": 4, "start": np.arange(4)[:, None] * X}
            return Game(count=count, **everyone, on_join=lambda i, c: setattr(c, "name", names[i]))

        def in_view(game):
            game.run(30)
            views = {c.hero.name: [o.name for o in c.others if o.alive] for c in game.clients}
            return {name: " ".join(sorted(view)) for name, view in views.items()}

        server = (first := named("ada", "bo", "cy", "")).server
        ghost, spy, _ = (server.world.spawn(3 * Z, name=n) for n in ("ghost", "spy", "ogre"))
        server.set_visible(ghost, False), server.set_visible(spy, False, 0)
        server.set_visible(server.players[2], False, 1)
        before = in_view(first)
        assert before == {"ada": "bo cy ogre", "bo": "ada ogre spy", "cy": "ada bo ogre spy"}
        server.world.save(tmp_path / "a")

        again = named("cy", "new", "bo", "late")
        again.server.load(tmp_path / "a")
        assert in_view(again) == {"cy": "bo new ogre spy", "new": "bo ogre", "bo": "new ogre spy"}
        again.server.on_join = lambda peer, _: again.server.resume(peer, "ada")
        again.admit()
        assert in_view(again)["ada"] == "bo cy new ogre"

        worlds = iter([flat_world(), fw.World.load(tmp_path / "a", FLAT, threads=1)])
        assert in_view(Game(worlds.__next__, start=-X))[""] == "ada bo cy ogre spy"

    def test_a_hero_does_not_glide_to_its_saved_place(self):
        start = (game := Game()).server.world.snapshot()
        game.run(60, X), game.run(60)
        away = game.hero.position.x
        game.server.world.restore(start)
        drawn = {(game.run(1), round(game.hero.draw_position.x / away, 2))[1] for _ in range(60)}
        assert away < 4 and drawn == {0, 1}

    def test_players_are_found_by_name_in_another_server_s_save(self, tmp_path):
        game, world = self.played()
        game.admit(), game.server.players[1].teleport((7, 0, 7)), game.run(1)
        world.save(tmp_path / "slot.save")
        again = Game(seats=3, on_join=lambda _, hero: setattr(hero, "name", "p1"))
        again.server.load(tmp_path / "slot.save")
        again.run(60)
        assert again.hero.position[::2] == (7, 7) and again.server.characters.alive.sum() == 1
        late = again.admit()
        assert again.server.resume(1, "p0") and not again.server.resume(1, "p1")
        again.run(60)
        assert late.hero.data == {"score": 5} and late.hero.position.x == approx(3, abs=0.5)

    def test_a_save_that_does_not_fit_changes_nothing(self, tmp_path):
        game, world = self.played()
        flat_world().save(tmp_path / "alone.save"), flat_world(tick_rate=30).save(tmp_path / "slow")
        before = world.snapshot()
        for name, reason in ("alone.save", "this server's seats"), ("slow", "tick_rate 30"):
            with pytest.raises(fw.InputError, match=reason):
                game.server.load(tmp_path / name)
        assert world.snapshot() == before
