"""`Physics`: the system that steps a world's rigid bodies, after its platforms have moved."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from footwork import extras, files
from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.jit import Table
from footwork.math import Vec3
from footwork.modes.ball import Ball, BallState
from footwork.modes.ragdoll import Ragdoll, RagdollState
from footwork.movement.mover import Mover, Workspace
from footwork.movement.rigid_riding import Loads, RigidBody, Touch
from footwork.physics import riding, stepping
from footwork.physics.bodies import Bodies
from footwork.physics.solids import solid_of
from footwork.physics.tables import BALL, FREE, NEEDS_CELLS, OWN, PROP, WAKES, Bench, Rigid
from footwork.rigid.hulls import Hull
from footwork.scene.plans import Plan
from footwork.scene.scene import Scene
from footwork.scene.tables import Slot
from footwork.tick import threads
from footwork.tick.roster import Roster
from footwork.tick.system import System

if TYPE_CHECKING:
    from footwork.physics.solver import Solver

_SMALLEST_CELL, _LARGEST_CELL, _TRIANGLES_A_CELL = 2.0, 8.0, 32
_EVERYWHERE = Box(Vec3(-math.inf, -math.inf, -math.inf), Vec3(math.inf, math.inf, math.inf))
_WORDS = np.dtype([("word", "<i8")])


def check_props(plan: Plan) -> None:
    """Of a piece that is about to be added, and of its markup."""
    for each in plan.with_its_platforms():
        if each.matter:
            extras.require("physics", f"the prop {each.name!r}")
            with files.naming(f"the prop {each.name!r}"):
                solid_of(each.shape, each.matter.collider)


class Physics(System):
    """The solver is made from the rows whenever it is missing.

    Its own state is stored beside them only because a run goes on exactly from that alone.
    """

    name = "physics"
    is_copied, is_remade = False, True

    def __init__(self, scene: Scene, roster: Roster, seconds: float) -> None:
        self._scene, self._roster, self._seconds = scene, roster, seconds
        self.bodies = Bodies()
        self._solver: Solver | None = None
        self._stored: tuple[Any, bytes] | None = None  # The solver, if it has not stepped since.
        self._stale: set[tuple[int, ...]] = set()  # Its grounds that are out of date.
        self._changes: list[tuple[int, Box | None]] = []  # Which may outdate more of them.
        self._linked: object = None
        self._generation, self.has_changed = threads.generation, True
        self._adopt_props()

    def rigid_of(self, plan: Plan) -> Rigid:
        row = self._scene.tables.setups[plan.slot].rigid
        if not row:
            raise InputError(f"this world does not move its props, such as {plan.name!r}")
        return self.bodies.rigids[row - 1]

    def note_change(self, plan: Plan | None, is_there: bool) -> None:
        scene, bodies, self.has_changed = self._scene, self.bodies, True
        if plan is None or plan.shape.gravity_fields:
            bodies.wake_in(_EVERYWHERE, WAKES)
        if plan is None:
            return
        box, setup = scene.colliders.rows[plan.slot].box, scene.tables.setups[plan.slot]
        bodies.wake_in(box, WAKES)
        if setup.rigid and not is_there:
            bodies.free(setup.rigid - 1)
            setup.rigid = 0
        elif plan in scene.props and is_there and not setup.rigid:
            setup.rigid = 1 + bodies.add_prop(plan, scene.states[plan.slot])
        if not (is_there and plan.matter):
            self._outdate(plan)

    def hold(self, plan: Plan, is_held: bool) -> None:
        """Stop simulating a prop, or go on from its pose in the scene. Nothing is woken."""
        scene, bodies, self.has_changed = self._scene, self.bodies, True
        setup = scene.tables.setups[plan.slot]
        if setup.rigid:
            bodies.free(setup.rigid - 1)
        scene.hold(plan, is_held)
        setup.rigid = 0 if is_held else 1 + bodies.add_prop(plan, scene.states[plan.slot])
        self._outdate(plan)

    def _outdate(self, plan: Plan) -> None:
        if self._solver or self._stored:
            box = None if plan.moves else self._scene.colliders.rows[plan.slot].box
            self._changes.append((plan.id, box))

    def _stale_grounds(self) -> set[tuple[int, ...]]:
        """The grounds are looked through once, however many pieces have changed."""
        if self._changes:
            from footwork.physics.grounds import touched_by

            keys = self._solver.grounds if self._solver else self._stored_grounds()
            self._stale |= touched_by(keys, self._changes, self.bodies.bench.cell)
            self._changes = []
        return self._stale

    def before_characters(self, work: Workspace) -> bytes:
        bench = self.link()
        if self.has_changed:
            self._get_ready()
        status = stepping.prepare(work, bench)
        if status == stepping.NEEDS_BALLS:
            riding.make_balls(self.bodies, self._roster)
            self._get_ready()
            status, self.has_changed = stepping.prepare(work, bench), True
        if not (status or self.has_changed):
            return b""
        solver = self._solver if self._generation == threads.generation else None
        if not solver or self.has_changed or status & stepping.HAS_FREED:
            solver = self._match(work)
        if not solver:
            return b""
        self._stored, awake = None, solver.step(work, self.bodies, status)
        events = stepping.finish(work, bench, awake)
        if events & stepping.HAS_STRAYED:
            self.forget_the_solver()
        elif events & stepping.IS_TIME_TO_TIDY:
            solver.tidy(bench)
        return bench.events.bytes_of(events >> stepping.COUNT_SHIFT)

    def link(self) -> Bench:
        """Returns the bench, with the roster's present tables."""
        roster, bench = self._roster, self.bodies.bench
        if self._linked != (roster.version, roster.count):
            modes, states = roster.modes, roster.states
            bench.balls = states["ball"] if modes.get("ball") is Ball else Table(BallState, 0)
            has_ragdolls = modes.get("ragdoll") is Ragdoll
            bench.ragdolls = states["ragdoll"] if has_ragdolls else Table(RagdollState, 0)
            bench.characters, self._linked = roster.count, (roster.version, roster.count)
        return bench

    def ride(self, mover: Mover, given: RigidBody, hull: Hull, loads: Loads) -> list[Touch]:
        serial = self.bodies.last_serial
        touches = riding.ride(self.bodies, mover, given, hull, loads)
        self.has_changed |= self.bodies.last_serial != serial
        return touches

    def _get_ready(self) -> None:
        """After bodies or pieces have come or gone."""
        scene, bodies, bench = self._scene, self.bodies, self.bodies.bench
        self._note_the_scene()
        if len(bodies.rigids) > 2 * (used := bodies.used) + 64:
            bodies.resize(used)
        rows = bodies.rigids.array
        is_there = (rows["kind"] != FREE) & ~rows["is_held_still"]
        cell = _cell_for(scene, float(rows["radius"][is_there].max(initial=0)))
        if (self._solver or self._stored) and cell <= bench.cell:
            return
        self.forget_the_solver()
        is_slow = np.linalg.norm(rows["velocity"], axis=1) < stepping.LOST
        first = np.lexsort((rows["is_asleep"], ~is_slow, ~is_there))[:1]
        bench.origin, bench.cell = np.round(rows["position"][first].sum(axis=0)), cell
        rows["applied"], rows["cells"]["low"], rows["cells"]["high"] = 0, 1, 0
        rows["changes"] |= NEEDS_CELLS

    def _note_the_scene(self) -> None:
        scene, bench = self._scene, self.bodies.bench
        bench.has_props, bench.has_water = bool(scene.props), scene.needs["water"] > 0
        bench.has_triggers = scene.needs["triggers"] > 0
        if len(bench.near) < len(scene.pieces):
            bench.near = Table(Slot, 2 * len(scene.pieces))

    def _match(self, work: Workspace) -> "Solver | None":
        """Make the solver agree with the rows. With none left, there is no solver."""
        from footwork.physics.solver import Solver

        bodies, rows = self.bodies, self.bodies.rigids.array
        bodies.hulls = {
            r: hull for r, hull in bodies.hulls.items() if rows["kind"][r] in (BALL, OWN)
        }
        if not ((rows["kind"] != FREE) & ~rows["is_held_still"]).any():
            self.forget_the_solver()
            self.has_changed = False
            return None
        if self._generation != threads.generation and self._solver:
            self._stored, self._solver = self._store(), None
        if not self._solver:
            stored, content = self._stored or (None, b"")
            self._solver = Solver(self._scene, bodies.bench, self._seconds, stored, content)
        self._solver.renew(work, self._stale_grounds())
        self._solver.match(bodies.bench, lambda row: bodies.shapes(row, self._scene.pieces))
        self._stale, self._generation, self.has_changed = set(), threads.generation, False
        return self._solver

    def forget_the_solver(self) -> None:
        self._solver, self._stored, self._stale, self.has_changed = None, None, set(), True
        self._changes = []

    def _store(self) -> tuple[Any, bytes] | None:
        if self._solver and not self._stored:
            self._stored = self._solver.stored(), self._solver.content()
        return self._stored

    def _stored_grounds(self) -> list[tuple[int, ...]]:
        return [tuple(key) for key, _ in self._stored[0][1][0]] if self._stored else []

    def save(self) -> Any:
        bodies, stored = self.bodies, self._store()
        if not bodies.used:
            return None
        own = np.flatnonzero(bodies.rigids.array["kind"] == OWN).tolist()
        return {
            "last_serial": bodies.last_serial,
            "hulls": [(row, *bodies.hulls[row]._stored()) for row in own],
            "has_changed": self.has_changed,
            "solver": stored
            and {
                "made_by": _solver_version(),
                "size": len(stored[1]),
                "origin": bodies.bench.origin,
                "cell": bodies.bench.cell,
                "stale": sorted(self._stale_grounds()),
                "held": stored[0],
            },
        }

    def arrays(self) -> dict[str, NDArray[np.void]]:
        if not (used := self.bodies.used):
            return {}
        content = (self._store() or (None, b""))[1]
        words = np.frombuffer(content + bytes(-len(content) % 8), _WORDS)
        return {"rigids": self.bodies.rigids.part(slice(used)).array, "solver": words}

    layouts = {"rigids": Rigid._dtype, "solver": _WORDS}  # noqa: RUF012

    def restore(self, state: Any, arrays: Mapping[str, NDArray[np.void]]) -> None:
        bodies, rows = self.bodies, arrays.get("rigids", Table(Rigid, 0).array)
        self.forget_the_solver()
        bodies.resize(len(rows))
        bodies.rigids.raw[:] = rows.view(np.uint8).reshape(bodies.rigids.raw.shape)
        bodies.last_serial, bodies.hulls = state["last_serial"] if state else 0, {}
        for row, *hull in state["hulls"] if state else ():
            bodies.keep_hull(row, Hull._from_stored(*hull))
        for row in np.flatnonzero(rows["kind"] == BALL).tolist():
            if (rider := self._roster.row_of(int(rows["owner"][row]))) >= 0:
                bodies.keep_hull(row, riding.hull_for(self._roster, rider))
        self._scene.tables.has_riders = True
        solver = state and state["solver"]
        if self._adopt_props() and solver and solver["made_by"] == _solver_version():
            self._stored = solver["held"], arrays["solver"].tobytes()[: solver["size"]]
            self._stale, self.has_changed = set(map(tuple, solver["stale"])), state["has_changed"]
            bodies.bench.origin, bodies.bench.cell = solver["origin"], solver["cell"]
        self._note_the_scene()

    def _adopt_props(self) -> bool:
        """Give each prop its row. False if the rows were not those of the scene's props."""
        scene, bodies = self._scene, self.bodies
        rows, setups = (
            np.flatnonzero(bodies.rigids.array["kind"] == PROP),
            scene.tables.setups.array,
        )
        slots, wanted = bodies.rigids.array["owner"][rows], [plan.slot for plan in scene.props]
        is_known, setups["rigid"] = np.isin(slots, wanted), 0
        bodies.rigids.raw[rows[~is_known]] = 0
        setups["rigid"][slots[is_known]] = rows[is_known] + 1
        if len(wanted) == is_known.sum():
            return bool(is_known.all())
        for plan in sorted(scene.props, key=lambda each: each.id):
            if not setups["rigid"][plan.slot]:
                setups["rigid"][plan.slot] = 1 + bodies.add_prop(plan, scene.states[plan.slot])
        return False

    def begin_again(self) -> None:
        """In a level that has been patched, where nothing that the solver held may be true."""
        self.forget_the_solver()
        for plan in self._scene.props:
            self.bodies.describe_prop(self._scene.tables.setups[plan.slot].rigid - 1, plan)
        self.bodies.rigids.array["is_asleep"] = False

    def check(self, state: Any, arrays: Mapping[str, NDArray[np.void]]) -> None:
        if state is not None or arrays:
            from footwork.physics.checking import check_stored

            check_stored(state, arrays, _solver_version())

    def ahead(self, scene: Scene, roster: Roster) -> "Physics":
        other = Physics.__new__(Physics)
        vars(other).update(vars(self), _scene=scene, _roster=roster, bodies=self.bodies.copy())
        other._solver, other._stored, other._linked = None, self._store(), None
        other._stale, other._changes = set(self._stale_grounds()), []
        return other

    def undoing(self) -> Callable[[], None]:
        bodies = self.bodies.copy()

        def undo() -> None:
            self.bodies, self._linked = bodies, None
            self.forget_the_solver()

        return undo


def _cell_for(scene: Scene, radius: float) -> float:
    """A power of two that holds a few of the level's triangles, and much of the largest body."""
    side = math.sqrt(_TRIANGLES_A_CELL * scene.level._usual_area)
    return float(2 ** math.ceil(math.log2(max(min(side, _LARGEST_CELL), _SMALLEST_CELL, radius))))


def _solver_version() -> str:
    import rapier3d

    return str(rapier3d.__version__)
