"""`LearnedMatcher`: learned motion matching as the driver of an `Animator`."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from footwork import checks
from footwork.animation import Animator
from footwork.animation.baked import Key, Number, Whole, column_of, table_of
from footwork.animation.given import Given
from footwork.animation.source import SourceRows, Tables
from footwork.jit import Record, Table
from footwork.jit.lanes import Single
from footwork.matching import inference, networks
from footwork.matching.base import TABLE, Following, MatchingSource
from footwork.matching.matcher import checked_rates, path_in, query_layout
from footwork.matching.model import LearnedModel
from footwork.matching.rooting import DriverData
from footwork.math.rotations import Floats

CODES = "learned matching"


class LearnedMatcher(MatchingSource):
    """Like a `Matcher`, with a model's networks in place of the frames and the search.

    `model` is from `train` or `LearnedModel.load`. `interval` and `halflife` are in s.
    """

    _tables = MatchingSource._tables | {CODES: inference.Code}

    def __init__(
        self,
        model: LearnedModel,
        following: Following = Following(),  # noqa: B008
        *,
        interval: float = 0.1,
        halflife: float = 0.12,
        loyalty: float = 0.15,
        rates: Sequence[float] = (0.8, 1.25),
    ) -> None:
        self.model = checks.instance(model, "model", LearnedModel)
        self._loyalty, self._rates = checks.number(loyalty, "loyalty", 0, 1), checked_rates(rates)
        super().__init__(model._performer, following, interval, halflife)

    @property
    def _horizon(self) -> float:
        return self.model.features.times[-1]

    def _matched_paths(self, animator: Animator) -> Floats:
        means, factors = self.model._scales
        scaled = self._rows_of(animator, CODES)["now"]["value"][:, : len(means)]
        return path_in(scaled / np.where(factors, factors, np.inf) + means, self.model.features)

    @cached_property
    def _packed(self) -> inference.PackedModel:
        model, offsets = self.model, Table(Key, len(self.skeleton))
        ranges = Table(inference.CodeRange, model._codes.shape[1])
        ranges.array["least"], ranges.array["most"], standing = model._codes
        offsets.array["translation"] = model._offsets
        return inference.PackedModel.new(
            **{name: networks.pack(weights) for name, weights in model._networks.items()},
            ranges=ranges,
            parents=self._parents,
            offsets=offsets,
            standing=column_of(Single, standing),
        )

    @cached_property
    def _scratch_size(self) -> int:
        return networks.scratch_size(*self.model._networks.values())

    def _lead(self, driver: DriverData, tables: Tables, threads: int) -> tuple[Any, Record]:
        features, (means, factors) = self.model.features, self.model._scales
        rooms = [
            inference.ThreadRoom.new(
                scratch=networks.new_scratch(self._scratch_size), query=Table(Number, features.size)
            )
            for _ in range(threads)
        ]
        return inference.lead, inference.Inference.new(
            driver=driver,
            layout=query_layout(
                features, self.skeleton, means, factors, self._rates, self._performer.foresight
            ),
            model=self._packed,
            codes=tables[CODES],
            rooms=table_of(inference.ThreadRoom, rooms),
            loyalty=self._loyalty,
        )

    def _give(
        self, source_rows: SourceRows, tables: Tables, rows: Table[Whole], given: Given
    ) -> None:
        roots, codes = tables[TABLE], tables[CODES]
        scratch = networks.scratch_of(threading.get_ident(), self._scratch_size)
        inference.give_poses(source_rows, roots, self._packed, codes, scratch, rows, given)

    def __repr__(self) -> str:
        return f"<LearnedMatcher of {len(self.skeleton)} joints>"
