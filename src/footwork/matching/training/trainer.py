"""Trains the networks one after another, with checkpoints to go on from."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from footwork.errors import InputError
from footwork.matching import storage
from footwork.matching.model import NETWORKS
from footwork.matching.training.examples import Examples
from footwork.matching.training.learner import Learner, Sizes

CHECKPOINT = "training checkpoint"

Progress = Callable[[str, int, int, float], None]

_SHARES = {"decompressor": 1.0, "stepper": 0.25, "projector": 1.0}  # Of the steps.
_RATE, _WARM_UP = 2e-3, 0.03
_BETWEEN_CHECKPOINTS = 20.0  # In s.
_BETWEEN_REPORTS = 20  # In steps.


class Trainer:
    """Each step draws its own random numbers, so one that is resumed ends as it would have."""

    def __init__(
        self,
        examples: Examples,
        sizes: Sizes,
        steps: int,
        seed: int,
        device: str,
        file: Path | None,
    ) -> None:
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            self.learner = Learner(examples, sizes, device, steps, seed)
        self._steps, self._seed, self._file = steps, seed, file
        self._plan = {"data": examples.digest, "steps": steps, "seed": seed, **sizes._asdict()}
        self._done = dict.fromkeys(NETWORKS, 0)
        self._optimizers = {}
        for name in NETWORKS:
            parts = [name, *["compressor"] * (name == "decompressor")]
            weights = [w for part in parts for w in getattr(self.learner, part).parameters()]
            self._optimizers[name] = torch.optim.AdamW(weights, weight_decay=0.05, fused=True)
        if file and file.exists():
            self._resume(file)

    def run(self, progress: Progress | None) -> None:
        due = time.monotonic() + _BETWEEN_CHECKPOINTS
        for number, name in enumerate(NETWORKS):
            total, optimizer = math.ceil(self._steps * _SHARES[name]), self._optimizers[name]
            self.learner.requires_grad_(False)
            for weights in optimizer.param_groups[0]["params"]:
                weights.requires_grad_()
            for step in range(self._done[name], total):
                self.learner.random.manual_seed(hash((self._seed, number, step)))
                share = (step + 0.5) / total
                optimizer.param_groups[0]["lr"] = _RATE * min(share / _WARM_UP, 1 - share)
                loss = getattr(self.learner, f"{name}_loss")()
                optimizer.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
                optimizer.step()
                self._done[name] = step + 1
                if self._file and (time.monotonic() > due or step + 1 == total):
                    self._save(self._file)
                    due = time.monotonic() + _BETWEEN_CHECKPOINTS
                if progress and (step % _BETWEEN_REPORTS == 0 or step + 1 == total):
                    progress(name, step + 1, total, loss.item())

    def _save(self, file: Path) -> None:
        tensors = dict(self.learner.state_dict())
        for name, optimizer in self._optimizers.items():
            for index, moments in optimizer.state_dict()["state"].items():
                tensors |= {f"{name}-{index}-{key}": value for key, value in moments.items()}
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        storage.Archive({"plan": self._plan, "done": self._done}, arrays).save(file, CHECKPOINT)

    def _resume(self, file: Path) -> None:
        with storage.Archive.opened(file, CHECKPOINT) as archive:
            for key in (
                key for key, value in self._plan.items() if archive.about["plan"][key] != value
            ):
                raise InputError(f"it is from a run with other {key}; delete it to start afresh")
            tensors = {name: torch.from_numpy(np.array(a)) for name, a in archive.arrays.items()}
            self.learner.load_state_dict({n: t for n, t in tensors.items() if "-" not in n})
            states: dict[str, dict[int, Any]] = {name: {} for name in NETWORKS}
            for label in (label for label in tensors if "-" in label):
                name, index, key = label.split("-")
                states[name].setdefault(int(index), {})[key] = tensors[label]
            for name, optimizer in self._optimizers.items():
                optimizer.load_state_dict(optimizer.state_dict() | {"state": states[name]})
            self._done = {name: int(archive.about["done"][name]) for name in NETWORKS}
