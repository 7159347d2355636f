"""Small valid models in the forms that need a decoder or have extensions."""

import functools
import io

import meshopt
import numpy as np
import PIL.Image
from sample_files import Arrays, gltf_rig

SQUARE = np.array([(0, 0, 0), (0, 0, 4), (4, 0, 4), (4, 0, 0)], np.float32)
FACES = np.array([(0, 1, 2), (0, 2, 3)], np.uint32)


def _square(arrays, **more):
    return {"attributes": {"POSITION": arrays.add(SQUARE)}, "indices": _indices(arrays)} | more


def _indices(arrays):
    return arrays.add(FACES.ravel(), "<u4")


def _level(arrays, *primitives, **parts):
    return arrays.document(meshes=[{"primitives": [*primitives]}], nodes=[{"mesh": 0}], **parts)


@functools.cache
def under_meshopt():
    arrays = Arrays()
    primitive = _square(arrays)
    for view, (values, mode) in enumerate([(SQUARE, "ATTRIBUTES"), (FACES.ravel(), "TRIANGLES")]):
        arrays.view(meshopt.encode_gltf_buffer(values, mode))
        packed = {"count": len(values), "byteStride": values[0].nbytes, "mode": mode}
        packed |= arrays.views.pop() | {"filter": "NONE"}
        arrays.views[view]["extensions"] = {"EXT_meshopt_compression": packed}
    return _level(arrays, primitive, extensionsRequired=["EXT_meshopt_compression"])


@functools.cache
def under_draco():
    import DracoPy

    arrays = Arrays()
    packed = {"bufferView": arrays.view(DracoPy.encode(SQUARE, FACES))}
    extensions = {"KHR_draco_mesh_compression": packed | {"attributes": {"POSITION": 0}}}
    primitive = _square(arrays, extensions=extensions)
    for accessor in arrays.accessors:
        del accessor["bufferView"]
    return _level(arrays, primitive, extensionsRequired=[*extensions])


def picture(kind, size=(4, 4), mode="RGB"):
    PIL.Image.new(mode, size, "orange").save(content := io.BytesIO(), kind)
    return content.getvalue()


@functools.cache
def painted():
    """A square with every map of a material, and images of every kind."""
    arrays, kinds = Arrays(), ("WEBP", "PNG", "JPEG", "BMP", "TGA")
    primitive = _square(arrays, material=0)
    primitive["attributes"] |= {
        "NORMAL": arrays.add([(0, 1, 0)] * 4),
        "TEXCOORD_0": arrays.add(SQUARE[:, ::2]),
        "COLOR_0": arrays.add([(255, 9, 9, 255)] * 4, "u1", normalized=True),
    }
    change = {"offset": [0.5, 0.0], "rotation": 0.3, "scale": [2.0, 2.0], "texCoord": 0}
    paint = {"baseColorFactor": [1.0, 0.5, 0.5, 0.9], "metallicFactor": 0.5, "roughnessFactor": 0.5}
    paint["baseColorTexture"] = {"index": 0, "extensions": {"KHR_texture_transform": change}}
    paint["metallicRoughnessTexture"] = {"index": 1, "texCoord": 0}
    material = {"pbrMetallicRoughness": paint, "emissiveFactor": [0.1, 0.0, 0.0]}
    material |= {"alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": True}
    for index, name in enumerate(("normal", "occlusion", "emissive"), 2):
        material[f"{name}Texture"] = {"index": index}
    webp = {"extensions": {"EXT_texture_webp": {"source": 0}}, "sampler": 0}
    return _level(
        arrays,
        primitive,
        materials=[material],
        textures=[webp, *({"source": index} for index in range(1, len(kinds)))],
        samplers=[{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}],
        images=[{"bufferView": arrays.view(picture(kind))} for kind in kinds],
    )


