"""Finds all that footwork promises. Run this file to record additions in `public_api.txt`."""

import ast
import functools
import importlib
import inspect
import itertools
import re
import sys
from collections.abc import Iterator
from inspect import Parameter
from pathlib import Path
from typing import Literal, NamedTuple, get_args, get_origin

import pydantic
import typer

import footwork as fw
from footwork.cli import app
from footwork.modes.settings import section_classes
from footwork.movement.body import Body

RECORD = Path(__file__).parents[1] / "public_api.txt"
MODULES = [
    "footwork",
    "footwork.animation",
    "footwork.integrations.gymnasium",
    "footwork.integrations.panda3d",
    "footwork.integrations.pettingzoo",
    "footwork.integrations.ursina",
    "footwork.matching",
    "footwork.modes",
    "footwork.navigation",
    "footwork.net",
    "footwork.playtest",
    "footwork.testing",
]
# Users are handed these, so how they are made is no promise.
MADE_BY_FOOTWORK = re.compile(
    r"ActionEvent|Character|Crowd|Events?|Floor|Hits?|Hold|Level|ModeChange|Move|Piece|Platform|Profile"
    r"|Snapshot|SplineFrame|StageCost|Sweep|Watcher|Flaw|Sliding|gymnasium\.State|Database"
    r"|LearnedModel|Match|Roots|Hull|Mode|Mover|Record|RigidBody|Spot|\w+Settings|\w+Stats|\w+Error"
    r"|Finding|Goal|Report|navigation\.(Field|Link|Path)"
)
INTERNAL = {"rules", "work", "is_classic", "walkable_cosine", "model_config"}
"""Members that kernels or pydantic need under a plain name."""


class Entry(NamedTuple):
    name: str
    form: str
    """Parameters in brackets, or a value after " = ", or nothing."""
    doc: str | None
    function: object = None


@functools.cache
def entries() -> list[Entry]:
    found = [*_settings(), *_body_fields(), *_commands()]
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            found += _exported(module, name)
    return sorted(found, key=lambda entry: entry.name)


def current() -> dict[str, str]:
    return {name: form for name, form, *_ in entries()}


def recorded() -> dict[str, str]:
    lines = RECORD.read_text("utf-8").splitlines()
    return dict(re.fullmatch(r"(.+?)(\(.*| = .*|)", line).groups() for line in lines)


