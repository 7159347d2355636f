"""Writes settings.md from the declarations: `python docs/make_settings.py`."""

from pathlib import Path

from footwork.fitting.settings_text import allowed_range, as_toml
from footwork.modes.presets import PRESETS, PURPOSES
from footwork.modes.settings import section_classes
from footwork.movement.settings import ModeSettings, TrackSettings

INTRODUCTION = """\
# Settings

<!-- Written by make_settings.py. Change the declarations, or that script. -->

A `Settings` object says how a character moves. It starts from a preset, which is `smooth` unless
you name another, and overrides the keys that you give. It is checked as it is made, and is frozen.

```python
import footwork as fw

settings = fw.Settings("arcade", walk={"max_speed": 9}, jump={"air_jumps": 1})
assert settings == fw.Settings.from_dict(
    {"preset": "arcade", "walk": {"max_speed": 9}, "jump": {"air_jumps": 1}}
)
sprinting = settings.replace(walk={"max_speed": 14})
```

`Settings.load(path)` reads the same keys from TOML. `save(path)` writes `version = 1` and every
value, so the file keeps its meaning if the defaults change. Where a range has no upper end, `inf`
is allowed.

`footwork settings NAME_OR_FILE` prints every value with its meaning, as a file to edit. To get
values from motion capture, or take them to Unreal, see [fitting](../topics/fitting.md).
"""


def pages() -> dict[Path, str]:
    lines = [INTRODUCTION, "## Presets\n", "| Preset | Feel | Changes |\n|---|---|---|"]
    for name, sections in PRESETS.items():
        changes = [f"`{s}.{k}` {as_toml(v)}" for s in sections for k, v in sections[s].items()]
        lines.append(f"| `{name}` | {PURPOSES[name]} | {', '.join(changes)} |")
    own = {
        f"`{n}`": s for n, s in section_classes().items() if s.__module__.startswith("footwork.")
    }
    own = {title: section for title, section in own.items() if section is not ModeSettings}
    bases = {"Every mode's table": ModeSettings, "Every track mode's table": TrackSettings}
    for title, section in (own | bases).items():
        lines += [f"\n## {title}\n", f"{section.__doc__}\n"]
        lines.append("| Key | Default | Range | Meaning |\n|---|---|---|---|")
        for key, field in section.model_fields.items():
            shared = section.__base__.model_fields.get(key)
            if shared and shared.default == field.default:
                continue
            default = "" if field.default is None else as_toml(field.default)
            lines.append(f"| `{key}` | {default} | {allowed_range(field)} | {field.description} |")
    return {Path(__file__).parent / "reference/settings.md": "\n".join(lines) + "\n"}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
