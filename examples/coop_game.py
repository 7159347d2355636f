"""A co-op brawler: find all the coins. Run it to host a game, and again with --join to play along.

WASD moves, the arrows turn the camera, space jumps and F punches. The manual explains it."""

import argparse
import atexit
import sys

from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase

import footwork as fw
from footwork import net
from footwork.animation import Animator, Skeleton, mannequin
from footwork.integrations.panda3d import Lighting, Puppets, WorldView, load_level, place_camera
from footwork.navigation import Navigator

HERO = fw.Settings("smooth")
ENEMY = HERO.replace(walk={"max_speed": 2.5}, capsule={"solid": True})
UP, CRATE = fw.Vec3(0, 0, 1), fw.BoxVolume((-0.45, -0.45, 0), (0.45, 0.45, 0.9))
LOOKS = {"coin": (1, 0.8, 0), "checkpoint": (0.3, 0.6, 1, 0.3)}
# In the castle: the start, three crates, three enemies, a checkpoint, and then the coins.
PLACES = [(0, 0, 0), (3, 3.7, 0), (4, -3, 0), (14, -4, 0), (22, 5, 1.6), (22, -4, 1.6), (33, 4, 0)]
PLACES += [(12, 0, 0), (7, -5, 0), (22, 5, 1.6), (22, -5, 1.6), (27, -5, 0), (34, 0, 4)]


def castle():
    level = fw.LevelBuilder("z").box((-5, -8, -1), (37, 8, 0), surface="grass")
    for side in (-1, 1):
        level.box((-5, 7 * side, 0), (37, 8 * side, 5), surface="stone")
        for x, gap in (-5, 0), (10, side), (24, side), (36, 0):
            level.box((x, gap, 0), (x + 0.4, 7 * side, 5), surface="stone")
    level.stairs((15, 5, 0), (18, 5, 1.6), 3, 8).box((18, 1.5, 0), (24, 7, 1.6))
    level.box((19, -7, 0), (24, -1, 1.6)).box((32, -2, 0), (36, 2, 4))
    level.box((24, -1, 0), (24.4, 1, 5), name="wall", surface="wood")
    level.box((6, 3, 0), (7.5, 4.5, 0.002), surface="metal")
    level.trigger(fw.BoxVolume((6, 3, 0), (7.5, 4.5, 0.1)), name="plate")
    door = fw.LevelBuilder("z").box((0, -1, 0), (0.3, 1, 5), surface="wood").build()
    level.platform(door, (10.05, 0, 0), path=fw.Route([(0, 0, 2.6)], paused=True), name="door")
    lift = fw.LevelBuilder("z").box((-1, -1, 0), (1, 1, 0.1), surface="metal")
    lift.trigger(fw.BoxVolume((-0.4, -0.4, 0), (0.4, 0.4, 1)), name="call")
    route = fw.Route([(0, 0, 3.9)], speed=2, paused=True, halts=True)
    return level.platform(lift.build(), (31, 0, 0), path=route, name="lift").build()


def terms_for(hero=None, enemy=None):
    def is_upright(character, aim):
        return character.mode in ("walk", "fall")

    models = {"hero": hero, "enemy": enemy}
    models = {name: mannequin(path and Skeleton.load(path)) for name, path in models.items()}
    punch = net.Ability("punch", takes=[fw.Vec3], cooldown=0.55, when=is_upright)
    return net.Terms([HERO, ENEMY], models=models, abilities={"punch": punch})


