from pathlib import Path

import gltf
import numpy as np
import pytest
from direct.actor.Actor import Actor
from panda3d import core
from pytest import approx
from windows import Window

import footwork as fw
from footwork.animation import Animator, load_clips, machine_from, mannequin
from footwork.integrations.panda3d import Puppet, actor_from, follow, level_from, node_from
from footwork.rig.flesh import flesh_for

EXAMPLES = Path(__file__).parents[2] / "examples"


def z_up_hero(machine=None):
    world = fw.World(fw.playground("z"), gravity=(0, 0, -9.81))
    hero = world.spawn((1, 2, 0))
    animator = Animator(hero, machine)

    def walk(puppet):
        for _ in range(40):
            hero.move((0.3, 0.4, 0))
            world.advance(0.021)
            puppet.update()
        puppet.actor.update(force=True)

    return hero, animator, walk


def joint_places(actor, names):
    nodes = [actor.exposeJoint(None, "modelRoot", name) for name in names]
    actor.update(force=True)
    return np.array([node.getPos(core.NodePath()) for node in nodes])


def test_a_level_comes_from_nodes_as_they_stand():
    box = fw.LevelBuilder("z").box((0, 0, 0), (1, 2, 3)).build()
    scene = core.NodePath("scene")
    for name in ("crate", "hidden"):
        node = node_from(box)
        node.setName(name)
        node.reparentTo(scene)
    node.hide()
    scene.setPosHprScale((10, 0, 0), (90, 0, 0), (2, 2, 2))
    scene.setTag("surface", "wood")
    level = level_from(scene)
    assert np.array(level.bounds) == approx(np.array([(6, 0, 0), (10, 2, 6)]), abs=1e-5)
    assert (level.objects, level.surfaces, level.up) == (("crate",), ("wood",), "z")

    lod = core.NodePath(core.LODNode("lod"))
    for far, near in ((100, 10), (10, 0)):
        lod.node().addSwitch(far, near)
        node_from(box).reparentTo(lod)
    lod.getChild(0).setScale(2)
    assert level_from(lod).bounds == box.bounds

    card = core.CardMaker("strip")
    card.setFrame(0, 2, 0, 3)
    assert level_from(core.NodePath(card.generate()))._areas.sum() == approx(6)
    with pytest.raises(fw.InputError, match="no collision triangles"):
        level_from(scene, source="collision")


@pytest.mark.parametrize(
    ("solid", "top"),
    [
        (core.CollisionBox((0, 0, 1), 1, 2, 3), 4),
        (core.CollisionSphere(0, 0, 1, 2), 3),
        (core.CollisionCapsule((0, 0, 0), (0, 0, 2), 0.5), 2.5),
        (core.CollisionPolygon((-1, -1, 2), (1, -1, 2), (1, 1, 2), (-1, 1, 2)), 2),
        (core.CollisionPlane(core.Plane(core.Vec3(0, 0, 1), core.Point3(0, 0, 1.5))), 1.5),
    ],
)
def test_collision_solids_become_triangles(solid, top):
    node = core.CollisionNode("solid")
    node.addSolid(solid)
    level = level_from(core.NodePath(node), source="collision")
    assert level.raycast((1e-4, 2e-4, 10), (0, 0, -1)).point.z == approx(top, abs=1e-3)


def test_a_node_follows_a_character_facing_minus_y():
    hero, node = z_up_hero()[0], core.NodePath("hero")
    hero.teleport((3, 4, 5), facing=(1, 0, 0))
    follow(node, hero)
    assert [*node.getPos()] == [3, 4, 5]
    assert [*node.getQuat().xform((0, -1, 0))] == approx([1, 0, 0], abs=1e-6)


def test_the_actor_s_joints_and_skin_are_where_the_animator_says():
    _, animator, walk = z_up_hero()
    puppet, skeleton = Puppet(actor_from(animator.skeleton), animator), animator.skeleton
    walk(puppet)
    assert joint_places(puppet.actor, skeleton.names) == approx(animator.positions, abs=1e-4)

    part, node = flesh_for(skeleton)[0], puppet.actor.find("**/+Character").getChild(0)
    moves = (animator.matrices @ part.bind)[part.joints[:, 0]]
    expected = np.einsum("vij,vj->vi", moves[:, :3, :3], part.vertices) + moves[:, :3, 3]
    data = node.node().getGeom(0).getAnimatedVertexData(True)
    reader, place = core.GeomVertexReader(data, "vertex"), node.getMat(core.NodePath())
    drawn = [place.xformPoint(reader.getData3()) for _ in expected]
    assert np.array(drawn) == approx(expected, abs=1e-4)


def test_a_node_stays_on_its_socket():
    _, animator, walk = z_up_hero()
    puppet, sword = Puppet(actor_from(animator.skeleton), animator), core.NodePath("sword")
    socket = animator.socket("right_hand", (-0.1, 0, 0.3))
    puppet.attach(sword, socket)
    walk(puppet)
    assert [*sword.getPos(core.NodePath())] == approx(socket.position, abs=1e-4)
    tip = animator.socket("right_hand", (-0.1, 1, 0.3)).position
    assert [*sword.getMat(core.NodePath()).xformPoint((0, 0, 1))] == approx(tip, abs=1e-4)


@pytest.mark.parametrize(
    ("file", "scale"),
    [("gdquest_mannequiny.glb", 1), ("kaykit_knight.glb", 1), ("khronos_fox.glb", 0.01)],
)
def test_an_actor_from_another_loader_is_posed_the_same(data, file, scale):
    path = data / "characters" / file
    _, animator, walk = z_up_hero(machine_from(load_clips(path)))
    actor = Actor(core.NodePath(gltf.load_model(str(path))))
    actor.setScale(2 * scale)
    with pytest.raises(fw.InputError, match="is it in metres"):
        Puppet(actor, animator)
    actor.setScale(scale)
    walk(Puppet(actor, animator))
    assert joint_places(actor, animator.skeleton.names) == approx(animator.positions, abs=1e-3)
    with pytest.raises(fw.InputError, match="unknown joint"):
        Puppet(actor_from(mannequin().skeleton), animator)


@pytest.mark.parametrize("name", ["panda3d_game.py", "ursina_game.py"])
def test_the_examples_are_short(name):
    assert len((EXAMPLES / name).read_text().splitlines()) < 40


WATCHED = """
import runpy, sys
from footwork.integrations.panda3d import Puppets

def update(puppets, camera=None, update=Puppets.update):
    update(puppets, camera)
    print("@", *puppets[0].actor.getPos(), puppets[0]._hero.mode)

Puppets.update = update
runpy.run_path(sys.argv[1])
"""


def test_the_example_walks_and_jumps(screen):
    with Window(screen, "-c", WATCHED, EXAMPLES / "panda3d_game.py") as game:
        game.wait_for("walk")
        game.focus()
        game.do("keydown", "d")
        next(line for line in game.lines(60) if line[0] == "@" and float(line.split()[1]) > 1)
        game.do("keyup", "d", "keydown", "space")
        assert float(game.wait_for("fall", 60).split()[3]) > 0
