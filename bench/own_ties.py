"""Tie points that owe nothing to recto but its cameras: OpenCV's SIFT, in three photos or more."""

import glob
import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Array = Any  # Debian's NumPy has no stubs that mypy finds.
Feature = tuple[int, int]  # A photo's number, and the feature's in it.

LONGEST_SIDE_PX = 3100  # A larger photo is halved.
FEATURES = 12000
NEIGHBOURS = 4
RATIO = 0.8
MOST_EPIPOLAR_PX = 1.5
MOST_RESIDUAL_PX = 0.8
LEAST_ANGLE_DEG = 10


class Photo:
    """In grey, as it is stored, with its entry of a cameras.json."""

    def __init__(self, file: Path, camera: dict[str, Any]) -> None:
        if camera.get("fisheye"):
            raise SystemExit(f"{file.name} has a fisheye lens, which is not measured")
        self.grey = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
        self.matrix = np.array(
            [[camera["fx"], 0, camera["cx"]], [0, camera["fy"], camera["cy"]], [0, 0, 1]], float)
        while max(self.grey.shape) > LONGEST_SIDE_PX:
            self.grey = cv2.pyrDown(self.grey)  # It keeps the even pixels.
            self.matrix[:2] /= 2
        terms = "k1 k2 p1 p2 k3 k4 k5 k6".split()
        self.distortion = np.array([camera.get(term, 0) for term in terms], float)
        self.pose = np.column_stack([camera["R"], camera["t"]]).astype(float)
        self.centre = -self.pose[:, :3].T @ self.pose[:, 3]
        self.focal_px = self.matrix[0, 0]

    def project(self, points: Array) -> Array:
        seen = points @ self.pose[:, :3].T + self.pose[:, 3]
        still = np.zeros(3)
        return cv2.projectPoints(seen, still, still, self.matrix, self.distortion)[0][:, 0]

    def features(self) -> tuple[Array, Array]:
        """Their rays in the camera's frame, with z = 1, and their descriptors."""
        keys, descriptors = cv2.SIFT_create(FEATURES, 3, 0.02).detectAndCompute(self.grey, None)
        # OpenCV doubles the photo first, and so reports every place a quarter pixel too far on.
        pixels = np.array([key.pt for key in keys])[:, None] - 0.25
        ideal = cv2.undistortPointsIter(pixels, self.matrix, self.distortion, None, None,
                                        (cv2.TERM_CRITERIA_COUNT, 30, 0))[:, 0]
        return np.column_stack([ideal, np.ones(len(ideal))]), descriptors


@dataclass
class Ties:
    points: Array
    seen_by: Array  # A row for each point, which is true for the photos that it was found in.


def photos_of(job_file: Path, output: Path) -> list[Photo]:
    """Those that the block oriented, or else those of the job's own cameras.json."""
    settings = tomllib.loads(job_file.read_text()).get("photos", {})
    solved = output / "cameras.json"
    cameras = json.loads(
        (solved if solved.exists() else job_file.parent / settings["cameras"]).read_text())
    names = settings.get("files", "photos")
    files: list[Path] = []
    for name in [names] if isinstance(names, str) else names:
        for found in map(Path, glob.glob(str(job_file.parent / name))):
            files += found.rglob("*") if found.is_dir() else [found]
    return [Photo(file, cameras[file.name]) for file in sorted(files) if file.name in cameras]


def neighbouring_pairs(photos: list[Photo]) -> list[tuple[int, int]]:
    centres = np.array([photo.centre for photo in photos])
    nearest = np.linalg.norm(centres[:, None] - centres, axis=2).argsort(1)[:, :NEIGHBOURS + 1]
    return sorted({(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row if a != b})


def find_tracks(photos: list[Photo], rays: list[Array], looks: list[Array]) -> list[list[Feature]]:
    parents: dict[Feature, Feature] = {}

    def root(feature: Feature) -> Feature:
        while parents.setdefault(feature, feature) != feature:
            feature = parents[feature]
        return feature

    cv2.setRNGSeed(1)
    for a, b in neighbouring_pairs(photos):
        index = cv2.flann_Index(looks[b], {"algorithm": 1, "trees": 4})
        found, squares = index.knnSearch(looks[a], 2, params={"checks": 64})
        own = np.flatnonzero(squares[:, 0] < RATIO**2 * squares[:, 1])
        other = found[own, 0]
        normals = np.cross(photos[b].centre - photos[a].centre,
                           rays[a][own] @ photos[a].pose[:, :3]) @ photos[b].pose[:, :3].T
        off = np.abs((normals * rays[b][other]).sum(1)) / np.linalg.norm(normals[:, :2], axis=1)
        is_on_line = off * photos[b].focal_px < MOST_EPIPOLAR_PX
        for i, j in zip(own[is_on_line], other[is_on_line]):
            parents[root((a, i))] = root((b, j))
    tracks: dict[Feature, list[Feature]] = {}
    for feature in list(parents):
        tracks.setdefault(root(feature), []).append(feature)
    return [track for track in tracks.values() if len(dict(track)) == len(track) >= 3]


def triangulate(photos: list[Photo], rays: Array) -> Array:
    """None unless the rays meet closely, and at an angle that fixes the point."""
    poses = np.array([photo.pose for photo in photos])
    rows = rays[:, :2, None] * poses[:, 2:] - poses[:, :2]
    seen = np.ones((len(photos), 3))
    for _ in range(2):
        weighted = (rows / seen[:, 2, None, None]).reshape(-1, 4)
        point = np.linalg.lstsq(weighted[:, :3], -weighted[:, 3], rcond=None)[0]
        seen = poses @ np.append(point, 1)
    residuals = np.linalg.norm(seen / seen[:, 2:] - rays, axis=1) * [p.focal_px for p in photos]
    ways = point - [photo.centre for photo in photos]
    ways /= np.linalg.norm(ways, axis=1)[:, None]
    is_wide = (ways @ ways.T).min() < np.cos(np.radians(LEAST_ANGLE_DEG))
    is_close = seen[:, 2].min() > 0 and residuals.max() < MOST_RESIDUAL_PX
    return point if is_wide and is_close else None


def find_ties(photos: list[Photo]) -> Ties:
    features = [photo.features() for photo in photos]
    rays, looks = [pair[0] for pair in features], [pair[1] for pair in features]
    points, seen_by = [], []
    for track in find_tracks(photos, rays, looks):
        point = triangulate([photos[p] for p, _ in track], np.array([rays[p][i] for p, i in track]))
        if point is not None:
            points.append(point)
            seen_by.append(np.isin(range(len(photos)), [p for p, _ in track]))
    if not points:
        raise SystemExit("no tie point was found in three photos")
    return Ties(np.array(points), np.array(seen_by))
