import io
import json
import pickle
import zipfile

import matplotlib.image
import numpy as np
import pytest
from matching_scenes import mannequin_database, moving, on_the_flat, push
from pytest import approx

import footwork as fw
from footwork.animation import (
    Animator,
    Clip,
    Skeleton,
    State,
    StateMachine,
    load_clips,
    mannequin_clips,
    measure_sliding,
)
from footwork.matching import Database, Features, Following, Matcher, MotionGraph
from footwork.replay.figure import Figure
from footwork.trials.steering import random_sticks, steer

UNTUNED_SEEDS = range(100, 105)


def source_skating(database):
    paths = [take._root[:, :3] for take in database.takes]
    each = [
        measure_sliding(take.positions[:, database.skeleton._toes], take.contacts, path).skating
        for take, path in zip(database.takes, paths, strict=True)
    ]
    return np.average(
        each, weights=[np.linalg.norm(np.diff(p, axis=0), axis=1).sum() for p in paths]
    )


def typical(driver):
    runs = [steer(driver, 60, seed)[1] for seed in UNTUNED_SEEDS]
    assert max(run["root_offset"] for run in runs) <= 0.15 + 1e-9
    return {
        key: np.median([run[key] for run in runs]) for key in runs[0] if runs[0][key] is not None
    }


@pytest.fixture(scope="module")
def matcher(accad):
    return Matcher(accad)


def test_a_minute_of_random_sticks(accad, matcher):
    figures = typical(matcher)
    assert figures["pops"] <= 1.25 and figures["slide"] <= 0.5 and figures["planted_share"] > 0.45
    assert figures["skating"] <= source_skating(accad)
    assert figures["walking_velocity_error"] <= 0.3 and figures["velocity_error"] <= 0.55


@pytest.mark.soak
def test_other_performers_with_the_same_defaults(data):
    database = Database.bake(load_clips(data / "mocap" / "cmu"))
    figures = typical(Matcher(database))
    assert figures["pops"] <= 1.25 and figures["skating"] <= source_skating(database)
    assert figures["walking_velocity_error"] <= 0.3 and figures["velocity_error"] <= 0.55
    assert database.tags["climb"].any() and database.tags["jump"].any()


def test_what_is_not_walking_is_found_and_a_tilted_floor_is_levelled(accad):
    def names(tag):
        return {
            accad.locate(frame)[0].name for frame in np.flatnonzero(accad.tags[tag])[::10].tolist()
        }

    own = {take.name for take in accad.takes}
    assert names("crouch") == {name for name in own if "Crouch" in name}
    assert names("jump") >= {n for n in own if any(word in n for word in ("Hop", "Leap", "Jump"))}
    walk = next(take for take in accad.takes if take.name.endswith("B3_Walk"))
    assert 0.5 < walk.contacts.mean() < 0.7  # A walker's foot is down for about 60 % of a stride.


@pytest.mark.parametrize("leads", [False, True])
def test_it_sees_a_wall_coming_and_stands_at_it(accad, leads):
    driver = Matcher(accad, Following(leads=leads))
    level = fw.LevelBuilder().box((-9, -1, -9), (9, 0, 9)).box((-9, 0, 6), (9, 3, 7)).build()
    world, hero, animator = on_the_flat(driver, level=level)
    hits, foreseen = 0, False
    for _ in range(600):
        hero.move((0, 0, 0.3))
        hits += sum(event.kind == "hit" for event in world.step())
        end = driver.roots(animator).predicted[-1, 2]
        assert end < 5.7
        foreseen |= end > 5.69 and hero.position.z < 5
    assert foreseen and hits <= 2 and np.linalg.norm(driver.roots(animator).velocity) < 0.2


