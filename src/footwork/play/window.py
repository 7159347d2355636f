"""Opens the window, and runs a frame: input, ticks, pose, camera, drawing."""

import itertools
import statistics
import time
from collections import deque
from pathlib import Path
from typing import Any

from direct.showbase.ShowBase import ShowBase
from panda3d import core

from footwork import files
from footwork.camera.follow import FollowCamera
from footwork.camera.views import View
from footwork.errors import FileError, InputError
from footwork.integrations.panda3d import Lighting, Puppets, WorldView, place_camera
from footwork.integrations.panda3d.lighting import HAZE, keep_in_sight
from footwork.integrations.panda3d.marks import marks_in
from footwork.play import overlay
from footwork.play.controls import BUTTONS, LAYERS, Devices, new_actions
from footwork.play.navigation_view import NavigationView
from footwork.play.online import OnlineSession
from footwork.play.other_players import OtherPlayers
from footwork.play.playing import Playing
from footwork.play.session import Session
from footwork.play.sketch import Sketch, layer_of
from footwork.play.tuning import SettingsFile
from footwork.plots.pictures import SIGNATURE
from footwork.world.events import Event
from footwork.world.world import World

_PACES = (1.0, 0.25, 0.1)
_WALKING = 0.3  # Of full speed.
_DRAG_TURN, _STICK_TURN = 200, 145  # In degrees for a window's height, and for a second.
_NOTCH, _NEAREST, _FURTHEST = 1.15, 0.9, 15.0  # The last two are in the character's heights.
_VIEWS: tuple[View, ...] = "orbit", "shoulder", "first_person"
_SWING = 6.0
_BETWEEN_POLLS = 0.2


def open_window(title: str, size: tuple[int, int]) -> Any:
    options = {
        "window-title": " ".join(title.split()),
        "win-size": f"{size[0]} {size[1]}",
        "framebuffer-multisample": 1,
        "multisamples": 4,
        "audio-library-name": "null",
        "notify-level": "fatal",
        "default-directnotify-level": "error",
        "print-pipe-types": 0,
    }
    core.loadPrcFileData("", "\n".join(f"{key} {value}" for key, value in options.items()))
    base = ShowBase(windowType="none")
    base.windowType = "onscreen"
    if not (base.pipe or _has_a_display(base)) or not base.openMainWindow():
        raise InputError("cannot open a window: there is no display, or it has no OpenGL")
    base.disableMouse()  # It would move the camera itself.
    base.setBackgroundColor(*HAZE)
    return base


def _has_a_display(base: Any) -> bool:
    base.pipe = core.GraphicsPipeSelection.getGlobalPtr().makeDefaultPipe()
    return bool(base.pipe and base.pipe.isValid())


