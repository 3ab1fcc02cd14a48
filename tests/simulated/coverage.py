"""Runs tests on the simulated device, and fails if they miss a line of kernels/cuda.

    coverage.py PROGRAM ARGUMENT...

The figure is also left in simulated-coverage.txt, beside the program.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

program = Path(sys.argv[1])
objects = program.parent / "tests/simulated/CMakeFiles/recto_covered_card.dir"
for stale in objects.rglob("*.gcda"):
    stale.unlink()

# Each test has a process of its own, as under ctest.
listing = subprocess.check_output([*sys.argv[1:], "--gtest_list_tests"], text=True)
suite = ""
for line in listing.splitlines()[1:]:
    name = line.split()[0]
    if not line.startswith(" "):
        suite = name
        continue
    subprocess.run([program, f"--gtest_filter={suite}{name}"], check=True, capture_output=True)

# A line of a template or a header counts if any of its copies has run.
runs = Counter()
notes = [path.with_suffix(".gcno") for path in objects.rglob("*.o")]
for report in subprocess.check_output(["gcov", "--json-format", "--stdout", *notes]).splitlines():
    for source in json.loads(report)["files"]:
        _, inside, name = source["file"].partition("kernels/cuda/")
        for line in source["lines"] if inside else []:
            runs[name, line["line_number"]] += line["count"]

missed = sorted(place for place, count in runs.items() if count == 0)
for name, number in missed:
    print(f"kernels/cuda/{name}:{number}: no test executes this line")
executed = len(runs) - len(missed)
figure = f"Tests execute {executed} of the {len(runs)} lines of code in kernels/cuda."
print(figure)
(program.parent / "simulated-coverage.txt").write_text(figure + "\n")
sys.exit(1 if missed or not runs else 0)
