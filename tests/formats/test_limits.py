"""Files that ask for too much are refused with 2 GB of address space, and nothing else is read."""

import copy
import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
import sample_files as samples
from fuzzing_states import packed
from sample_models import picture, under_meshopt

import footwork as fw
from footwork.animation import Clip
from footwork.matching import Database

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS, pipes and links")

READER = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
import footwork as fw
from footwork.animation import load_clips
from footwork.matching import Database
from footwork.navigation import Navigator
from footwork.net import Invitation
from pathlib import Path

floor = fw.Level.from_triangles([[(0, 0, 0), (0, 0, 1), (1, 0, 0)]])
readers = {
    "level": fw.Level.load, "rig": load_clips, "settings": fw.Settings.load,
    "database": Database.load, "snapshot": lambda p: fw.Snapshot.from_bytes(Path(p).read_bytes()),
    "save": lambda p: fw.World.load(p, floor), "invitation": Invitation.load,
    "bake": lambda p: Navigator.load(p, fw.World(floor)),
}
for name in sys.argv[1:]:
    try:
        print(name, readers[name.partition("_")[0]](name), flush=True)
    except Exception as error:
        print(name, isinstance(error, fw.FootworkError), repr(error)[:300], flush=True)
"""
TRIANGLE = [(0, 0, 0), (0, 0, 1), (1, 0, 0)]


def scene(nodes, triangles=1, primitives=1, roots=None, accessors=(), **parts):
    """Its one mesh has accessor 0 for positions, and accessor 1 has 10,000 places."""
    arrays = samples.Arrays()
    primitive = {"attributes": {"POSITION": arrays.add(TRIANGLE * triangles)}}
    arrays.add(np.ones((10_000, 3)))
    arrays.accessors += accessors
    parts = {"meshes": [{"primitives": [primitive] * primitives}]} | parts
    scenes = [{"nodes": list(range(len(nodes))) if roots is None else roots}] * (roots != [])
    return samples.as_glb(*arrays.document(nodes=nodes, scenes=scenes, **parts))


def instanced(accessor):
    return {
        "mesh": 0,
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": accessor}}},
    }


def chain(length):
    return [{"children": [index + 1]} for index in range(length)]


def unstored(count, kind="VEC3"):
    return {"componentType": 5121, "count": count, "type": kind}


def using(*primitives):
    return [{"primitives": list(primitives)}]


def long_clips(count, seconds):
    arrays = samples.Arrays()
    sampler = {"input": arrays.add([0, seconds]), "output": arrays.add([(0, 0, 0)] * 2)}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    animations = [{"samplers": [sampler], "channels": [channel]}] * count
    return samples.as_glb(*arrays.document(nodes=[{}], animations=animations))


def zipped(size, claimed=None, method=zipfile.ZIP_DEFLATED):
    """One member of `size` zeros, made without packing them all."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("about.npy", block * (size >> 20) + packer.flush())
        archive.filelist[0].compress_type, archive.filelist[0].file_size = method, claimed or size
    return content.getvalue()


def claiming(shape):
    member, content = io.BytesIO(), io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(member, header)
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("about.npy", member.getvalue())
    return content.getvalue()


def snapshot(**changes):
    world = fw.World(fw.Level.from_triangles([TRIANGLE]))
    world.spawn((0, 0, 0))
    data = bytes(world.snapshot())
    end = 16 + struct.unpack_from("<I", data, 12)[0]
    return packed(json.loads(data[16:end]) | changes, data[end:])


