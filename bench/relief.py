#!/usr/bin/python3
"""Times the sweep beside OpenCV's StereoSGBM, and holds a whole job against the truth.

    relief.py [PHOTOS MEGAPIXELS IMAGE_MEGAPIXELS]     of the generated front; 25 6 20 if not given

A depth sample is one pixel, compared with one other photo at one depth. Both times include the
aggregation. The sweep also projects and resamples each sample, where OpenCV has rectified pairs.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import tifffile

from block import BUILD, timed

CORES = len(os.sched_getaffinity(0))
SKY, STONE, PLASTER, GLASS = range(4)
STEP_PIXELS, BESIDE_STEP_PIXELS = 6, 2


def sgbm_rate(mode: int) -> float:
    """Each core has a pair of its own."""
    width, height, disparities, rounds = 2000, 1000, 64, 4
    left = cv2.blur(np.random.default_rng(1).integers(0, 256, (height, width), np.uint8), (3, 3))
    right = np.roll(left, -20, axis=1)

    def match(_: int) -> None:
        matcher = cv2.StereoSGBM_create(0, disparities, 5, P1=200, P2=800, mode=mode)
        for _ in range(rounds):
            assert np.median(matcher.compute(left, right)) == 20 * 16

    cv2.setNumThreads(1)
    started = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(match, range(CORES)))
    samples = (width - disparities) * height * disparities * rounds * CORES
    return samples / (time.perf_counter() - started)


def compare_with_sgbm() -> None:
    usual, quick = sgbm_rate(cv2.STEREO_SGBM_MODE_SGBM), sgbm_rate(cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    print(f"StereoSGBM {cv2.__version__}: {usual / 1e6:.0f} M samples/s; 3WAY {quick / 1e6:.0f}")
    for partners in (4, 1):
        rate = float(subprocess.check_output([BUILD / "bench_sweep", str(partners)]))
        print(f"recto, {partners} partners: {rate / 1e6:.0f} M samples/s, "
              f"{rate / usual:.2f} times that, and {rate / quick:.2f} times 3WAY")


def compare_with_truth(work: Path) -> None:
    heights, sigmas = (tifffile.imread(work / f"out/front.maps/{name}.tif")
                       for name in ("relief", "sigma"))
    pixel = json.loads((work / "out/front.json").read_text())["pixel_size"]
    true = np.fromfile(work / "true-heights.f32", "<f4").reshape(heights.shape)
    matter = np.fromfile(work / "true-matter.u8", np.uint8).reshape(heights.shape)
    rises = cv2.morphologyEx(np.nan_to_num(true, nan=-9), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    square = np.ones((2 * BESIDE_STEP_PIXELS + 1,) * 2)
    at_steps = cv2.dilate((rises > STEP_PIXELS * pixel).astype(np.uint8), square) > 0
    errors = np.abs(heights - true)
    for name, part in (("all but the sky", matter != SKY),
                       ("stone, off its steps", (matter == STONE) & ~at_steps),
                       ("plaster", matter == PLASTER), ("glass", matter == GLASS)):
        known = part & np.isfinite(heights)
        own = errors[known] / pixel
        print(f"  {name:22}{known.sum() / part.sum():7.1%} has a height; in pixels, median "
              f"{np.median(own):.2f} and RMS {np.sqrt(np.mean(own**2)):.2f}; "
              f"{np.mean(errors[known] < 2 * sigmas[known]):.1%} within two sigma")
    print(f"  {'sky':22}{np.isfinite(heights[matter == SKY]).mean():7.1%} has a height")


def main() -> None:
    compare_with_sgbm()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        timed(BUILD / "bench_portal", work, *(sys.argv[1:] or (25, 6, 20)))
        seconds, peak_mb = timed(BUILD / "recto", "run", work / "job.toml", "--device", "cpu")
        print(f"The job takes {seconds:.0f} s and {peak_mb} MB")
        compare_with_truth(work)


if __name__ == "__main__":
    main()
