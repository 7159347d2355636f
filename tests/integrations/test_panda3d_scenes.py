import io
import json
import math

import numpy as np
import PIL.Image
import pytest
from courtyard import add_box, add_texture, courtyard
from gltf_files import Document, as_uri
from networking import Game
from panda3d import core
from pytest import approx
from sample_models import picture
from scenes import box
from scipy.spatial import KDTree
from views import ViewJudge, drawn_triangles
from windows import Window

import footwork as fw
from footwork.animation import Animator, load_clips, machine_from
from footwork.integrations.panda3d import (
    Puppets,
    WorldView,
    level_from,
    load_level,
    node_from,
    place_camera,
)
from footwork.rig.skin import skinned

CRATE = fw.BoxVolume((-0.5,) * 3, (0.5,) * 3)


def yard():
    level = fw.LevelBuilder("z").box((-9, -9, -1), (9, 9, 0), name="Floor")
    return fw.World(level.box((4, -9, 0), (5, 9, 3), name="Wall").build(), threads=1)


def shown(node):
    """The triangles that would be drawn, in the scene."""
    nodes = [each.node() for each in (node, *node.findAllMatches("**/*;-h"))]
    has_some = any(each.isGeomNode() and each.getNumGeoms() for each in nodes)
    return level_from(node).triangles if has_some else np.zeros((0, 3, 3))


def are_the_same(first, second):
    """Two sets of triangles, in any order."""
    middles = [np.mean(each, axis=1) for each in (first, second)]
    return len(first) == len(second) and KDTree(middles[0]).query(middles[1])[0].max() < 1e-4


def is_in_step(scene, world):
    return are_the_same(shown(scene), np.concatenate([*map(drawn_triangles, world.pieces)]))


def column(node, name):
    (geom,) = node.node().getGeoms()
    reader = core.GeomVertexReader(geom.getVertexData(), name)
    return np.array([tuple(reader.getData4()) for _ in range(geom.getVertexData().getNumRows())])


def color_of(node):
    """That of its first vertex, as it would be drawn."""
    mesh = node.find("**/+GeomNode")
    rule = mesh.getNetState().compose(mesh.node().getGeomState(0)).getAttrib(core.ColorAttrib)
    return [*(rule.getColor() if rule.getColorType() == rule.T_flat else column(mesh, "color")[0])]


