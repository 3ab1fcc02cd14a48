#!/usr/bin/python3
"""Measures whether a finished orthophoto of a plane shows details at their true places.

    relief_ties.py JOB.toml SURFACE [--output DIR] [--ties KEPT.npz] [--picture FILE.png]

It finds tie points of its own with the job's cameras, and seeks the patch of photo around each in
the orthophoto. A tie is in place if the best match within 100 pixels lies within three. Which ties
count is decided from the photos alone, so it is the same for every image on one grid. A patch that
spans a step looks different in every photo, so even a perfect image misses some: the true one of
`bench_portal FOLDER 12 1.5` has 99% in place on the plane, and 91% well off it.
"""

import argparse
import json
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import tifffile

from own_ties import Array, Photo, Ties, find_ties, photos_of

# Lengths are in the orthophoto's pixels.
IN_PLACE = 3
PATCH_REACH, SEARCH_REACH = 12, 100
ON_PLANE = 2  # In height.
WELL_OFF = 3 * IN_PLACE  # The displacement in a plain mosaic, even from the most frontal photo.
SPACING = 10  # One tie counts in each square of this side.
COVER_REACH, COVER_HEIGHT = 30, 10
FLANK_NEIGHBOURS, FLANK_DEG = 10, 70
MOST_DEPTH_SHARE = 0.3  # Of the image's longer side. What lies further off is not the front.
DETAIL_SIGMA, NOISE_LEVELS = 2.5, 2
LEAST_SCORE, CLEAR_SCORE, TWIN_SCORE = 0.3, 0.6, 0.75  # Correlations.
MOST_TIES = 2500
PATCHES = 3  # From the most frontal photos, since hard compression makes each look different.
GROUPS = ("on the plane", "between", "well off")
COLOURS = {"in place": (0, 200, 0), "displaced": (0, 160, 255), "lost": (0, 0, 255)}


class Orthophoto:
    """A place is a column, a row and a height, all in pixels."""

    def __init__(self, output: Path, surface: str) -> None:
        element = json.loads((output / f"{surface}.json").read_text())
        self.pixel_size, self.units = element["pixel_size"], element["units"]
        self.origin = np.array(element["origin"])
        self.steps = np.array([element["x_step"], element["y_step"],
                               np.multiply(element["plane"]["normal"], self.pixel_size)])
        file = output / element["image"]
        stored = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
        self.grey = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
        if stored.ndim == 3 and stored.shape[2] == 4:
            self.grey[stored[..., 3] == 0] = self.grey[stored[..., 3] > 0].mean()
        self.padded = np.pad(self.grey, SEARCH_REACH + PATCH_REACH, constant_values=128)
        relief = output / f"{surface}.maps" / "relief.tif"
        self.heights = tifffile.imread(relief) / self.pixel_size if relief.exists() else None

    def place_of(self, points: Array) -> Array:
        return (points - self.origin) @ np.linalg.inv(self.steps)

    def window_around(self, column: int, row: int) -> Array:
        side = 2 * (SEARCH_REACH + PATCH_REACH) + 1
        return self.padded[row:row + side, column:column + side]

    def window_from(self, photo: Photo, place: Array) -> Array:
        """The same window as the photo would show it if all lay at the place's height."""
        reach = SEARCH_REACH + PATCH_REACH
        corners = PATCH_REACH * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)
        places = place + np.pad(corners, [(0, 0), (0, 1)])
        pixels = photo.project(self.origin + places @ self.steps)
        # Twice as fine and then halved, against aliasing.
        photo_from_window = cv2.getPerspectiveTransform(2 * (corners + reach) + 0.5,
                                                        pixels.astype(np.float32))
        fine = cv2.warpPerspective(photo.grey, photo_from_window, (4 * reach + 2, 4 * reach + 2),
                                   flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@dataclass
class Finding:
    place: Array
    group: str
    fate: str  # A key of COLOURS.
    is_twice: bool
    height_error: float


def is_covered(place: Array, places: Array) -> bool:
    """Whether nearer ties surround it in the image."""
    offsets = places - place
    over = offsets[(np.hypot(*offsets[:, :2].T) < COVER_REACH) & (offsets[:, 2] > COVER_HEIGHT)]
    angles = np.sort(np.arctan2(over[:, 1], over[:, 0]))
    return len(over) >= 3 and bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi)


def is_on_flank(place: Array, places: Array) -> bool:
    """Whether its neighbours lie in a plane that an orthophoto sees edge-on, as the ground."""
    near = places[np.linalg.norm(places - place, axis=1).argsort()[:FLANK_NEIGHBOURS]]
    _, spreads, axes = np.linalg.svd(near - near.mean(0))
    return bool(spreads[2] < spreads[1] / 3 and abs(axes[2, 2]) < np.cos(np.radians(FLANK_DEG)))


def details_of(window: Array) -> Array:
    """Without its shading and with even contrast, as one strong edge matches in many places."""
    values = window.astype(np.float32)
    values -= cv2.GaussianBlur(values, (0, 0), DETAIL_SIGMA)
    return values / np.sqrt(cv2.GaussianBlur(values**2, (0, 0), DETAIL_SIGMA) + NOISE_LEVELS**2)


def two_best(window: Array, patch: Array) -> tuple[float, float, float]:
    """The best match's score and its distance from the middle, and the best score elsewhere."""
    scores = cv2.matchTemplate(window, patch, cv2.TM_CCOEFF_NORMED)
    _, best, _, at = cv2.minMaxLoc(scores)
    cv2.circle(scores, at, 2 * IN_PLACE, -1, cv2.FILLED)
    return best, float(np.hypot(*np.subtract(at, SEARCH_REACH))), float(scores.max())


