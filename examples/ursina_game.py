"""Ursina's first-person game, with one import changed. WASD moves and space jumps."""

from ursina import Entity, Sky, Ursina, color

from footwork.integrations.ursina import FirstPersonController

app = Ursina()
Sky()


def block(position, scale, tint):
    look = {"model": "cube", "texture": "white_cube", "color": tint}
    return Entity(position=position, scale=scale, origin_y=-0.5, collider="box", **look)


ground = block((0, -1, 0), (40, 1, 40), color.olive)
stairs = [
    block((0, 0, 3 + step / 2), (3, 0.25 * (step + 1), 0.5), color.orange) for step in range(8)
]
landing = block((0, 0, 9), (3, 2, 4.5), color.light_gray)
ceiling = block((0, 4.5, 9), (3, 0.3, 4.5), color.azure)
wall = block((0, 0, 11.5), (3, 4.8, 0.5), color.gray)

player = FirstPersonController(speed=4)
app.run()