def test_the_prediction_is_the_controller_s_own_on_stairs_and_along_walls(matcher):
    world, hero, animator = on_the_flat(matcher, level=fw.playground())
    for start, stick in (((4, 0, 0), (0.5, 0, 0)), ((8, 0, 5), (0.5, 0, -0.4))):
        hero.teleport(start)
        list(push(world, hero, stick, 0.5))
        for _ in range(20):
            before, exact = matcher.roots(animator).predicted, hero.predict(1, stick)[9::10]
            next(push(world, hero, stick, 1))
            if (before != (after := matcher.roots(animator).predicted)).any():
                assert after[1:, ::2] == approx(exact[:, ::2], abs=0.05)
            list(push(world, hero, stick, 0.1))


def test_feet_stay_on_stairs_and_the_machine_takes_over_for_a_jump(matcher):
    world, hero, animator = on_the_flat(matcher, level=fw.playground())
    hero.teleport((4, 0, 0), facing=(1, 0, 0))
    depths, states, joints = [], [], []
    for _ in push(world, hero, (0.27, 0, 0), 11):
        toes = animator.positions[animator.skeleton._toes]
        depths.append(world.level.raycast_many(toes + (0, 0.3, 0), (0, -1, 0)).distance - 0.3)
        states.append(animator.state)
        joints.append(animator.positions - hero.draw_position)
        if world.tick == 480:
            hero.jump()
    assert hero.position.y > 2.6 and np.percentile(depths, 1) > -0.01
    assert [*dict.fromkeys(states)] == ["locomotion", "jump", "fall"] and states[-1] == "locomotion"
    assert np.linalg.norm(np.diff(joints[470:], axis=0), axis=2).max() < 0.1


def test_when_the_animation_leads_the_capsule_goes_at_its_velocity(accad):
    driver = Matcher(accad, Following(leads=True))
    world, hero, animator = on_the_flat(driver)
    for _ in push(world, hero, (0.2, 0, 0.2), 5):
        assert hero.velocity == approx(driver.roots(animator).velocity, abs=0.08)
    assert hero.position.length() > 3


@pytest.mark.parametrize("kind", [Matcher, MotionGraph])
def test_with_only_an_idle_and_a_run_it_runs_and_then_stands(kind):
    driver = kind(Database.bake([mannequin_clips()[name] for name in ("idle", "run")]))
    world, hero, animator = on_the_flat(driver)
    planted = np.array([animator.planted for _ in push(world, hero, (0, 0, 1), 6)])
    assert planted[180:].mean() < 0.5 and hero.position.z > 12
    list(push(world, hero, (0, 0, 0), 7))
    stopped = hero.position
    list(push(world, hero, (0, 0, 0), 20))
    assert hero.position == approx(stopped, abs=0.01)


def test_a_crouch_is_required_without_its_way_in(accad):
    world, hero, animator = on_the_flat(Matcher(accad, require="crouch"))
    assert max(animator.positions[:, 1].max() for _ in push(world, hero, (0, 0, 0.5), 4)) < 1.4


def test_the_breakdown_is_the_search_s(accad):
    driver = Matcher(accad, loyalty=0)
    world, hero, animator = on_the_flat(driver)
    switches = 0
    for velocity in random_sticks(driver, 10, 0)[:, 0]:
        next(push(world, hero, velocity / 5, 1))
        match = driver.explain(animator)
        cost = sum(match.costs.values())
        assert cost == approx(
            ((accad.scaled([match.query, accad.values[match.frame]]).T @ (1, -1)) ** 2).sum()
        )
        playing = sum((match.playing_costs or {"none": np.inf}).values())
        is_ending = not accad.searchable()[world._simulation.roster.tables["matching"][0].playing]
        assert cost <= playing or is_ending
        switches += cost < playing
    assert switches and match.take in str(match) and "positions" in str(match)


def test_tags_choose_the_frames(accad):
    database = Database.bake(accad.takes[:50], tags={"back": "*Back*", "late": ("*B3_*", 2, 3)})
    assert database.tags["late"].sum() == 2 * 61
    driver = Matcher(database, require="back")
    world, hero, animator = on_the_flat(driver)
    assert all("Back" in driver.explain(animator).take for _ in push(world, hero, (0.3, 0, 0), 3))


