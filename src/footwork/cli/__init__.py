"""The `footwork` command."""

import io
import sys
from typing import Annotated

import typer

from footwork.cli.animate import animate
from footwork.cli.bake import bake
from footwork.cli.compile import compile_kernels
from footwork.cli.fit import fit
from footwork.cli.inspect import inspect
from footwork.cli.lab import lab
from footwork.cli.navigate import navigate
from footwork.cli.netsim import netsim
from footwork.cli.overwriting import guarded
from footwork.cli.play import play
from footwork.cli.playtest import playtest
from footwork.cli.retarget import retarget
from footwork.cli.run import run
from footwork.cli.serve import serve
from footwork.cli.settings import settings
from footwork.cli.train import train
from footwork.errors import FootworkError
from footwork.replay.replay import this_build

app = typer.Typer(
    help="Character movement: play it, tune it, run crowds, and animate from motion capture.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _own_options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(this_build())
        raise typer.Exit


for command in (
    play,
    run,
    navigate,
    serve,
    netsim,
    playtest,
    animate,
    retarget,
    lab,
    bake,
    train,
    inspect,
    fit,
    settings,
):
    app.command()(guarded(command))
app.command("compile")(guarded(compile_kernels))


def main() -> None:
    # Redirected output on Windows is in a code page, which cannot spell every name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="footwork", standalone_mode=False)
        sys.stdout.flush()
        sys.exit(status)
    except FootworkError as error:
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(error.format_message())
    except MemoryError:
        _refuse("out of memory")
    except OSError as error:
        sys.stdout = None  # It may be what failed, and Python would flush it again on leaving.
        _refuse(str(error))


def _refuse(message: str) -> None:
    print("footwork:", " ".join(message.splitlines()), file=sys.stderr)
    sys.exit(2)
