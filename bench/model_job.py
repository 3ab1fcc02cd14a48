#!/usr/bin/python3
"""Times a relief and five 6 MP photos to a scene and an elevation, beside OpenCV's resampling.

The peer only decodes each photo, remaps it onto the elevation's grid and encodes one image. It has
no mesh, visibility, choice of views or equalisation, so it is a floor and not an equal.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Array = Any  # Debian's NumPy has no stubs that mypy finds.
LENGTH, HEIGHT, PIXEL = 12.0, 8.0, 0.004
SIZE, FOCAL = (3000, 2000), 3000.0
STATIONS = (0.0, 3.0, 6.0, 9.0, 12.0)
JOB = f"""[photos]
cameras = "cameras.json"

[[surface]]
name = "relief"
kind = "mesh"
mesh = "relief.ply"
pixel_size = {PIXEL}

[[view]]
name = "elevation"
direction = [0, 1, 0]

[[scene]]
name = "model"
formats = ["vrml", "glb", "obj"]
"""


def relief(x: Array, z: Array) -> Array:
    return 0.15 * np.sin(2 * x) * np.cos(1.7 * z)


def write_mesh(file: Path, faces: int) -> None:
    rows = round((faces / 2 * HEIGHT / LENGTH) ** 0.5)
    columns = -(-faces // (2 * rows))
    x, z = np.meshgrid(np.linspace(0, LENGTH, columns + 1), np.linspace(0, HEIGHT, rows + 1))
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
    table = np.zeros(2 * first.size, [("count", "u1"), ("corners", "<i4", 3)])
    table["count"] = 3
    table["corners"] = (first + [[0, 1, columns + 2], [0, columns + 2, columns + 1]]).reshape(-1, 3)
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {x.size}\n"
        "property double x\nproperty double y\nproperty double z\n"
        f"element face {table.size}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    file.write_bytes(header.encode() + np.dstack([x, relief(x, z), z]).tobytes() + table.tobytes())


def true_elevation() -> Array:
    random = np.random.default_rng(1)
    size = round(LENGTH / PIXEL), round(HEIGHT / PIXEL)
    octaves = [
        cv2.resize(random.normal(0, 14, (size[1] // step, size[0] // step, 3)), size)
        for step in (3, 12, 100)
    ]
    return np.clip(110 + sum(octaves), 0, 255).astype(np.uint8)


def pose_at(station: float) -> tuple[Array, Array]:
    eye = np.array([station, -13.0, 3.0])
    forward = np.array([LENGTH / 2, 0, HEIGHT / 2]) - eye
    right = np.cross(forward, [0, 0, 1])
    axes = np.array([right, np.cross(forward, right), forward])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True), eye


def photograph(truth: Array, rotation: Array, eye: Array) -> Array:
    u, v = np.meshgrid(*[(np.arange(side) - (side - 1) / 2) / FOCAL for side in SIZE])
    rays = np.einsum("ji,jyx->iyx", rotation, [u, v, np.ones_like(u)]).astype(np.float32)
    y = np.zeros_like(rays[0])
    for _ in range(6):
        x, z = (eye[i] + (y - eye[1]) * rays[i] / rays[1] for i in (0, 2))
        y = relief(x, z)
    return cv2.remap(truth, x / PIXEL - 0.5, (HEIGHT - z) / PIXEL - 0.5, cv2.INTER_CUBIC)


def write_photos(folder: Path, truth: Array) -> None:
    (folder / "photos").mkdir()
    cameras = {}
    lens: dict[str, Any] = {"width": SIZE[0], "height": SIZE[1], "fx": FOCAL, "fy": FOCAL}
    lens |= {"cx": (SIZE[0] - 1) / 2, "cy": (SIZE[1] - 1) / 2}
    for index, station in enumerate(STATIONS):
        rotation, eye = pose_at(station)
        photo = cv2.convertScaleAbs(photograph(truth, rotation, eye), alpha=0.8 + 0.1 * index)
        cv2.imwrite(str(folder / "photos" / f"{index}.jpg"), photo)
        pose = {"R": rotation.tolist(), "t": (-rotation @ eye).tolist()}
        cameras[f"{index}.jpg"] = lens | pose
    (folder / "cameras.json").write_text(json.dumps(cameras))


def peer_seconds(folder: Path, truth: Array) -> float:
    started = time.perf_counter()
    rows, columns = np.indices(truth.shape[:2], np.float32)
    x, z = (columns + 0.5) * PIXEL, HEIGHT - (rows + 0.5) * PIXEL
    points = np.dstack([x, relief(x, z), z])
    mean = np.zeros(truth.shape, np.float32)
    for index, station in enumerate(STATIONS):
        rotation, eye = pose_at(station)
        matrix = np.array([[FOCAL, 0, (SIZE[0] - 1) / 2], [0, FOCAL, (SIZE[1] - 1) / 2], [0, 0, 1]])
        pixels = cv2.perspectiveTransform(points, matrix @ np.c_[rotation, -rotation @ eye])
        photo = cv2.imread(str(folder / "photos" / f"{index}.jpg"))
        cv2.accumulate(cv2.remap(photo, pixels, None, cv2.INTER_CUBIC), mean)
    cv2.imwrite(str(folder / "peer.tif"), cv2.convertScaleAbs(mean, alpha=1 / len(STATIONS)))
    return time.perf_counter() - started


def agreement(image: Path, truth: Array) -> float:
    inner = np.s_[50:-50:7, 50:-50:7, 1]
    return float(np.corrcoef(cv2.imread(str(image))[inner].ravel(), truth[inner].ravel())[0, 1])


def run_recto(folder: Path, programs: Path, options: list[str]) -> tuple[float, float]:
    """Seconds and peak MiB, starting without outputs."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    # GNU time starts it, as a child's peak memory begins at that of its parent.
    command: list[str | Path] = ["time", "-f", "%e %M", "-o", folder / "time", programs / "recto"]
    subprocess.run([*command, "run", folder / "job.toml", "--quiet", *options], check=True)
    seconds, peak_kib = map(float, (folder / "time").read_text().split())
    return seconds, peak_kib / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build"), help="recto's folder")
    parser.add_argument("--faces", type=int, nargs="+", default=[200_000, 2_000_000])
    parser.add_argument("--runs", type=int, default=1, help="of each, whose median counts")
    parser.add_argument("--keep", type=Path, help="a new folder for the job")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        truth = true_elevation()
        write_photos(folder, truth)
        (folder / "job.toml").write_text(JOB)
        peer = statistics.median(peer_seconds(folder, truth) for _ in range(arguments.runs))
        print(f"OpenCV {cv2.__version__}, resampling alone: {peer:.2f} s")
        for faces in arguments.faces:
            write_mesh(folder / "relief.ply", faces)
            runs = [run_recto(folder, arguments.programs, options) for _ in range(arguments.runs)]
            seconds, peak_mib = statistics.median(s for s, _ in runs), max(m for _, m in runs)
            match = agreement(folder / "out" / "elevation.tif", truth)
            if match < 0.95:
                sys.exit(f"the elevation correlates only {match:.2f} with the truth")
            print(
                f"{faces:9} faces: {seconds:.2f} s ({seconds / peer:.2f} of OpenCV's), "
                f"{peak_mib:.0f} MiB, correlation {match:.3f}"
            )


if __name__ == "__main__":
    main()