@functools.cache
def avatar(version):
    """A VRM file of version 0 or 1: a whole body, which states its parts and has no clips."""
    document, data = gltf_rig()
    nodes, bones = document["nodes"], {"hips": 0}
    for first, side in ((1, "left"), (4, "right")):
        bones |= {side + n: first + i for i, n in enumerate(("UpperLeg", "LowerLeg", "Foot"))}

    def add(name, parent, place):
        nodes[bones[parent]].setdefault("children", []).append(len(nodes))
        bones[name] = len(nodes)
        nodes.append({"name": f"Bone {len(nodes)}", "translation": place})

    add("spine", "hips", [0.0, 0.3, 0.0]), add("head", "spine", [0.0, 0.35, 0.0])
    for side, x in (("left", 0.25), ("right", -0.25)):
        add(f"{side}UpperArm", "spine", [x, 0.2, 0.0])
        add(f"{side}LowerArm", f"{side}UpperArm", [x, 0.0, 0.0])
        add(f"{side}Hand", f"{side}LowerArm", [x, 0.0, 0.0])
    del document["animations"]
    document["skins"] = [{"joints": [*bones.values()]}]
    named = {name: {"node": node} for name, node in bones.items()}
    listed = [{"bone": name, "node": node} for name, node in bones.items()]
    name, stated = [("VRM", listed), ("VRMC_vrm", named)][version]
    return document | {"extensions": {name: {"humanoid": {"humanBones": stated}}}}, data


FBX = b"""; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
P: "UpAxis", "int", "Integer", "", 1
P: "UnitScaleFactor", "double", "Number", "", 100
P: "TimeMode", "enum", "", "", 14
P: "CustomFrameRate", "double", "Number", "", 30
}
}
Objects: {
Geometry: 1, "Geometry::Floor", "Mesh" {
Vertices: *12 {
a: 0, 0, 0, 0, 0, 4, 4, 0, 4, 4, 0, 0
}
PolygonVertexIndex: *4 {
a: 0, 1, 2, -4
}
}
Model: 2, "Model::Floor", "Mesh" {
Properties70: {
P: "fw_surface", "KString", "", "U", "Ice"
}
}
Model: 3, "Model::Hips", "LimbNode" {
Properties70: {
P: "Lcl Translation", "Lcl Translation", "", "A", 0 , 1 , 0
P: "Lcl Scaling", "Lcl Scaling", "", "A", 1 , 1 , 1
}
}
NodeAttribute: 4, "NodeAttribute::", "LimbNode" {
}
Material: 5, "Material::Stone", "" {
ShadingModel: "lambert"
Properties70: {
P: "DiffuseColor", "Color", "", "A", 0.5 , 0.5 , 0.5
}
}
Deformer: 6, "Deformer::Skin", "Skin" {
}
Deformer: 7, "SubDeformer::Hips", "Cluster" {
Indexes: *2 {
a: 0 , 3
}
Weights: *2 {
a: 1 , 0.5
}
Transform: *16 {
a: 1 , 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1 , 0, 1
}
TransformLink: *16 {
a: 1 , 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1 , 0, 1
}
}
AnimationStack: 8, "AnimStack::Rise", "" {
}
AnimationLayer: 9, "AnimLayer::Base", "" {
}
AnimationCurveNode: 10, "AnimCurveNode::T", "" {
}
AnimationCurve: 11, "AnimCurve::", "" {
KeyTime: *2 {
a: 0 , 46186158000
}
KeyValueFloat: *2 {
a: 1 , 2
}
KeyAttrFlags: *1 {
a: 8456
}
KeyAttrDataFloat: *4 {
a: 0, 0, 218434821, 0
}
KeyAttrRefCount: *1 {
a: 2
}
}
}
Connections: {
C: "OO", 2, 0
C: "OO", 3, 0
C: "OO", 1, 2
C: "OO", 4, 3
C: "OO", 5, 2
C: "OO", 6, 1
C: "OO", 7, 6
C: "OO", 3, 7
C: "OO", 9, 8
C: "OO", 10, 9
C: "OP", 10, 3, "Lcl Translation"
C: "OP", 11, 10, "d|Y"
}
"""
