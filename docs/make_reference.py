"""Writes the pages in `reference/api` from the source. Run it after a public change."""

import ast
import functools
import importlib
import inspect
import math
import re
import sys
import textwrap
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))

from public_api import MODULES, entries

from footwork.checks import LARGEST

FOLDER = Path(__file__).parent / "reference/api"
INTRODUCTION = """# Python API

These pages list everything public, with its signature, one page for each module.
[Settings](../settings.md) and the [command line](../command-line.md) have pages of their own.

In the signatures, `VectorLike` is any three numbers, and `Floats` is a NumPy array of floats.
A default of `NO_LIMIT` stands for 100,000 km, which is the longest distance that footwork accepts.

| Module | Contents |
|---|---|
"""
LINE_LENGTH = 80


def spelled_out(default, function):
    """A constant's value in place of its name, which a user cannot import."""
    if not isinstance(default, ast.Name | ast.Attribute):
        return default
    value = eval(ast.unparse(default), inspect.unwrap(function).__globals__)
    if value is LARGEST:
        return ast.Name("NO_LIMIT")
    is_plain = type(value) in (int, float, tuple) and value != math.inf
    return ast.Constant(value) if is_plain else default


@functools.cache
def written(function):
    """Its parameters and its result as they stand in the source, on one line."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    for defaults in definition.args.defaults, definition.args.kw_defaults:
        defaults[:] = [each and spelled_out(each, function) for each in defaults]
    parameters = re.sub(r"^(self|cls)(, )?", "", ast.unparse(definition.args))
    result = f" -> {ast.unparse(definition.returns)}" if definition.returns else ""
    return re.sub(r"(?<=[:>|] )'([A-Z][^']*)'", r"\1", f"({parameters}){result}")


def signature(entry):
    """Parameters in brackets, or a type after ": ", or a value after " = ", or nothing."""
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


def split(parameters):
    """At the commas that are outside all brackets."""
    parts = []
    for text in filter(None, parameters.split(", ")):
        if parts and sum(map(parts[-1].count, "([")) > sum(map(parts[-1].count, ")]")):
            parts[-1] += f", {text}"
        else:
            parts.append(text)
    return parts


def declaration(name, entry):
    """A block of code, which has a line for each parameter if one line would be too long."""
    form = signature(entry)
    if not form.startswith("("):
        return f"`{name}{form}`" * bool(form)
    parameters, result = re.fullmatch(r"\((.*?)\)( -> .*|)", form).groups()
    each = [re.sub(r"^(\w+: [^=]+)=", r"\1 = ", text) for text in split(parameters)]
    keyword = "class" if inspect.isclass(entry.function) else "def"
    code = f"{keyword} {name}({', '.join(each)}){result}"
    if len(code) > LINE_LENGTH:
        lines = "".join(f"    {text},\n" for text in each)
        code = f"{keyword} {name}(\n{lines}){result}"
    decorator = "@classmethod\n" * isinstance(entry.function, classmethod)
    return f"```py\n{decorator}{code}\n```"


def summary(doc):
    return " ".join((doc or "").split("\n\n")[0].split())


def section(name, entry, members):
    """An exported name, a list of its attributes, and then its methods."""
    parts = [f"## {name}", declaration(name, entry), inspect.cleandoc(entry.doc)]
    bases = entry.function.__mro__[1:] if inspect.isclass(entry.function) else ()
    module = entry.name.rpartition(".")[0]
    for base in (each.__name__ for each in bases if each.__name__ in below(module)):
        inherited = {(key, *each[1:]) for key, each in below(f"{module}.{base}").items()}
        own = {key: each for key, each in members.items() if (key, *each[1:]) not in inherited}
        if own != members:
            parts.append(f"It also has the members of [`{base}`](#{base.lower()}).")
        members = own
    methods = {key: each for key, each in members.items() if each.form.startswith("(")}
    rows = [
        f"- `{key}{signature(each)}`"
        + f": {summary(each.doc)}" * (summary(each.doc) != summary(entry.doc))
        for key, each in members.items()
        if key not in methods
    ]
    parts.append("\n".join(rows))
    for key, each in methods.items():
        parts += [f"### {name}.{key}", declaration(key, each), inspect.cleandoc(each.doc)]
    return parts


@functools.cache
def below(owner):
    """The entries that are directly in a module or a class, by their own names."""
    named = ((*entry.name.rpartition("."), entry) for entry in entries())
    return {name: entry for holder, _, name, entry in named if holder == owner}


def pages():
    texts = {"index": INTRODUCTION}
    for module in MODULES:
        about = summary(importlib.import_module(module).__doc__)
        texts["index"] += f"| [{module}]({module}.md) | {about} |\n"
        parts = [f"# {module}", about]
        for name, entry in below(module).items():
            if entry.name not in MODULES:
                parts += section(name, entry, below(entry.name))
        texts[module] = "\n\n".join(filter(None, parts)) + "\n"
    return {FOLDER / f"{name}.md": text for name, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
