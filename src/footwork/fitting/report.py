"""A fit as a settings file, as text and as data."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np

from footwork.errors import counted
from footwork.fitting.comparison import rms
from footwork.fitting.fit import Fit, count_reasons
from footwork.fitting.holdout import HoldOut
from footwork.fitting.manoeuvres import Manoeuvre, ManoeuvreKind
from footwork.fitting.search import SCALES, SMOOTH_WALKING
from footwork.fitting.settings_text import as_toml, comment, document, printable
from footwork.movement.settings import WalkSettings

_MOST_NAMES = 100
_SHOWN_BY = {
    "acceleration": ("start", "speed-up", "turn"),
    "deceleration": ("stop", "slow-down"),
    "directional": ("turn",),
    "turn": ("turn",),
    "rotation": ("turn",),
}


def count_kinds(manoeuvres: Sequence[Manoeuvre]) -> str:
    counts = Counter(each.kind for each in manoeuvres)
    return ", ".join(
        counted(counts[kind], kind) for kind in get_args(ManoeuvreKind) if counts[kind]
    )


def _remark(fit: Fit, key: str) -> str:
    """How well the capture determines a key."""
    value, low, high, verdict = fit.estimates[key]
    if key == "max_speed":
        return "the usual speed of the fastest gait" + f" ({low:g} to {high:g})" * (low < high)
    if isinstance(value, bool):
        alike = (
            f"{as_toml(not value)} fits clearly worse"
            if verdict == "fitted"
            else "either fits as well"
        )
    elif (low, high) == SCALES[key][:2]:
        alike = "any value fits about as well"
    elif high == SCALES[key].high > 1:
        alike = f"anything from {low:g} up fits about as well"
    else:
        alike = f"from {low:g} to {high:g} fits about as well"
    if verdict == "fitted":
        return alike
    if verdict == "loose":
        return f"loosely determined: {alike}"
    needed = _SHOWN_BY[key.partition("_")[0]]
    if not any(each.kind in needed for each in fit.manoeuvres):
        alike = f"the clips hold no {needed[0]}"
    return f"not determined, so left at its default: {alike}"


def as_settings(fit: Fit) -> str:
    used = list(dict.fromkeys(each.take for each in fit.manoeuvres))
    names = ", ".join(map(repr, used[:_MOST_NAMES])) + " and more" * (len(used) > _MOST_NAMES)
    keys = []
    for key, value in fit.values.items():
        remark = _remark(fit, key)
        meaning = (WalkSettings.model_fields[key].description or "").removeprefix("Smooth: ")
        notes = [comment(text[0].upper() + text[1:]) for text in (meaning, remark + ".")]
        keys.append("\n".join([*notes, f"{key} = {as_toml(value)}"]))
    heading = (
        f"Smooth Walking, fitted by `footwork fit` to {count_kinds(fit.manoeuvres)} in {names}."
    )
    return document(heading, "[walk]", *keys)


def as_data(fit: Fit, held_out: HoldOut | None) -> dict[str, Any]:
    return {
        "clips": fit.takes,
        "notes": fit.notes,
        "settings": {"walk": fit.values},
        "estimates": {
            key: estimate._asdict() | {"remark": _remark(fit, key)}
            for key, estimate in fit.estimates.items()
        },
        "undetermined": _with_verdict(fit, "undetermined"),
        "loose": _with_verdict(fit, "loose"),
        "error": round(rms(fit.errors), 4),
        "facing_error": fit.facing_error and round(fit.facing_error, 2),
        "held_out": held_out
        and {
            "unit": held_out.unit,
            "rounds": max(held_out.folds) + 1,
            "errors": {name: round(rms(each), 4) for name, each in held_out.errors.items()},
        },
        "manoeuvres": [
            _describe(fit.manoeuvres[row], error, held_out, row)
            for row, error in enumerate(fit.errors.tolist())
        ],
        "left_out": [
            {"clip": take, "start": round(start, 2), "end": round(end, 2), "reason": reason}
            for take, start, end, reason in fit.left_out
        ],
    }


def _with_verdict(fit: Fit, verdict: str) -> list[str]:
    return [key for key, estimate in fit.estimates.items() if estimate.verdict == verdict]


def _describe(each: Manoeuvre, error: float, held_out: HoldOut | None, row: int) -> dict[str, Any]:
    return {
        "clip": each.take,
        "kind": each.kind,
        "start": round(each.start, 2),
        "end": round(each.end, 2),
        "speed_before": round(abs(each.before), 3),
        "speed_after": round(abs(each.after), 3),
        "degrees": round(float(np.degrees(each.angle)), 1),
        "error": round(error, 4),
        "held_out_errors": held_out
        and {name: round(float(errors[row]), 4) for name, errors in held_out.errors.items()},
    }


def as_text(fit: Fit, held_out: HoldOut | None, written: Sequence[Path]) -> str:
    used = len({each.take for each in fit.manoeuvres})
    facts = {
        "read": printable("; ".join(fit.notes[:2])) + "; ..." * (len(fit.notes) > 2),
        "found": f"{count_kinds(fit.manoeuvres)}, in {used} of {counted(len(fit.takes), 'clip')}",
        "left out": count_reasons(fit.left_out),
        "error": f"{rms(fit.errors):.1%} of the speed"
        + ("" if fit.facing_error is None else f", and {fit.facing_error:.1f} degrees of facing"),
        "wrote": printable(", ".join(map(str, written))),
    }
    lines = [*(f"{label:<9} {text}" for label, text in facts.items() if text), ""]
    lines += [f"{k:<26}{as_toml(v):>6}  {_remark(fit, k)}" for k, v in fit.values.items()]
    if held_out:
        lines += ["", *_held_out_table(fit, held_out)]
    elif len(fit.manoeuvres) == 1:
        lines += ["", "With one manoeuvre, none can be left out to check the fit."]
    return "\n".join(lines)


def _held_out_table(fit: Fit, held_out: HoldOut) -> list[str]:
    kinds = np.array([each.kind for each in fit.manoeuvres])
    columns = {"all": np.full(len(kinds), True)}
    columns |= {f"{kind}s": kinds == kind for kind in get_args(ManoeuvreKind) if kind in kinds}
    ours = held_out.errors[SMOOTH_WALKING.name]
    lines = [
        f"Error on {held_out.unit} left out of the fit, in {max(held_out.folds) + 1} rounds:",
        " " * 21 + "".join(f"{title:>11}" for title in columns),
    ]
    for name, errors in held_out.errors.items():
        cells = "".join(f"{rms(errors[chosen]):>11.1%}" for chosen in columns.values())
        tally = f"   closer in {np.count_nonzero(errors < ours)} of {len(ours)}"
        lines.append(f"{name:<21}{cells}" + tally * (errors is not ours))
    return lines
