import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from matching_scenes import mannequin_database, on_the_flat, push
from pytest import approx

import footwork as fw
from footwork.animation import Animator
from footwork.animation.baked import FootKey, Key, column_of
from footwork.animation.given import Given
from footwork.jit import Table, kernel
from footwork.jit.lanes import Single
from footwork.matching import Following, LearnedMatcher, LearnedModel, inference, networks, train
from footwork.trials.steering import steer

TINY = {"latent": 16, "width": 64, "device": "cpu"}

run_network, decompress = kernel(networks.run), kernel(inference.decompress)


@pytest.fixture(scope="module")
def model(accad):
    return train(accad, steps=1000, **TINY)


def through(driver, name, inputs):
    scratch = networks.new_scratch(driver._scratch_size)
    scratch.now.values.array["value"][: len(inputs)] = inputs
    run_network(getattr(driver._packed, name), scratch)
    return scratch.now.values.array["value"][: len(driver.model._networks[name][-1][1])].copy()


def test_a_tiny_model_learns(accad, model):
    before, after = train(accad, steps=1, **TINY).errors["held_out"], model.errors["held_out"]
    assert all(after[name] < before[name] / 2 for name in before)
    assert after["decompressor"] < 0.02 and after["projector"] < 0.04


def test_inference_is_the_networks_own_sums(model):
    driver = LearnedMatcher(model)
    for name, layers in model._networks.items():
        values = inputs = np.random.default_rng(0).normal(size=len(layers[0][0]))
        for matrix, bias in layers:
            outputs = values @ matrix + bias
            values = np.maximum(outputs, 0)
        assert through(driver, name, inputs) == approx(outputs, rel=1e-4, abs=1e-4)


def test_the_reported_error_is_that_of_the_poses_that_are_played(accad, model):
    driver, joints, errors = LearnedMatcher(model), len(model.skeleton), []
    given = Given.new(joints=joints, keys=Table(Key, joints), feet=Table(FootKey, 2))
    for frame in np.flatnonzero(accad.searchable())[::5].tolist():
        take, time = accad.locate(frame)
        if take.name.removesuffix(" mirrored") in model.held_out_takes:
            code = through(driver, "projector", accad.scaled(accad.values[[frame]])[0])
            decompress(
                driver._packed,
                column_of(Single, code),
                networks.new_scratch(driver._scratch_size),
                given,
                0,
            )
            keys, row = given.keys.array, round(time * 60)
            played = model.skeleton._posed(keys["translation"], keys["rotation"])[0]
            true = model.skeleton._posed(take.translations[row], take.rotations[row])[0]
            errors.append(np.linalg.norm(played - true, axis=1).mean())
    assert len(errors) > 300
    assert np.mean(errors) == approx(model.errors["held_out"]["projector"], rel=0.1)


@pytest.mark.parametrize("minutes", [1, pytest.param(10, marks=pytest.mark.soak)])
def test_it_steers_for_long_without_diverging(model, minutes):
    run, figures = steer(LearnedMatcher(model), 60 * minutes, 100)
    heights = run.positions[:, model.skeleton.index("Head"), 1]
    assert 1.1 < heights.min() < heights.max() < 1.9 and figures["velocity_error"] < 0.55
    steps = np.diff(run.planted[-3600:, 0].astype(int)) > 0
    assert 30 < steps.sum() < 120


@pytest.mark.parametrize("stick", [0.05, 0.1, 0.15])
def test_a_gentle_stick_does_not_pull_it_apart(model, stick):
    world, hero, animator = on_the_flat(LearnedMatcher(model))
    samples = [(animator.positions, animator.planted) for _ in push(world, hero, (0, 0, stick), 20)]
    joints, planted = map(np.array, zip(*samples, strict=True))
    assert (planted[:-1] & ~planted[1:]).sum() > hero.position.z  # A step at least every metre.
    assert joints[:, 0, 1].min() > 0.85 and np.abs(np.diff(joints, axis=0)).max() < 0.15


def test_it_is_the_same_for_any_threads_and_after_a_restore(model):
    def walked(threads, restores):
        world = fw.World(fw.playground(), threads=threads)
        crowd = world.spawn_many(world.level.random_places(70))
        animator = Animator(crowd, LearnedMatcher(model, Following(leads=True)))
        list(push(world, crowd, (0.3, 0, 0), 0.5))
        if restores:
            world, crowd, animator = pickle.loads(pickle.dumps((world, crowd, animator)))
            world.restore(fw.Snapshot.from_bytes(bytes(world.snapshot())))
        list(push(world, crowd, (0, 0, 0.5), 0.5))
        return animator.positions

    assert (walked(1, False) == walked(2, True)).all()


def test_a_saved_model_plays_the_same_with_no_pytorch(model, tmp_path):
    model.save(tmp_path / "learned.npz")

    def pose(model):
        world, hero, animator = on_the_flat(LearnedMatcher(model))
        return [animator.positions for _ in push(world, hero, (0.3, 0, 0), 2)][-1]

    assert pose(LearnedModel.load(tmp_path / "learned.npz")) == approx(pose(model), abs=1e-9)
    program = "import sys; sys.modules['torch'] = None; from footwork.cli import main; main()"
    arguments = [sys.executable, "-c", program, "animate", tmp_path / "learned.npz", "--json"]
    done = subprocess.run(arguments, capture_output=True, check=True)
    assert json.loads(done.stdout)["driver"] == "learned"

    arrays = dict(np.load(tmp_path / "learned.npz"))
    for name in ("stepper_1_weights", "decompressor_1_biases", "scales", "bones"):
        np.savez(tmp_path / "wrong.npz", **arrays | {name: arrays[name][1:]})
        with pytest.raises(fw.InputError, match=f"wrong.npz: {name}"):
            LearnedModel.load(tmp_path / "wrong.npz")


def test_training_that_is_stopped_goes_on_to_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr("footwork.matching.training.trainer._BETWEEN_CHECKPOINTS", 0)
    options, steps = {"steps": 45, "checkpoint": tmp_path / "kept", **TINY}, []

    def stop_in(network):
        def progress(name, done, total, loss):
            steps.append((name, done))
            if (name, done) == (network, 21):
                raise KeyboardInterrupt

        return progress

    for network in ("decompressor", "projector"):
        with pytest.raises(KeyboardInterrupt):
            train(mannequin_database(), **options, progress=stop_in(network))
    with pytest.raises(fw.InputError, match=r"kept: .* other steps"):
        train(mannequin_database(), **options | {"steps": 46})
    resumed = train(mannequin_database(), **options, progress=stop_in(None))
    assert len(steps) == len({*steps})
    assert resumed.errors == train(mannequin_database(), **options | {"checkpoint": None}).errors


def test_the_command(footwork, tmp_path, monkeypatch):
    mannequin_database().save("walk.npz")
    code, out, errors = footwork("train", "walk.npz", "--out", "learned.npz", "--steps", 30)
    assert code == 0 and "projected" in out and "step 30 of 30" in errors
    assert sorted(path.name for path in tmp_path.iterdir()) == ["learned.npz", "walk.npz"]
    assert "needs clips" in footwork("animate", "learned.npz", "--driver", "graph")[2]
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "footwork[train]" in footwork("train", "walk.npz", "--out", "learned.npz")[2]
