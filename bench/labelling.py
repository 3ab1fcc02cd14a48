#!/usr/bin/python3
"""Films each of two labelled trials into eight generated cameras, and labels it from the other."""

import argparse
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from filming import Trial, film

RATE_HZ = 240
SAME_PLACE = 0.015  # A point is a marker's if that is the nearest, and within so many metres.
FILMED = '[cameras]\nfile = "cameras.toml"\n\n[[take]]\nobservations = "dots.csv"\nrate = 240\n'


@dataclass
class Score:
    """In percent of the solved points that are markers'."""

    right: float
    wrong: float
    solved: float  # Those points, in percent of the trial's samples.


def run(recto: Path, folder: Path, take: str) -> Path:
    """Runs a job that ends in a [[take]], and returns that take's CSV."""
    (folder / "job.toml").write_text(take + 'name = "take"\n')
    subprocess.run([recto, "run", "--force", folder / "job.toml"], check=True, capture_output=True)
    return folder / "out/take.csv"


def convert(recto: Path, folder: Path, trial: Path) -> Trial:
    return Trial.read(run(recto, folder, f'[[take]]\ntracks = "{trial}"\n'))


def score(found: Trial, truth: Trial) -> Score:
    frames, tracks = np.nonzero(np.isfinite(found.positions[..., 0]))
    apart = truth.positions.astype(np.float32)[frames] - found.positions[frames, tracks][:, None]
    distances = np.nan_to_num(np.einsum("ijk,ijk->ij", apart, apart), nan=np.inf)
    true = np.where(distances.min(1) < SAME_PLACE**2, distances.argmin(1), -1)
    labels = [truth.names.index(name) if name in truth.names else
              -1 if name.startswith("track") else -2 for name in found.names]
    given = np.array(labels)[tracks]
    markers = np.sum(true >= 0)
    return Score(100 * np.sum((given == true) & (true >= 0)) / markers,
                 100 * np.sum((given != true) & (given != -1)) / markers,
                 100 * markers / np.isfinite(truth.positions[..., 0]).sum())


def time_job(recto: Path, folder: Path, take: str, runs: int) -> tuple[float, float]:
    """The least seconds on the clock, and of the processor."""
    times = []
    for _ in range(runs):
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        run(recto, folder, take)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append((time.perf_counter() - start, sum(after[:2]) - sum(before[:2])))
    return min(clock for clock, _ in times), min(processor for _, processor in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", type=Path, nargs=2)
    parser.add_argument("--recto", type=Path, default=Path("build/recto"))
    parser.add_argument("--noise-px", type=float, default=0.2)
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args()
    trials = [trial.resolve() for trial in given.trials]
    for filmed, other in (trials, trials[::-1]):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            truth = convert(given.recto, folder, filmed)
            views = film(truth, folder, noise_px=given.noise_px)
            run(given.recto, folder, FILMED).rename(folder / "tracks.csv")
            labels = f'label_from = "{other}"\n'
            found = score(Trial.read(run(given.recto, folder, FILMED + labels)), truth)
            print(f"{filmed.name}: {views[np.isfinite(truth.positions[..., 0])].mean():.1f} views "
                  f"of a marker, {found.solved:.1f}% solved, {found.right:.2f}% right, "
                  f"{found.wrong:.3f}% wrong")
            jobs = {"dots": FILMED, "tracks": '[[take]]\ntracks = "tracks.csv"\n'}
            for start, job in jobs.items():
                clock, processor = time_job(given.recto, folder, job + labels, given.runs)
                print(f"  from {start}: {len(truth.positions) / RATE_HZ / clock:.1f} times real "
                      f"time, {processor:.2f} s of the processor")


if __name__ == "__main__":
    main()
