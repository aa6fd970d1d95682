"""Frames into a file: MP4, or GIF for a web page."""

import ctypes.util
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sbip.analysis.outcome import title_of
from sbip.analysis.skeleton import posed_rows
from sbip.analysis.video.camera import camera_for
from sbip.core.errors import InputError, RunError, import_extra
from sbip.core.log import Log
from sbip.core.output import staged

_GIF_COLOURS = 31  # from each of two methods
_INK, _ALARM = (28, 28, 28), (176, 0, 32)
_GAP = 4  # pixels between two runs


def require_renderer() -> None:
    """Raise InputError now if a video could not be made later."""
    for module in ("imageio_ffmpeg", "trimesh", "collada"):
        import_extra(module, "video")
    with _opengl():
        pass


def save_video(
    logs: Log | Mapping[str, Log],
    path: str | os.PathLike[str],
    progress: Callable[[float], None] | None = None,
    size: tuple[int, int] = (640, 400),
    rate: float = 25,
    speed: float = 1.0,
    camera: str = "oblique",
) -> Path:
    """Film a log, or several side by side under their captions, to a new .mp4 or .gif.

    `size` is that of each, `rate` is in frames a second, and a `speed` under 1 is slow motion.
    `camera` is a named view, or "AZIMUTH,ELEVATION[,DISTANCE]". `progress` is told
    the seconds of the log that are done.
    """
    path = Path(path)
    if path.suffix.lower() not in (".mp4", ".gif"):
        raise InputError(f"{path}: a video's name must end in .mp4 or .gif")
    if not all(64 <= side <= 4096 for side in size):
        raise InputError(f"a video's width and height must be from 64 to 4096, not {size}")
    if not (1 <= rate <= 240 and 0.01 <= speed <= 100):
        raise InputError("a video's rate must be from 1 to 240, and its speed from 0.01 to 100")
    view = camera_for(camera)
    runs = {title_of(logs): logs} if isinstance(logs, Log) else logs
    for log in runs.values():
        if "skeleton" not in log.meta.get("robot", {}) or log.meta.get("kind") == "arm":
            raise InputError("only a quadruped's run can be filmed; sbip report plots an arm's")
        if not len(posed_rows(log, 0)):
            raise RunError("the run ended before there was anything to film")
    with staged(path) as partial, _opengl(), ExitStack() as stack:
        from sbip.analysis.video.studio import Studio

        studios = {
            name: stack.enter_context(closing(Studio(runs[name], *size, view))) for name in runs
        }
        pictures = _pictures(studios, speed / rate, progress)
        if path.suffix.lower() == ".gif":
            _write_gif(list(pictures), partial, rate)
        else:
            _write_mp4(pictures, partial, rate, path)
    return path


@contextmanager
def _opengl() -> Iterator[None]:
    """MuJoCo fixes its choice of OpenGL when imported, which may be long past: choose here."""
    import_extra("mujoco", "video")
    backend = os.environ.get("MUJOCO_GL", "").lower() or "osmesa" * (sys.platform == "linux")
    if backend == "osmesa" and not ctypes.util.find_library("OSMesa"):
        raise InputError("a video needs OSMesa (apt-get install libosmesa6), or MUJOCO_GL=egl")
    try:
        module = import_module(f"mujoco.{backend}" if backend in ("osmesa", "egl") else "mujoco")
        context = module.GLContext(16, 16)
        context.make_current()
    except Exception as error:  # each backend fails in a way of its own
        advice = "a video needs the video extra, pip install '.[video]', and a working MUJOCO_GL"
        raise InputError(f"OpenGL did not start ({error}): {advice}") from None
    try:
        yield
    finally:
        context.free()
        del context  # MuJoCo 3.3 frees it again when collected, which fails at Python's exit


def _pictures(
    studios: Mapping[str, Any], interval: float, progress: Callable[[float], None] | None
) -> Iterator[Image.Image]:
    """A run that ends early holds its last frame."""
    rows = {name: posed_rows(studio.log, interval) for name, studio in studios.items()}
    latest: dict[str, Image.Image] = {}
    for frame in range(max(map(len, rows.values()))):
        for name, studio in studios.items():
            if frame < len(rows[name]):
                latest[name] = _captioned(studio, name, rows[name][frame])
        width, height = latest[name].size
        strip = Image.new("RGB", (len(latest) * (width + _GAP) - _GAP, height), "white")
        for place, picture in enumerate(latest.values()):
            strip.paste(picture, (place * (width + _GAP), 0))
        yield strip
        if progress:
            progress(frame * interval)


def _captioned(studio: Any, caption: str, row: int) -> Image.Image:
    picture = Image.fromarray(np.ascontiguousarray(studio.picture(row)))
    log, letter = studio.log, max(11, picture.height // 20)
    facts = f"{log['time'][row] - log['time'][0]:.1f} s"
    if log.meta.get("kind") == "locomotion":
        facts += f"    {1e3 * studio.ground.sinkage(row):.0f} mm deep"
    pen = ImageDraw.Draw(picture)
    large, small = ImageFont.load_default(1.2 * letter), ImageFont.load_default(letter)
    pen.text((letter, 0.6 * letter), " ".join(caption.split())[:60], _INK, large)
    pen.text((letter, picture.height - 1.7 * letter), facts, _INK, small)
    if row == studio.ground.rows[-1] and (log.meta.get("outcome") or {}).get("fell"):
        pen.text((picture.width - letter, 0.6 * letter), "fell", _ALARM, large, anchor="ra")
    return picture


def _write_gif(pictures: list[Image.Image], file: Path, rate: float) -> None:
    """One palette and no dithering, so that what does not move costs nothing."""
    samples = pictures[:: max(1, len(pictures) // 4)] + pictures[-1:]
    sheet = Image.fromarray(np.vstack([np.asarray(each) for each in samples]))
    # Median cut is true to the large areas, the octree to the dents; both miss the lettering.
    colours = [*_INK, *_ALARM]
    for method in (Image.Quantize.MEDIANCUT, Image.Quantize.FASTOCTREE):
        colours += (sheet.quantize(_GIF_COLOURS, method).getpalette() or [])[: 3 * _GIF_COLOURS]
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(file, "GIF", save_all=True, append_images=rest, duration=1000 / rate, loop=0)


def _write_mp4(pictures: Iterator[Image.Image], partial: Path, rate: float, path: Path) -> None:
    ffmpeg = import_extra("imageio_ffmpeg", "video")
    first = next(pictures)
    # An absolute path cannot be taken for an option or a protocol.
    writer = ffmpeg.write_frames(
        str(partial.resolve()),
        first.size,
        fps=rate,
        quality=7,
        macro_block_size=2,
        output_params=["-f", "mp4"],
    )
    with closing(writer):
        writer.send(None)
        writer.send(first.tobytes())
        for picture in pictures:
            writer.send(picture.tobytes())
    if not partial.stat().st_size:
        raise RunError(f"{path}: ffmpeg wrote nothing")
