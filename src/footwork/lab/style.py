"""The lab's colours and its style sheet."""

ORANGE, BLUE, GREEN = (232, 104, 32), (28, 112, 200), (24, 150, 92)
RED, PURPLE, TEAL = (220, 38, 56), (140, 76, 200), (0, 150, 168)
INK, GREY = (44, 52, 64), (132, 142, 156)
HAZE = (233, 238, 244)

SHEET = """<style>
.lab { font-size: 12.5px; line-height: 1.4; padding: 0 10px 6px; overflow-wrap: anywhere }
.lab h4 { margin: 8px 0 2px; font-size: 11px; letter-spacing: .06em; text-transform: uppercase;
    color: #687384 }
.lab p { margin: 2px 0 }
.lab .note { color: #687384; font-size: 11.5px }
.lab .meaning { color: #687384; font-size: 11px; line-height: 1.3; margin: -7px 0 3px }
.lab .warning { background: #fff0ee; color: #a3261b; padding: 4px 8px; border-radius: 4px }
.lab .busy { background: #fff7df; padding: 4px 8px; border-radius: 4px }
.lab table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
.lab th { font-weight: 600; font-size: 11.5px; border-bottom: 1px solid #d5dae1;
    vertical-align: bottom; overflow-wrap: normal }
.lab th, .lab td { text-align: right; padding: 1px 4px }
.lab th .name { font-weight: 400; overflow-wrap: anywhere }
.lab :is(.figures, .differences) .name { min-width: 5em }
.lab td b { white-space: nowrap }
.lab td { vertical-align: baseline }
.lab tr > :first-child, .lab .words tr > * { text-align: left }
.lab .words td:first-child { white-space: nowrap }
.lab .current { background: #e6effb; font-weight: 600 }
.lab .swatch { display: inline-block; width: 9px; height: 9px; border-radius: 50%;
    margin-right: 5px }
.lab .key { margin-right: 6px }
.lab .bar { display: inline-block; height: 8px; background: #7fa9dc; margin-right: 4px }
.lab .scroll { max-height: 300px; overflow-y: auto }
div:has(> #tabs) + div button { height: 32px; font-size: 14px; border-radius: 16px }
div:has(> p > label:not(:empty)) { width: 7.6em !important }
div:has(> p > label:empty) { display: none }
input.number { width: 4.4em; height: 1.9em; margin-left: 10px; padding: 0 4px; font-size: 12px;
    border: 1px solid var(--mantine-color-default-border); border-radius: 2px; outline: none;
    text-overflow: ellipsis }
input.number:focus { border-color: var(--mantine-primary-color-filled) }
.uplot .u-title { font-size: 12px; padding: 3px 8px 0; text-align: left }
.uplot .u-legend { position: absolute; top: 0; right: 22px; margin: 0 }
.uplot .u-legend tr { margin-right: 2px }
.uplot .u-legend tr > * { padding: 2px }
.uplot-container { margin-top: 0 !important; margin-bottom: 6px !important;
    padding-top: 0 !important; padding-bottom: 0 !important }
.u-over::after { content: ""; position: absolute; top: 0; bottom: 0; left: var(--playhead);
    border-left: 1px solid #2c3440; opacity: .55; pointer-events: none }
</style>"""


def playhead(share: float) -> str:
    """Moves a line over the plots, which is far less to send than their data."""
    return f"<style>.u-over {{ --playhead: {share:.2%} }}</style>"


def pressed(group: str, button: int) -> str:
    """Fills in one button of the row that follows it; viser's rows show no choice themselves."""
    return (
        f'<style id="{group}">div:has(> #{group}) + div '
        f"button:nth-child({button + 1}) "
        "{ background: var(--mantine-primary-color-filled); color: white }</style>"
    )
