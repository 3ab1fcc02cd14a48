#!/usr/bin/python3
"""Draws the lead in each job of `photo_job.py --json FILE` as bars: chart.py FILE > chart.svg"""

import json
import statistics
import sys
from html import escape
from pathlib import Path

LEFT, LONGEST, ROW = 190, 380, 28


def lead_over_fastest_peer(rates: dict[str, list[float]]) -> float:
    medians = {name: statistics.median(own) for name, own in rates.items()}
    ours = medians.pop("recto")
    return ours / max(rate for name, rate in medians.items() if not name.endswith("alone"))


def main() -> None:
    jobs = json.loads(Path(sys.argv[1]).read_text())["jobs"].values()
    leads = {job["title"]: lead_over_fastest_peer(job["photos_per_second"]) for job in jobs}
    unit = LONGEST / max(leads.values())
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{50 + ROW * len(leads)}"'
        ' font-family="sans-serif" font-size="14">\n'
        '<rect width="100%" height="100%" fill="white"/>\n'
        f'<text x="{LEFT}" y="24" font-weight="bold">'
        "recto's rate as a multiple of the fastest peer's (grey)</text>"
    )
    for row, (title, lead) in enumerate(leads.items()):
        top, length = 40 + ROW * row, round(unit * lead)
        print(
            f'<text x="{LEFT - 8}" y="{top + 16}" text-anchor="end">{escape(title)}</text>'
            f'<rect x="{LEFT}" y="{top}" width="{length}" height="22" fill="#2b6cb0"/>'
            f'<rect x="{LEFT}" y="{top + 14}" width="{unit:.0f}" height="8" fill="#a0aec0"/>'
            f'<text x="{LEFT + length + 6}" y="{top + 16}">{lead:.1f}</text>'
        )
    print("</svg>")


if __name__ == "__main__":
    main()
