"""The parts of a glTF 2.0 document that footwork reads. All others are ignored."""

from typing import Annotated, Any, Literal, TypeVar

import pydantic
from pydantic import Field, FiniteFloat, NonNegativeInt, PositiveInt
from pydantic.alias_generators import to_camel

_MOST_ITEMS = 250_000

_Kind = TypeVar("_Kind")
Many = Annotated[list[_Kind], Field(max_length=_MOST_ITEMS, fail_fast=True)]
Index = NonNegativeInt
ComponentType = Literal[5120, 5121, 5122, 5123, 5125, 5126]
Triple = Annotated[list[FiniteFloat], Field(min_length=3, max_length=3)]


def as_index(value: Any) -> int | None:
    """For what no model checks. JSON may write a whole number as `1.0`."""
    return int(value) if type(value) in (int, float) and value >= 0 and value % 1 == 0 else None


class _Item(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel)

    name: str | None = None
    extras: Any = None
    extensions: dict[str, Any] = {}


class Buffer(_Item):
    byte_length: NonNegativeInt
    uri: str | None = None


class BufferView(_Item):
    buffer: Index
    byte_length: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    byte_stride: Annotated[int, Field(ge=0, le=252)] = 0


class Meshopt(BufferView):
    count: NonNegativeInt
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class Draco(_Item):
    buffer_view: Index
    attributes: dict[str, Index]


class SparseValues(_Item):
    buffer_view: Index
    byte_offset: NonNegativeInt = 0


class SparseIndices(SparseValues):
    component_type: Literal[5121, 5123, 5125]


class Sparse(_Item):
    count: PositiveInt
    indices: SparseIndices
    values: SparseValues


class Accessor(_Item):
    component_type: ComponentType
    count: NonNegativeInt
    type: str
    buffer_view: Index | None = None
    byte_offset: NonNegativeInt = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Primitive(_Item):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Field(ge=0, le=6)] = 4
    targets: Many[dict[str, Index]] = []


class Mesh(_Item):
    primitives: Many[Primitive]
    weights: Many[FiniteFloat] = []


class Node(_Item):
    children: Many[Index] = []
    mesh: Index | None = None
    skin: Index | None = None
    matrix: Annotated[list[FiniteFloat], Field(min_length=16, max_length=16)] | None = None
    translation: Triple = [0.0, 0.0, 0.0]
    rotation: Annotated[list[FiniteFloat], Field(min_length=4, max_length=4)] = [0.0, 0.0, 0.0, 1.0]
    scale: Triple = [1.0, 1.0, 1.0]
    weights: Many[FiniteFloat] | None = None


class Instancing(_Item):
    attributes: dict[str, Index]


class TextureUse(_Item):
    index: Index
    tex_coord: Any = 0


class TextureTransform(_Item):
    offset: tuple[FiniteFloat, FiniteFloat] = (0, 0)
    rotation: FiniteFloat = 0
    scale: tuple[FiniteFloat, FiniteFloat] = (1, 1)
    tex_coord: Index | None = None


class Paint(_Item):
    base_color_factor: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] = (1, 1, 1, 1)
    base_color_texture: TextureUse | None = None
    metallic_factor: FiniteFloat = 1.0
    roughness_factor: FiniteFloat = 1.0
    metallic_roughness_texture: TextureUse | None = None


class Material(_Item):
    pbr_metallic_roughness: Paint = Paint()
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Triple = [0.0, 0.0, 0.0]
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: FiniteFloat = 0.5
    double_sided: bool = False


class Texture(_Item):
    source: Index | None = None
    sampler: Any = None


class Sampler(_Item):
    """It is checked only when a level is drawn, so that a bad one refuses no file."""

    mag_filter: int = 0
    wrap_s: int = 0
    wrap_t: int = 0


class Image(_Item):
    uri: str | None = None
    buffer_view: Index | None = None


class Skin(_Item):
    joints: Many[Index]
    inverse_bind_matrices: Index | None = None


class Target(_Item):
    path: str
    node: Index | None = None


class Channel(_Item):
    sampler: Index
    target: Target


class AnimationSampler(_Item):
    input: Index
    output: Index
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class Animation(_Item):
    channels: Many[Channel] = []
    samplers: Many[AnimationSampler] = []


class Scene(_Item):
    nodes: Many[Index] = []


class Asset(_Item):
    version: Annotated[str, Field(pattern=r"^2\.")]


class Document(_Item):
    asset: Asset
    extensions_required: Many[str] = []
    scene: Index = 0
    scenes: Many[Scene] = []
    nodes: Many[Node] = []
    meshes: Many[Mesh] = []
    materials: Many[Material] = []
    textures: Many[Texture] = []
    samplers: Many[Any] = []
    images: Many[Image] = []
    skins: Many[Skin] = []
    animations: Many[Animation] = []
    accessors: Many[Accessor] = []
    buffer_views: Many[BufferView] = []
    buffers: Many[Buffer] = []
