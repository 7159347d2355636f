"""The co-op example, played by scripts over QUIC, and by keys in two windows."""

import ast
import json
import re
import signal
from pathlib import Path

import coop_game
import pytest
from courtyard import courtyard
from windows import Window

import footwork as fw
from footwork import net
from footwork.trials.netsim import QuicNetwork

SOURCE = Path(__file__).parents[2] / "examples" / "coop_game.py"
TO_THE_DOOR = [(0, 3.7), (1, 3.7), (6, 3.7), (5, 0), (7, -5), (8, 0), (12, 0)]
TO_THE_TOWER = [(14, 5), (22, 5), (22, 2.5), "jump", (22, -5), (16, -1), (17, 0.3), (23.4, 0)]
TO_THE_TOWER += ["punch", (26, 0), (27, -5), (28, 0), (31, 0), "ride", (34, 0)]


class Bot:
    """It sees only what its own client has. It fights whoever is near, and else goes its way."""

    def __init__(self, level, terms, name, way):
        self.client, self.way, self.heard = net.Client(fw.World(level, threads=1), terms), way, []
        self.client.send(name.encode())

    def play(self):
        client, hero = self.client, self.client.hero
        self.heard += client.messages()
        foes = [
            e for e in client.world.near(hero.position, 3) if not e.name and e.data.get("health")
        ]
        ways = [each.draw_position - hero.position for each in foes]
        if near := [way for way in ways if way.length() < 2.4 and abs(way.z) < 0.6]:
            if min(map(abs, near)) < 2.0:
                client.use("punch", min(near, key=abs))
        elif self.way[:1] == ["jump"]:
            hero.move((0, -1, 0))
            self.way = self.way[hero.position.y < 1.8 :]
            if hero.position.y < 1.8:
                hero.jump()
        elif self.way[:1] == ["punch"]:
            client.use("punch", (1, 0, 0))
            self.way = self.way[not client.world.raycast((23, 0, 4), (1, 0, 0), 2) :]
        elif self.way[:1] == ["ride"]:
            hero.move(((31, 0, 0) - hero.position).across(coop_game.UP))
            self.way = self.way[hero.position.z > 3.99 :]
        elif self.way:
            way = (fw.Vec3(*self.way[0], 0) - hero.position).across(coop_game.UP)
            hero.move(way * 1.5)
            self.way = self.way[way.length() < 0.3 :]


class Match:
    def __init__(self):
        self.level, self.terms = coop_game.castle(), coop_game.terms_for()
        self.rules, self.bots = coop_game.Rules(self.level, self.terms, coop_game.PLACES), []
        self.world, self.happened = self.rules.world, []
        self.network = QuicNetwork(self.rules.server, [])

    def admit(self, name, way):
        self.bots.append(bot := Bot(self.level, self.terms, name, way))
        self.network.clients.append(bot.client)
        for links in (self.network.up, self.network.down):
            links.append(net.Link(0.1, loss=0.1, seed=len(self.network.up) + len(links)))
        self.network.join()
        return bot

    def run(self, seconds, is_over=lambda: False):
        for _ in range(60 * seconds):
            for bot in self.bots:
                bot.play()
            events, _ = self.network.run_a_tick()
            self.happened += events
            self.rules.update(events)
            if is_over():
                return True
        return False

    def assert_that_all_agree(self):
        def summary(world):
            pieces = [(p.id, p.name, p.position, p.rotation, p.data) for p in world.pieces]
            return pieces, bool(world.raycast((23, 0, 4), (1, 0, 0), 2))

        for bot in self.bots:
            assert summary(bot.client.world) == summary(self.world)
            for each in filter(lambda each: each.alive, self.world.characters):
                seen = bot.client.character(each.id)
                assert (seen.name, seen.data) == (each.name, {"health": each.data["health"]})
                assert (seen.position - each.position).length() < 0.01 and seen.mode == each.mode


