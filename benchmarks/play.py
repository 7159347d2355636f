"""What a frame of `footwork play` costs before it is drawn, over the tour of every mode."""

import time
from collections import defaultdict

import numpy as np
from panda3d.core import NodePath

import footwork as fw
from footwork.integrations.panda3d import Puppets, WorldView
from footwork.play.session import Session
from footwork.replay.figure import Figure
from footwork.replay.replay import Replay
from footwork.replay.tour import Tour


class Player:
    """Stands in for the tour's character, and sends its commands the way that keys do."""

    def __init__(self, session):
        self.session, self.stick, self.crouching = session, fw.Vec3(0, 0, 0), False

    def __getattr__(self, name):
        return getattr(self.session.hero, name)

    def move(self, stick):
        self.stick = fw.Vec3(*map(float, stick))

    def crouch(self, held=True):
        self.crouching = held

    def jump(self):
        self.session.give(jump=True)

    def stop_jumping(self):
        self.session.give(jump=False)

    def press(self, button):
        self.session.give(press=button)


def main():
    session = Session(fw.playground(), Replay(figure=Figure()))
    session.warm_up()
    player = Player(session)
    scene, camera = NodePath("scene"), fw.FollowCamera(session.hero)
    puppets, view = Puppets(session.animator, scene), WorldView(session.world, scene)
    costs, parts = defaultdict(list), defaultdict(list)
    for _ in Tour(session.world, player).ticks():
        session.hold(player.stick, player.crouching)
        for name, work in {
            "moving": session.step,
            "camera": lambda: camera.update(1 / 60, (1, 0)),
            "posing": lambda: puppets.update(camera),
            "pieces": view.update,
        }.items():
            began = time.perf_counter()
            work()
            parts[name].append(1000 * (time.perf_counter() - began))
        costs[session.hero.mode].append(sum(times[-1] for times in parts.values()))

    print(f"{'ms a frame':<18}{'median':>8}{'first':>8}{'worst':>8}")
    for mode, times in {**costs, "all": np.concatenate([*costs.values()]), **parts}.items():
        print(f"{mode:<18}{np.median(times):8.2f}{times[0]:8.2f}{max(times):8.2f}")


if __name__ == "__main__":
    main()
