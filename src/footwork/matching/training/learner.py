"""The four networks, what each is judged by, and how they are handed over for inference."""

import itertools
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from footwork.matching.inference import FOOT_VALUES
from footwork.matching.networks import Weights
from footwork.matching.training.examples import WINDOW, Examples
from footwork.math.rotations import Floats

_BATCH = 256
_QUERIES_A_STEP, _MOST_QUERIES = 40, 1_500_000
_STEPPED = 30  # Frames that the stepper is tried over.


class Sizes(NamedTuple):
    latent: int
    width: int

    @classmethod
    def for_frames(cls, frames: int) -> "Sizes":
        return cls(16, 128) if frames < 2000 else cls(32, 256 if frames < 150_000 else 512)


class Spread(NamedTuple):
    mean: Tensor
    size: Tensor

    @classmethod
    def of(cls, values: Tensor, least: float = 1e-3) -> "Spread":
        return cls(values.mean(0), values.std(0).clamp(min=least))

    def to_unit(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.size

    def from_unit(self, values: Tensor) -> Tensor:
        return values * self.size + self.mean


def _layers(*sizes: int) -> nn.Sequential:
    pairs = [
        (nn.Linear(inputs, outputs), nn.ReLU()) for inputs, outputs in itertools.pairwise(sizes)
    ]
    return nn.Sequential(*[*itertools.chain(*pairs)][:-1])


class Learner(nn.Module):
    """Inside, every number is scaled to a spread of about 1."""

    def __init__(
        self, examples: Examples, sizes: Sizes, device: str, steps: int, seed: int
    ) -> None:
        super().__init__()
        self._examples, self._device, self._steps, self._seed = examples, device, steps, seed
        self._positions, self._poses = (
            self._tensor(examples.positions),
            self._tensor(examples.poses),
        )
        self._offsets, self._ancestry = (
            self._tensor(examples.offsets),
            self._tensor(examples.ancestry),
        )
        known, trained = (
            self._tensor(np.hstack([examples.features, examples.facts])),
            examples.trained,
        )
        self._known_spread, self._pose_spread = (
            Spread.of(known[trained]),
            Spread.of(self._poses[trained], 0.02),
        )
        self._known, self._features = self._known_spread.to_unit(known), examples.features.shape[1]
        seen = torch.hstack([self._poses, self._positions.flatten(1)])
        self._seen = torch.hstack([Spread.of(seen[trained], 0.05).to_unit(seen), self._known])
        self._pairs, self._windows = (
            torch.as_tensor(trained[examples.room[trained] >= room], device=device)
            for room in (1, WINDOW)
        )

        latent, width = sizes
        code = known.shape[1] + latent
        self.compressor = _layers(self._seen.shape[1], width, width, latent)
        self.decompressor = _layers(code, 2 * width, self._poses.shape[1])
        self.stepper = _layers(code, width, width, code)
        self.projector = _layers(self._features, width, width, width, code)
        self.to(device)
        self.random = torch.Generator(device)

    def _pick(self, rows: Tensor, count: int) -> Tensor:
        return rows[torch.randint(len(rows), (count,), generator=self.random, device=self._device)]

    def _tensor(self, values: Floats) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self._device)

    def _encoded(self, frames: Tensor | slice) -> Tensor:
        return torch.cat([self._known[frames], self.compressor(self._seen[frames])], -1)

    @cached_property
    def _codes(self) -> Tensor:
        """Read only once the compressor has been trained."""
        with torch.no_grad():
            return self._encoded(slice(None))

    @cached_property
    def _change(self) -> Tensor:
        """How much each number of a code changes from frame to frame."""
        return (self._codes[self._pairs + 1] - self._codes[self._pairs]).std(0).clamp(min=1e-3)

    def _joints(self, poses: Tensor) -> Tensor:
        """Their places as the root sees them."""
        count = len(self._offsets)
        first, second = torch.unflatten(poses[..., : 6 * count], -1, (count, 2, 3)).unbind(-2)
        x = nn.functional.normalize(first, dim=-1)
        y = nn.functional.normalize(second - x * (x * second).sum(-1, keepdim=True), dim=-1)
        parents = list(self._examples.skeleton.parents)
        axes = [each[..., parents, :] for each in (x, y, torch.linalg.cross(x, y))]
        bones = sum(axis * self._offsets[:, [index]] for index, axis in enumerate(axes))
        is_root = torch.as_tensor(parents, device=self._device)[:, None] < 0
        shift = poses[..., None, 6 * count : 6 * count + 3]
        return self._ancestry @ torch.where(is_root, self._offsets + shift, bones)

    def _decoded(self, codes: Tensor) -> Tensor:
        return self._pose_spread.from_unit(self.decompressor(codes))

    def decompressor_loss(self) -> Tensor:
        frames = self._pick(self._pairs, _BATCH // 2)
        frames = torch.stack([frames, frames + 1])
        codes = self._encoded(frames)
        poses, latent = self._decoded(codes), codes[..., self._known.shape[1] :]
        misses, gaps = poses - self._poses[frames], self._joints(poses) - self._positions[frames]
        body, feet = misses[..., : -2 * FOOT_VALUES], misses[..., -2 * FOOT_VALUES :]
        return (
            (body.abs().mean() + 5 * gaps.abs().mean())
            + 3 * (body.diff(dim=0).abs().mean() + 5 * gaps.diff(dim=0).abs().mean())
            + (0.1 * feet.abs().mean() + 0.5 * feet[..., ::FOOT_VALUES].abs().mean())
            # Small, smooth latent numbers are what the other two networks can learn.
            + (0.005 * latent.square().mean() + 0.1 * latent.diff(dim=0).abs().mean())
        )

    def _stepped(self, codes: Tensor, frames: int) -> Tensor:
        path = [codes]
        for _ in range(frames):
            path.append(path[-1] + self.stepper(path[-1]) * self._change)
        return torch.stack(path)

    def stepper_loss(self) -> Tensor:
        ahead = torch.arange(WINDOW + 1, device=self._device)[:, None]
        wanted = self._codes[self._pick(self._windows, _BATCH // 2) + ahead]
        noise = torch.randn(wanted[0].shape, generator=self.random, device=self._device)
        # From a little beside the data, as the projector will leave it.
        misses = self._stepped(wanted[0] + 0.5 * self._change * noise, WINDOW) - wanted
        return misses.abs().mean() + 2 * misses.diff(dim=0).abs().mean()

    @cached_property
    def _queries(self) -> tuple[Tensor, Tensor, Tensor]:
        count = min(_QUERIES_A_STEP * self._steps + _BATCH, _MOST_QUERIES)
        queries, nearest = self._examples.queries(count, self._seed, torch.get_num_threads())
        asked = self._feature_spread.to_unit(self._tensor(queries))
        return (
            torch.arange(count, device=self._device),
            asked,
            torch.as_tensor(nearest, device=self._device),
        )

    @property
    def _feature_spread(self) -> Spread:
        return Spread(*(part[: self._features] for part in self._known_spread))

    def projector_loss(self) -> Tensor:
        rows, queries, nearest = self._queries
        rows = self._pick(rows, _BATCH)
        codes, frames = self.projector(queries[rows]), nearest[rows]
        gaps = self._joints(self._decoded(codes)) - self._positions[frames]
        return nn.functional.l1_loss(codes, self._codes[frames]) + 5 * gaps.abs().mean()

    @torch.no_grad()
    def error(self, network: str, frames: np.typing.NDArray[np.intp]) -> float:
        """The mean distance of the joints from their true places, in m."""
        frames = frames[self._examples.room[frames] >= _STEPPED * (network == "stepper")]
        codes = self._codes[frames]
        if network == "stepper":
            codes, frames = self._stepped(codes, _STEPPED)[-1], frames + _STEPPED
        elif network == "projector":
            codes = self.projector(codes[:, : self._features])
        return float(
            (self._joints(self._decoded(codes)) - self._positions[frames]).norm(dim=-1).mean()
        )

    @torch.no_grad()
    def export(self) -> tuple[dict[str, Weights], Floats]:
        """The networks with the scaling folded in, and every frame's code."""
        latent = (0, self._codes.shape[1] - self._known.shape[1])
        mean, size = self._known_spread
        code = Spread(nn.functional.pad(mean, latent), nn.functional.pad(size, latent, value=1))
        networks = {
            "decompressor": _folded(self.decompressor, code, self._pose_spread),
            "stepper": _folded(self.stepper, code, Spread(0 * code.mean, code.size * self._change)),
            "projector": _folded(self.projector, self._feature_spread, code),
        }
        return networks, code.from_unit(self._codes).double().cpu().numpy()


def _folded(network: nn.Sequential, inputs: Spread, outputs: Spread) -> Weights:
    layers: list[tuple[Tensor, Tensor]] = [
        (each.weight.T, each.bias) for each in network if isinstance(each, nn.Linear)
    ]
    matrix, bias = layers[0]
    layers[0] = matrix / inputs.size[:, None], bias - (inputs.mean / inputs.size) @ matrix
    matrix, bias = layers[-1]
    layers[-1] = matrix * outputs.size, outputs.from_unit(bias)
    return [(m.double().cpu().numpy(), b.double().cpu().numpy()) for m, b in layers]
