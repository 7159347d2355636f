"""A small glTF level with textures, made from nothing. Run this file to write it to a path."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import PIL.Image
from gltf_files import Document, as_uri

import footwork as fw

BRICK, GRASS, WOOD, GOLD = (170, 70, 50), (70, 140, 50), (170, 120, 60), (255, 200, 40)


def png(pixels):
    PIL.Image.fromarray(np.clip(pixels, 0, 255).astype("u1")).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def add_texture(document, pixels, **more):
    source = document.add("images", uri=as_uri(png(pixels)))
    return {"index": document.add("textures", source=source, **more)}


def add_box(document, name, low, high, material, **node):
    """Its texture repeats every 2 m."""
    corners = fw.LevelBuilder().box(low, high).build().triangles
    normals = np.cross(*np.diff(corners, axis=1).swapaxes(0, 1)).repeat(3, axis=0)
    normals, (x, y, z) = np.sign(normals), corners.reshape(-1, 3).T
    uvs = np.where(normals[:, 1], [x, z], [np.where(normals[:, 0], z, x), -y]).T / 2
    attributes = {"NORMAL": document.accessor(normals), "TEXCOORD_0": document.accessor(uvs)}
    mesh = document.mesh(corners.reshape(-1, 3), material, **attributes)
    return document.add("nodes", name=name, mesh=mesh, **node)


def courtyard():
    """Brick walls round a lawn, with a door, a lift, a crate, a banner and a trigger."""
    document, (v, u) = Document(), np.mgrid[:128, :128]
    grain = np.random.default_rng(0).normal(1, 0.07, (128, 128, 1))

    def material(name, pixels, **more):
        paint = {"baseColorTexture": add_texture(document, pixels * grain), "metallicFactor": 0}
        return document.add("materials", name=name, pbrMetallicRoughness=paint, **more)

    is_mortar = (v % 16 < 2) | ((u + v // 16 * 16) % 32 < 2)
    down, right = np.gradient(is_mortar * 1.2)
    bumps = add_texture(document, 128 + 127 * np.dstack([right, -down, np.ones_like(u) * 0.8]))
    brick = material("brick", np.where(is_mortar[..., None], 190, BRICK), normalTexture=bumps)
    grass = material("grass", GRASS * grain**2)
    wood = material("wood", WOOD * np.where(u % 16 < 1, 0.5, 1)[..., None])
    gold = {"baseColorFactor": [1, 0.58, 0.02, 1], "roughnessFactor": 0.35}
    gold = document.add("materials", name="gold", pbrMetallicRoughness=gold)

    add_box(document, "Lawn", (-12, -1, -12), (12, 0, 12), grass)
    for side in (-12, 11):
        add_box(document, "Side", (side, 0, -12), (side + 1, 3, 12), brick)
        add_box(document, "End", (-11, 0, side), (11, 3, side + 1), brick)
        add_box(document, "Wall", (side / 2 - 5.5, 0, 5), (side / 2 + 5, 3, 5.5), brick)
    add_box(document, "Door", (-1, 0, 5.1), (0, 3, 5.4), wood)
    for step in range(8):
        add_box(document, "Stairs", (4, 0, step * 0.4), (7, 0.25 * step + 0.25, 5), brick)
    lift = {
        "translation": [-5, 0.2, 3],
        "extras": {"fw_kind": "platform", "fw_waypoints": [0, 0, 2]},
    }
    add_box(document, "Lift", (-1, -0.2, -1), (1, 0, 1), wood, **lift)
    crate = {"translation": [2, 0.5, 2], "rotation": [0, 0.3, 0, 0.954]}
    add_box(document, "Crate", (-0.5,) * 3, (0.5,) * 3, wood, **crate, extras={"fw_kind": "prop"})
    add_box(document, "Banner", (-3, 1, 4.9), (-2, 2.8, 5), gold, extras={"fw_kind": "ignore"})
    add_box(document, "Zone", (-2, 0, 3), (1, 2, 5), gold, extras={"fw_kind": "trigger"})
    return document


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(courtyard()))
