"""Writes the pages in `reference/api` from the source. Run it after a public change."""

import ast
import functools
import inspect
import re
import sys
import textwrap
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))

from public_api import MODULES, entries

FOLDER = Path(__file__).parent / "reference/api"
INTRODUCTION = """# Python API

These pages list everything public, with its signature, one page for each module.
[Settings](../settings.md) and the [command line](../command-line.md) have pages of their own.

In the signatures, `VectorLike` is any three numbers, and `Floats` is a NumPy array of floats.

"""


@functools.cache
def written(function):
    """Its parameters and its result as they stand in the source, on one line."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    parameters = re.sub(r"^(self|cls)(, )?", "", ast.unparse(definition.args))
    result = f" -> {ast.unparse(definition.returns)}" if definition.returns else ""
    return re.sub(r"(?<=[:>|] )'([A-Z][^']*)'", r"\1", f"({parameters}){result}")


def signature(entry):
    found = entry.function
    if isinstance(found, property | functools.cached_property):
        getter = getattr(found, "fget", None) or found.func
        return "" if getter.__name__ == "<lambda>" else written(getter).replace("() ->", ":")
    if inspect.isclass(found):
        is_written = inspect.isfunction(
            found.__init__
        ) and found.__init__.__code__.co_filename.endswith(".py")
        return (
            written(found.__init__).removesuffix(" -> None")
            if entry.form and is_written
            else entry.form
        )
    found = getattr(found, "__func__", found)
    return written(found) if inspect.isfunction(found) else entry.form


def summary(entry):
    return " ".join((entry.doc or "").split("\n\n")[0].split())


def pages():
    by_module, docs = (
        {module: [] for module in MODULES},
        {entry.name: summary(entry) for entry in entries()},
    )
    for entry in entries():
        if (
            " " in entry.name
            or re.search(r"\.setter$|^footwork\.Settings\.\w+\.", entry.name)
            or entry.name in MODULES
        ):
            continue
        module = max((each for each in MODULES if entry.name.startswith(f"{each}.")), key=len)
        name, owner = entry.name.removeprefix(f"{module}."), entry.name.rpartition(".")[0]
        if owner == module:
            by_module[module].append(
                f"\n## `{name}`\n\n`{name}{signature(entry)}`\n\n{summary(entry)}\n"
            )
        else:
            own = "" if summary(entry) == docs.get(owner) else f": {summary(entry)}"
            by_module[module].append(f"- `{name.partition('.')[2]}{signature(entry)}`{own}")
    texts = {module: f"# {module}\n" + "\n".join(lines) for module, lines in by_module.items()}
    texts["index"] = INTRODUCTION + "\n".join(f"- [{module}]({module}.md)" for module in MODULES)
    return {
        FOLDER / f"{name}.md": re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n"
        for name, text in texts.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
