"""A small valid file of each kind, which uses as much of its format as footwork reads."""

import base64
import functools
import json
import struct

import numpy as np
from matching_scenes import mannequin_database

from footwork.matching import LearnedModel, Matcher
from footwork.matching.inference import FACTS
from footwork.matching.model import NETWORKS, pose_size

OBJ = b"""# A yard
v -4 0 -4
v -4 0 4
v 4 0 4
v 4 0 -4
o Floor
usemtl Ice
f 1/1/1 2/2/1 3//1 4
v 0 2.5 0
v 0 2.5 3
v 1 2.5 1
v 3 2.5 0
g Roof
f -4 -3 -2 -1
v 5 0 0
v 5 0 1
v 6 0.5 0
o Lift
f 9 10 11
o Pole
f 1 5 8
"""

STL = b"""solid ramp
facet normal 0 1 0
outer loop
vertex 0 0 0
vertex 0 0 4
vertex 4.5 1 0
endloop
endfacet
endsolid ramp
"""
BINARY_STL = bytes(80) + struct.pack("<I12fH", 1, 0, 1, 0, 0, 0, 0, 0, 0, 4, 4.5, 1, 0, 0)

_PLY_HEADER = b"""ply
format ascii 1.0
element vertex 5
property float x
property float y
property float z
element face 2
property list uchar int vertex_indices
end_header
"""
PLY = _PLY_HEADER + b"0 0 0\n0 0 4\n1 0 1\n4 0 0\n4.5 1 4\n4 0 1 2 3\n3 1 4 3\n"
BINARY_PLY = _PLY_HEADER.replace(b"ascii", b"binary_little_endian") + struct.pack(
    "<15fB4iB3i", 0, 0, 0, 0, 0, 4, 1, 0, 1, 4, 0, 0, 4.5, 1, 4, 4, 0, 1, 2, 3, 3, 1, 4, 3
)

MARKUP = {
    "version": 1,
    "surface": {"Ice": {"grip": 0.15, "conveyor": [1.0, 0.0, 0.0]}},
    "object": {
        "Roof": {"surface": "Slate", "slide": True, "downhill": [1.0, 0.0, 0.0]},
        "Lift": {
            "kind": "platform",
            "waypoints": [[0.0, 4.0, 0.0], [-5.0, 0.0, 0.0]],
            "speed": 2.0,
            "pause": 1.0,
            "loop": True,
            "spin": [0.0, 9.0, 0.0],
            "phase": 0.5,
        },
        "Pole": {"kind": "vertical_pole", "radius": 0.05},
        "Pond": {"kind": "water", "low": [-5.0, -2.0, -5.0], "high": [0.0, 1.0, 0.0]},
        "Draught": {"kind": "gravity", "center": [2.0, 0, 2], "radius": 2.0, "gravity": [0, 9, 0]},
        "Moon": {"kind": "planet", "center": [0.0, 3.0, 0.0], "strength": 5.0, "priority": 1},
        "Drum": {"kind": "cylinder", "start": [0.0, 1, 0], "end": [1.0, 1, 0], "radius": 1.0},
        "Steps": {"kind": "ladder", "points": [[1.0, 0, 1], [1.0, 3, 1]], "front": [1.0, 0, 0]},
        "Grind": {
            "kind": "rail",
            "points": [[0.0, 0.5, 0.0], [2.0, 0.5, 1.0], [3.0, 0.2, 3.0]],
            "corners": [1],
            "closed": True,
            "reverse": True,
            "platform": "Lift",
        },
    },
    "find_ledges": {"min_drop": 2.0, "objects": ["Roof"]},
}

_LEG = """JOINT {0}UpLeg
{{
OFFSET {1} -5 0
CHANNELS 3 Zrotation Xrotation Yrotation
JOINT {0}Leg
{{
OFFSET 0 -42 1
CHANNELS 1 Xrotation
JOINT {0}Foot
{{
OFFSET 0 -40 -1
CHANNELS 0
End Site
{{
OFFSET 0 -5 12
}}
}}
}}
}}
"""
BVH = (
    "HIERARCHY\nROOT Hips\n{\nOFFSET 0 92 0\n"
    "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
    f"{_LEG.format('Left', 9)}{_LEG.format('Right', -9)}}}\nMOTION\nFrames: 13\nFrame Time: 0.08\n"
    + "".join(
        f"0 92 {10 * frame} 0 0 0 0 {swing:.2f} 0 {bend:.1f} 0 {-swing:.2f} 0 {30 - bend:.1f}\n"
        for frame, angle in enumerate(np.linspace(0, 2 * np.pi, 13))
        for swing, bend in [(25 * np.sin(angle), 15 - 15 * np.cos(angle))]
    )
).encode()


class Arrays:
    """Lays arrays out in a glTF buffer. `add` returns the accessor's index."""

    def __init__(self):
        self.data, self.views, self.accessors = b"", [], []

    def view(self, content):
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(content)})
        self.data += content + bytes(-len(content) % 4)
        return len(self.views) - 1

    def add(self, rows, kind="<f4", **more):
        values = np.array(rows, kind).reshape(len(rows), -1)
        accessor = {
            "bufferView": self.view(values.tobytes()),
            "componentType": {"<f4": 5126, "<u4": 5125, "u1": 5121, "<i2": 5122}[kind],
            "type": {1: "SCALAR", 16: "MAT4"}.get(values.shape[1], f"VEC{values.shape[1]}"),
        }
        self.accessors.append(accessor | {"count": len(rows)} | more)
        return len(self.accessors) - 1

    def document(self, **parts):
        """With the buffer's content, which `as_gltf` or `as_glb` puts in."""
        arrays = {"accessors": self.accessors, "bufferViews": self.views}
        header = {"asset": {"version": "2.0"}, "buffers": [{"byteLength": len(self.data)}]}
        return header | {"scene": 0, "scenes": [{"nodes": [0]}]} | arrays | parts, self.data


