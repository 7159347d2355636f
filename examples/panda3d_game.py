"""A mannequin in a Panda3D scene. WASD moves, the arrows turn the camera, and space jumps."""

from direct.showbase.ShowBase import ShowBase

import footwork as fw
from footwork.animation import Animator
from footwork.integrations.panda3d import Lighting, Puppets, WorldView, level_from, place_camera

app = ShowBase()
app.disableMouse()
app.camLens.setMinFov(50)
scene = app.loader.loadModel("models/environment")
scene.setPosHprScale((-3, 16, 0), (0, 0, 0), (0.1, 0.1, 0.1))

world = fw.World(level_from(scene))
hero = world.spawn((0, 0, 1), facing=(0, 1, 0))
camera, lighting = fw.FollowCamera(hero), Lighting(app.render)
view = WorldView(world, app.render, {"level": scene})
puppets = Puppets(Animator(hero), app.render)


def frame(task):
    held, seconds = app.mouseWatcherNode.isButtonDown, app.clock.dt
    hero.move(camera.relative((held("d") - held("a"), held("w") - held("s"))))
    world.advance(seconds)
    turn = held("arrow_right") - held("arrow_left"), held("arrow_up") - held("arrow_down")
    camera.update(seconds, [120 * seconds * each for each in turn])
    place_camera(app.camera, camera)
    lighting.center_on(hero.draw_position)
    view.update()
    puppets.update(camera)
    return task.cont


app.accept("space", hero.jump)
app.accept("space-up", hero.stop_jumping)
app.taskMgr.add(frame)
app.run()
