"""Writes a skeleton, its skin and its clips as GLB."""

import json
import struct
from collections import defaultdict
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from footwork.formats.motion import Bones, Keys, SkinPart
from footwork.math import quaternions
from footwork.math.rotations import Floats

_COMPONENTS = {"<f4": 5126, "<u4": 5125, "<u2": 5123}
_SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963


class _Writer:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.content = bytearray()
        self._shared: dict[bytes, int] = {}

    def add(self, kind: str, **item: Any) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, **more: int) -> int:
        start = len(self.content)
        self.content += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, values: NDArray[Any], dtype: str = "<f4", **more: int) -> int:
        rows = values.reshape(len(values), -1).astype(dtype)
        return self.add(
            "accessors",
            bufferView=self.view(rows.tobytes(), **more),
            componentType=_COMPONENTS[dtype],
            count=len(rows),
            type=_SHAPES[rows.shape[1]],
            min=rows.min(axis=0).tolist(),
            max=rows.max(axis=0).tolist(),
        )

    def skin(self, bind: Floats) -> int:
        if bind.tobytes() not in self._shared:
            matrices = bind.copy()
            matrices[:, 3] = 0, 0, 0, 1
            inverse = self.accessor(matrices.swapaxes(1, 2))
            self._shared[bind.tobytes()] = self.add(
                "skins", joints=list(range(len(bind))), inverseBindMatrices=inverse
            )
        return self._shared[bind.tobytes()]

    def texture(self, image: bytes) -> int:
        if image not in self._shared:
            kind = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
            source = self.add("images", bufferView=self.view(image), mimeType=kind)
            self._shared[image] = self.add("textures", source=source)
        return self._shared[image]

    def material(self, color: tuple[float, ...], image: bytes | None = None) -> int:
        paint: dict[str, Any] = {
            "baseColorFactor": np.clip(color, 0, 1).tolist(),
            "metallicFactor": 0,
        }
        paint |= {"baseColorTexture": {"index": self.texture(image)}} if image else {}
        return self.add(
            "materials", pbrMetallicRoughness=paint | {"roughnessFactor": 0.7}, doubleSided=True
        )


def write_glb(
    file: IO[bytes], bones: Bones, clips: Mapping[str, Keys], scenery: Floats | None = None
) -> None:
    """`scenery` is (n, 3, 3) triangles that stand still."""
    writer = _Writer()
    for joint, name in enumerate(bones.names):
        children = [child for child, parent in enumerate(bones.parents) if parent == joint]
        rest = {
            "translation": bones.offsets[joint].tolist(),
            "rotation": bones.rotations[joint].clip(-1, 1).tolist(),
        }
        writer.add("nodes", name=name, **rest, **({"children": children} if children else {}))
    top = [
        writer.add(
            "nodes", name="Armature", children=[j for j, p in enumerate(bones.parents) if p < 0]
        )
    ]
    for part in bones.skin:
        if len(part.faces):
            mesh = writer.add("meshes", primitives=[_primitive(writer, part)])
            top.append(
                writer.add("nodes", name=f"Skin {mesh}", mesh=mesh, skin=writer.skin(part.bind))
            )
    if scenery is not None and len(scenery):
        attributes = {"POSITION": writer.accessor(scenery.reshape(-1, 3), target=_VERTICES)}
        primitive = {"attributes": attributes, "material": writer.material((0.45, 0.47, 0.5, 1))}
        top.append(
            writer.add("nodes", name="Level", mesh=writer.add("meshes", primitives=[primitive]))
        )
    for name, keys in clips.items():
        _add_animation(writer, name, bones, keys)

    writer.add("scenes", nodes=top)
    writer.add("buffers", byteLength=len(writer.content))
    document = {"asset": {"version": "2.0", "generator": "footwork"}, "scene": 0, **writer.lists}
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(writer.content)))
    for kind, chunk in ((b"JSON", text), (b"BIN\0", bytes(writer.content))):
        file.write(struct.pack("<I4s", len(chunk), kind) + chunk)


def _primitive(writer: _Writer, part: SkinPart) -> dict[str, Any]:
    weights = np.maximum(part.weights, 0)
    weights[weights.sum(axis=1) == 0, 0] = 1
    weights /= weights.sum(axis=1, keepdims=True)
    attributes = {
        "POSITION": writer.accessor(part.vertices, target=_VERTICES),
        "JOINTS_0": writer.accessor(part.joints * (weights > 0), "<u2", target=_VERTICES),
        "WEIGHTS_0": writer.accessor(weights, target=_VERTICES),
    }
    if part.normals is not None and part.normals.any(axis=1).all():
        attributes["NORMAL"] = writer.accessor(quaternions.unit(part.normals), target=_VERTICES)
    if part.uvs is not None:
        attributes["TEXCOORD_0"] = writer.accessor(part.uvs, target=_VERTICES)
    return {
        "attributes": attributes,
        "indices": writer.accessor(part.faces.ravel(), "<u4", target=_INDICES),
        "material": writer.material(part.color, None if part.uvs is None else part.image),
    }


def _add_animation(writer: _Writer, name: str, bones: Bones, keys: Keys) -> None:
    times = writer.accessor(np.arange(len(keys.rotations)) / keys.rate)
    rotations = quaternions.unflipped(keys.rotations)
    tracks = [(joint, "rotation", rotations[:, joint]) for joint in range(len(bones.names))]
    for joint in np.flatnonzero(
        np.abs(keys.translations - bones.offsets).max(axis=(0, 2)) > 1e-7
    ).tolist():
        tracks.append((joint, "translation", keys.translations[:, joint]))
    writer.add(
        "animations",
        name=name,
        samplers=[{"input": times, "output": writer.accessor(values)} for *_, values in tracks],
        channels=[
            {"sampler": sampler, "target": {"node": joint, "path": path}}
            for sampler, (joint, path, _) in enumerate(tracks)
        ],
    )
