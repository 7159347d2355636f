"""Copies tables to a GPU, with every link in them pointing at another copy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Table
from footwork.jit.record_types import InPlace, RecordType, TableType
from footwork.world.cuda.gpu import Buffer, Gpu


class Uploads:
    """Keeps each table and its copy alive. It starts with those that are `known`."""

    def __init__(self, gpu: Gpu, known: dict[Table[Any], Buffer] | None = None) -> None:
        self._gpu, self.buffers = gpu, dict(known or {})

    def address_of(self, table: Table[Any]) -> int:
        """Of its copy, which is made if there is none."""
        if table not in self.buffers:
            self.buffers[table] = Buffer.holding(self._gpu, self.relocated(table))
        return self.buffers[table].address

    def relocated(self, table: Table[Any]) -> NDArray[np.void]:
        """Its rows as the GPU needs them. What they link to is uploaded."""
        offsets = list(_link_offsets(table.record._numba_type_))
        if not offsets:
            return table.array
        rows = table.resized(len(table)).array
        words = rows.view(np.int64)
        # Going by the layout, and not by the links that Python remembers, none can be missed.
        places = (np.arange(len(table))[:, None] * rows.itemsize + offsets).ravel()
        for place in places[words[places // 8] != 0].tolist():
            words[place // 8] = self.address_of(table._links[place])
        return rows


def _link_offsets(record: RecordType, start: int = 0) -> Iterator[int]:
    for offset, kind in record.fields.values():
        if isinstance(kind, TableType):
            yield start + offset
        elif isinstance(kind, RecordType):
            yield from _link_offsets(kind, start + offset)
        elif isinstance(kind, InPlace):
            held = kind.table.record
            for row in range(kind.length):
                yield from _link_offsets(held, start + offset + row * held.size)
