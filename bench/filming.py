"""Films a labelled trial of a person into generated cameras, as unlabelled dots."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
WIDTH, HEIGHT, FOCAL_PX = 2048, 1536, 1600.0
MARKER_WIDTH = 0.014
# Capsules between the middles of the markers whose names start so, with their radius in metres.
TRUNK = [(("FHD", "BHD"), ("RHD", "LHD"), 0.08), (("RAC", "LAC"), ("RTHP", "LTHP"), 0.12)]
LIMBS = [("AC", "UAD", 0.05), ("UAD", "HAND", 0.04), ("THP", "THD", 0.08), ("THD", "SHP", 0.06),
         ("SHP", "ANL", 0.05), ("HEE", "FT", 0.035)]
BODY = TRUNK + [((side + top,), (side + end,), radius)
                for top, end, radius in LIMBS for side in "LR"]


@dataclass
class Trial:
    names: list[str]
    positions: Numbers  # By frame and marker, in metres. NaN where missing.

    @staticmethod
    def read(file: Path) -> "Trial":
        """From a take's CSV, with the frames counted from 0."""
        rows = np.loadtxt(file, delimiter=",", skiprows=1, usecols=(0, 2, 3, 4), ndmin=2)
        marker = np.loadtxt(file, delimiter=",", skiprows=1, usecols=1, dtype=str, ndmin=1)
        names, places = np.unique(marker, return_inverse=True)
        positions = np.full((int(rows[:, 0].max()) + 1, len(names), 3), np.nan)
        positions[rows[:, 0].astype(int), places] = rows[:, 1:]
        return Trial(list(names), positions)

    def middle(self, starts: tuple[str, ...]) -> Numbers:
        """Of some markers, through their gaps."""
        frames = np.arange(len(self.positions))
        paths = []
        for place, name in enumerate(self.names):
            path = self.positions[:, place]
            seen = np.isfinite(path[:, 0])
            if name.startswith(starts):
                paths.append([np.interp(frames, frames[seen], axis[seen]) for axis in path.T])
        return np.asarray(np.mean(paths, 0).T)


def is_hidden(trial: Trial, centre: Numbers) -> NDArray[np.bool_]:
    """A marker stands on the skin, so a capsule hides it only from beyond its own radius."""
    rays = centre - trial.positions
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    hidden = np.zeros(rays.shape[:2], bool)
    for top, end, radius in BODY:
        start = trial.middle(top)[:, None]
        axis = trial.middle(end)[:, None] - start
        origin = trial.positions + 1.1 * radius * rays - start
        along, length = (rays * axis).sum(2), (axis * axis).sum(2)
        ahead = (origin * rays).sum(2)
        share = np.clip(((origin * axis).sum(2) - ahead * along) / (length - along**2), 0, 1)
        depth = np.maximum(share * along - ahead, 0)
        miss = origin + depth[..., None] * rays - share[..., None] * axis
        hidden |= (miss * miss).sum(2) < radius**2
    return hidden


def merged(dots: Numbers, width_px: Numbers) -> Numbers:
    """Dots that overlap in an image are found as one, at their middle."""
    x, y = dots[..., 0], dots[..., 1]
    apart = (x[:, :, None] - x[:, None])**2 + (y[:, :, None] - y[:, None])**2
    touches = apart < width_px[:, :, None]**2
    with np.errstate(invalid="ignore"):
        middles = touches @ np.nan_to_num(dots) / touches.sum(2)[..., None]
    middles[touches.argmax(2) != np.arange(dots.shape[1])] = np.nan
    return np.asarray(middles)


def film(trial: Trial, folder: Path, seed: int = 1, noise_px: float = 0.2) -> Numbers:
    """Writes cameras.toml and dots.csv. Returns how many cameras see each sample."""
    random = np.random.default_rng(seed)
    frames, markers = trial.positions.shape[:2]
    target = np.append(np.nanmean(trial.positions, (0, 1))[:2], 0.5)
    reflections = target + random.uniform([-2, -2, -0.5], [2, 2, 0.5], (4, 3))
    points = np.concatenate([trial.positions, np.tile(reflections, (frames, 1, 1))], 1)
    views = np.zeros((frames, markers))
    tables, rows = [], []
    for camera in range(8):
        angle = (camera + random.uniform(-0.3, 0.3)) * np.pi / 4
        centre = target + [5 * np.cos(angle), 5 * np.sin(angle), 1.2 + 1.3 * (camera % 2)]
        ahead = (target - centre) / np.linalg.norm(target - centre)
        right = np.cross(ahead, [0, 0, 1]) / np.hypot(*ahead[:2])
        turn = np.array([right, np.cross(ahead, right), ahead])
        tables.append(camera_table(camera, turn, centre))

        seen = (points - centre) @ turn.T
        dots = FOCAL_PX * seen[..., :2] / seen[..., 2:] + [WIDTH / 2, HEIGHT / 2]
        dots[:, :markers][is_hidden(trial, centre)] = np.nan
        dots[:, markers:][random.random((frames, 4)) < 0.3] = np.nan
        dots[((dots < 0) | (dots > [WIDTH, HEIGHT])).any(2)] = np.nan
        views += np.isfinite(dots[:, :markers, 0])
        glints = np.tile(random.uniform(0, [WIDTH, HEIGHT], (2, 2)), (frames, 1, 1))
        strays = random.uniform(0, [WIDTH, HEIGHT], (frames, 1, 2))
        dots = np.concatenate(
            [merged(dots, MARKER_WIDTH * FOCAL_PX / seen[..., 2]), glints, strays], 1)
        dots += random.normal(0, noise_px, dots.shape)
        frame, dot = np.nonzero(np.isfinite(dots[..., 0]))
        rows.append(np.column_stack([frame, np.full(len(frame), camera + 1), dots[frame, dot]]))
    table = np.concatenate(rows)
    table = table[np.lexsort((table[:, 3], table[:, 1], table[:, 0]))]
    lines = "%d,cam%d,%.2f,%.2f\n" * len(table) % tuple(table.ravel().tolist())
    (folder / "dots.csv").write_text("frame,camera,x,y\n" + lines)
    (folder / "cameras.toml").write_text("\n".join(tables))
    return views


def camera_table(camera: int, turn: Numbers, centre: Numbers) -> str:
    angle = np.arccos((np.trace(turn) - 1) / 2)
    axis = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] / (2 * np.sin(angle))
    return (f'[cam_{camera}]\nname = "cam{camera + 1}"\nsize = [{WIDTH}, {HEIGHT}]\n'
            f"matrix = [[{FOCAL_PX}, 0, {WIDTH / 2}], [0, {FOCAL_PX}, {HEIGHT / 2}], [0, 0, 1]]\n"
            f"distortions = [0, 0, 0, 0, 0]\nrotation = {(angle * axis).tolist()}\n"
            f"translation = {(-turn @ centre).tolist()}\n")