@pytest.mark.parametrize("seed", range(2))
def test_the_nodes_are_the_pieces_whatever_happens_to_the_world(seed, tmp_path):
    random, scene, world = np.random.default_rng(seed), core.NodePath("scene"), yard()
    view, snapshot, cube = WorldView(world, scene), world.snapshot(), box((0, 0, 0), (1, 1, 1))
    for frame in range(120):
        place, turn = random.uniform((-3, -3, 1), 3), random.normal(size=4)
        some = world.pieces[-1 if random.random() < 0.5 else len(world.pieces) // 2]
        match random.integers(12):
            case 0:
                world.add_static(cube, place, turn)
            case 1:
                world.add_platform(cube, place, path=fw.Route([(0, 0, 2)], spin=(0, 0, 90)))
            case 2 | 3:
                world.add_prop(CRATE, place, turn)
            case 4 | 5 if some.id:
                some.remove()
            case 6 if some.kind == "prop":
                some.teleport(place)
            case 7:
                snapshot = world.snapshot()
            case 8:
                world.restore(snapshot)
        if frame == 80:
            world.save(tmp_path / "slot.save")
            view.world = world = fw.World.load(tmp_path / "slot.save", world.level)
            snapshot = world.snapshot()
        world.advance(random.choice([0, 0.005, 0.03]))
        view.update()
        assert scene.getNumChildren() == len(world.pieces) and is_in_step(scene, world)
    assert len(world.pieces) > 3
    view.clear()
    assert scene.getNumChildren() == 0


def test_a_client_draws_what_its_server_adds_pushes_and_removes():
    game, scene, was_smoothed = Game(), core.NodePath("scene"), False
    world, server = game.client.world, game.server.world
    view, camera, judge = WorldView(world, scene), fw.FollowCamera(game.hero), ViewJudge(world)
    crate = server.add_prop(CRATE, game.real.position + (0, 0.5, -1))
    for tick in range(100):
        if tick == 30:
            crate.velocity = 0, 5, -2
        if tick == 75:
            assert len(world.props) == 1
            crate.remove()
        game.run(1)
        view.update()
        camera.update(1 / 60)
        assert is_in_step(scene, world) and judge.faults(camera) == []
        was_smoothed |= any(any(prop._state.draw_offset) for prop in world.props)
    assert was_smoothed and scene.getNumChildren() == 1


def test_pieces_at_rest_are_left_alone(monkeypatch):
    world, followed = yard(), []
    crates = [world.add_prop(CRATE, (0, 2 * row, 0.5)) for row in range(-3, 3)]
    view = WorldView(world, core.NodePath("scene"))
    while not all(crate.asleep for crate in crates):
        world.step()
    world.advance(0.1)
    view.update()
    target = "footwork.integrations.panda3d.world_view.follow"
    monkeypatch.setattr(target, lambda _, piece: followed.append(piece))
    crates[2].add_impulse((50, 0, 0))
    world.step()
    view.update()
    assert followed == [crates[2]]


def test_a_game_gives_looks_by_name_or_by_a_function():
    world, scene = yard(), core.NodePath("scene")
    model = node_from(fw.LevelBuilder("z").box((0, 0, 0), (1, 1, 1)).build())
    model.setScale(0.1)
    view = WorldView(world, scene, {"gem": model, "coin": (1, 0.8, 0), "door": (0, 0, 1, 0.5)})
    gems = [world.add_trigger(fw.SphereVolume((x, 0, 1), 0.5), "gem") for x in (1, 2)]
    coin = world.add_trigger(fw.BoxVolume((0, 0, 1), (1, 2, 3)), "coin")
    zone, door = world.add_trigger(CRATE), world.add_static(box((0, 0, 0), (1, 1, 1)), name="door")
    for x, gem in enumerate(gems, 1):
        assert are_the_same(shown(view.node(gem)), box((x, 0, 1), (x + 0.1, 0.1, 1.1)))
    assert are_the_same(shown(view.node(coin)), box((0, 0, 1), (1, 2, 3)))
    assert not len(shown(view.node(zone))) and not model.hasParent()
    for piece, color in ((coin, (1, 0.8, 0, 1)), (door, (0, 0, 1, 0.5))):
        assert color_of(view.node(piece)) == approx(color, abs=0.01)

    asked, other = [], core.NodePath("other")
    view = WorldView(world, other, lambda p: asked.append(p) or (model if p is door else None))
    view.update()
    assert asked == list(world.pieces) and view.node(door).isAncestorOf(model)
    door.remove()
    view.update()
    with pytest.raises(fw.InputError, match="not in this view"):
        view.node(door)
    with pytest.raises(fw.InputError, match="the look of 'gem' must be"):
        WorldView(world, other, {"gem": "gem.glb"})


def test_one_model_from_a_function_is_drawn_for_each_piece():
    world, model = yard(), node_from(fw.Level.from_triangles(cube := box((0, 0, 0), (1, 1, 1))))
    view = WorldView(world, core.NodePath("scene"), lambda piece: model if piece.id else None)
    for x in range(4):
        world.add_static(cube, (x, 0, 0))
        if x % 2:
            view.update()
    assert is_in_step(view.node(world.pieces[0]).getParent(), world)


def test_a_game_can_colour_and_remove_a_piece_s_node_and_change_its_looks():
    world, scene, looks = yard(), core.NodePath("scene"), {}
    view, crate = WorldView(world, scene, looks), world.add_prop(CRATE, (0, 0, 3), name="crate")
    view.update()
    looks.update(coin=(1, 1, 0), crate=(0, 1, 0))
    coin = world.add_trigger(CRATE, "coin")
    assert color_of(view.node(coin)) == [1, 1, 0, 1] and color_of(view.node(crate)) == [0, 1, 0, 1]
    for piece in world.pieces:
        view.node(piece).setColor(0, 0, 1, 1)
        view.grey = not view.grey
        assert color_of(view.node(piece)) == [0, 0, 1, 1]
    for piece in (coin, crate):
        view.node(piece).removeNode()
    coin.remove()
    world.step()
    view.update()
    assert are_the_same(shown(scene), world.level.triangles)


def test_what_is_on_the_camera_s_layer_is_drawn_only_with_a_look_or_a_material(tmp_path):
    document, marked = courtyard(), {"extras": {"fw_layer": "camera"}}
    add_box(document, "Bush", (0, 0, 0), (1, 1, 1), 0, **marked)
    document.add(
        "nodes",
        name="Blocker",
        mesh=document.mesh(box((2, 0, 0), (3, 1, 1)).reshape(-1, 3)),
        **marked,
    )
    world = fw.World(
        load_level(document.saved(tmp_path), markup={"object": {"Banner": {"kind": "solid"}}})
    )
    view = WorldView(world, core.NodePath("scene"), {"hedge": (0, 1, 0)})
    added = [
        world.add_static(box((0, 0, 0), (1, 1, 1)), name=n, layer="camera") for n in ("hedge", "")
    ]
    assert [len(shown(view.node(piece))) for piece in added] == [12, 0]
    for view.grey, hidden in ((False, 12), (True, 24)):
        assert len(shown(view.node(world.pieces[0]))) == len(world.level.triangles) - hidden


@pytest.mark.parametrize("look", ["own", "game's", "file's"])
def test_objects_that_are_switched_off_are_hidden(look, tmp_path):
    world, scene, looks, name = yard(), core.NodePath("scene"), {}, "Wall"
    if look == "game's":
        looks = {"level": core.NodePath("model")}
        for part, corners in (("Floor", slice(12)), ("Wall", slice(12, 24))):
            node = node_from(fw.Level.from_triangles(world.level.triangles[corners]))
            node.setName(part)
            node.reparentTo(looks["level"])
    elif look == "file's":
        world, name = fw.World(load_level(courtyard().saved(tmp_path))), "Door"
    view, whole = WorldView(world, scene, looks), len(shown(scene))
    kept = WorldView(world, other := core.NodePath("other"), hide_switched_off=False)
    before = world.snapshot()
    world.set_solid(name, False)
    view.update()
    kept.update()
    is_off = [world.level.tags(row)[0] == name for row in range(len(world.level.triangles))]
    gone = world.level.triangles[is_off]
    assert len(gone) == 12 and are_the_same(np.concatenate([shown(scene), gone]), shown(other))
    world.restore(before)
    view.update()
    assert len(shown(scene)) == whole


@pytest.mark.parametrize("axes", [{}, {"up": "y"}, {"file_up": "z", "up": "y", "scale": 2.5}])
def test_a_file_s_materials_lie_on_its_triangles_and_move_with_its_pieces(axes, tmp_path):
    document = courtyard()
    add_box(document, "Mirrored", (0, 0, 0), (1, 2, 3), 0, scale=[-1, 2, 1])
    keyed = add_box(document, "Keyed", (0, 0, 0), (1, 1, 1), 2, extras={"fw_kind": "platform"})
    document.key(keyed, "translation", [(3, 4, 0), (3, 6, 0)])
    path, scene = document.saved(tmp_path), core.NodePath("scene")
    world = fw.World(load_level(path, **axes, markup={"object": {"Banner": {"kind": "solid"}}}))
    view = WorldView(world, scene)
    for _ in range(3):
        world.advance(0.21)
        view.update()
        assert is_in_step(scene, world)
    assert len(view.node(world.prop("Crate")).findAllTextures()) == 1
    for geom in scene.findAllMatches("**/+GeomNode"):
        for each in geom.node().getGeoms():
            lone = core.NodePath(core.GeomNode(""))
            lone.node().addGeom(each.makeCopy())
            sides = np.diff(column(lone, "vertex")[:, :3].reshape(-1, 3, 3), axis=1).swapaxes(0, 1)
            fronts = np.cross(*sides).repeat(3, axis=0)
            fronts /= np.linalg.norm(fronts, axis=1, keepdims=True)
            assert column(lone, "normal")[:, :3] == approx(fronts, abs=1e-4)
    view.grey = True
    assert is_in_step(scene, world) and not scene.findAllTextures()


def test_what_markup_ignores_is_drawn_and_a_saved_prop_keeps_its_materials(tmp_path):
    level = load_level(courtyard().saved(tmp_path))
    banner = box((-3, -5, 1), (-2, -4.9, 2.8))
    assert len(shown(scene := node_from(level))) == len(level.triangles) + len(banner)
    assert len(scene.findAllTextures()) == 3

    world = fw.World(level)
    world.add_prop(world.prop("Crate").shape, (0, 0, 3), name="second")
    world.save(tmp_path / "slot.save")
    world = fw.World.load(tmp_path / "slot.save", level)
    assert WorldView(world, scene).node(world.prop("second")).findAllTextures()


def test_every_file_that_footwork_reads_is_drawn_as_it_collides(data):
    paths = [p for f in ("gltf", "compressed") for p in sorted((data / f).glob("*.gl*"))]
    for path in [*paths, data / "levels" / "avian_character_controller_demo.glb"]:
        level = load_level(path)
        assert are_the_same(shown(node_from(level)), level.triangles), path
    assert node_from(load_level(data / "gltf" / "ecctrl_test_map_draco.glb")).findAllTextures()


def test_texture_coordinates_are_transformed_as_the_specification_says(tmp_path):
    document = Document()
    change = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    use = add_texture(document, np.zeros((1, 1, 3))) | {
        "extensions": {"KHR_texture_transform": change}
    }
    document.add("materials", pbrMetallicRoughness={"baseColorTexture": use})
    uvs = document.accessor([(0, 0), (1, 0), (0, 1)])
    document.add("nodes", mesh=document.mesh(material=0, TEXCOORD_1=uvs))
    # A quarter turn takes the right to the top, and down to the right. Panda3D counts upward.
    found = column(node_from(load_level(document.saved(tmp_path))), "texcoord")[:, :2]
    assert found == approx(np.array([(0, 0), (0, 0.5), (0.25, 0)]), abs=1e-6)


@pytest.mark.parametrize(("mode", "alpha"), [("OPAQUE", 1), ("MASK", 0.125), ("BLEND", 0.125)])
def test_vertex_alpha_and_sixteen_bits_of_grey(mode, alpha, tmp_path):
    document, file = Document(), io.BytesIO()
    PIL.Image.fromarray(np.full((1, 1), 100 * 257, np.uint16)).save(file, "png")
    texture = document.add("textures", source=document.add("images", uri=as_uri(file.getvalue())))
    paint = {"baseColorFactor": [1, 1, 1, 0.5], "baseColorTexture": {"index": texture}}
    document.add("materials", pbrMetallicRoughness=paint, alphaMode=mode)
    uvs, colors = document.accessor([(0, 0)] * 3), document.accessor([(1, 1, 1, 0.25)] * 3)
    document.add("nodes", mesh=document.mesh(material=0, TEXCOORD_0=uvs, COLOR_0=colors))
    node = node_from(load_level(document.saved(tmp_path)))
    assert column(node, "color")[0] == approx((1, 1, 1, alpha))
    assert [*bytes(node.findAllTextures()[0].getRamImageAs("RGB"))] == [100] * 3


@pytest.mark.parametrize("cutoff", [-1, 0.3, 1.5])
def test_a_cutoff_past_one_hides_everything(cutoff, tmp_path):
    document, test = Document(), core.AlphaTestAttrib
    document.add("materials", alphaMode="MASK", alphaCutoff=cutoff)
    document.add("nodes", mesh=document.mesh(material=0))
    drawn = node_from(load_level(document.saved(tmp_path)))
    found = drawn.node().getGeomState(0).getAttrib(test)
    assert (found.mode == test.M_never) == (cutoff > 1)
    assert found.reference_alpha == approx(np.clip(cutoff, 0, 1))


def test_the_warning_for_a_texture_in_another_folder_says_how_to_allow_it(tmp_path, caplog):
    document = courtyard()
    document["images"][0].update(uri="../tex/a.png")
    load_level(document.saved(tmp_path))
    assert "image '../tex/a.png' is not in" in caplog.text and "FOOTWORK_ASSETS" in caplog.text


@pytest.mark.parametrize(
    "spoil",
    [
        lambda document: document["images"][0].update(uri="lost.png"),
        lambda document: document["images"][0].update(uri=as_uri(b"\x89PNG and no more")),
        lambda document: document["images"][0].update(
            uri=as_uri(picture("PNG", (8193, 8192), "1"))
        ),
        lambda document: document["textures"][1].update(sampler=7),
        lambda document: document["meshes"][0]["primitives"][0].update(material=99),
        lambda document: document["meshes"][0]["primitives"][0]["attributes"].update(NORMAL=1),
    ],
)
def test_a_level_with_bad_materials_is_still_drawn(spoil, tmp_path, caplog):
    spoil(document := courtyard())
    level = load_level(document.saved(tmp_path))
    assert len(shown(node_from(level))) == len(level.triangles) + 12
    assert len(caplog.records) == 1


def test_puppets_come_and_go_with_their_characters_and_fade_near_the_camera():
    world, scene = yard(), core.NodePath("scene")
    crowd = world.spawn_many([(0, 0, 0), (2, 0, 0), (-2, 0, 0)])
    puppets, camera = Puppets(Animator(crowd), scene), fw.FollowCamera(crowd[0])

    def drawn():
        return [scene.isAncestorOf(puppets[row].actor) for row in range(3)]

    world.step()
    assert drawn() == [True] * 3
    crowd[1].despawn()
    crowd[2].press("levitation_ball")
    world.advance(0.2)
    camera.distance = 0.95
    camera.reset()
    puppets.update(camera)
    assert drawn() == [True, False, True] and len(scene.findAllMatches("**/ball")) == 1
    assert 0.1 < camera.fade < 0.9
    assert puppets[0].actor.getSa() == approx(1 - camera.fade, abs=0.01)
    assert [*puppets[2].actor.getPos()] == approx(crowd[2].draw_position, abs=1e-5)
    camera.view = "first_person"
    camera.reset()
    puppets.update(camera)
    assert drawn() == [False, False, True]
    puppets.update(mask=[True, True, False])
    assert drawn() == [True, False, False] and puppets[0].actor.getSa() == 1


@pytest.mark.parametrize("file", ["khronos_fox.glb", "godot_robot.glb"])
def test_the_camera_is_never_in_the_skin_of_a_model_that_is_shown(data, file):
    machine = machine_from(load_clips(data / "characters" / file))
    height = machine.skeleton.height
    hero = yard().spawn((0, 0, 0), fw.Settings(capsule={"height": height, "radius": height / 6}))
    animator, scene, gaps = Animator(hero, machine), core.NodePath("scene"), []
    puppets, camera = Puppets(animator, scene), fw.FollowCamera(hero)
    skin = np.concatenate([skinned(mesh, animator.matrices) for mesh in machine.skeleton._meshes])
    for yaw, pitch, distance in np.random.default_rng(0).uniform(
        (0, -60, 0), (360, 30, 2), (150, 3)
    ):
        camera.distance, camera.pitch = distance * height, pitch
        camera.update(10, (yaw, 0))
        puppets.update(camera)
        if scene.isAncestorOf(puppets[0].actor):
            gaps.append(np.linalg.norm(skin - camera.position, axis=1).min())
    assert 0 < len(gaps) < 150 and min(gaps) > camera.radius


def test_panda3d_s_camera_sees_what_a_follow_camera_does():
    camera, rig = fw.FollowCamera(yard().spawn((1, 2, 0))), core.NodePath("camera")
    lens = rig.attachNewNode(core.Camera("cam")).node().getLens()
    lens.setFov(90, 90)
    camera.update(0.1, (50, -20))
    place_camera(rig, camera)
    assert [*rig.getPos()] == approx(camera.position, abs=1e-5)
    x, y, z, w = camera.rotation
    assert rig.getQuat().isSameDirection(core.Quat(w, x, y, z))
    assert [*rig.getQuat().getForward()] == approx(camera.forward, abs=1e-5)
    assert lens.getNear() == approx(0.15 / math.sqrt(3))


SWATCHES = """
import json, sys
from direct.showbase.ShowBase import ShowBase
from panda3d import core
from footwork.integrations.panda3d import Lighting, load_level, node_from

core.loadPrcFileData("", "win-size 400 100\\naudio-library-name null")
app = ShowBase()
app.disableMouse()
lens = core.OrthographicLens()
lens.setFilmSize(16, 4)
app.cam.node().setLens(lens)
app.camera.setPosHpr((8, -1, 9), (0, -90, 0))
Lighting(app.render)
node_from(load_level(sys.argv[1])).reparentTo(app.render)
app.graphicsEngine.renderFrame()
app.graphicsEngine.renderFrame()
app.win.getScreenshot(image := core.PNMImage())
print("@", json.dumps([[[*image.getXel(12 + 25 * x, y)] for x in range(16)] for y in (37, 62)]))
"""


def test_each_part_of_a_material_shows_on_the_screen(screen, tmp_path):
    document, white, black = Document(), (255, 255, 255), (0, 0, 0)
    document.add("samplers", magFilter=9728)

    def texture(*rows):
        return add_texture(document, np.array(rows), sampler=0)

    def matte(*color, **more):
        paint = {"baseColorFactor": [*(color or (0.3, 0.3, 0.3, 1))], "metallicFactor": 0}
        return {"pbrMetallicRoughness": paint | more}

    # They lean to the picture's right and left, and then to its top and bottom.
    bumps = texture([(218, 128, 218), (38, 128, 218)], [(128, 218, 218), (128, 38, 218)])
    holes = texture([(255, 0, 0, 255), (255, 0, 0, 0)])
    materials = [
        matte(),
        matte(
            1, 1, 1, 1, baseColorTexture=texture([(255, 0, 0), (0, 255, 0)], [(0, 0, 255), black])
        ),
        matte() | {"normalTexture": bumps},
        matte(0, 0, 0, 1)
        | {"emissiveFactor": [0, 0.5, 0], "emissiveTexture": texture([white, black])},
        matte(1, 1, 1, 1, baseColorTexture=holes) | {"alphaMode": "MASK"},
        matte(1, 0, 0, 0.5) | {"alphaMode": "BLEND"},
        matte() | {"occlusionTexture": texture([white, black])},
        matte(metallicFactor=1, metallicRoughnessTexture=texture([(0, 255, 0), white])),
    ]
    square = np.array([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)])
    corners, uvs = np.insert(2.0 * square, 1, 0, axis=1), document.accessor(square)
    for place, material in enumerate(materials):
        mesh = document.mesh(corners, document.add("materials", **material), TEXCOORD_0=uvs)
        document.add("nodes", mesh=mesh, translation=[2 * place, 0, 0])
    with Window(screen, "-c", SWATCHES, document.saved(tmp_path)) as program:
        seen = np.array(json.loads(program.wait_for("@")[1:])).reshape(2, 8, 2, 3).swapaxes(0, 1)
    plain, textured, bumpy, glowing, cut, blended, shaded, metal = seen.reshape(8, 4, 3)
    grey, background = plain.mean(), cut[1]
    assert np.ptp(plain, axis=0).max() < 0.03
    assert (textured > 0.5).tolist() == np.eye(4, 3, dtype=bool).tolist()
    # The sun is toward the picture's top right.
    assert (
        min(bumpy[0].mean(), bumpy[2].mean()) > grey * 0.97 > 1.1 * bumpy[1::2].mean(axis=1).max()
    )
    assert glowing[0, 1] == approx(0.5 ** (1 / 2.2), abs=0.04) and glowing[1].max() < 0.2
    assert cut[0, 1] < 0.2 and background.min() > 0.7
    assert blended[0] == approx((cut[0] + background) / 2, abs=0.03)
    for halves in (shaded, metal):
        assert halves[0] == approx(plain[0], abs=0.03) and halves[1].mean() < 0.92 * grey