def seek(ortho: Orthophoto, photos: list[Photo], column: int, row: int,
         height: float) -> tuple[str, bool] | None:
    """A tie's fate, and whether it appears twice. None if its own photo shows it twice."""
    window = details_of(ortho.window_around(column, row))
    matches = []
    for photo in photos:
        own = details_of(ortho.window_from(photo, np.array([column, row, height])))
        patch = own[SEARCH_REACH:-SEARCH_REACH, SEARCH_REACH:-SEARCH_REACH]
        if photo is photos[0] and two_best(own, patch)[2] > TWIN_SCORE:
            return None
        best, distance, second = two_best(window, patch)
        if distance <= IN_PLACE and best >= LEAST_SCORE:
            return "in place", second > TWIN_SCORE
        matches.append((best, second))
    best, second = max(matches)
    return "displaced" if best >= CLEAR_SCORE else "lost", second > TWIN_SCORE


def choose_ties(ortho: Orthophoto, ties: Ties, left_out: Counter[str]) -> list[int]:
    places = ortho.place_of(ties.points)
    size = np.array(ortho.grey.shape[::-1])
    squares: dict[tuple[int, ...], int] = {}
    for index in np.argsort(-ties.seen_by.sum(1), kind="stable"):
        place = places[index]
        if place[:2].min() < PATCH_REACH or (size - place[:2]).min() < PATCH_REACH + 1:
            left_out["outside the image"] += 1
        elif abs(place[2]) > MOST_DEPTH_SHARE * size.max():
            left_out["far from the front"] += 1
        elif (square := tuple(place[:2] // SPACING)) in squares:
            left_out["beside another"] += 1
        elif is_covered(place, places):
            left_out["behind others"] += 1
        elif is_on_flank(place, places):
            left_out["on a flank"] += 1
        else:
            squares[square] = index
    chosen = [squares[square] for square in sorted(squares)][::len(squares) // MOST_TIES + 1]
    left_out["to save time"] = len(squares) - len(chosen)
    return chosen


def measure(ortho: Orthophoto, photos: list[Photo], ties: Ties,
            left_out: Counter[str]) -> list[Finding]:
    eyes = ortho.place_of(np.array([photo.centre for photo in photos]))
    findings = []
    for index in choose_ties(ortho, ties, left_out):
        place = ortho.place_of(ties.points[index])
        column, row = np.rint(place[:2]).astype(int)
        slants = np.hypot(*(eyes - place)[:, :2].T) / np.abs((eyes - place)[:, 2])
        frontal = [photos[i] for i in slants.argsort() if ties.seen_by[index, i]][:PATCHES]
        found = seek(ortho, frontal, column, row, place[2])
        if found is None:
            left_out["repeated in their photo"] += 1
            continue
        height = abs(place[2])
        findings.append(Finding(
            place,
            GROUPS[0 if height <= ON_PLANE else 2 if height * slants.min() > WELL_OFF else 1],
            *found,
            np.nan if ortho.heights is None else ortho.heights[row, column] - place[2]))
    return findings


def print_table(findings: list[Finding], has_heights: bool) -> None:
    print(f"{'':13}{'ties':>6}{'in place':>10}{'displaced':>11}{'lost':>6}{'twice':>7}"
          + ("  with a height; its error in pixels: median, 90%" if has_heights else ""))
    for group in GROUPS:
        own = [finding for finding in findings if finding.group == group]
        if not own:
            continue
        fates = Counter(finding.fate for finding in own)
        line = (f"{group:13}{len(own):6}{fates['in place'] / len(own):10.1%}"
                f"{fates['displaced']:11}{fates['lost']:6}{sum(f.is_twice for f in own):7}")
        errors = [abs(f.height_error) for f in own if np.isfinite(f.height_error)]
        if errors:
            median, most = np.percentile(errors, [50, 90])
            line += f"{len(errors) / len(own):15.1%}{median:29.2f}{most:7.2f}"
        print(line)


def draw(findings: list[Finding], ortho: Orthophoto, file: Path) -> None:
    picture = cv2.cvtColor(ortho.grey, cv2.COLOR_GRAY2BGR)
    for finding in findings:
        centre = (round(finding.place[0]), round(finding.place[1]))
        radius = 3 if finding.fate == "in place" else 7
        cv2.circle(picture, centre, radius, COLOURS[finding.fate], 2)
    cv2.imwrite(str(file), picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", type=Path)
    parser.add_argument("surface")
    parser.add_argument("--output", type=Path, help="the results, if not in the job's own folder")
    parser.add_argument("--ties", type=Path, help="keeps the ties, for jobs with the same cameras")
    parser.add_argument("--picture", type=Path, help="green in place, orange displaced, red lost")
    options = parser.parse_args()
    output = options.output or options.job.parent / tomllib.loads(
        options.job.read_text()).get("output", "out")
    ortho, photos = Orthophoto(output, options.surface), photos_of(options.job, output)
    if options.ties and options.ties.exists():
        ties = Ties(**np.load(options.ties))
    else:
        ties = find_ties(photos)
        if options.ties:
            np.savez(options.ties, **vars(ties))
    left_out: Counter[str] = Counter()
    findings = measure(ortho, photos, ties, left_out)
    print(f"{len(ties.points)} ties in {len(photos)} photos; a pixel is {ortho.pixel_size:g} "
          f"{ortho.units}. Left out:",
          ", ".join(f"{count} {why}" for why, count in left_out.most_common() if count))
    print_table(findings, ortho.heights is not None)
    if options.picture:
        draw(findings, ortho, options.picture)


if __name__ == "__main__":
    main()
