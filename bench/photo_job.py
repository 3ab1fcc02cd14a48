#!/usr/bin/python3
"""Times photo jobs in recto and in its peers, in turns, on the same files.

Every peer that one of the Pythons can import takes part. TMPDIR chooses the disk.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

from inputs import write_job, write_jpeg
from jobs import JOBS

Command = list[Union[str, Path]]
HERE = Path(__file__).parent
# Only recto filters as it shrinks, so the finest detail is left out of the comparison.
PSNR = """import cv2, sys
print(cv2.PSNR(*(cv2.GaussianBlur(cv2.imread(name), (0, 0), float(sys.argv[1]) or 0.1)
                 for name in sys.argv[2:])))"""
LEAST_DECIBELS = 38


@dataclass
class Runner:
    name: str
    command: Command
    photos: int
    times_itself: bool = True
    rectifies: bool = True
    rates: list[float] = field(default_factory=list)
    failure: str = ""

    def run(self, rehearses: bool) -> None:
        started = time.perf_counter()
        try:
            output = output_of(self.command)
        except subprocess.CalledProcessError as error:
            self.failure = f"exit status {error.returncode}"
            return
        if not rehearses:
            seconds = float(output) if self.times_itself else time.perf_counter() - started
            self.rates.append(self.photos / seconds)

    def latest(self) -> str:
        if self.failure:
            return f"FAILED: {self.failure}"
        return f"{self.rates[-1]:.2f} photos/s" if self.rates else "rehearsed"


def output_of(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def find_peers(pythons: list[str], libraries: list[str]) -> dict[str, Command]:
    peers = {}
    for python in pythons:
        for library in libraries:
            command: Command = [python, HERE / f"{library}_peer.py"]
            asked = subprocess.run(command, capture_output=True, text=True)
            if asked.returncode == 0:
                peers[asked.stdout.strip()] = command
    return peers


def check_agreement(python: Union[str, Path], peer: Runner, name: str, images: Command) -> None:
    """Cubics differ a little, and far less than an image misplaced by half a pixel would."""
    blur_px = "0" if name.endswith("same") else "1.5"
    decibels = float(output_of([python, "-c", PSNR, blur_px, *images]))
    print(f"recto and {peer.name} agree to a PSNR of {decibels:.1f} dB")
    if decibels < LEAST_DECIBELS:
        peer.failure = "its image differs from recto's, so one of them is wrong"
        peer.rates.clear()


def note_codecs(recto: Runner, job: Path, arguments: argparse.Namespace) -> dict[str, object]:
    """Who decoded and encoded. A run that the CPU helped with is named as that."""
    report = json.loads((job / "out/report.json").read_text())
    if "simulated" in report["device"] and not arguments.rehearse:
        sys.exit("A simulated GPU gives no benchmark. Add --rehearse.")
    codecs = {key: report[key] for key in ("decoded_by", "encoded_by")}
    if arguments.device != "cpu" and any(counts["cpu"] for counts in codecs.values()):
        recto.name = "recto, FELL BACK TO THE CPU"
    print(json.dumps(codecs))
    return codecs


@dataclass
class Result:
    runners: list[Runner]
    codecs: dict[str, object] = field(default_factory=dict)


def write_rates(path: Path, results: dict[str, Result]) -> None:
    jobs: dict[str, dict[str, object]] = {
        name: {
            "title": JOBS[name].title,
            "photos_per_second": {each.name: each.rates for each in result.runners if each.rates},
            "failures": {each.name: each.failure for each in result.runners if each.failure},
            **result.codecs,
        }
        for name, result in results.items()
    }
    path.write_text(json.dumps({"format": 2, "jobs": jobs}) + "\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build"), help="recto's folder")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--job", action="append", choices=JOBS, help="only this one; repeatable")
    parser.add_argument("--real", type=Path, nargs="+", default=[], help="photos to work on")
    parser.add_argument("--photos", type=int, default=12, help="peers get only a few a core")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--python", action="append", default=[], help="another, with peers")
    parser.add_argument("--json", type=Path, help="also write the rates there")
    parser.add_argument("--rehearse", action="store_true", help="run, but give no figures")
    return parser.parse_args()


def measure(
    arguments: argparse.Namespace, name: str, scratch: Path, results: dict[str, Result]
) -> None:
    recto, on_gpu = arguments.programs / "recto", arguments.device != "cpu"
    job, peer_output = scratch / name, scratch / "peer"
    suffix = JOBS[name].output_suffix
    photos = write_job(scratch / "example", JOBS[name], job, arguments.photos)
    fewer = photos[: (8 if on_gpu else 2) * len(os.sched_getaffinity(0))]
    run = [recto, "run", job / "job.toml", "--quiet", "--device", arguments.device]
    runners = [Runner("recto", run, len(photos), times_itself=False, rectifies=False)]
    if name == "jpeg-same":
        library, program = ("nvJPEG", "gpu_codec") if on_gpu else ("libjpeg-turbo", "codec")
        some = photos[: 8 * len(os.sched_getaffinity(0))]
        codec = [arguments.programs / f"bench_{program}_alone", peer_output, *some]
        runners.append(Runner(f"{library} alone", codec, len(some), on_gpu, rectifies=False))
    result = results[name] = Result(runners)

    def take_turn(runner: Runner) -> None:
        shutil.rmtree(peer_output, ignore_errors=True)
        peer_output.mkdir()
        runner.run(arguments.rehearse)
        is_first = len(runner.rates) <= 1 and not runner.failure and not runners[0].failure
        if runner is runners[0] and not runner.failure:
            result.codecs = note_codecs(runner, job, arguments)
        elif runner.rectifies and judges and is_first:
            last = fewer[-1].stem + suffix
            check_agreement(judges[0], runner, name, [job / "out/wall" / last, peer_output / last])
        print(f"{name}, {runner.name}: {runner.latest()}", flush=True)
        if arguments.json:
            write_rates(arguments.json, results)

    # recto's first figure is written before any peer is even imported.
    judges: Command = []
    take_turn(runners[0])
    libraries = ["torchvision" if on_gpu and suffix == ".jpg" else "vips", "opencv"]
    peers = find_peers([sys.executable, *arguments.python], libraries)
    files: Command = [name, peer_output, *fewer]
    runners += [Runner(title, peer + files, len(fewer)) for title, peer in peers.items()]
    judges += [peer[0] for title, peer in peers.items() if title.startswith("OpenCV")]
    for runner in (runners * arguments.runs)[1:]:
        if runner is runners[0]:
            shutil.rmtree(job / "out", ignore_errors=True)
        take_turn(runner)
    shutil.rmtree(job)


def print_table(title: str, runners: list[Runner]) -> None:
    print(f"\n{title:28}{'photos/s':>9}{'range':>16}{'recto / this':>14}")
    for runner in runners:
        if not runner.rates:
            continue
        median = statistics.median(runner.rates)
        span = f"{min(runner.rates):.2f}-{max(runner.rates):.2f}"
        ratio = statistics.median(runners[0].rates) / median
        print(f"  {runner.name:26}{median:9.2f}{span:>16}{ratio:14.2f}")


def main() -> None:
    arguments = parse_arguments()
    results: dict[str, Result] = {}
    with tempfile.TemporaryDirectory() as scratch:
        write_jpeg(arguments.programs / "recto", arguments.real, Path(scratch) / "example")
        for name in arguments.job or JOBS:
            measure(arguments, name, Path(scratch), results)
    is_sound = True
    for name, result in results.items():
        runners = result.runners
        if runners[0].rates:
            print_table(JOBS[name].title, runners)
        is_sound &= runners[0].name == "recto" and not any(each.failure for each in runners)
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
