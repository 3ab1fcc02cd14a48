#!/usr/bin/python3
"""Times a block of photos without marks, and measures its cameras against the true ones.

    block.py SET...     beside COLMAP, on sets of Strecha et al. in openMVG's layout
    block.py --street   on 50 and on 500 generated photos

Errors are the distances between true and found centres, after the similarity that fits best.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # Debian's NumPy has no stubs that mypy finds.
Centres = dict[str, Array]
BUILD = Path(__file__).resolve().parent.parent / "build"


def timed(*command: object) -> tuple[float, int]:
    """Its seconds, and its peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 // 10**6


def errors(found: Centres, true: Centres) -> Array:
    """Umeyama's similarity."""
    a, b = (np.array([centres[name] for name in found]) for centres in (found, true))
    a, b = a - a.mean(0), b - b.mean(0)
    u, values, vt = np.linalg.svd(b.T @ a)
    signs = np.array([1, 1, np.linalg.det(u @ vt)])
    scale = values @ signs / (a**2).sum()
    return np.linalg.norm(scale * a @ (u * signs @ vt).T - b, axis=1)


def centres_in(file: Path) -> Centres:
    cameras = json.loads(file.read_text())
    return {name: -np.array(one["R"]).T @ one["t"] for name, one in cameras.items()}


def colmap_centres(model: Path) -> Centres:
    lines = [line for line in (model / "images.txt").read_text().splitlines() if line[:1] != "#"]
    centres = {}
    for fields in (line.split() for line in lines[::2]):
        w, axis = float(fields[1]), np.array(fields[2:5], float)
        shift = np.array(fields[5:8], float)
        centres[fields[9]] = -(shift + 2 * np.cross(axis, np.cross(axis, shift) - w * shift))
    return centres


def show(name: str, seconds: float, found: Centres, true: Centres) -> None:
    median_mm = 1000 * np.median(errors(found, true))
    print(f"  {name:34} {seconds:6.1f} s, {len(found)} of {len(true)} photos, {median_mm:.1f} mm")


def run_colmap(photos: Path, work: Path, true: Centres) -> float:
    database = ["--database_path", work / "colmap.db"]
    images = [*database, "--image_path", photos]
    model = ["--input_path", work / "0", "--output_path", work / "0"]
    extraction = ["--ImageReader.single_camera", 1, "--SiftExtraction.use_gpu", 0]
    seconds = timed("colmap", "feature_extractor", *images, *extraction)[0]
    seconds += timed("colmap", "exhaustive_matcher", *database, "--SiftMatching.use_gpu", 0)[0]
    seconds += timed("colmap", "mapper", *images, "--output_path", work)[0]
    timed("colmap", "model_converter", *model, "--output_type", "TXT")
    show("COLMAP", seconds, colmap_centres(work / "0"), true)
    free_centre = ["--BundleAdjustment.refine_principal_point", "1"]
    freed = timed("colmap", "bundle_adjuster", *model, *free_centre)
    timed("colmap", "model_converter", *model, "--output_type", "TXT")
    show("COLMAP, principal point freed", seconds + freed[0], colmap_centres(work / "0"), true)
    return seconds


def compare_with_colmap(folder: Path, work: Path) -> None:
    cameras = sorted((folder / "gt_dense_cameras").glob("*.camera"))
    true = {one.stem: np.array(one.read_text().splitlines()[7].split(), float) for one in cameras}
    photos = (folder / "images").resolve()
    (work / "job.toml").write_text(f"[photos]\nfiles = {json.dumps(str(photos))}\n[block]\n")
    print(folder.name)
    seconds = timed(BUILD / "recto", "run", work / "job.toml", "--quiet", "--device", "cpu")[0]
    show("recto", seconds, centres_in(work / "out/cameras.json"), true)
    print(f"  recto takes {seconds / run_colmap(photos, work, true):.3f} of COLMAP's time")


def run_street(photos: int, work: Path, memory: str) -> float:
    timed(BUILD / "bench_street", work, photos)
    (work / "job.toml").write_text("[photos]\n[block]\n")
    command = [BUILD / "recto", "run", work / "job.toml", "--quiet", "--memory", memory]
    seconds, peak_mb = timed(*command, "--device", "cpu")
    true = centres_in(work / "true-cameras.json")
    show(f"street, {peak_mb} MB", seconds, centres_in(work / "out/cameras.json"), true)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="*", type=Path, metavar="SET")
    parser.add_argument("--street", action="store_true")
    parser.add_argument("--memory", default="512MB", help="the limit for --street")
    arguments = parser.parse_args()
    for folder in arguments.sets:
        with tempfile.TemporaryDirectory() as work:
            compare_with_colmap(folder, Path(work))
    if arguments.street:
        with tempfile.TemporaryDirectory() as work:
            few, many = (run_street(n, Path(work) / str(n), arguments.memory) for n in (50, 500))
        print(f"  500 photos take {many / few:.1f} times as long as 50")


if __name__ == "__main__":
    main()
