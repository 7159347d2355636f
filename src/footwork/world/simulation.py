"""The state that a world, its characters and its crowds all act on."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import UP_OF, Floats, basis, forward_for, matrix_quaternion
from footwork.modes.settings import Settings
from footwork.world.roster import Roster
from footwork.world.ticker import Ticker

MOST_CHARACTERS = 10_000_000
_LONGEST_PREDICTION = 600.0
_MOST_PREDICTED_POINTS = 50_000_000


class Simulation:
    def __init__(self, level: Level, tick_rate: float, gravity: Vec3, threads: int) -> None:
        self.level, self.tick_rate, self.gravity, self.threads = level, tick_rate, gravity, threads
        self.up = checks.direction(-gravity, "gravity") if any(gravity) else UP_OF[level.up]
        self.up += (0.0, 0.0, 0.0)  # Turns -0.0 into 0.0.
        self.forward = forward_for(self.up)
        self._to_rest = basis(np.array(self.forward), np.array(self.up)).T
        self.roster = Roster()
        self.ticker = Ticker(level._tree, self.roster, 1 / tick_rate, threads)
        self.tick = 0
        self.owed = 0.0  # The part of a tick that `advance` has been given and not yet run.
        self.blend = 1.0  # How far the drawn state is from the last tick's start to its end.

    def bodies(self, rows: slice) -> NDArray[np.void]:
        return self.roster.bodies.array[rows]

    def spawn(self, positions: Floats, settings: Sequence[Settings], facings: Floats) -> slice:
        roster = self.roster
        rows = slice(roster.count, roster.count + len(positions))
        if rows.stop > MOST_CHARACTERS:
            raise InputError(f"a world can spawn at most {MOST_CHARACTERS:,} characters")
        facings = level_directions(facings, np.array(self.up), "facing")
        roster.resize(rows.stop)
        roster.assign(rows, settings)
        bodies = self.bodies(rows)
        capsules = roster.shared_settings.array["capsule"][bodies["settings_row"]]
        bodies["id"], bodies["alive"] = np.arange(rows.start, rows.stop), True
        bodies["radius"], bodies["height"] = capsules["radius"], capsules["height"]
        bodies["up"], bodies["gravity"] = self.up, self.gravity
        bodies["facing"] = bodies["facing_goal"] = bodies["previous_facing"] = facings
        bodies["position"], bodies["placed"] = positions, True
        self.ticker.place(rows)
        return rows

    def teleport(
        self,
        rows: slice,
        chosen: NDArray[np.bool_],
        positions: Floats,
        facings: Floats | None,
        keep_velocity: bool,
    ) -> None:
        bodies = self.bodies(rows)
        chosen = chosen & bodies["alive"]
        if facings is not None:
            facings = level_directions(facings[chosen], bodies["up"][chosen], "facing")
            for field in ("facing", "facing_goal", "previous_facing"):
                bodies[field][chosen] = facings
            for field in ("turn_rate", "lead_angle", "lead_rate"):
                bodies[field][chosen] = 0.0
        if not keep_velocity:
            for field in ("velocity", "impulse", "launching", "jumping", "jump_wanted"):
                bodies[field][chosen] = 0
        bodies["position"][chosen] = positions[chosen]
        bodies["placed"] = chosen
        self.ticker.place(rows)

    def predict(self, rows: slice, seconds: float, sticks: Floats | None) -> Floats:
        """Positions (rows, ticks, 3) from running the real tick on copies, with input held."""
        seconds = checks.number(seconds, "seconds", 0, _LONGEST_PREDICTION)
        ticks = math.ceil(seconds * self.tick_rate - 1e-6)
        ahead = self.roster.copy_of(rows)
        if ticks * ahead.count > _MOST_PREDICTED_POINTS:
            raise InputError(f"a prediction can hold at most {_MOST_PREDICTED_POINTS:,} points")
        if sticks is not None:
            ahead.bodies.array["stick"] = sticks
        ticker = Ticker(self.level._tree, ahead, 1 / self.tick_rate, self.threads)
        paths, positions = np.empty((ahead.count, ticks, 3)), ahead.bodies.array["position"]
        for tick in range(ticks):
            ticker.tick(self.tick + tick + 1, ends_frame=False)
            paths[:, tick] = positions
        return np.asarray(paths)

    def draw_positions(self, rows: slice) -> Floats:
        bodies = self.bodies(rows)
        lag = self._blended(bodies, "step_lag")
        return self._blended(bodies, "position") - bodies["up"] * lag[:, None]

    def rotations(self, rows: slice, drawn: bool) -> Floats:
        """Quaternions that turn a model from the world's rest pose to each body's."""
        bodies = self.bodies(rows)
        rotations: Floats = np.tile([0.0, 0.0, 0.0, 1.0], (len(bodies), 1))
        spawned = bodies["mode"] != 0
        facing, up = bodies["facing"][spawned], bodies["up"][spawned]
        if drawn:
            before = bodies["previous_facing"][spawned]
            angle = np.arctan2(np.vecdot(np.cross(facing, before), up), np.vecdot(facing, before))
            back = (angle * (1.0 - self.blend))[:, None]
            facing = facing * np.cos(back) + np.cross(up, facing) * np.sin(back)
        rotations[spawned] = matrix_quaternion(basis(facing, up) @ self._to_rest)
        return rotations

    def _blended(self, bodies: NDArray[np.void], field: str) -> Floats:
        behind = (bodies[f"previous_{field}"] - bodies[field]) * (1.0 - self.blend)
        return np.asarray(bodies[field] + behind)


def level_directions(directions: Floats, up: Floats, name: str) -> Floats:
    """Directions made horizontal and of length 1."""
    level = directions - up * np.vecdot(directions, up)[:, None]
    lengths = np.linalg.norm(level, axis=1, keepdims=True)
    if (lengths <= 1e-9 * np.linalg.norm(directions, axis=1, keepdims=True)).any():
        raise InputError(f"{name} must not be zero, or straight up or down")
    return np.asarray(level / lengths)


def settings_for(settings: Settings | Sequence[Settings] | None, count: int) -> Sequence[Settings]:
    """Checked settings for `count` characters: one for all, or one each."""
    if settings is None or isinstance(settings, Settings):
        return [Settings() if settings is None else settings]
    if not isinstance(settings, Sequence) or not all(isinstance(s, Settings) for s in settings):
        raise InputError("settings must be a Settings or a list of them; see Settings.from_dict")
    if len(settings) != count:
        raise InputError(f"there are {len(settings)} settings for {count} characters")
    return settings
