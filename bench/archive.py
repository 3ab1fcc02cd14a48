#!/usr/bin/python3
"""Measures how a run grows with the number of photos and with the size of one output.

Huge outputs are read back with GDAL. TMPDIR chooses the disk, which needs 10 GB. A million tiny
photos need 16 GB, and room for four million files.
"""

import argparse
import functools
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Array = Any  # Debian's NumPy has no stubs that mypy finds.
CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def write_job(
    folder: Path,
    names: list[str],
    size: tuple[int, int],
    zoom: int,
    image: str,
    noise_px: float = 0,
) -> None:
    """Each photo shows a wall from edge to edge, with one unit of length to a pixel."""
    places = [(x * size[0], y * size[1]) for x, y in CORNERS]
    points = [f"{i},{x},0,{-y}" for i, (x, y) in enumerate(places)]
    noise = functools.partial(random.Random(1).uniform, -noise_px, noise_px)
    marks = [
        f"{name},{i},{x + noise():.3f},{y + noise():.3f}"
        for name in names
        for i, (x, y) in enumerate(places)
    ]
    (folder / "points.csv").write_text("\n".join(["id,X,Y,Z", *points]))
    (folder / "marks.csv").write_text("\n".join(["photo,id,x,y", *marks]))
    (folder / "job.toml").write_text(
        "photos.files = 'photos'\n"
        "control = { points = 'points.csv', marks = 'marks.csv', pixel_origin = 'corner' }\n"
        f"image.format = '{image}'\n"
        f"[[surface]]\nname = 'wall'\npixel_size = {1 / zoom}\nperimeter = ['0', '1', '2', '3']\n"
    )


def timed(recto: Path, command: str, folder: Path, *options: str) -> str:
    # GNU time starts it, as a child's peak memory begins at that of its parent.
    timer = ["time", "-f", "%e %U %S %M", "-o", str(folder / "time"), str(recto)]
    arguments = [command, str(folder / "job.toml"), *options]
    subprocess.run(timer + arguments, check=True, capture_output=True)
    seconds, user, system, peak_kib = map(float, (folder / "time").read_text().split())
    return f"{seconds:.1f} s, {user + system:.1f} s of CPU, {peak_kib * 1024 / 1e6:.0f} MB"


def seconds_to_stop(recto: Path, folder: Path, after_seconds: float) -> float:
    arguments = [str(recto), "run", str(folder / "job.toml"), "--force", "--quiet"]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        time.sleep(after_seconds)
        asked = time.perf_counter()
        process.send_signal(signal.SIGINT)
        if process.wait() != 130:
            sys.exit("the run was not interrupted")
        return time.perf_counter() - asked


def pattern(x: Array, y: Array) -> Array:
    return 128 + 60 * np.sin(x / 4) + 50 * np.cos(y / 5)


def photo_of(width: int, height: int) -> Array:
    grey = pattern(np.arange(width)[None, :] + 0.5, np.arange(height)[:, None] + 0.5)
    return cv2.cvtColor(np.rint(grey).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def write_archive(folder: Path, count: int, size: tuple[int, int]) -> None:
    """The photos of one folder are hard links to one file, but each has marks of its own."""
    jpeg = cv2.imencode(".jpg", photo_of(*size))[1].tobytes()
    names = [f"{number // 1000}/{number}.jpg" for number in range(count)]
    for number, name in enumerate(names):
        photo = folder / "photos" / name
        if number % 1000 == 0:
            photo.parent.mkdir(parents=True)
            photo.write_bytes(jpeg)
        else:
            photo.hardlink_to(folder / "photos" / names[number - number % 1000])
    write_job(folder, names, size, 1, "jpeg", noise_px=0.2)


def measure_many(recto: Path, folder: Path, count: int, size: tuple[int, int]) -> None:
    write_archive(folder, count, size)
    print(f"{count} photos of {size[0]} x {size[1]}: check {timed(recto, 'check', folder)}")
    print(f"  run {timed(recto, 'run', folder)}")
    print(f"  up-to-date rerun {timed(recto, 'run', folder)}")
    print(f"  stops in {seconds_to_stop(recto, folder, count / 10_000):.2f} s")


def measure_huge(recto: Path, folder: Path, width: int, height: int) -> None:
    zoom, side = 8, 200
    size = (width // zoom, height // zoom)
    (folder / "photos").mkdir()
    cv2.imwrite(str(folder / "photos/photo.png"), photo_of(*size))
    write_job(folder, ["photo.png"], size, zoom, "tiff")
    print(f"{width} x {height}: {timed(recto, 'run', folder, '--memory', '512MB')}")

    # The filter repeats the photo's last pixels, so the pattern ends two of them before the edge.
    left, top = width - side - 2 * zoom, height - side - 2 * zoom
    window = ["-srcwin", *map(str, (left, top, side, side))]
    files = [str(folder / "out/wall/photo.tif"), str(folder / "corner.png")]
    subprocess.run(["gdal_translate", "-q", *window, *files], check=True)
    centres = np.arange(side) + 0.5
    truth = pattern((left + centres[None, :]) / zoom, (top + centres[:, None]) / zoom)
    worst = np.abs(cv2.imread(files[1])[..., 1] - truth).max()
    print(f"  its far corner is within {worst:.1f} levels of the closed form")
    print(f"  stops in {seconds_to_stop(recto, folder, 1):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build"), help="recto's folder")
    parser.add_argument("--photos", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--tiny", type=int, nargs="*", default=[], help="photos of 32 x 24 pixels")
    parser.add_argument("--outputs", nargs="*", default=["40000x12000", "80000x50000"])
    arguments = parser.parse_args()
    recto = arguments.programs / "recto"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "job"
        for counts, size in ((arguments.photos, (320, 240)), (arguments.tiny, (32, 24))):
            for count in counts:
                folder.mkdir()
                measure_many(recto, folder, count, size)
                shutil.rmtree(folder)
        for output in arguments.outputs:
            folder.mkdir()
            measure_huge(recto, folder, *map(int, output.split("x")))
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
