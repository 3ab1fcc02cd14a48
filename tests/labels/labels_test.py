"""Labels takes through the program, and holds the names against the markers that were filmed."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from filming import Trial, camera_table, film, FOCAL_PX, HEIGHT, WIDTH
from labelling import FILMED, convert, run, score

RECTO = Path(os.environ["RECTO"])
DATA = Path(os.environ.get("RECTO_SHARED", Path(__file__).resolve().parents[3] / "shared")) / "data"
TAKE = '[[take]]\nname = "take"\ntracks = "take.csv"\n'
LABELLED = TAKE + 'label_from = "trial.csv"\n'


def turns(angles, axis):
    one, two = (axis + 1) % 3, (axis + 2) % 3
    turn = np.tile(np.eye(3), (len(angles), 1, 1))
    turn[:, one, one] = turn[:, two, two] = np.cos(angles)
    turn[:, two, one], turn[:, one, two] = np.sin(angles), -np.sin(angles)
    return turn


def figure(frames, seed):
    """A trunk with two legs of two parts, of which the left mirrors the right exactly."""
    build, random = np.random.default_rng(0), np.random.default_rng(seed)
    seconds = np.arange(frames) / 100

    def swing(reach):
        return reach * np.sin(random.uniform(2, 5) * seconds + random.uniform(0, 6))

    def place(turn, origin, local):
        return origin[:, None] + np.einsum("fij,mj->fmi", turn, local)

    trunk = turns(swing(1) + random.uniform(0, 6), 2) @ turns(swing(0.2), 1)
    middle = np.column_stack([swing(0.5), swing(0.5), 0.95 + swing(0.03)])
    back = [[0.12, 0.12, 0.05], [0.12, -0.12, 0.05], [-0.1, 0.05, 0.08], [-0.1, -0.05, 0.08],
            [-0.08, 0, 0.5], [0.1, 0, 0.38]]
    names, parts = ["LASI", "RASI", "LPSI", "RPSI", "C7", "STRN"], [place(trunk, middle, back)]
    ring = np.array([[0.07, 0.02, -0.1], [0, 0.08, -0.17], [0.06, 0.05, -0.27],
                     [-0.04, 0.07, -0.36]])
    clusters = ring + build.uniform(-0.025, 0.025, (2, 4, 3))
    for side, sign in (("L", 1), ("R", -1)):
        turn, joint = trunk, place(trunk, middle, [[0, sign * 0.1, 0]])[:, 0]
        for part, cluster in zip(("THI", "SHA"), clusters):
            turn = turn @ turns(swing(0.5), 1) @ turns(swing(0.1), 0)
            parts.append(place(turn, joint, cluster * [1, sign, 1]))
            names += [f"{side}{part}{number}" for number in range(4)]
            joint = place(turn, joint, [[0, 0, -0.43]])[:, 0]
    positions = np.concatenate(parts, 1)
    return Trial(names, positions + random.normal(0, 0.0005, positions.shape))


def as_tracks(positions):
    order = np.random.default_rng(3).permutation(positions.shape[1])
    return Trial([f"*{number}" for number in range(len(order))], positions[:, order])


def with_more(positions, *paths):
    more = [np.broadcast_to(path, (len(positions), 3))[:, None] for path in paths]
    return np.concatenate([positions, *more], 1)


def reflection(frames, place):
    return place + np.random.default_rng(4).normal(0, 0.0005, (frames, 3))


class Jobs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, trial, scale=1):
        frames, markers = np.nonzero(np.isfinite(trial.positions[..., 0]))
        places = (scale * trial.positions[frames, markers]).tolist()
        rows = (f"{frame},{trial.names[marker]},{x:.5f},{y:.5f},{z:.5f}\n"
                for frame, marker, (x, y, z) in zip(frames, markers, places))
        (self.folder / name).write_text("frame,marker,X,Y,Z\n" + "".join(rows))

    def attempt(self, job):
        (self.folder / "job.toml").write_text(job)
        return subprocess.run([RECTO, "run", self.folder / "job.toml"],
                              capture_output=True, text=True)

    def solve(self, job):
        ended = self.attempt(job)
        self.assertEqual(ended.returncode, 0, ended.stderr)
        self.item = json.loads((self.folder / "out/report.json").read_text())["items"][0]
        return Trial.read(self.folder / "out/take.csv")

    def refuses(self, job, *words):
        ended = self.attempt(job)
        self.assertNotEqual(ended.returncode, 0)
        for word in words:
            self.assertIn(word, ended.stderr)

    def check(self, found, truth, right=99, wrong=0.1):
        result = score(found, truth)
        self.assertGreaterEqual(result.right, right, result)
        self.assertLess(result.wrong, wrong, result)
        return result


class Generated(Jobs):
    def setUp(self):
        super().setUp()
        self.trial, self.truth = figure(400, 1), figure(500, 2)
        self.write("trial.csv", self.trial)
        self.write("take.csv", as_tracks(self.truth.positions))

    def test_joins_pieces_cuts_jumps_and_leaves_ghosts_unnamed(self):
        paths = self.truth.positions.copy()
        paths[200:, [6, 7]] = paths[200:, [7, 6]]
        paths[330:, [0, 14]] = paths[330:, [14, 0]]
        later = np.full_like(paths[:, 10:14], np.nan)
        later[180:], paths[120:, 10:14] = paths[180:, 10:14], np.nan
        ghost = np.full((500, 3), np.nan)
        ghost[130:160] = self.truth.positions[130:160, 11] + 0.06
        paths = with_more(np.concatenate([paths, later], 1), ghost, reflection(500, [0.3, 0.2, 0]))
        self.write("take.csv", as_tracks(paths))

        found = self.solve(LABELLED)

        self.check(found, self.truth, right=100, wrong=1e-9)
        unnamed = [at for at, name in enumerate(found.names) if name.startswith("track")]
        self.assertEqual(np.isfinite(found.positions[:, unnamed, 0]).sum(), 30)
        self.assertEqual(self.item["labels"]["cuts"], 4)
        self.assertEqual(self.item["dropped"]["still_tracks"], 1)
        self.assertEqual(self.item["warnings"], [])

    def test_learns_from_one_frame_in_other_units(self):
        self.write("trial.csv", Trial(self.trial.names, self.trial.positions[:1]), scale=1000)
        self.check(self.solve(LABELLED), self.truth)

    def test_virtual_and_missing_markers_do_no_harm(self):
        real = self.trial.positions
        virtual = [(real[:, one] + real[:, one + 1]) / 2 for one in range(0, 21, 2)] + [real[:, 4]]
        names = [f"centre{number}" for number in range(len(virtual))]
        self.write("trial.csv", Trial(self.trial.names + names, with_more(real, *virtual)))
        self.write("take.csv", as_tracks(np.delete(self.truth.positions, [5, 8], 1)))

        self.check(self.solve(LABELLED), self.truth)
        self.assertCountEqual(self.item["labels"]["missing"], ["STRN", "LTHI2"] + names[:-1])

    def test_a_long_take_has_no_seams(self):
        truth = figure(7600, 5)
        self.write("take.csv", as_tracks(truth.positions))
        self.check(self.solve(LABELLED), truth, right=100)
        self.assertEqual(self.item["labels"]["pieces"], len(truth.names))

    def test_an_edited_trial_makes_the_take_out_of_date(self):
        self.solve(LABELLED)
        names = ["NECK" if name == "C7" else name for name in self.trial.names]
        self.write("trial.csv", Trial(names, self.trial.positions))
        self.assertIn("NECK", self.solve(LABELLED).names)

    def test_refuses_a_trial_that_cannot_label_it(self):
        self.refuses(TAKE + 'label_from = "rom.c3d"\n', "job.toml:4", "rom.c3d")
        self.write("trial.csv", as_tracks(self.trial.positions))
        self.refuses(LABELLED, "trial.csv", "0 labelled markers")
        cloud = np.random.default_rng(6).uniform(0, 1, (1, 22, 3))
        self.write("trial.csv", Trial(self.trial.names, self.trial.positions[:, :1] + cloud))
        self.refuses(LABELLED, "trial.csv", "not to be found")

    def test_keeps_only_a_volume(self):
        found = self.solve(TAKE + "volume = { z = [0.6, 1.2] }\n")
        heights = np.round(self.truth.positions[..., 2], 5)
        inside = (heights >= 0.6) & (heights <= 1.2)
        self.assertEqual(np.isfinite(found.positions[..., 0]).sum(), inside.sum())
        self.assertEqual(self.item["dropped"]["outside_points"], (~inside).sum())
        self.refuses(TAKE + "volume = { z = [600, 1200] }\n", "job.toml:4", "no point")
        self.refuses(TAKE + "volume = { z = [2, 1] }\n", "job.toml:4", "rising")

    def test_filters_at_the_rate_of_the_file(self):
        self.solve(TAKE + 'rate = 100\nformats = ["csv", "trc"]\n')
        (self.folder / "out/take.trc").rename(self.folder / "in.trc")
        stated = self.solve(TAKE + "rate = 100\nlowpass_hz = 6\n")
        job = '[[take]]\nname = "take"\ntracks = "in.trc"\nlowpass_hz = 6\n'
        np.testing.assert_allclose(self.solve(job).positions, stated.positions, atol=1e-8)
        self.solve(job + "rate = 120\n")
        self.assertIn("states 100 frames a second", self.item["warnings"][0])
        self.refuses(TAKE + "lowpass_hz = 6\n", "rate")

    def test_fails_where_no_track_is_left(self):
        still = [reflection(100, [place, 0, 0]) for place in range(3)]
        self.write("take.csv", as_tracks(np.stack(still, 1)))
        self.refuses(TAKE + 'drop_still = true\nrate = 100\nformats = ["trc"]\n', "no track")

    def test_drops_a_reflection_but_not_a_planted_foot(self):
        walker = self.truth.positions[:200]
        walker = walker - walker[:, 13:14] + reflection(200, [0, 0, 0.1])[:, None]
        points = with_more(walker, reflection(200, [1.6, 0.4, 0]))
        tables, rows = [], ["frame,camera,x,y\n"]
        for camera, angle in enumerate((0.3, 1.9, 3.3, 5)):
            turn = (turns([1.8], 0) @ turns([angle], 2))[0]
            centre = [0, 0, 0.6] - 5 * turn[2]
            tables.append(camera_table(camera, turn, centre))
            seen = (points - centre) @ turn.T
            dots = FOCAL_PX * seen[..., :2] / seen[..., 2:] + [WIDTH / 2, HEIGHT / 2]
            rows += [f"{frame},cam{camera + 1},{x:.2f},{y:.2f}\n"
                     for frame, image in enumerate(dots) for x, y in image]
        (self.folder / "cameras.toml").write_text("\n".join(tables))
        (self.folder / "dots.csv").write_text("".join(rows))

        for key, points in (("", 22), ("drop_still = false", 23), ("drop_still = true", 21)):
            found = self.solve(FILMED + f'name = "take"\n{key}\n')
            self.assertEqual(np.median(np.isfinite(found.positions[..., 0]).sum(1)), points, key)
            self.assertEqual("drop_still" in str(self.item["warnings"]), key == "")

    def test_converts_tracks_between_formats_units_and_axes(self):
        self.solve(TAKE + 'rate = 100\nformats = ["csv", "c3d", "trc"]\noutput_units = "mm"\n')
        for kind in ("c3d", "trc"):
            (self.folder / f"out/take.{kind}").rename(self.folder / f"in.{kind}")
        turned = Trial.read(self.folder / "take.csv").positions[..., [0, 2, 1]] * [1, 1, -1]
        for kind in ("c3d", "trc"):
            found = self.solve(f'[[take]]\nname = "take"\ntracks = "in.{kind}"\n'
                               'formats = ["csv", "trc"]\naxes = ["X", "Z", "-Y"]\n')
            np.testing.assert_allclose(found.positions, turned, atol=1e-6)


@unittest.skipUnless(DATA.exists(), "the public data is absent")
class Filmed(Jobs):
    def label(self, filmed, other):
        truth = convert(RECTO, self.folder, DATA / "mocap/labelled-trials" / filmed)
        film(truth, self.folder)
        take = FILMED + f'label_from = "{DATA / "mocap/labelled-trials" / other}"\n'
        self.assertGreater(self.check(Trial.read(run(RECTO, self.folder, take)), truth).solved, 85)

    def test_lying_down(self):
        self.label("KneeltoProne01.c3d", "PronetoRun01.c3d")

    def test_running_off(self):
        self.label("PronetoRun01.c3d", "KneeltoProne01.c3d")


if __name__ == "__main__":
    unittest.main()