@pytest.mark.parametrize("kind", [Matcher, MotionGraph])
def test_results_do_not_depend_on_threads_snapshots_or_pickling(kind):
    driver = kind(mannequin_database(), Following(leads=True))

    def crowd_on(threads, count=80):
        world = fw.World(fw.playground(), threads=threads)
        crowd = world.spawn_many(world.level.random_places(80)[:count])
        return world, crowd, Animator(crowd, driver)

    def run(world, crowd, animator, ticks):
        for sticks in random_sticks(driver, 3, 1, 80)[ticks]:
            crowd.move(sticks[: len(crowd)] / 5)
            crowd.jump(np.arange(len(crowd)) == world.tick)
            world.step()
        return crowd.positions

    whole = run(*crowd_on(1), slice(180))
    assert (run(*crowd_on(1, 3), slice(180)) == whole[:3]).all()
    run(*(first := crowd_on(2)), slice(90))
    restored, copied = crowd_on(1), pickle.loads(pickle.dumps(first))
    restored[0].restore(fw.Snapshot.from_bytes(bytes(first[0].snapshot())))
    for each in (first, restored, copied):
        assert (run(*each, slice(90, 180)) == whole).all() and np.isfinite(each[2].positions).all()


def test_it_is_the_same_with_z_up():
    def walked(up, gravity, stick):
        world = fw.World(fw.playground(up), gravity=gravity)
        hero = world.spawn((0, 0, 0))
        animator = Animator(hero, Matcher(mannequin_database()))
        return [animator.positions for _ in push(world, hero, stick, 1)][-1]

    z_up = walked("z", (0, 0, -9.81), (-0.2, -0.2, 0))
    assert z_up[:, [0, 2, 1]] * (1, 1, -1) == approx(
        walked("y", (0, -9.81, 0), (-0.2, 0, 0.2)), abs=1e-6
    )


def test_a_humanoid_borrows_the_mannequin_s_poses(data):
    machine = Figure((data / "characters" / "quaternius",)).machine()
    hang = next(state.motion for state in machine.states if state.name == "hang_dangling")
    pose, index = hang.positions[0], machine.skeleton.index
    assert min(pose[index(f"DEF-hand.{side}"), 1] for side in "LR") > pose[index("DEF-head"), 1]
    assert len(Figure((data / "characters" / "khronos_fox.glb",)).machine().states) == 1


def test_a_machine_from_a_humanoid_s_clips_borrows_the_moves_that_they_lack(data):
    walk = fw.animation.load_clips(data / "mocap/cmu/02_01.bvh")
    names = [
        [state.name for state in fw.animation.machine_from(walk, borrow=borrow).states]
        for borrow in (True, False)
    ]
    assert names == [[state.name for state in fw.animation.mannequin().states], ["locomotion"]]


