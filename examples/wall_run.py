"""A move mode of your own: jump along a wall to run on it, and jump again to kick off."""

import footwork as fw
from footwork import modes


class WallRunSettings(modes.ModeSettings):
    gravity_scale: float = modes.setting(0.15, "Multiplies gravity.", ge=0)
    least_speed: float = modes.setting(3.0, "Speed along the wall that it needs, in m/s.", gt=0)
    longest: float = modes.setting(1.5, "How long it can last, in s.", gt=0)


class WallRunState(modes.Record):
    normal: fw.Vec3
    seconds: float


class WallRun(modes.Mode):
    name = "wall_run"
    settings: WallRunSettings
    state: WallRunState

    @modes.transition(to="wall_run", sources="fall")
    def jumped_at_a_wall(self, mover):
        body = mover.body
        is_wall = body.previous_wall.across(body.up).length() > 0.95
        is_fast = body.velocity.across(body.up).length() > self.settings.least_speed
        return body.jumping and is_wall and is_fast

    @modes.transition(to="fall")
    def ran_out(self, mover):
        body = mover.body
        wall = modes.sweep(mover, body.position, self.state.normal * -0.1)
        is_slow = body.velocity.across(body.up).length() < self.settings.least_speed
        return is_slow or not wall.found or self.state.seconds > self.settings.longest

    def enter(self, mover):
        body = mover.body
        self.state.normal, self.state.seconds, body.jumping = body.previous_wall, 0.0, False
        body.velocity = body.velocity.across(body.up) + body.up

    def physics(self, mover, seconds):
        self.state.seconds += seconds
        modes.slide(mover, seconds, modes.gravity(mover) - self.state.normal)

    def on_jump(self, mover):
        modes.leap(mover, mover.settings.jump.speed)
        mover.body.velocity += self.state.normal * 4.0
        modes.change_mode(mover, "fall", "kicked off")

    def debug_vectors(self, mover):
        return {"wall run normal": self.state.normal}


class CompiledWallRun(WallRun):
    """The same mode, fast enough for crowds."""

    compiled = True


def corridor() -> fw.Level:
    """Two floors with a gap of 7 m between them, and a wall beside it."""
    yard = fw.LevelBuilder().box((-10, -1, -3), (4, 0, 3)).box((11, -1, -3), (30, 0, 3))
    return yard.box((-10, -5, 3), (30, 6, 4), name="wall").build()


if __name__ == "__main__":
    world = fw.World(corridor(), modes=[WallRun])
    hero = world.spawn((-4, 0, 2))
    watcher = hero.watch()
    for tick in range(240):
        hero.move((1, 0, 0.1))
        if tick == 100:
            hero.jump()
        world.step()
    print(*watcher.history, watcher.panel(), sep="\n")