def as_gltf(document, data, uri=None):
    uri = uri or "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    buffers = [{"byteLength": len(data), "uri": uri}]
    return json.dumps(document | {"buffers": buffers}, ensure_ascii=False).encode()


def as_glb(document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def gltf_level():
    arrays = Arrays()
    square = arrays.add([(0, 0, 0), (0, 0, 4), (4, 0, 4), (4, 0, 0)])
    order, row = arrays.add([0, 1, 2, 0, 2, 3], "u1"), arrays.add([2], "u1")
    sparse = {"count": 1, "indices": {"bufferView": row, "componentType": 5121}}
    bump = arrays.add([(0, 0, 0)] * 4, sparse=sparse | {"values": {"bufferView": square}})
    small = arrays.add([(0, 0, 0), (0, 0, 9000), (9000, 0, 0)], "<i2", normalized=True)
    copies = {"TRANSLATION": square, "ROTATION": arrays.add([(0, 0.6, 0, 0.8)] * 4)}
    floor = {"attributes": {"POSITION": square}, "indices": order, "material": 0, "mode": 4}
    return arrays.document(
        materials=[{"name": "Ice", "extras": {"fw_surface": "Ice"}}],
        meshes=[
            {"primitives": [floor | {"targets": [{"POSITION": bump}]}], "weights": [0.5]},
            {"primitives": [{"attributes": {"POSITION": small}, "mode": mode} for mode in (5, 6)]},
            {"primitives": [{"attributes": {"POSITION": square}, "mode": 3}]},
        ],
        nodes=[
            {"name": "Floor", "mesh": 0, "children": [1, 2, 4], "scale": [1.0, 1.0, -1.0]},
            {"mesh": 1, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": copies}}},
            {
                "name": "Lift",
                "mesh": 0,
                "children": [3],
                "translation": [0.0, 2.0, 0.0],
                "extras": {"fw_kind": "platform", "fw_waypoints": [0, 0, 4.0], "fw_loop": 1},
            },
            {"mesh": 2, "rotation": [0.0, 0.6, 0.0, 0.8], "extras": {"fw_kind": "rail"}},
            {"matrix": np.eye(4).ravel().tolist(), "extras": {"fw_kind": "water"}},
        ],
    )


def gltf_rig():
    arrays, names = Arrays(), ("UpLeg", "Leg", "Foot")
    nodes = [{"name": "Hips", "translation": [0.0, 0.9, 0.0], "children": [1, 4]}]
    for side, x in (("Left", 0.1), ("Right", -0.1)):
        for name, place in zip(names, ([x, 0.0, 0.0], [0, -0.4, 0.01], [0, -0.4, 0]), strict=True):
            below = [len(nodes) + 1] * (name != "Foot")
            nodes.append({"name": side + name, "translation": place, "children": below})
    nodes[3]["mesh"] = 0
    times = arrays.add([0, 0.5, 1])
    turns = arrays.add([(0, 0, 0, 1), (0.28, 0, 0, 0.96), (0, 0, 0, 1)])
    path = arrays.add([(0, 0.9, step // 3 * 0.5) for step in range(9)])
    outputs = [(0, "translation", path, "CUBICSPLINE"), (1, "rotation", turns, "LINEAR")]
    outputs += [(0, "rotation", turns, "STEP"), (2, "scale", arrays.add([(1, 1, 1)] * 3), "LINEAR")]
    attributes = {
        "POSITION": arrays.add(np.eye(3)),
        "NORMAL": arrays.add(np.eye(3)),
        "TEXCOORD_0": arrays.add([(0, 0)] * 3),
        "JOINTS_0": arrays.add([(0, 1, 4, 0)] * 3, "u1"),
        "WEIGHTS_0": arrays.add([(0.5, 0.25, 0.25, 0)] * 3),
    }
    binds, image = arrays.add([np.eye(4)] * 7), arrays.add(list(b"\x89PNG"), "u1")
    animation = {
        "name": "walk",
        "samplers": [{"input": times, "output": o, "interpolation": i} for *_, o, i in outputs],
        "channels": [
            {"sampler": number, "target": {"node": node, "path": path}}
            for number, (node, path, *_) in enumerate(outputs)
        ],
    }
    return arrays.document(
        scenes=[{"nodes": [7]}],
        nodes=[*nodes, {"children": [0, 8], "scale": [1.0, 1.0, 1.0]}, {"mesh": 0, "skin": 0}],
        skins=[{"joints": list(range(7)), "inverseBindMatrices": binds}],
        meshes=[{"primitives": [{"attributes": attributes, "material": 0}]}],
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        textures=[{"source": 0}],
        images=[{"bufferView": image}],
        animations=[animation],
    )


@functools.cache
def untrained_model():
    database, random = mannequin_database(), np.random.default_rng(0)
    features, skeleton = database.features, database.skeleton
    size = features.size + FACTS + 2
    ends = [(size, pose_size(len(skeleton))), (size, size), (features.size, size)]
    networks = {
        name: [(random.normal(0, 0.1, s), random.normal(0, 1, s[1])) for s in ((n, 8), (8, m))]
        for name, (n, m) in zip(NETWORKS, ends, strict=True)
    }
    scales, codes = np.array([database._means, database._factors]), np.outer((-2, 2, 0), [1] * size)
    performer = Matcher(database)._performer
    return LearnedModel(features, performer, networks, scales, codes, skeleton.offsets)