class TestFiles:
    @pytest.fixture
    def file(self, tmp_path):
        mannequin_database().save(tmp_path / "walk.npz")
        return tmp_path / "walk.npz"

    def test_a_database_comes_back_the_same_with_its_skin(self, data, tmp_path):
        clips = load_clips(data / "characters" / "kaykit_knight.glb")
        features = Features(times=[0.5], joints=["toes.l", "toes.r"], path=2)
        baked = Database.bake([clips["Idle"], clips["Walking_A"]], features, tags={"é": "idle"})
        baked.save(tmp_path / "knight.npz")
        loaded = Database.load(tmp_path / "knight.npz")
        assert (loaded.values == baked.values).all() and loaded.features == features
        assert (loaded.tags["é"] == baked.tags["é"]).all()
        assert loaded.skeleton._meshes[0].image == baked.skeleton._meshes[0].image
        assert np.load(tmp_path / "knight.npz", allow_pickle=False)["roots"].shape == (
            len(baked),
            4,
        )

    @pytest.mark.parametrize(
        ("change", "cause"),
        [
            (lambda about, arrays: about.update(version=2), "format version 2"),
            (lambda about, arrays: about.update(kind="learned model"), "is a learned model"),
            (lambda about, arrays: about.update(parents=about["parents"][::-1]), "parent"),
            (lambda about, arrays: about["takes"][0].__setitem__(1, 10**9), "frames"),
            (lambda about, arrays: about["features"].update(joints=["Tail"]), "unknown joint"),
            (lambda about, arrays: arrays.pop("roots"), "damaged"),
            (lambda about, arrays: arrays.update(roots=arrays["roots"] * np.nan), "finite"),
            (lambda about, arrays: arrays.update(rotations=arrays["rotations"][:9]), "damaged"),
            (lambda about, arrays: arrays.update(tips=np.array([print], object)), "damaged"),
        ],
    )
    def test_a_wrong_file_is_refused_by_name(self, file, change, cause):
        arrays = dict(np.load(file))
        change(about := json.loads(arrays.pop("about").tobytes()), arrays)
        np.savez(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)
        with pytest.raises(fw.InputError, match=f"walk.npz: .*{cause}"):
            Database.load(file)

    def test_so_is_one_that_is_cut_short_scrambled_or_claims_too_much(self, file):
        content, random = file.read_bytes(), np.random.default_rng(0)
        header, huge = io.BytesIO(), io.BytesIO()
        np.lib.format.write_array_header_1_0(
            header, {"descr": "<f8", "fortran_order": False, "shape": (2**40,)}
        )
        with zipfile.ZipFile(huge, "w") as archive:
            archive.writestr("about.npy", header.getvalue())
        places = random.integers(100, len(content) - 2000, 20)
        scrambled = [content[:at] + random.bytes(50) + content[at + 50 :] for at in places]
        for wrong in [b"", content[:1000], content[:-30], huge.getvalue(), *scrambled]:
            file.write_bytes(wrong)
            with pytest.raises(fw.InputError, match=r"walk\.npz"):
                Database.load(file)

    def test_a_failed_save_leaves_the_old_file(self, file, monkeypatch):
        def fill_the_disk(target, **_):
            target.write(b"half")
            raise OSError(28, "No space left on device")

        before = file.read_bytes()
        monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
        with pytest.raises(fw.FileError, match="No space"):
            mannequin_database().save(file)
        assert file.read_bytes() == before and [*file.parent.iterdir()] == [file]

    def test_the_wrong_skeleton_is_refused_by_name(self, data):
        fox = load_clips(data / "characters" / "khronos_fox.glb")["Walk"]
        with pytest.raises(fw.InputError, match=r"khronos_fox.*lacks arms"):
            Database.bake([mannequin_clips()["walk"], fox])
        states = [State("match", Matcher(mannequin_database())), State("fox", fox)]
        for order in (states, states[::-1]):
            with pytest.raises(fw.InputError, match=r"lacks arms|mismatched skeleton"):
                StateMachine(order)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Features(times=[1, 0.5]), "rising"),
        (lambda: Features(path=-1), "path"),
        (lambda: Database.bake([]), "no clip"),
        (lambda: Database.bake("takes/"), "load_clips"),
        (lambda: Matcher(mannequin_database(), avoid=None), "unknown tag"),
        (lambda: Database.bake([moving("walk", 1, 99, False)], tags={"x": "wlak"}), "'walk'"),
        (lambda: Matcher(mannequin_database(), require="crouch"), "no frames"),
        (lambda: Matcher(mannequin_database(), avoid="jmup"), "'jump'"),
        (lambda: Matcher(mannequin_database(), rates=(2, 1)), "rates"),
        (lambda: Matcher("walk.npz"), "Database"),
        (lambda: mannequin_database().search([[1, 2]]), "shape"),
        (lambda: Matcher(mannequin_database()).roots(on_the_flat(None)[2]), "not driven"),
    ],
)
def test_bad_arguments_are_refused(make, cause):
    with pytest.raises(fw.InputError, match=cause):
        make()


