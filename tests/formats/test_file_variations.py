"""A file as people really save it gives the same result, or a message that names the cause."""

import json
import unicodedata
from unittest.mock import Mock
from urllib.parse import quote

import numpy as np
import pytest
import sample_files as samples
import tomli_w
from sample_models import avatar, painted

import footwork as fw
from footwork.animation import load_clips
from footwork.formats import polygons
from footwork.formats.gltf import Gltf
from footwork.formats.gltf_looks import material_of
from footwork.formats.vrm import stated_parts
from footwork.replay.replay import Replay
from footwork.replay.script import load_script

SCRIPT = b'[[input]]\nat = 0.5\nmove = [1, 0, 0.5]\n[[input]]\nat = 1\npress = "roll"\n'


def level_in(path):
    level = fw.Level.load(path)
    markup = level.water, level.gravity_fields, len(level.tracks), level._traits
    return level.triangles.tolist(), level.surfaces, markup


def marked_level(path):
    (mesh := path.with_name(path.name.partition(".")[0] + ".obj")).write_bytes(samples.OBJ)
    return level_in(mesh)


def clips_in(path):
    return [
        (c.skeleton.names, c.frame_rate, c.positions.tolist()) for c in load_clips(path).values()
    ]


def indented(sample):
    return json.dumps(json.loads(samples.as_gltf(*sample)), indent=1).encode()


KINDS = {
    "obj": (".obj", samples.OBJ.replace(b"9 10 11", b"9 10 \\\n11"), level_in),
    "stl": (".stl", samples.STL, level_in),
    "ply": (".ply", samples.PLY, level_in),
    "gltf level": (".gltf", indented(samples.gltf_level()), level_in),
    "gltf rig": (".gltf", indented(samples.gltf_rig()), clips_in),
    "bvh": (".bvh", samples.BVH, clips_in),
    "markup": (".markup.toml", tomli_w.dumps(samples.MARKUP).encode(), marked_level),
    "settings": (".toml", b'preset = "instant"\n[walk]\nmax_speed = 3\n', fw.Settings.load),
    "script": (".toml", SCRIPT, load_script),
    "replay": (".toml", b"version = 1\nticks = 90\n" + SCRIPT, Replay.load),
}
SAVED = {
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "trailing spaces": lambda text: text.replace(b"\n", b"  \n"),
    "indented": lambda text: text.replace(b"\n", b"\n\t "),
    "blank lines": lambda text: b"\n" + text + b"\n\n",
    "no last newline": lambda text: text.rstrip(),
}


def read(kind, path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return KINDS[kind][2](path)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("kind", KINDS)
def test_text_as_it_is_saved(tmp_path, kind, way):
    suffix, content, _ = KINDS[kind]
    path = tmp_path / f"a{suffix}"
    expected = read(kind, path, content)
    if way == "CR" and suffix.endswith(".toml"):  # TOML's specification forbids it.
        with pytest.raises(fw.InputError, match=r"Expected newline.*line 1"):
            read(kind, path, SAVED[way](content))
    else:
        assert read(kind, path, SAVED[way](content)) == expected


def test_gltf_may_write_whole_numbers_with_a_point(tmp_path):
    def opened(sample):
        with_points = json.dumps(json.loads(samples.as_gltf(*sample), parse_int=float))
        return Gltf(with_points.encode(), tmp_path)

    square = opened(painted())
    material = material_of(square, square.document.meshes[0].primitives[0])
    assert material.image.startswith(b"\x89PNG") and material.sampler.mag_filter == 9728
    for version in (0, 1):
        assert stated_parts(opened(avatar(version)).document)["left_knee"] == 2


@pytest.mark.parametrize("kind", KINDS)
def test_names_in_upper_case_with_spaces_and_accents(tmp_path, kind):
    suffix, content, _ = KINDS[kind]
    odd = tmp_path / "Mes scènes [1]" / f"Höhle #2 100%{suffix.upper()}"
    assert read(kind, odd, content) == read(kind, tmp_path / f"a{suffix}", content)


@pytest.mark.parametrize("kind", KINDS)
def test_utf_16_is_refused_by_name(tmp_path, kind):
    suffix, content, _ = KINDS[kind]
    with pytest.raises(fw.InputError, match="UTF-8"):
        read(kind, tmp_path / f"a{suffix}", content.decode().encode("utf-16"))


@pytest.mark.parametrize("spelled", [quote, str, lambda uri: "./" + uri.replace("/", "\\")])
def test_a_buffer_with_spaces_and_accents(tmp_path, spelled):
    (document, data), name = samples.gltf_level(), "mes données/Höhle #1+.bin"
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_bytes(data)
    found = read("gltf level", tmp_path / "a.gltf", samples.as_gltf(document, data, spelled(name)))
    assert found == read("gltf level", tmp_path / "a.GLB", samples.as_glb(document, data))


def test_accents_and_spaces_within_files(tmp_path):
    (tmp_path / "a.obj").write_bytes(samples.OBJ.replace(b"Roof", "Alte Brücke".encode()))
    level = fw.Level.load(tmp_path / "a.obj", markup={"object": {"Alte Brücke": {"surface": "é"}}})
    assert level.tags(2) == ("Alte Brücke", "é")
    apart = unicodedata.normalize("NFD", "Alte Brücke")
    with pytest.raises(fw.InputError, match=r"Br\\xfccke' looks the same as 'Alte Bru\\u0308cke"):
        fw.Level.load(tmp_path / "a.obj", markup={"object": {apart: {}}})
    ((names, _, _),) = read(
        "bvh", tmp_path / "a.bvh", samples.BVH.replace(b"Hips", "Bip é".encode())
    )
    assert names[0] == "Bip é"


def test_a_binary_stl_that_counts_too_few_loses_nothing(tmp_path):
    with pytest.raises(fw.InputError, match="counts 1 triangles, but it holds 2"):
        read("stl", tmp_path / "a.stl", samples.BINARY_STL + samples.BINARY_STL[-50:])


def test_a_matrix_stored_by_rows_is_not_misread(tmp_path):
    document, data = samples.gltf_level()
    document["nodes"][4]["matrix"][3] = 5.0
    with pytest.raises(fw.InputError, match=r"node 4: .*by rows"):
        read("gltf level", tmp_path / "a.glb", samples.as_glb(document, data))


def test_a_long_curved_road(tmp_path, monkeypatch):
    """It has ears only at its ends, and looking at every corner for each would take minutes."""
    monkeypatch.setattr(polygons, "_is_ear", is_ear := Mock(wraps=polygons._is_ear))
    sides = [radius * np.exp(1j * np.linspace(0, 5, 200)) for radius in (1000, 1000.5)]
    outline = np.concatenate([sides[0], sides[1][::-1]])
    text = "".join(f"v {each.real} 0 {each.imag}\n" for each in outline)
    text += "f " + " ".join(map(str, range(1, len(outline) + 1)))
    a, b, c = np.swapaxes(read("obj", tmp_path / "a.obj", text.encode())[0], 0, 1)
    area = abs((outline.conj() * np.roll(outline, -1)).imag.sum()) / 2
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(area)
    assert is_ear.call_count <= 3 * len(outline)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"v 0,5 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3", "decimals with a point"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_what_cannot_be_read_as_meant_is_named(tmp_path, content, cause):
    (tmp_path / "level.obj").write_bytes(content)
    with pytest.raises(fw.InputError, match=cause):
        fw.Level.load(tmp_path / "level.obj")