def test_two_play_it_to_the_end_on_a_bad_link_and_all_three_agree():
    match = Match()
    ada, board = match.admit("Ada", TO_THE_DOOR), match.rules.board
    assert match.run(20, lambda: not ada.way)
    bob = match.admit("Bob", [(8, 0), (13, 1), (16, 0.3)])
    ada.way = TO_THE_TOWER
    assert match.run(60, lambda: not board["coins"]), (ada.way, ada.client.hero, board)
    match.run(8)
    match.assert_that_all_agree()
    fallen = [enemy for enemy in match.rules.enemies if enemy.mode == "ragdoll"]
    assert board["score"] == 5 * 10 + 25 * len(fallen) and len(fallen) >= 2
    assert [each.stop for each in match.world.platforms] == [1, 1]
    assert match.world.prop("crate").position.x > 3.5 and len(match.world.props) == 3 + 5
    assert ada.heard[:2] == [b"Ada has joined", b"Checkpoint"] and bob.heard[0] == b"Bob has joined"
    assert ada.heard[-1] == bob.heard[-1] == b"You have found every coin!"
    assert {"jump", "step"} <= {
        e.kind for e in match.happened if e.character in match.rules.enemies.ids
    }


def test_when_all_are_down_all_go_back_to_the_checkpoint():
    match = Match()
    ada = match.admit("Ada", [*TO_THE_DOOR, (16, 0)])
    ada.client.use = lambda *_: None
    assert match.run(20, lambda: b"Checkpoint" in ada.heard)
    assert match.run(40, lambda: b"Back to the checkpoint" in ada.heard)
    modes = [event.mode for event in match.happened if event.character == ada.client.id]
    assert "ragdoll" in modes and (ada.client.hero.position - (12, 0, 0)).length() < 2
    assert ada.client.hero.data == {"health": 3} and match.rules.board["score"] == 10
    assert ada.client.world.platform("door").stop == 1


@pytest.mark.parametrize(("names", "health"), [(["Ada"], 3), (["Ada", "Bob"], 1)])
def test_a_fall_out_of_the_level_counts_as_going_down(names, health):
    match = Match()
    ada, *_ = (match.admit(name, []) for name in names)
    match.run(1)
    match.world.character(ada.client.id).teleport((0, 20, 0))
    match.run(9)
    hero = ada.client.hero
    assert hero.mode == "walk" and hero.position.length() < 2 and hero.data == {"health": health}
    assert (b"Back to the checkpoint" in ada.heard) == (len(names) == 1)


def test_it_is_short_and_uses_public_names_only():
    text = SOURCE.read_text()
    names = [e.attr for e in ast.walk(ast.parse(text)) if isinstance(e, ast.Attribute)]
    assert len(text.splitlines()) < 250
    assert [name for name in names if name.startswith("_")] == ["__init__"]


def test_the_tutorial_quotes_it():
    page = (SOURCE.parents[1] / "docs/tutorials/coop-game.md").read_text("utf-8")
    quoted = re.findall(r"```py\n(.*?)```", page, re.S)
    assert len(quoted) == 8 and [each for each in quoted if each not in SOURCE.read_text()] == []


@pytest.mark.parametrize("models", [False, pytest.param(True, marks=pytest.mark.soak)])
def test_two_windows_play_on_a_textured_level(screen, tmp_path, models, request):
    (tmp_path / "yard.gltf").write_text(json.dumps(courtyard()))
    given = SOURCE, "--level", "yard.gltf"
    if models:
        folder = request.getfixturevalue("data") / "characters"
        given += "--hero", folder / "mesh2motion_male.glb", "--enemy", folder / "kaykit_knight.glb"
    with Window(screen, *given, "--name", "Ada", cwd=tmp_path) as host:
        host.wait_for("Ada has joined")
        with Window(screen, *given, "--join", "--name", "Bob", cwd=tmp_path) as guest:
            guest.wait_for("Bob has joined"), host.wait_for("Bob has joined")
            host.process.send_signal(signal.SIGINT)
            guest.wait_for("it has closed")
            assert guest.process.wait(60) == 1
