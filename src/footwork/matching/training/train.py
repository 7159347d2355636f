"""`train`: from a database to a learned model."""

import os
from collections.abc import Callable

import numpy as np

from footwork import checks, extras, files
from footwork.errors import InputError
from footwork.matching.database import Database, Tags
from footwork.matching.model import NETWORKS, LearnedModel
from footwork.matching.networks import MOST_UNITS
from footwork.matching.performer import performer_of, stillest_frame
from footwork.matching.takes import FOUND_TAGS
from footwork.matching.training.examples import Examples

STEPS = 12_000
MOST_LATENT = 48

_MARGIN = 0.05  # Round the data's codes, as a share of their range.


def training_device(name: str | None) -> str:
    extras.require("train", "training")
    # Read as PyTorch loads. Threads that spin make it many times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import torch

    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot train on {name!r}: {str(error).splitlines()[0]}") from None
    return name


def train(
    database: Database,
    *,
    steps: int = STEPS,
    latent: int | None = None,
    width: int | None = None,
    held_out: float = 0.1,
    require: Tags = (),
    avoid: Tags = FOUND_TAGS,
    seed: int = 0,
    device: str | None = None,
    checkpoint: files.PathLike | None = None,
    progress: Callable[[str, int, int, float], None] | None = None,
) -> LearnedModel:
    """Train the networks of learned motion matching. It needs PyTorch, and uses a GPU if it can.

    `latent` and `width` are by default to suit the data. The share `held_out` of the takes is only
    tested on, if there are five or more. A `checkpoint` file is kept up to date, and gone on from
    if it is there. `progress` is given a network's name, its steps done and to do, and its loss.
    """
    device = training_device(device)
    from footwork.matching.training.learner import Sizes
    from footwork.matching.training.trainer import Trainer

    checks.instance(database, "database", Database)
    steps, seed = checks.count(steps, "steps", 1, 10**8), checks.count(seed, "seed", 0, 2**32)
    examples = Examples(database, require, avoid, checks.number(held_out, "held_out", 0, 0.5), seed)
    usual = Sizes.for_frames(len(examples.trained))
    sizes = Sizes(
        usual.latent if latent is None else checks.count(latent, "latent", 1, MOST_LATENT),
        usual.width if width is None else checks.count(width, "width", 8, MOST_UNITS // 2),
    )
    file = None if checkpoint is None else files.as_path(checkpoint)
    trainer = Trainer(examples, sizes, steps, seed, device, file)
    trainer.run(progress)

    frames = {"trained": examples.trained, "held_out": examples.held_out}
    errors = {
        part: {name: trainer.learner.error(name, rows) for name in NETWORKS}
        for part, rows in frames.items()
        if len(rows)
    }
    networks, codes = trainer.learner.export()
    usable = np.isin(np.arange(len(database)), examples.searchable)
    least, most = codes[examples.trained].min(axis=0), codes[examples.trained].max(axis=0)
    margin, standing = _MARGIN * (most - least), codes[stillest_frame(database, usable)]
    return LearnedModel(
        database.features,
        performer_of(database, usable),
        networks,
        np.array([database._means, database._factors]),
        np.array([least - margin, most + margin, standing]),
        examples.offsets,
        errors,
        tuple(examples.held_out_takes),
    )
