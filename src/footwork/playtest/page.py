"""The HTML of a report, and of the index of many. It has no scripts, and fetches nothing."""

from collections.abc import Iterable, Mapping
from html import escape
from importlib import resources
from pathlib import Path

from footwork.errors import counted
from footwork.math import Vec3
from footwork.modes.settings import Settings
from footwork.playtest import marks, wording
from footwork.playtest.coordinates import written
from footwork.playtest.legs import TICK_RATE
from footwork.playtest.results import NO_PROOF, Finding, Goal, Results, Shown
from footwork.playtest.wording import STOPS, headline


def report_page(report: Results, folder: Path) -> str:
    """`folder` is where it is saved, as the person named it."""
    can_be_played = wording.can_be_played(report)
    # Goals that were reached ask for no work, so they come last.
    shown = sorted(report._shown, key=lambda each: isinstance(each, Goal) and each.reached)
    cards = [_card(report, each, folder if can_be_played else None) for each in shown]
    replays = (
        "To watch a replay, run its command in the folder where the playtest was run."
        if can_be_played
        else "The level did not come from a file, so <i>footwork play</i> cannot show the replays."
    )
    axis = "Z grows down" if report._coordinates.file_up == "y" else "Y grows up"
    parts = [
        f"<p><b>{headline(report)}</b><p class=quiet>{NO_PROOF}",
        f"<h2>Findings</h2><p class=quiet>Positions are {wording.about_positions(report)}. ",
        f"{replays}{_cards(cards)}" if cards else "<p>Nothing was found.",
        f"<h2>Maps</h2><p class=quiet>Each storey is seen from above. X grows to the right, and "
        f"{axis} the page.{marks.legend()}{marks.figures(report)}",
        f"<h2>The search</h2><p>{_about_the_search(report)}",
        _names("Objects stood on", report.objects_reached),
        _names("Objects that have ground but were never stood on", report.objects_not_reached),
        _names("Settings that differ from the defaults", _changes(report.settings)),
    ]
    return _page(f"Playtest of {report.name}", parts)


def index_page(reports: Mapping[str, Results], asked: int) -> str:
    """The keys are their folders. `asked` is how many playtests there should have been."""
    cards = []
    for folder, report in reports.items():
        address = f"{escape(folder)}/report.html"
        lines = (
            f'<p><a href="{address}#{each.name}">{each.name}</a>: {escape(wording.about(each))}'
            for each in report._shown
            if not (isinstance(each, Goal) and each.reached)
        )
        cards.append(
            f'<article><h3><a href="{address}">{escape(report.name)}, seed {report.seed}</a></h3>'
            f"<p><b>{headline(report)}</b><p class=quiet>{_extent(report)}{''.join(lines)}"
            "</article>"
        )
    missing = asked - len(reports)
    notes = [f"<p><b>{missing} of {asked} playtests did not run.</b>"] * bool(missing)
    return _page("Playtests", [f"<p class=quiet>{NO_PROOF}", *notes, _cards(cards)])


def _card(report: Results, shown: Shown, folder: Path | None) -> str:
    def place(title: str, point: Vec3, anchor: str) -> str:
        return f'{title} <a href="#at-{anchor}">{report._coordinates.place(point)}</a>.'

    where = place("Position:", shown.position, shown.name)
    if isinstance(shown, Finding) and shown.exit is not None:
        where = place("It got out of the level at", shown.exit, f"{shown.name}-exit")
        if shown.exit != shown.position:
            where += place("<br>It last stood at", shown.position, shown.name)
    replay = "<p class=quiet>It has no replay."
    if shown.replay:
        seconds = shown.replay.ticks / TICK_RATE
        replay = (
            f'<p class=quiet>The <a href="{shown.replay_file}">replay</a> takes {seconds:.1f} s.'
        )
        if folder:
            replay += f"<code>{escape(wording.replay_command(folder, shown))}</code>"
    look = marks.look_of(shown)
    return (
        f'<article id="{shown.name}" class="{look}"><h3><i class="mark {look}"></i>{shown.name}'
        f"</h3><p>{escape(wording.about(shown))}<p>{where}{replay}</article>"
    )


def _cards(cards: list[str]) -> str:
    return f"<div class=cards>{''.join(cards)}</div>"


def _extent(report: Results) -> str:
    return (
        f"The search reached about {report.area:,.0f} m² in {counted(report.rounds, 'round')}, "
        f"and {STOPS[report.stopped_by]}."
    )


def _about_the_search(report: Results) -> str:
    coordinates = report._coordinates
    in_metres = f", which is <kbd>--at {written(report.start).replace(' ', '')}</kbd>"
    return (
        f'{_extent(report)} It began at <a href="#at-start">{coordinates.place(report.start)}</a>'
        f"{in_metres * coordinates.are_converted}. To repeat it, give "
        f"<kbd>--seed {report.seed} --rounds {report.rounds}</kbd>."
    )


def _page(title: str, parts: Iterable[str]) -> str:
    head = (
        '<!doctype html><html lang=en><meta charset="utf-8">'
        '<meta name=viewport content="width=device-width"><meta http-equiv=Content-Security-Policy '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
    )
    style = resources.files("footwork.playtest").joinpath("page.css").read_text("utf-8")
    title = escape(title)
    return "\n".join(
        [head, f"<title>{title}</title><style>{style}</style><h1>{title}</h1>", *parts]
    )


def _names(title: str, names: list[str]) -> str:
    return f"<p><b>{title}:</b> {escape(', '.join(names))}" if names else ""


def _changes(settings: Settings) -> list[str]:
    usual = Settings().to_dict()
    return [
        f"{section}.{key} = {value}"
        for section, values in settings.to_dict().items()
        for key, value in values.items()
        if value != usual.get(section, {}).get(key)
    ]
