"""`footwork retarget`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from footwork.cli import outputs
from footwork.cli.options import (
    AsJson,
    ClipScale,
    ClipUp,
    Hide,
    Joints,
    Only,
    OntoJoints,
    figure_from,
    print_lines,
    warn,
)
from footwork.errors import InputError


def retarget(
    clips: Annotated[
        list[Path], typer.Argument(help="BVH, glTF or FBX files, or folders of them.")
    ],
    onto: Annotated[Path, typer.Option(metavar="FILE", help="The character to put them on.")],
    out: Annotated[Path, typer.Option(help="A .glb for all, or a .bvh for one."), outputs.CLIPS],
    only: Only = None,
    mend: Annotated[bool, typer.Option(help="Cut out a capture's T-pose and other flaws.")] = True,
    clip_up: ClipUp = None,
    clip_scale: ClipScale = None,
    joint: Joints = None,
    onto_joint: OntoJoints = None,
    hide: Hide = None,
    as_json: AsJson = False,
) -> None:
    """Put clips on another character, with its feet planted."""
    from footwork.animation import save_clips
    from footwork.matching.takes import chosen_by
    from footwork.rig.fidelity import compare
    from footwork.rig.flaws import mendable

    repertoire = figure_from(
        clips, None, clip_up, clip_scale, joint, onto, onto_joint, hide
    ).repertoire
    if not repertoire.clips or not repertoire.onto:
        raise InputError(f"{clips[0]} has no clips to retarget")
    sources = []
    for clip in chosen_by(only, repertoire.clips):
        is_mended = mend and clip.origin == "captured"
        for flaw in clip.flaws * is_mended:
            can = "is" if flaw in mendable(clip, clip.flaws) else "cannot be"
            warn(f"{clip.name!r}: {flaw}, which {can} mended")
        sources.append(clip.mend() if is_mended else clip)
    results = [clip.retarget(repertoire.onto) for clip in sources]
    save_clips(results, out)
    rows = [
        {
            "name": result.name,
            "seconds": round(result.duration, 3),
            **compare(source, result)._asdict(),
        }
        for source, result in zip(sources, results, strict=True)
    ]
    if as_json:
        print(json.dumps({"clips": rows}, indent=2))
        return
    line = "{name!r}: {seconds:.2f} s, limbs within {limbs:.1f}°, added slide {slide:z.2f} cm/m"
    print_lines({"clip": [line.format(**row) for row in rows], "wrote": str(out)})