class Game:
    def __init__(
        self, base: Any, text: overlay.Overlay, session: Playing, tuning: SettingsFile | None
    ) -> None:
        self._base, self._overlay, self._session, self._tuning = base, text, session, tuning
        self._devices, self._actions = Devices(base), new_actions()
        self.camera = FollowCamera(session.hero, swing=_SWING)
        self.layers: set[str] = set()
        self.shows_menu, self.shows_hints, self.is_over = False, True, False
        self._costs, self._next_poll = deque([0.0], maxlen=60), 0.0

        stage = self._stage = base.render.attachNewNode("stage")
        stage.setP(90)  # The world has Y up, and Panda3D has Z.
        base.camera.reparentTo(stage)
        base.camLens.setMinFov(50)
        base.camLens.setFar(2000)
        self._lighting, self._view = Lighting(stage, "y"), WorldView(session.world, stage)
        self._sketch, self._ways = Sketch(stage, base.camera), Sketch(stage, base.camera)
        self._hero = Puppets(session.animator, stage)
        self._others = (
            OtherPlayers(stage, session.client) if isinstance(session, OnlineSession) else None
        )
        self._own = (
            session if isinstance(session, Session) else None
        )  # Whose clock is ours to stop.
        self._navigation = NavigationView(
            session.world if self._own else World(session.world.level)
        )
        can = {"carry": session.world.props, "ragdoll": self._own and self._own.can_go_limp}
        self._abilities = (
            *session.world.buttons,
            *(name for name in can if can[name] and self._own),
        )
        self._legend = overlay.legend_for(marks_in(session.world))
        base.exitFunc = base.finalizeExit = self.end

    def frame(self, seconds: float) -> list[Event]:
        self._actions.update(self._devices.states())
        self._steer()
        self._use_the_menu()
        self._reload_settings()
        began = time.perf_counter()
        events = self._pass_time(seconds)
        self._look(seconds)
        self._hero.update(self.camera)
        if self._others:
            self._others.update(self.camera)
        self._costs.append(time.perf_counter() - began)
        self._draw()
        self._write()
        try:
            self._base.taskMgr.step()
        except KeyboardInterrupt:  # Panda3D has its own handler for as long as it draws.
            self.end()
        return events

    def save_picture(self, path: Path) -> None:
        if not self._base.win or self._base.win.isClosed():
            raise FileError(f"cannot write {path}: the window has been closed")
        image, content = core.PNMImage(), core.StringStream()
        self._base.graphicsEngine.renderFrame()
        self._base.win.getScreenshot(image)
        image.removeAlpha()
        image.setComment(SIGNATURE)
        image.write(content, path.name.lower())
        with files.replacing(path) as file:
            file.write(content.getData())

    def end(self) -> None:
        self.is_over = True

    def _look(self, seconds: float) -> None:
        camera, height = self.camera, self._session.hero.settings.capsule.height
        if self._actions.started("view"):
            camera.view = _VIEWS[(_VIEWS.index(camera.view) + 1) % len(_VIEWS)]
            self._overlay.notify(f"{camera.view.replace('_', ' ')} view")
        if (notches := self._devices.wheel()) and camera.distance:
            wanted = camera.distance * _NOTCH**notches
            camera.distance = min(max(wanted, _NEAREST * height), _FURTHEST * height)
        (right, down), (x, y) = self._devices.drag(), self._actions.value("orbit")
        turn = _STICK_TURN * seconds
        camera.update(seconds, (right * _DRAG_TURN + x * turn, y * turn / 2 - down * _DRAG_TURN))

    def _steer(self) -> None:
        actions, session = self._actions, self._session
        way = self.camera.relative(actions.value("move"))
        session.hold(way * (_WALKING if actions.value("walk") else 1), actions.triggered("crouch"))
        if actions.started("jump") or actions.completed("jump"):
            session.give(jump=actions.started("jump"))
        for button in BUTTONS:
            if actions.started(button) and button in session.world.buttons:
                session.give(press=button)
        if actions.started("carry") and "carry" in self._abilities:
            session.give(carry=not session.hero.carrying)
        if actions.started("ragdoll") and "ragdoll" in self._abilities:
            session.give(ragdoll=session.hero.mode != "ragdoll")
        if actions.started("restart"):
            session.restart()

    def _use_the_menu(self) -> None:
        started, session = self._actions.started, self._own
        self.layers ^= set(filter(started, LAYERS))
        self.shows_menu ^= started("menu")
        self.shows_hints ^= started("hints")
        self.is_over |= started("quit")
        if started("grey"):
            self._view.grey = not self._view.grey
        if session:
            session.paused = (session.paused ^ started("pause")) or started("step")
        elif any(map(started, ("pause", "step", "slow", "rewind"))):
            self._overlay.notify("The clock is the server's.")
        if session and started("slow"):
            session.pace = _PACES[(_PACES.index(session.pace) + 1) % len(_PACES)]
        if started("screenshot"):
            names = (Path(f"footwork-{number}.png") for number in itertools.count(1))
            path = next(name for name in names if not name.exists())
            try:
                self.save_picture(path)
                self._overlay.notify(f"saved {path}")
            except FileError as error:
                self._overlay.notify(str(error))

    def _reload_settings(self) -> None:
        if self._own and self._tuning and time.monotonic() > self._next_poll:
            self._next_poll = time.monotonic() + _BETWEEN_POLLS
            if settings := self._tuning.poll():
                self._own.tune(settings)
                self._overlay.notify(f"reloaded {self._tuning.path.name}")

    def _pass_time(self, seconds: float) -> list[Event]:
        if self._own and self._actions.triggered("rewind"):
            self._own.rewind(seconds)
            return []
        if self._own and self._actions.started("step"):
            return self._own.step()
        return self._session.advance(seconds)

    def _draw(self) -> None:
        hero, camera = self._session.hero, self.camera
        place_camera(self._base.camera, camera)
        self._lighting.center_on(hero.draw_position)
        keep_in_sight(self._stage, hero)
        self._view.update()
        self._sketch.clear()
        if self.layers - {"state panel", "navigation"}:
            shapes = [each for each in self._session.shapes() if layer_of(each) in self.layers]
            self._sketch.draw(shapes, hero.draw_position - hero.position)
        self._ways.clear()
        if "navigation" in self.layers:
            self._ways.draw(self._navigation.shapes(hero, camera.forward))

    def _write(self) -> None:
        session, label = self._session, self._devices.label
        hints = overlay.hints_for(self._abilities, label, bool(self._devices.pads))
        self._overlay.show_hints(hints * self.shows_hints, self._legend * self.shows_hints)
        cost, pace = 1000 * statistics.median(self._costs), self._own.pace if self._own else 1.0
        self._overlay.show_debugging(
            overlay.menu_for(self.layers, pace, cost, label) * self.shows_menu,
            session.panel() if "state panel" in self.layers else "",
        )
        is_rewinding = bool(self._own) and self._actions.triggered("rewind")
        self._overlay.show_status(
            session.hero.mode,
            session.hero.velocity.length(),
            ", ".join(session.notes() + ["rewinding"] * is_rewinding),
            self._tuning.problem if self._tuning else "",
        )
