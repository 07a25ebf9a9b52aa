"""A replay as an animated GIF."""

import io
from itertools import combinations
from pathlib import Path

from ..checks import require
from ..writing import write_atomically
from . import colours, table_picture
from .replaying import Replay

MAX_FRAMES = 500  # all are in memory at once, 0.7 MB each
_RESULT_STAYS = 3  # times as long as a move


def write_gif(replay: Replay, path: Path, seconds: float = 1.0) -> None:
    """One frame for each view, shown for `seconds`."""
    if not 0.02 <= seconds <= 60:
        raise ValueError(f"seconds must be from 0.02 to 60, not {seconds}")
    if len(replay) > MAX_FRAMES:
        raise ValueError(
            f"that is {len(replay):,} frames, and a GIF may have {MAX_FRAMES}:"
            " choose fewer hands with --first and --last"
        )
    require("PIL", "render")
    from PIL import Image

    palette = Image.new("P", (1, 1))
    palette.putpalette(_palette())
    frames, durations = [], []
    for view in replay:
        picture = Image.fromarray(table_picture(view, replay.history.names))
        frames.append(picture.quantize(palette=palette, dither=Image.Dither.NONE))
        durations.append(round(1000 * seconds * (_RESULT_STAYS if view.to_act is None else 1)))
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    write_atomically(path, file.getvalue())


def _palette() -> list[int]:
    """The colours and their blends at edges. With one palette a frame stores only what changed."""
    blends = [
        round(one + (other - one) * step / 5)
        for pair in combinations(colours.ALL, 2)
        for step in range(1, 5)
        for one, other in zip(*pair, strict=True)
    ]
    return [channel for colour in colours.ALL for channel in colour] + blends
