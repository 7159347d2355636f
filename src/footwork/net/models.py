"""`Models`: which of the terms' models each of some characters has, and an animator for each."""

import numpy as np
from numpy.typing import ArrayLike

from footwork.animation import Animator
from footwork.net.terms import Terms
from footwork.world.character import Character
from footwork.world.crowd import Crowd


class Models:
    def __init__(self, characters: Character | Crowd, terms: Terms) -> None:
        count = len(characters) if isinstance(characters, Crowd) else 1
        self.chosen = np.zeros(count, np.int64)
        """For each character, an index among the terms' models."""
        self.animators: dict[str, Animator] = {}
        for index, (name, machine) in reversed(list(enumerate(terms.models.items()))):
            animator = Animator(characters, machine)
            if index:
                animator._animate_only(self.chosen == index)
            self.animators = {name: animator} | self.animators

    def animator_of(self, place: int) -> Animator | None:
        return [*self.animators.values(), None][int(self.chosen[place])]

    def choose(self, chosen: ArrayLike) -> None:
        if len(self.animators) < 2 or not (changes := self.chosen != chosen).any():
            return
        animators, wanted = list(self.animators.values()), np.where(changes, chosen, self.chosen)
        for index in set(self.chosen[changes].tolist()):
            animators[index]._animate_only((self.chosen == index) & ~changes)
        for index in set(wanted[changes].tolist()):
            animators[index]._animate_only(wanted == index)
        self.chosen = wanted
