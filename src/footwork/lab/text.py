"""The only way in which text gets into the page: whatever is not `Html` is escaped."""

import html
from collections.abc import Iterable, Sequence

import viser

Color = tuple[int, int, int]


class Html(str):
    """Markup that the lab itself made."""


def as_utf8(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which cannot be sent."""
    return text.encode(errors="replace").decode()


def exactly(number: float) -> str:
    """With every digit that it has, so that what is shown is what is saved."""
    return repr(number).removesuffix(".0")


def joined(*parts: str) -> Html:
    return Html("".join(p if isinstance(p, Html) else html.escape(as_utf8(p)) for p in parts))


def tag(name: str, *parts: str, kind: str = "", **attributes: str) -> Html:
    """`kind` is the class, which `style.py` gives a look."""
    given = {"class": kind, **attributes}
    listed = "".join(f' {key}="{joined(value)}"' for key, value in given.items() if value)
    return Html(f"<{name}{listed}>{joined(*parts)}</{name}>")


def heading(text: str) -> Html:
    return tag("h4", text)


def note(*parts: str) -> Html:
    return tag("p", *parts, kind="note")


def warning(*parts: str) -> Html:
    return tag("p", *parts, kind="warning", role="alert")


def css(color: Color) -> str:
    return "#{:02x}{:02x}{:02x}".format(*color)


def swatch(color: Color, text: str) -> Html:
    return joined(tag("i", kind="swatch", style=f"background:{css(color)}"), text)


def legend(colors: dict[str, Color]) -> Html:
    return note(
        *(joined(tag("nobr", swatch(c, name), kind="key"), " ") for name, c in colors.items())
    )


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], kind: str, current: int | None = None
) -> Html:
    lines = [tag("tr", *(tag("th", cell) for cell in header))] * bool(header)
    for index, row in enumerate(rows):
        cells = (tag("td", cell) for cell in row)
        lines.append(tag("tr", *cells, kind="current" * (index == current)))
    return tag("table", *lines, kind=kind)


class Text:
    """A place in a panel for text."""

    def __init__(self, gui: viser.GuiApi, *parts: str) -> None:
        self._handle = gui.add_html("")
        self.show(*parts)

    def show(self, *parts: str) -> None:
        self._handle.content = str(tag("div", *parts, kind="lab")) if parts else ""
