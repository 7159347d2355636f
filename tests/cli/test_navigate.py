"""`footwork navigate`, and `run --go-to`."""

import json
import math

import numpy as np
import pytest
import trimesh
from PIL import Image
from pytest import approx
from routes import rooms


@pytest.fixture
def level(tmp_path):
    triangles = rooms().box((3, 0, -9), (9, 1.8, -5)).build().triangles
    mesh = trimesh.Trimesh(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3))
    mesh.export(tmp_path / "rooms.obj")
    return "rooms.obj"


def test_a_path_as_json_and_as_a_plot(footwork, level):
    ends = "--from=-4,0,0", "--to=6,1.8,-7"
    code, out, _ = footwork("navigate", level, *ends, "--json", "--plot", "way.png")
    path = json.loads(out)["path"]
    assert code == 0 and [link["kind"] for link in path["links"]] == ["mantle"]
    assert path["points"][-1] == approx((6, 1.8, -7), abs=0.01)
    assert math.hypot(10, 7) < path["length"] < 16
    assert (np.array(Image.open("way.png").convert("RGB")) == (0x94, 0x67, 0xBD)).all(axis=2).any()


def test_no_path_is_a_failure_with_its_reason(footwork, level):
    code, out, _ = footwork("navigate", level, "--from=-4,0,0", "--to=4,3,4")
    assert code == 1 and "The goal is in the air" in out
    assert "together" in footwork("navigate", level, "--from=-4,0,0")[2]


def test_run_sends_all_there_and_writes_a_table_for_pedpy(footwork, level):
    code, out, _ = footwork(
        "run", level, "--go-to=6,1.8,-7", "--characters=20", "--json", "--out=walk.txt"
    )
    table = np.loadtxt("walk.txt")
    last = table[table[:, 1] == table[:, 1].max(), 2:]
    assert code == 0 and json.loads(out)["statuses"] == {"arrived": 20}
    assert last == approx(np.tile((6, 7, 1.8), (20, 1)), abs=0.3)
    assert "--go-to is in the air" in footwork("run", level, "--go-to=4,3,4")[2]
