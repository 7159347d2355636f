"""`footwork netsim`."""

import json
import math
from pathlib import Path
from typing import Annotated

import typer

from footwork import checks, extras
from footwork.cli import outputs
from footwork.cli.options import (
    AsJson,
    FileUp,
    LevelFile,
    Scale,
    SettingsName,
    load_level,
    load_settings,
    print_lines,
    warn_about,
    with_progress,
)

_TICK_RATE = 60
_MOST_PLOTTED_POINTS = 200_000


def netsim(
    level: LevelFile = None,
    clients: Annotated[int, typer.Option(help="How many wander about.")] = 4,
    seconds: Annotated[float, typer.Option(help="Simulated time with input.")] = 10.0,
    latency: Annotated[float, typer.Option(help="In ms, each way.")] = 100.0,
    jitter: Annotated[float, typer.Option(help="The most ms by which it is more or less.")] = 0.0,
    loss: Annotated[float, typer.Option(help="The fraction of messages lost, each way.")] = 0.0,
    bandwidth: Annotated[
        float | None, typer.Option(help="The most kB/s that a client's link carries, each way.")
    ] = None,
    quic: Annotated[
        bool, typer.Option("--quic", help="Carry the messages over QUIC, as `serve` does.")
    ] = False,
    seed: Annotated[int, typer.Option(help="Decides the places, the input and the link.")] = 0,
    settings: SettingsName = None,
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw paths, corrections and traffic to .png, .svg or .pdf."),
        outputs.PLOT,
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Try prediction over a simulated network, and see what it costs and corrects."""
    checks.count(clients, "--clients", 1, 2000)
    checks.count(seed, "--seed", 0, 2**62)
    ticks = max(round(checks.positive(seconds, "--seconds", 1e6) * _TICK_RATE), 2)
    link = {
        "latency": checks.number(latency, "--latency", 0, 2000) / 1000,
        "jitter": checks.number(jitter, "--jitter", 0, 1000) / 1000,
        "loss": checks.number(loss, "--loss, a fraction,", 0, 0.95),
        "bandwidth": None if bandwidth is None else 1e3 * checks.positive(bandwidth, "--bandwidth"),
    }
    if quic:
        extras.require("net", "--quic")
    tuning, scenery = load_settings(settings or "smooth"), load_level(level, file_up, scale)
    warn_about(scenery, level, None)

    from footwork.trials.netsim import NetworkTrial
    from footwork.trials.online import lines_of

    trial = NetworkTrial(scenery, tuning, clients, seed, quic, **link)
    every = math.ceil(ticks * clients / _MOST_PLOTTED_POINTS)
    summary = trial.run(with_progress(range(ticks), "running"), every)
    about_the_link = f"{latency:g} ms each way, give or take {jitter:g}; {100 * loss:g} % lost"
    about_the_link += f"; at most {bandwidth:g} kB/s" if bandwidth else ""
    about_the_link += "; QUIC" * quic
    lines = lines_of(summary)
    if quic:
        up, down = (summary[f"link_bytes_{way}_per_second"] / 1000 for way in ("up", "down"))
        lines["packets"] = f"{up:.2f} kB/s up and {down:.2f} kB/s down, for each client"
    if plot:
        from footwork.plots.network import plot_trial

        title = f"{level.name if level else 'playground'}: {lines['ran']}; {about_the_link}"
        plot_trial(scenery, trial.trace, title, plot)
    if as_json:
        return print(json.dumps(summary, indent=2))
    more = {
        "jumps": "{predicted:,} predicted, {on_the_server:,} on the server".format(
            **summary["jumps"]
        ),
        "final error": f"{summary['final_error']:.3g} m, after input stopped",
        "wrote": plot,
    }
    print_lines({"ran": "", "link": about_the_link} | lines | more)
