"""A short run of each fuzzer, and the cases that longer runs have found."""

import copy
import json

import fuzzing
import numpy as np
import pytest
import sample_files as samples
from fuzzing_files import playground
from fuzzing_states import arrays_of, packed, played_game, unpacked
from matching_scenes import mannequin_database
from sample_models import avatar

import footwork as fw
from footwork.animation import Animator, Clip, Skeleton, mannequin_clips
from footwork.matching import Database, Matcher
from footwork.world.snapshot_header import columns_of

ROUNDS = dict.fromkeys(fuzzing.TARGETS, 60) | {"arguments": 10}
ROUNDS |= dict.fromkeys(("database", "model", "vrm", "save", "fbx", "draco"), 20)
IN_A_PROCESS = ("fbx", "draco")  # Each case starts one.


@pytest.mark.parametrize(
    "target",
    [pytest.param(each, marks=[pytest.mark.soak] * (each in IN_A_PROCESS)) for each in ROUNDS],
)
def test_a_short_run_finds_no_fault(target):
    outcomes = list(fuzzing.fuzz(target, range(ROUNDS[target])))
    if faults := [each for each in outcomes if isinstance(each, Exception)]:
        raise ExceptionGroup(target, faults)
    # If all were refused, nothing would be tested but the first check.
    assert "worked" in outcomes and ("refused" in outcomes or target == "arguments")


def damaged(saved, name, value):
    tables = {name: table.copy() for name, table in saved._tables.items()}
    dict(columns_of(tables))[name][...] = value
    return bytes(fw.Snapshot(saved._header, tables))


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("body/layer_count", 2, "refers to"),
        ("layers/moves.curve.count", 0, "refers to"),
        ("body/hold.track", 1 << 32, "refers to"),
        ("body/id", 7, "ids are not in order"),
        ("body/velocity", 1e300, "body/velocity is not finite, or is past"),
        ("state.ball/ball.spin", np.nan, "ball.spin is not finite"),
    ],
)
def test_a_damaged_snapshot_changes_nothing(name, value, message):
    world = fw.World(playground())
    world.spawn((0, 0, 0)).add_move(fw.Dash((1, 0, 0), 1))
    saved = world.snapshot()
    with pytest.raises(fw.InputError, match=message):
        world.restore(fw.Snapshot.from_bytes(damaged(saved, name, value)))
    assert world.snapshot() == saved


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda state: state.update(hulls=7), "not valid, at 'hulls'"),
        (lambda state: state["solver"].update(cell=0.0), "not valid, at 'solver.cell'"),
        (lambda state: state["solver"].update(size=9), "rapier3d cannot read"),
        (lambda state: state["solver"]["held"][0].pop(), "has other bodies"),
    ],
)
def test_damaged_physics_changes_nothing(spoil, message):
    world = played_game()
    saved = world.snapshot()
    header, content = unpacked(bytes(saved))
    spoil(state := json.loads(header["systems"]["physics"]))
    header["systems"]["physics"] = json.dumps(state)
    with pytest.raises(fw.InputError, match=message):
        world.restore(fw.Snapshot.from_bytes(packed(header, content)))
    assert world.snapshot() == saved


def test_a_search_of_another_database_is_not_explained():
    world, matcher = fw.World(playground()), Matcher(mannequin_database())
    animator = Animator(world.spawn((0, 0, 0)), matcher)
    world.step()
    saved = world.snapshot()
    world.restore(fw.Snapshot.from_bytes(damaged(saved, "matching/playing", 10**6)))
    with pytest.raises(fw.InputError, match="the frame that was playing"):
        matcher.explain(animator)
    world.restore(fw.Snapshot.from_bytes(damaged(saved, "matching/state", 99)))
    assert matcher.explain(animator) is None


def test_tags_of_a_database_must_be_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arrays = arrays_of(mannequin_database())
    about = arrays["about"].tobytes().replace(b'"tags": [', b'"tags": [0.5, ')
    np.savez("a.npz", **arrays | {"about": np.frombuffer(about, np.uint8)})
    with pytest.raises(fw.InputError, match=r"a\.npz: each of tags must be a str"):
        Database.load("a.npz")


def test_a_scale_that_overflows_reaches_no_solver(tmp_path):
    document, data = samples.gltf_rig()
    document["nodes"][0]["scale"] = document["nodes"][7]["scale"] = [1e300] * 3
    (tmp_path / "a.glb").write_bytes(samples.as_glb(document, data))
    with pytest.raises(fw.InputError, match="node 7: its scale or its place is past"):
        Clip.load(tmp_path / "a.glb")


def test_a_shin_with_no_length_is_posed_but_one_with_no_offset_is_refused(tmp_path):
    (path := tmp_path / "a.bvh").write_bytes(samples.BVH.replace(b"0 -40 -1", b"0 0 0"))
    world = fw.World(playground())
    animator = Animator(world.spawn((0, 0, 0)), Clip.load(path))
    world.step()
    assert np.linalg.norm(animator.rotations, axis=1) == pytest.approx(np.ones(7))
    path.write_bytes(samples.BVH.replace(b"OFFSET 0 -40 -1", b""))
    with pytest.raises(fw.InputError, match="'LeftFoot' has no OFFSET"):
        Clip.load(path)


def test_a_shin_with_no_length_takes_a_clip(tmp_path):
    document, data = copy.deepcopy(avatar(1))
    del document["nodes"][3]["translation"]
    (tmp_path / "a.vrm").write_bytes(samples.as_glb(document, data))
    clip = mannequin_clips()["walk"].retarget(Skeleton.load(tmp_path / "a.vrm"))
    assert np.linalg.norm(clip._rotations, axis=2) == pytest.approx(1)


def test_a_texture_s_scale_that_overflows_is_refused(tmp_path):
    document, data = samples.gltf_rig()
    use = document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    use["extensions"] = {"KHR_texture_transform": {"scale": [1e300, 1]}}
    (tmp_path / "a.glb").write_bytes(samples.as_glb(document, data))
    with pytest.raises(fw.InputError, match="a texture's scale and offset"):
        Clip.load(tmp_path / "a.glb")


def test_a_spline_that_all_but_returns_is_finite():
    with np.errstate(over="raise"):
        assert fw.Spline([(0, 0, 0), (0, 0, 1), (1e-200, 0, 0)]).length == pytest.approx(2)