class Rules:
    """The server's half. All that it changes in its world reaches the players by itself."""

    def __init__(self, level, terms, places=None):
        self.world = world = fw.World(level)
        self.nav = Navigator(world, ENEMY)
        start, *places = (fw.Vec3(*place) for place in places or self.scatter())
        self.server = net.Server(world, terms, start=start, seats=4)
        self.server.on_join, self.server.on_use = self.join, self.aim
        for place in places[:3]:
            world.add_prop(CRATE, place, name="crate")
        self.enemies = world.spawn_many(places[3:6], ENEMY)
        self.animator = Animator(self.enemies, terms.models["enemy"])
        for enemy in self.enemies:
            enemy.data["health"] = 2
        world.add_trigger(fw.SphereVolume(places[6] + UP, 0.8), "checkpoint")
        for place in places[7:]:
            world.add_trigger(fw.SphereVolume(place + UP * 0.8, 0.25), "coin")
        self.board = world.piece("level").data
        self.board.update(score=0, coins=len(places[7:]))
        self.checkpoint, self.safe_place, self.halfway = world.snapshot(), start, places[6]

    def scatter(self):
        """Places on any level, further and further from a start that they can be reached from."""
        start, places = self.nav.pairs(1, min_length=10)[0][0], self.world.level.random_places(9000)
        ways = self.nav.distances([start] * 9000, places) + self.nav.field(start).distances(places)
        near = places[ways.argsort()[: (ways < 70).sum()]]
        return near[:: len(near) // 13][:13]

    def join(self, peer, hero, place=None):
        hero.data["health"] = 3
        hero.teleport(place or hero.position, facing=(1, 0, 0))

    def aim(self, peer, ability, direction):
        self.server.players[peer].data["_aim"] = direction.across(UP).unit()

    def update(self, events):
        for event in events:
            if event.kind == "hit_frame":
                self.strike(self.world.character(event.character))
            elif event.kind == "enter" and event.object == "plate":
                self.world.platform("door").go_to(1)
            elif event.kind == "enter" and event.character in self.server.characters.ids:
                self.enter(event)
        for peer, message in self.server.messages():
            self.server.players[peer].name = message[:20].decode(errors="replace")
            self.server.broadcast(message[:20] + b" has joined")
        players, animator = self.server.players, self.server.animator
        standing = [hero for hero in players.values() if hero.data["health"] > 0]
        if self.world.tick % 20 == 0:
            self.chase(standing)
        for hero, is_at_rest in zip(self.server.characters, animator.at_rest, strict=True):
            if is_at_rest and not standing:
                self.world.restore(self.checkpoint)
                self.server.broadcast(b"Back to the checkpoint")
                for peer, each in players.items():
                    self.join(peer, each, self.safe_place)
                break
            if hero.alive and hero.position.z < self.world.level.bounds[0].z - 5:
                hero.teleport(self.safe_place)
                hero.data["health"] = 0
                animator.ragdoll(hero)
            elif is_at_rest and animator.get_up(hero):
                hero.data["health"] = 1

    def enter(self, event):
        if event.object == "call" and event.piece.paused:
            event.piece.go_to(1 - event.piece.stop)
        elif event.object == "coin" and event.piece.alive:
            event.piece.remove()
            self.board.update(score=self.board["score"] + 10, coins=self.board["coins"] - 1)
            if not self.board["coins"]:
                self.server.broadcast(b"You have found every coin!")
        elif event.object == "checkpoint" and event.piece.alive:
            event.piece.remove()
            self.checkpoint, self.safe_place = self.world.snapshot(), self.halfway
            self.server.broadcast(b"Checkpoint")

    def chase(self, heroes):
        for enemy in self.enemies:
            gaps = {(hero.position - enemy.position).length(): hero for hero in heroes}
            if enemy.data["health"] <= 0 or min(gaps, default=99) > 12:
                self.nav.stop(enemy)
                continue
            way = gaps[min(gaps)].position - enemy.position
            enemy.data["_aim"] = way.across(UP).unit()
            enemy.look(way if min(gaps) < 2 else None)
            self.nav.send(enemy, gaps[min(gaps)], within=0.4)
            if min(gaps) < 1.3 and self.world.tick % 80 == 0:
                self.animator.play("punch", enemy)

    def strike(self, attacker):
        peer, aim = self.server.peer_of(attacker), attacker.data["_aim"]
        # A player hits what it saw, however late its punch has arrived.
        world = self.world if peer is None else self.server.seen_by(peer)
        allies = self.enemies if peer is None else self.server.characters
        hit = world.sweep(attacker.position + UP * 0.6, aim * 1.2, 0.29, 0.9, ignore=allies)
        if hit and (victim := hit.character) and victim.data["health"] > 0:
            victim.data["health"] -= 1
            if victim.data["health"]:
                victim.add_move(fw.KnockBack(aim * 7, 0.35))
            else:
                (self.server.animator if peer is None else self.animator).ragdoll(victim)
                victim.add_impulse((aim + UP * 0.4) * 300)
                self.board["score"] += 25 * (peer is not None)
        elif hit and isinstance(hit.piece, fw.Prop):
            hit.piece.add_impulse(aim * 90)
        elif hit and hit.object == "wall" and peer is not None:
            self.world.set_solid("wall", False)
            plank = fw.BoxVolume((-0.1, -0.4, 0), (0.1, 0.4, 0.3))
            for height in range(5):
                place = hit.point + aim * 0.2 + UP * (0.4 * height - 0.6)
                self.world.add_prop(plank, place, mass=3).velocity = aim * (3 + height)


class Window(ShowBase):
    """A player's half. It sends the keys, and draws what its client has."""

    def __init__(self, client, advance):
        super().__init__()
        self.client, self.advance = client, advance
        self.disableMouse()
        self.camLens.setMinFov(50)
        client.hero.teleport((0, 0, 0), facing=(1, 0, 0))  # As it will join: the camera is behind.
        self.follow, self.lighting = fw.FollowCamera(client.hero), Lighting(self.render)
        self.view = WorldView(client.world, self.render, LOOKS)
        red = self.render.attachNewNode("enemies")
        red.setColorScale(1, 0.45, 0.4, 1)
        self.puppets = [Puppets(client.animator, self.render)]
        self.puppets += map(Puppets, client.others_animators.values(), (self.render, red))
        style = {"fg": (1, 1, 1, 1), "shadow": (0, 0, 0, 1), "mayChange": True}
        self.status, self.banner = (OnscreenText(pos=(0, y), **style) for y in (0.9, 0.8))
        self.accept("space", client.hero.jump)
        self.accept("space-up", client.hero.stop_jumping)
        self.accept("f", lambda: client.use("punch", self.follow.heading))
        self.accept("escape", sys.exit)
        self.taskMgr.add(self.frame)

    def frame(self, task):
        held, seconds, client = self.mouseWatcherNode.isButtonDown, self.clock.dt, self.client
        client.hero.move(self.follow.relative((held("d") - held("a"), held("w") - held("s"))))
        client.hero.look(self.follow.heading if client.animator.action else None)
        self.advance(seconds)
        turn = held("arrow_right") - held("arrow_left"), held("arrow_up") - held("arrow_down")
        self.follow.update(seconds, [120 * seconds * each for each in turn])
        place_camera(self.camera, self.follow)
        self.lighting.center_on(client.hero.draw_position)
        self.view.update()
        for puppets in self.puppets:
            puppets.update(self.follow)
        figures = client.world.piece("level").data | client.hero.data
        self.status.text = "     ".join(f"{name} {value}" for name, value in figures.items())
        for message in client.messages():
            self.banner.text = message.decode(errors="replace")
            print(self.banner.text)
        return task.cont


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--join", action="store_true", help="join the game in the invitation")
    parser.add_argument("--invitation", default="invitation.toml")
    parser.add_argument("--address", default="127.0.0.1", help="0.0.0.0 lets other machines in")
    parser.add_argument("--name", default="Someone")
    for option in ("--level", "--hero", "--enemy"):
        parser.add_argument(option, metavar="FILE", help="every player gives the same")
    given = parser.parse_args()
    level = load_level(given.level) if given.level else castle()
    terms = terms_for(given.hero, given.enemy)
    if not given.join:
        rules = Rules(level, terms, None if given.level else PLACES)
        host = net.Host(rules.server, given.address)
        host.invitation.save(given.invitation)
        atexit.register(host.close)
    client = net.Client(fw.World(level), terms)
    client.send(given.name.encode())

    def advance(seconds):
        if not given.join:
            rules.update(host.advance(seconds))
        try:
            connection.advance(seconds)
        except net.DisconnectedError as error:
            sys.exit(str(error))

    with net.Connection(client, net.Invitation.load(given.invitation)) as connection:
        Window(client, advance).run()


if __name__ == "__main__":
    try:
        main()
    except fw.FootworkError as error:
        sys.exit(str(error))
