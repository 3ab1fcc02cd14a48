"""What the peers of the photo jobs share. Each is run as

    NAME_peer.py JOB OUTPUT_FOLDER PHOTO...

and prints the seconds that the work took, without the interpreter's start. With no arguments it
prints its library's name and version.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

import numpy as np
from jobs import JOBS
from numpy.typing import NDArray

JOB = JOBS[sys.argv[1] if len(sys.argv) > 1 else "jpeg-same"]
CORES = len(os.sched_getaffinity(0))


def photo_from_output() -> NDArray[np.float64]:
    right, bottom = JOB.width - 0.5, JOB.height - 0.5
    in_output = [(-0.5, -0.5), (right, -0.5), (right, bottom), (-0.5, bottom)]
    rows = []
    for (u, v), (x, y) in zip(in_output, JOB.corners):
        rows += [[u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y]]
    return np.append(np.linalg.solve(rows, np.ravel(JOB.corners)), 1).reshape(3, 3)


def output_name(photo: Path, folder: Path) -> str:
    return str(folder / (photo.stem + JOB.output_suffix))


def run_peer(
    name: str, rectify: Callable[[list[Path], Path], None], threads: int, batch: int = 1
) -> None:
    if len(sys.argv) == 1:
        print(name)
        return
    folder, *photos = map(Path, sys.argv[2:])
    batches = [photos[first:][:batch] for first in range(0, len(photos), batch)]
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(rectify, batches, [folder] * len(batches)))
    print(time.perf_counter() - started)