def breaks(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """Each way in which what worked with `old` would not with `new`."""
    gone = [f"{name} is gone" for name in old if name not in new]
    changed = [n for n in old if n in new and not _still_serves(old[n], new[n])]
    return gone + [f"{name}{old[name]} has become {name}{new[name]}" for name in changed]


def _still_serves(old: str, new: str) -> bool:
    if old.startswith(" = one of ") and new.startswith(" = one of "):
        return set(old.split()) <= set(new.split())
    if not (old.startswith("(") and new.startswith("(")):
        return old == new
    before, after = _parameters(old), _parameters(new)
    for name, (place, default) in before.items():
        if name not in after:
            return False
        new_place, new_default = after[name]
        if place not in (None, new_place) or default not in (None, new_default):
            return False
    return all(after[name][1] or name[0] == "*" for name in after.keys() - before.keys())


def _parameters(form: str) -> dict[str, tuple[int | None, str | None]]:
    """For each, its place if it can be given by place, and its default if it has one."""
    given = ast.parse(f"def f{form}: ...").body[0].args
    placed = given.posonlyargs + given.args
    defaults = [None] * (len(placed) - len(given.defaults)) + given.defaults + given.kw_defaults
    found = {
        each.arg: (place if place < len(placed) else None, default and ast.unparse(default))
        for place, (each, default) in enumerate(
            zip(placed + given.kwonlyargs, defaults, strict=True)
        )
    }
    stars = {"*": given.vararg and (len(placed), None), "**": given.kwarg and (None, None)}
    return found | {star: rest for star, rest in stars.items() if rest}


def _exported(module, name: str) -> Iterator[Entry]:
    value, path = getattr(module, name), f"{module.__name__}.{name}"
    value = getattr(value, "py_func", value)
    if inspect.isclass(value):
        is_handed = re.search(rf"\.({MADE_BY_FOOTWORK.pattern})$", path)
        form = "" if is_handed else _signature(value)
        yield Entry(path, form, ast.get_docstring(_definition(value)), value)
        yield from _members(value, path)
    elif inspect.isroutine(value):
        yield Entry(path, _signature(value), value.__doc__, value)
    elif inspect.ismodule(value):
        yield Entry(path, "", value.__doc__)
    else:
        homes = [m for n, m in sys.modules.items() if n.startswith("footwork.") and name in vars(m)]
        docs = [dict(_assigned(_tree(home).body)).get(name) for home in homes]
        yield Entry(path, _choices(value) or f" = {_shown(value)}", max(docs, key=bool))


def _members(kind: type, path: str) -> Iterator[Entry]:
    """Its own and those from footwork's bases. A field may be described in a class's docstring."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("footwork")]
    described = " ".join(base.__doc__ or "" for base in ours)
    forms, docs = {}, {}
    for base in reversed(ours):
        for name, doc in _fields(_definition(base)):
            forms[name], docs[name] = "", doc or docs.get(name)
        for name, member in vars(base).items():
            if isinstance(member, property | functools.cached_property) and name not in forms:
                forms[name], docs[name] = "", inspect.getdoc(getattr(kind, name))
                if getattr(member, "fset", None):
                    forms[f"{name}.setter"], docs[f"{name}.setter"] = "", docs[name]
            elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
                method = getattr(kind, name)
                forms[name], docs[name] = _signature(method), inspect.getdoc(method)
    if issubclass(kind, pydantic.BaseModel):
        docs |= {name: field.description for name, field in kind.model_fields.items()}
    if kind is fw.Settings:
        docs |= {name: section.__doc__ for name, section in section_classes().items()}
    for name, form in forms.items():
        if not name.startswith("_") and name not in INTERNAL:
            is_described = not form and re.search(rf"`{name}[`(]", described)
            doc = docs[name] or (described if is_described else None)
            yield Entry(f"{path}.{name}", form, doc, inspect.getattr_static(kind, name, None))


def _fields(definition: ast.ClassDef) -> Iterator[tuple[str, str | None]]:
    yield from _assigned(definition.body)
    for method in definition.body:
        if getattr(method, "name", None) == "__init__":
            yield from _assigned(method.body, owner="self")


def _assigned(body: list[ast.stmt], owner: str = "") -> Iterator[tuple[str, str | None]]:
    """Each name that is set, with the docstring that follows it."""
    for statement, following in itertools.pairwise([*body, None]):
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            continue
        text = following.value if isinstance(following, ast.Expr) else None
        for node in ast.walk(statement):
            if isinstance(getattr(node, "ctx", None), ast.Store):
                holder, _, name = ast.unparse(node).rpartition(".")
                if holder == owner and isinstance(node, ast.Name | ast.Attribute):
                    yield name, text.value if isinstance(text, ast.Constant) else None


@functools.cache
def _tree(module) -> ast.Module:
    return ast.parse(inspect.getsource(module))


def _definition(kind: type) -> ast.ClassDef:
    body = _tree(sys.modules[kind.__module__]).body
    return next(node for node in body if getattr(node, "name", None) == kind.__name__)


def _signature(function) -> str:
    """Without types, which may widen."""
    parameters = [
        each.replace(
            annotation=Parameter.empty,
            default=each.default if each.default is Parameter.empty else _Text(each.default),
        )
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters))


class _Text:
    def __init__(self, value: object) -> None:
        self._value = value

    def __repr__(self) -> str:
        return _shown(self._value)


def _shown(value: object) -> str:
    """As an expression that stays the same when a class gains a field."""
    if isinstance(value, list | tuple):
        return repr(tuple(map(_Text, value)))
    if isinstance(value, Path):
        return repr(str(value))
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    return "..."


def _choices(annotation: object) -> str:
    is_literal = get_origin(annotation) is Literal
    return f" = one of {' '.join(map(str, get_args(annotation)))}" if is_literal else ""


def _settings() -> Iterator[Entry]:
    """The keys of the built-in tables. Their defaults are the presets', which may be tuned."""
    for table, section in section_classes().items():
        if section.__module__.startswith("footwork") and table in fw.Settings.__annotations__:
            for key, field in section.model_fields.items():
                name = f"footwork.Settings.{table}.{key}"
                yield Entry(name, _choices(field.annotation), field.description)


def _body_fields() -> Iterator[Entry]:
    """Of the many in `mover.body`, those in the manual's table."""
    page = (RECORD.parents[1] / "docs/topics/modes.md").read_text("utf-8")
    table = page.split("`mover.body` has:")[1].split("\n\n")[1]
    for names, meaning in re.findall(r"^\| (`.*?) \| (.*) \|$", table, re.M):
        for name in re.findall(r"`(\w+)`", names):
            if name in Body._writers:
                yield Entry(f"footwork.modes.Mover.body.{name}", "", meaning)


def _commands() -> Iterator[Entry]:
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each not in arguments]
        taken = [each.name + "=..." * (not each.required) for each in arguments]
        required = [each.name for each in options if each.required]
        form = ", ".join(taken + ["*"] * bool(required) + required)
        yield Entry(f"footwork {name}", f"({form})", command.help)
        for option in options:
            for flag in option.opts + option.secondary_opts:
                default = "" if option.required else f" = {_shown(option.default)}"
                yield Entry(f"footwork {name} {flag}", default, option.help)


if __name__ == "__main__":
    for each in breaks(recorded(), current()):
        print(f"{each}: if the manual showed it, give the upgrade step in CHANGELOG.md")
    RECORD.write_text("".join(f"{name}{form}\n" for name, form in current().items()), "utf-8")
