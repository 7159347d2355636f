"""Each tutorial's steps are put together as its reader would, and must do what the page says."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from windows import Window

import footwork as fw
from footwork.animation import Clip, mannequin_clips
from footwork.matching import Database

TUTORIALS = Path(__file__).parents[2] / "docs" / "tutorials"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    text = (TUTORIALS / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def written(page, file):
    Path(file).write_text("\n".join(blocks(page, "python")), "utf-8")
    return file


def followed(page):
    return SimpleNamespace(**runpy.run_path(written(page, "steps.py")))


def test_every_tutorial_with_steps_is_followed_here():
    pages = [page.name for page in TUTORIALS.glob("*.md") if blocks(page.name, "python")]
    assert [name for name in pages if f'followed("{name}")' not in Path(__file__).read_text()] == []


def test_the_first_game_has_a_coin_a_door_and_a_guard_who_restarts_it(capsys):
    game, seen = followed("first-game.md"), set()
    for _ in range(600):
        game.hero.move((game.crate.position.x < 2, 0, 0))
        events = game.world.advance(1 / 60)
        for rule in game.rules:
            rule(events)
        seen.add((game.hero.data["coins"], game.door.stop, game.guard.position.x < 6))
        if game.world.tick == 0:
            break
    assert capsys.readouterr().out == "Coins: 1\nTry again!\n" and (1, 1, True) in seen
    assert (game.hero.position, game.hero.data, game.door.stop) == ((-6, -3, 0), {"coins": 0}, 0)
    assert [piece.name for piece in game.world.pieces].count("coin") == 3


def test_the_first_games_window_is_played_with_the_keys(screen):
    written("first-game.md", "game.py")
    Path("window.py").write_text(blocks("first-game.md", "py")[0], "utf-8")
    with Window(screen, "window.py") as window:
        window.wait_for("pipe types")
        window.focus()
        window.do("keydown", "w")
        assert window.wait_for("Coins") == "Coins: 1"


def test_the_crowd_study_repeats_and_finds_the_flow_of_real_people(capsys):
    study = followed("crowd-study.md")
    assert "Repeatable: True" in capsys.readouterr().out and Path("flow.png").exists()
    assert len(study.detours) == 1000 and study.detours.min() >= 1.2
    assert [flow / width for width, flow in study.flows.items()] == approx([1.9] * 3, rel=0.15)
    assert study.straight < 0.5 and study.expert > 0.95


def test_the_exported_shot_climbs_the_stairs():
    Database.bake([mannequin_clips()[name] for name in ("idle", "walk", "run")]).save("hero.npz")
    fw.Settings("realistic").save("walk.toml")
    followed("capture-to-character.md")
    hips = Clip.load("shot.glb").positions[:, 0]
    assert hips[-1] - hips[0] == approx(np.array([6, 1.4, 0]), abs=0.2)