def meshopt_claiming(count):
    document, data = copy.deepcopy(under_meshopt())
    document["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = count
    return samples.as_glb(document, data)


def sparse(size):
    def make(path):
        path.touch()
        os.truncate(path, size)

    return make


def device(path):
    path.symlink_to("/dev/zero")


def piped_buffer(path):
    os.mkfifo(path.with_name("pipe.bin"))
    return samples.as_gltf(*samples.gltf_level(), uri="pipe.bin")


def piped_markup(path):
    os.mkfifo(path.with_suffix(".markup.toml"))
    return samples.OBJ


SKIN = {"skins": [{"joints": [0]}]}
NOT_ORDINARY = "not an ordinary file"
# A file's name begins with its reader. Each has what makes it, and a part of the message.
TOO_MUCH = {
    "level_huge.obj": (sparse(3 << 30), "the limit is 1,073,741,824"),
    "level_pipe.obj": (os.mkfifo, NOT_ORDINARY),
    "level_device.stl": (device, NOT_ORDINARY),
    "level_piped_buffer.gltf": (piped_buffer, NOT_ORDINARY),
    "level_piped_markup.obj": (piped_markup, NOT_ORDINARY),
    "level_count.stl": (lambda _: bytes(80) + b"\xff" * 4 + bytes(50), "cut short"),
    "level_count.ply": (lambda _: samples.PLY.replace(b"x 5", b"x " + b"9" * 30), "promises"),
    "level_list.ply": (lambda _: samples.PLY.replace(b"\n4 0 1", b"\n4e9 0 1"), "promises"),
    "level_cycle.glb": (
        lambda _: scene([{"mesh": 0}, {"children": [2]}, {"children": [1]}], roots=[]),
        "node 1 is its own ancestor",
    ),
    "level_doubling.glb": (
        lambda _: scene([{"children": [n + 1] * 2} for n in range(60)] + [{"mesh": 0}], roots=[0]),
        "two parents",
    ),
    "level_deep.glb": (lambda _: scene([*chain(1001), {}], roots=[0]), "over 1,000 deep"),
    "level_deep_and_wide.glb": (
        lambda _: scene(
            [*chain(998), {"children": list(range(999, 22_000))}, *[{}] * 21_001], roots=[0]
        ),
        "20,000,000 ancestors",
    ),
    "level_nodes.glb": (lambda _: scene([{}] * 250_001, roots=[0]), "at most 250000 items"),
    "level_values.gltf": (lambda _: b'{"nodes":[' + b"{}," * 20_000_000, "5,000,000 values"),
    "level_errors.glb": (lambda _: scene([{"children": [""] * 200_000}] * 20), "children.0"),
    "level_brackets.gltf": (lambda _: b'{"extras":' + b"[" * 100_000, "recursion limit"),
    "level_reused.glb": (lambda _: scene([{"mesh": 0}] * 2001, 10_000), "20,010,000 triangles"),
    "level_instances.glb": (lambda _: scene([instanced(1)], 10_000), "100,000,000 triangles"),
    "level_primitives.glb": (lambda _: scene([{"mesh": 0}] * 2000, 1, 2000), "4,000,000 primit"),
    "level_unstored_instances.glb": (
        lambda _: scene([instanced(2)], accessors=[unstored(19_000_000)]),
        "unpacks to over",
    ),
    "level_unstored_places.glb": (
        lambda _: scene(
            [{"mesh": 0}],
            accessors=[unstored(60_000_000)],
            meshes=using({"attributes": {"POSITION": 2}}),
        ),
        "unpacks to over",
    ),
    "level_unstored_indices.glb": (
        lambda _: scene(
            [{"mesh": 0}],
            accessors=[unstored(60_000_000, "SCALAR")],
            meshes=using({"attributes": {"POSITION": 0}, "indices": 2}),
        ),
        "unpacks to over",
    ),
    "level_meshopt.glb": (lambda _: meshopt_claiming(10**9), "unpacks to over"),
    "level_huge.fbx": (sparse(3 << 30), "the limit is 1,073,741,824"),
    "rig_huge.vrm": (sparse(3 << 30), "the limit is 1,073,741,824"),
    "rig_device.bvh": (device, NOT_ORDINARY),
    "rig_frames.bvh": (lambda _: samples.BVH.replace(b": 13", b": 99999999"), "10,000,000 in all"),
    "rig_count.bvh": (lambda _: samples.BVH.replace(b": 13", b": 1400000"), "cut short"),
    "rig_deep.bvh": (lambda _: b"ROOT a {" + b"JOINT a {\n" * 100_000, "over 1,024 joints"),
    "rig_long.glb": (lambda _: long_clips(1, 1e9), "10,000,000 in all"),
    "rig_many_long.glb": (lambda _: long_clips(100, 4e5), "past 20,000,000"),
    "rig_skins.glb": (
        lambda _: scene([{"mesh": 0, "skin": 0}] * 2000, 10_000, **SKIN),
        "unpacks to over",
    ),
    "settings_huge.toml": (sparse(200 << 20), "the limit is 134,217,728"),
    "settings_pipe.toml": (os.mkfifo, NOT_ORDINARY),
    "settings_brackets.toml": (lambda _: b"a = " + b"[" * 100_000, "nested too deeply"),
    "settings_dots.toml": (lambda _: b'a."b".' * 50_000 + b"a = 1", "32 dotted parts"),
    "settings_digits.toml": (lambda _: b"a = " + b"9" * 100_000, "not valid TOML"),
    "database_pipe.npz": (os.mkfifo, NOT_ORDINARY),
    "database_bomb.npz": (lambda _: zipped(1000 << 20), "unpacks to over"),
    "database_hidden_bomb.npz": (lambda _: zipped(3000 << 20, claimed=99), "damaged"),
    "database_bzip.npz": (lambda _: zipped(1 << 20, method=zipfile.ZIP_BZIP2), "never writes"),
    "database_shape.npz": (lambda _: claiming((10**6, 10**6)), "damaged"),
    "save_bomb": (lambda _: zipped(1000 << 20), "unpacks to over"),
    "bake_bomb": (lambda _: zipped(1000 << 20), "unpacks to over"),
    "invitation_huge.toml": (sparse(200 << 20), "the limit is 134,217,728"),
    "snapshot_count": (lambda _: snapshot(characters=10**9), "characters must be"),
    "snapshot_shape": (lambda _: snapshot(columns={"body/up": ["<f8", 10**10]}), "body/up"),
    "snapshot_text": (lambda _: snapshot(columns={"body/up": ["<f8", "x", 10**10]}), "body/up"),
    "snapshot_settings": (lambda _: snapshot(settings=[{}] * 10**6), "number of settings"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in TOO_MUCH.items():
        if content := make(folder / name):
            (folder / name).write_bytes(content)
    command = [sys.executable, "-c", READER, *TOO_MUCH]
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Each thread takes address space.
    ran = subprocess.run(command, cwd=folder, env=alone, capture_output=True, timeout=300)
    assert ran.returncode == 0, ran.stderr.decode()
    return dict(line.split(" ", 1) for line in ran.stdout.decode().splitlines())


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused(outcomes, name):
    assert outcomes[name].startswith("True ") and TOO_MUCH[name][1] in outcomes[name]


def test_a_huge_image_is_left_out_and_costs_the_rest_nothing(tmp_path):
    document, data = samples.gltf_rig()
    document["images"] = [{"uri": "a.bmp"}]
    (tmp_path / "a.bmp").write_bytes(picture("BMP", (8193, 8192), "1"))
    (tmp_path / "a.glb").write_bytes(samples.as_glb(document, data))
    clip = Clip.load(tmp_path / "a.glb")
    assert "too many pixels" in clip.notes[-1] and clip.frames > 1


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(fw.FileError, match=NOT_ORDINARY):
        fw.Settings().save(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("name", ["a\0", "\ud800", "a" * 5000, "loop", "loop/a"], ids=range(5))
@pytest.mark.parametrize(
    "use, suffix",
    [
        *[(fw.Level.load, suffix) for suffix in ("", ".obj")],
        *[(Clip.load, ".bvh"), (fw.Settings.load, ""), (Database.load, "")],
        (lambda path: fw.Settings().save(path / "a"), ""),
    ],
)
def test_impossible_paths(tmp_path, name, use, suffix):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(fw.FootworkError, match=r"cannot (read|write)|no file's name"):
        use(tmp_path / f"{name}{suffix}")


OUTSIDE = [
    *("../secret", "%2e%2e%2fsecret", "..\\secret", "below/../../secret", "{outside}/secret"),
    *("/{outside}/secret", "file://{outside}/secret", "FILE:../secret", "C:\\secret"),
    *("http://host.invalid/secret", "link", "linked_folder/secret"),
]


@pytest.fixture
def inside(tmp_path):
    folder = tmp_path / "inside"
    (folder / "below").mkdir(parents=True)
    (folder / "link").symlink_to("../secret")
    (folder / "linked_folder").symlink_to(tmp_path)
    (folder / "near_link").symlink_to("below/own")
    return folder


@pytest.mark.parametrize("uri", OUTSIDE)
def test_a_buffer_must_be_in_the_folder(inside, uri):
    document, data = samples.gltf_level()
    (inside.parent / "secret").write_bytes(data)
    (inside / "a.gltf").write_bytes(
        samples.as_gltf(document, data, uri.format(outside=inside.parent))
    )
    with pytest.raises(fw.InputError, match="the file's own folder"):
        fw.Level.load(inside / "a.gltf")


@pytest.mark.parametrize("uri", [*OUTSIDE, "below/own", "near_link"])
def test_an_image_is_read_only_from_the_folder(inside, uri):
    (inside.parent / "secret").write_bytes(b"\x89PNG secret")
    (inside / "below" / "own").write_bytes(b"\x89PNG own")
    document, data = samples.gltf_rig()
    document["images"] = [{"uri": uri.format(outside=inside.parent)}]
    (inside / "a.glb").write_bytes(samples.as_glb(document, data))
    images = {part.image for part in Clip.load(inside / "a.glb").skeleton._meshes}
    assert images == {None if uri in OUTSIDE else b"\x89PNG own"}


def test_the_folder_itself_may_be_a_link(inside, monkeypatch):
    document, data = samples.gltf_level()
    (inside / "below" / "own").write_bytes(data)
    (inside / "a.gltf").write_bytes(samples.as_gltf(document, data, "near_link"))
    monkeypatch.chdir(inside)
    assert "Floor" in fw.Level.load(Path("linked_folder", "inside", "a.gltf")).objects