def test_from_a_folder_to_a_person_on_the_command_line(footwork, data):
    takes = data / "mocap" / "accad_male1"
    options = ["--tag", "back=*Back*", "--weight", "path=3.5", "--plot", "cover.png", "--json"]
    facts = json.loads(footwork("bake", takes, "--out", "walk.npz", *options)[1])
    assert facts["takes"] == 100 and "going forward at 1.5 to 2 m/s" in facts["lacks"]
    assert matplotlib.image.imread("cover.png").std() > 0.1
    assert Database.load("walk.npz").features.path == 3.5
    assert "'back'" in footwork("inspect", "walk.npz")[1]
    summary = json.loads(footwork("animate", "walk.npz", "--course", "steps", "--json")[1])
    assert (
        summary["driver"] == "matching" and summary["slide"] <= 2 and summary["toe_depth"] <= 0.01
    )
    assert footwork("animate", "--driver", "graph")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bake", "walk.bvh", "--out", "walk.txt"], ".npz"),
        (["bake", "walk.bvh", "--out", "a.npz", "--weight", "paht=1"], "'path'"),
        (["bake", "walk.bvh", "--out", "a.npz", "--times", "soon"], "number"),
        (["bake", "walk.bvh", "--out", "a.npz", "--only", "run"], "unknown clip"),
        (["animate", "walk.bvh", "walk.npz"], "give clips, or else"),
        (["train", "walk.bvh", "--out", "a.npz"], "not a motion database"),
        (["train", "walk.npz", "--out", "walk.npz"], "write over"),
        (["train", "walk.npz", "--out", "a.npz", "--device", "abacus"], "abacus"),
    ],
)
def test_the_commands_refuse_mistakes(footwork, arguments, cause):
    mannequin_clips()["walk"].save("walk.bvh")
    mannequin_database().save("walk.npz")
    code, _, errors = footwork(*arguments)
    assert code == 2 and cause in errors


def test_a_skin_changes_nothing_that_is_baked(data, tmp_path):
    take = Clip.load(data / "mocap/accad_male1/Male1_B3_Walk.bvh")
    take.save(tmp_path / "a.glb")
    bare, skinned = (Database.bake([each]) for each in (take, Clip.load(tmp_path / "a.glb")))
    assert skinned.skeleton.skin and not bare.skeleton.skin
    assert skinned.takes[0].positions == approx(bare.takes[0].positions, abs=1e-4)


def test_a_database_mixes_sources_and_keeps_their_tags(data):
    names = "accad_male1/Male1_B24_WalkToCrouch", "cmu/02_01"
    takes = [Clip.load(data / f"mocap/{name}.bvh") for name in names]
    knight = Skeleton.load(data / "characters/kaykit_knight.glb")
    own, other = (Database.bake(takes, onto=onto, fill=False) for onto in (None, knight))
    assert other.skeleton is knight and (other.tags["crouch"] == own.tags["crouch"]).all()
    size = knight.leg_length / own.skeleton.leg_length
    assert other.root_velocities[:, :2] == approx(own.root_velocities[:, :2] * size, abs=1e-6)


@pytest.mark.parametrize("kind", [Matcher, pytest.param(MotionGraph, marks=pytest.mark.soak)])
def test_footsteps_come_from_the_takes(accad, kind):
    world = fw.World(fw.playground())
    hero = world.spawn((0, 0, 0), fw.Settings("realistic"), facing=(0, 0, 1))
    animator, feet, planted = Animator(hero, kind(accad), footsteps=True), [], []
    for _ in range(300):
        hero.move((0, 0, 0.3))
        feet += [event.reason for event in world.step() if event.kind == "footstep"]
        planted.append(animator.planted)
    landings = (np.diff(np.array(planted, int), axis=0) > 0).sum()
    assert len(feet) == approx(landings, abs=1) and min(map(feet.count, ("left", "right"))) > 2
