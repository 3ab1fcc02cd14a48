#!/usr/bin/python3
"""Times the standard photo job in recto and in its peers, in turns, on the same files.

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

Command = list[Union[str, Path]]
HERE = Path(__file__).parent
PSNR = "import cv2, sys; print(cv2.PSNR(*map(cv2.imread, sys.argv[1:])))"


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


def write_job(recto: Path, job: Path, count: int) -> list[Path]:
    """The speed example, with links to its first photo where more are wanted."""
    output_of([recto, "example", "speed", job])
    photos = sorted((job / "photos").iterdir())
    marks = (job / "marks.csv").read_text().splitlines()
    corners = [line.removeprefix(photos[0].name) for line in marks[1:5]]
    for photo in photos[count:]:
        photo.unlink()
    photos, marks = photos[:count], marks[: 1 + 4 * count]
    for number in range(len(photos), count):
        photos.append(job / "photos" / f"more-{number}.jpg")
        os.link(photos[0], photos[-1])
        marks += [photos[-1].name + corner for corner in corners]
    (job / "marks.csv").write_text("\n".join(marks) + "\n")
    return photos


def find_peers(pythons: list[str], libraries: list[str]) -> dict[str, Command]:
    peers = {}
    for python in pythons:
        for library in libraries:
            command: Command = [python, HERE / f"{library}_peer.py"]
            asked = subprocess.run(command, capture_output=True, text=True)
            if asked.returncode == 0:
                peers[asked.stdout.strip()] = command
    return peers


def check_agreement(python: Union[str, Path], peer: Runner, ours: Path, theirs: Path) -> None:
    """Cubics differ a little, and far less than an image misplaced by half a pixel would."""
    decibels = float(output_of([python, "-c", PSNR, ours, theirs]))
    print(f"recto and {peer.name} agree to a PSNR of {decibels:.1f} dB")
    if decibels < 38:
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


def write_rates(path: Path, runners: list[Runner], codecs: dict[str, object]) -> None:
    rates = {runner.name: runner.rates for runner in runners if runner.rates}
    failures = {runner.name: runner.failure for runner in runners if runner.failure}
    record = {"format": 1, "photos_per_second": rates, "failures": failures, **codecs}
    path.write_text(json.dumps(record) + "\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build"), help="recto's folder")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--photos", type=int, default=12, help="peers get at most 8 a core")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--python", action="append", default=[], help="another, with peers")
    parser.add_argument("--json", type=Path, help="also write the rates there")
    parser.add_argument("--rehearse", action="store_true", help="run, but give no figures")
    return parser.parse_args()


def measure(arguments: argparse.Namespace, scratch: Path) -> list[Runner]:
    recto, on_gpu = arguments.programs / "recto", arguments.device != "cpu"
    job, peer_output = scratch / "job", scratch / "peer"
    photos = write_job(recto, job, arguments.photos)
    fewer = photos[: 8 * len(os.sched_getaffinity(0))]
    files: Command = [peer_output, *fewer]
    run = [recto, "run", job / "job.toml", "--quiet", "--device", arguments.device]
    name, program = ("nvJPEG", "gpu_codec") if on_gpu else ("libjpeg-turbo", "codec")
    codec = [arguments.programs / f"bench_{program}_alone", *files]
    runners = [
        Runner("recto", run, len(photos), times_itself=False, rectifies=False),
        Runner(f"{name} alone", codec, len(fewer), times_itself=on_gpu, rectifies=False),
    ]
    codecs: dict[str, object] = {}

    def take_turn(runner: Runner) -> None:
        shutil.rmtree(peer_output, ignore_errors=True)
        peer_output.mkdir()
        runner.run(arguments.rehearse)
        if runner is runners[0] and not runner.failure:
            codecs.update(note_codecs(runner, job, arguments))
        elif runner.rectifies and judges and not runner.failure and not runners[0].failure:
            last = fewer[-1].name
            check_agreement(judges[0], runner, job / "out/wall" / last, peer_output / last)
        print(f"{runner.name}: {runner.latest()}", flush=True)
        if arguments.json:
            write_rates(arguments.json, runners, codecs)

    # recto's first figure is written before any peer is even imported.
    judges: Command = []
    take_turn(runners[0])
    libraries = ["torchvision" if on_gpu else "vips", "opencv"]
    peers = find_peers([sys.executable, *arguments.python], libraries)
    runners += [Runner(name, peer + files, len(fewer)) for name, peer in peers.items()]
    judges += [peer[0] for name, peer in peers.items() if name.startswith("OpenCV")]
    for runner in (runners * arguments.runs)[1:]:
        if runner is runners[0]:
            shutil.rmtree(job / "out", ignore_errors=True)
        take_turn(runner)
    return runners


def print_table(runners: list[Runner]) -> None:
    print(f"{'':28}{'photos/s':>9}{'range':>16}{'recto / this':>14}")
    for runner in runners:
        if not runner.rates:
            continue
        median = statistics.median(runner.rates)
        span = f"{min(runner.rates):.2f}-{max(runner.rates):.2f}"
        ratio = statistics.median(runners[0].rates) / median
        print(f"{runner.name:28}{median:9.2f}{span:>16}{ratio:14.2f}")


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        runners = measure(arguments, Path(scratch))
    if runners[0].rates:
        print_table(runners)
    if any(runner.failure for runner in runners) or runners[0].name != "recto":
        sys.exit(1)


if __name__ == "__main__":
    main()
