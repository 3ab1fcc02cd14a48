"""Measures sheets with poppler, against the survey of the generated facade."""

import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, PngImagePlugin

RECTO = Path(os.environ["RECTO"])
CONFIGS = Path(__file__).resolve().parents[2] / "configs"
FACADE = CONFIGS / "facade"
JOB = """units = "{units}"
up = {up}
[photos]
files = "{photos}"
[control]
points = "points.csv"
marks = "marks.csv"
groups = "groups.csv"
[[surface]]
name = "front"
group = "front"
pixel_size = {pixel}
perimeter = ["P1", "P2", "P3", "P4", "P5", "P6", "P7"]
"""
PX_PER_MM = 8
MM_PER_POINT = 25.4 / 72


def on_wall():
    """The survey, as metres along the wall from its left end and above its foot."""
    with open(FACADE / "points.csv") as file:
        world = {row["id"]: np.array([float(row[axis]) for axis in "XYZ"])
                 for row in csv.DictReader(file)}
    offsets = {name: point - world["P1"] for name, point in world.items()}
    return {name: np.array([np.hypot(x, y), z]) for name, (x, y, z) in offsets.items()}


WALL = on_wall()
TARGETS = {name: place for name, place in WALL.items() if name.startswith("T")}


def tool(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def sheet(name, keys=""):
    return f'[[sheet]]\nname = "{name}"\n{keys}\n'


def geometry(kind, line):
    forms = {"Point": line[0], "LineString": line, "Polygon": [line + line[:1]]}
    return {"type": kind, "coordinates": forms[kind]}


def example(name, pixel_size, end):
    """A generated job, coarser and only as far as the text `end`."""
    text = (CONFIGS / f"{name}.toml").read_text().replace(f'"{name}/out"', '"out"')
    text = re.sub(r"pixel_size = [\d.]+", f"pixel_size = {pixel_size}", text[:text.index(end)])
    return text.replace(f'"{name}/', f'"{CONFIGS}/{name}/')


class Job:
    """The facade's photos, with a survey that puts the wall along `right` and `up`."""

    def __init__(self, folder, right=(0.6, 0.8, 0), up=(0, 0, 1), units="m", per_metre=1,
                 origin=(431250, 5412300, 212)):
        self.folder, self.out = Path(folder), Path(folder) / "out"
        self.axes = per_metre * np.array([right, up]).T
        self.origin = np.array(origin)
        self.settings = {"units": units, "up": [0, 0, 1], "pixel": 0.008 * per_metre,
                         "photos": FACADE / "photos/from-front.jpg"}
        for table in ("marks.csv", "groups.csv"):
            shutil.copy(FACADE / table, folder)
        self.keep_marks(lambda line: "from-front" in line)
        rows = [",".join([name, *map(str, self.world(place))]) for name, place in WALL.items()]
        (self.folder / "points.csv").write_text("\n".join(["id,X,Y,Z", *rows]))

    def keep_marks(self, is_kept):
        head, *lines = (self.folder / "marks.csv").read_text().splitlines()
        (self.folder / "marks.csv").write_text("\n".join([head, *filter(is_kept, lines)]))

    def world(self, place):
        return self.origin + self.axes @ place

    def run(self, tables, *flags):
        return self.run_text(JOB.format(**self.settings) + tables, *flags)

    def run_text(self, text, *flags):
        (self.folder / "job.toml").write_text(text)
        done = subprocess.run([RECTO, "run", self.folder / "job.toml", "--device", "cpu", *flags],
                              capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def item(self, name):
        items = json.loads((self.out / "report.json").read_text())["items"]
        return next(item for item in items if item["name"] == name)

    def pdf(self, name):
        return self.out / f"{name}.pdf"

    def text(self, name, page=1):
        return " ".join(tool("pdftotext", "-raw", "-f", str(page), "-l", str(page),
                             self.pdf(name), "-").split())

    def words(self, name):
        """Each word of the first page, with its left, top, right and bottom in millimetres."""
        tree = ElementTree.fromstring(tool("pdftotext", "-bbox", "-l", "1", self.pdf(name), "-"))
        return [(word.text, MM_PER_POINT * np.array(
            [float(word.get(key)) for key in ("xMin", "yMin", "xMax", "yMax")]))
            for word in tree.iterfind(".//{*}word")]

    def render(self, name, page=1, px_per_mm=PX_PER_MM, *flags):
        tool("pdftoppm", "-r", str(25.4 * px_per_mm), "-f", str(page), "-singlefile", *flags,
             self.pdf(name), self.folder / "page")
        return np.asarray(Image.open(self.folder / "page.ppm"))

    def near(self, name, place, page=1):
        """Where the report says that a place on the wall is, in millimetres. None off the page."""
        item = self.item(name)
        element = json.loads((self.out / self.item(item["image"])["outputs"][1]).read_text())
        steps = np.array([element["x_step"], element["y_step"]]).T
        px = np.linalg.pinv(steps) @ (self.world(place) - element["origin"])
        shown = item["pages"][page - 1]
        first, last = np.reshape(shown["bounds_px"], (2, 2))
        if (px < first + 15).any() or (px > last - 15).any():
            return None
        return shown["corner_mm"] + (px - first) * 8 / item["scale"]

    def targets(self, name, page=1):
        """Those that the page shows, as they are measured on it, in millimetres."""
        scale, shown = self.item(name)["scale"], self.item(name)["pages"][page - 1]
        # Poppler stretches an image to whole pixels, so the drawing is rendered finely.
        px_per_mm = scale // 2
        corner = np.round(px_per_mm * np.array(shown["corner_mm"])).astype(int)
        size = np.diff(np.reshape(shown["bounds_px"], (2, 2)), axis=0)[0] * 8 / scale * px_per_mm
        crop = [text for flag, px in zip("xyWH", (*corner, *size))
                for text in (f"-{flag}", f"{px:.0f}")]
        grey = self.render(name, page, px_per_mm, *crop)[:, :, 1]
        starts = {target: self.near(name, place, page) for target, place in TARGETS.items()}
        return {target: (corner + saddle(grey, start * px_per_mm - corner - 0.5)) / px_per_mm
                for target, start in starts.items() if start is not None}


def saddle(grey, start):
    """The point about which a target's four fields are most nearly symmetric."""
    x, y = np.round(start).astype(int)
    half = 25  # Of 2 mm on the wall, where a target's radius is 110.

    def asymmetry(dx, dy):
        patch = grey[y + dy - half:y + dy + half + 1, x + dx - half:x + dx + half + 1] / 255
        return np.square(patch - patch[::-1, ::-1]).mean() / patch.var()

    shifts = range(-6, 7)
    dx, dy = min(((dx, dy) for dx in shifts for dy in shifts), key=lambda at: asymmetry(*at))
    assert asymmetry(dx, dy) < 0.5, "there is no target"

    def vertex(before, at, after):
        return (before - after) / (2 * (before - 2 * at + after))

    return np.array([x + dx + vertex(*(asymmetry(dx + i, dy) for i in (-1, 0, 1))),
                     y + dy + vertex(*(asymmetry(dx, dy + i) for i in (-1, 0, 1)))]) + 0.5


def paper_from_wall(found):
    """The affine map that fits the measured targets, in millimetres for each metre."""
    wall = np.array([[*TARGETS[name], 1] for name in found])
    return np.linalg.lstsq(wall, np.array(list(found.values())), rcond=None)[0].T


class SheetTest(unittest.TestCase):
    def job(self, **placing):
        return Job(self.enterContext(tempfile.TemporaryDirectory()), **placing)

    def succeed(self, job, tables, *flags):
        status, said = job.run(tables, *flags)
        self.assertEqual(status, 0, said)

    def true_to_scale(self, job, name):
        found = job.targets(name)
        self.assertEqual(len(found), len(TARGETS))
        fit = paper_from_wall(found)
        metre = np.linalg.norm(fit[:, :2], axis=0)
        print(f"{name}: a metre is {metre[0]:.3f} mm across and {metre[1]:.3f} mm up")
        # The photo's own fit is good to about 2 mm in 5 m.
        np.testing.assert_allclose(metre, 20, atol=0.02)
        self.assertAlmostEqual(fit[:, 0] @ fit[:, 1] / 400, 0, delta=1e-3)
        self.assertLess(np.linalg.det(fit[:, :2]), 0, "it is mirrored")
        return fit

    def grid_is_true(self, job, name, fit, axes, delta):
        """`axes` gives the survey's axis for each letter of the labels."""
        wall_from_paper = np.linalg.inv(np.vstack([fit, [0, 0, 1]]))[:2]
        page = job.item(name)["pages"][0]
        first = np.array(page["corner_mm"])
        last = first + np.diff(np.reshape(page["bounds_px"], (2, 2)), axis=0)[0] * 8 / 50
        words, labelled = job.words(name), dict.fromkeys(axes, 0)
        for (letter, start), (number, end) in zip(words, words[1:]):
            if letter in axes and re.fullmatch(r"\d{3,}", number):
                corners = np.reshape([start, end], (4, 2))
                tick = np.clip((corners.min(axis=0) + corners.max(axis=0)) / 2, first, last)
                world = job.world(wall_from_paper @ [*tick, 1])
                self.assertAlmostEqual(world[axes[letter]], float(number), delta=delta)
                labelled[letter] += 1
        self.assertGreater(min(labelled.values()), 5)

    def test_an_elevation_is_true_to_scale_and_to_its_labels_also_if_it_leans(self):
        for name, lean in (("upright", 0), ("leaning", 0.35)):
            job = self.job(up=(-0.8 * np.sin(lean), 0.6 * np.sin(lean), np.cos(lean)))
            self.succeed(job, sheet(name, 'image = "front"\nscale = "1:50"\npaper = "a3"'))
            self.assertRegex(tool("pdfinfo", job.pdf(name)), r"1190\.55 x 841\.89 pts")
            fit = self.true_to_scale(job, name)
            words = job.words(name)
            for along in range(1, 9):
                middles = [(box[0] + box[2]) / 2 for text, box in words if text == str(along)]
                self.assertLess(np.abs(middles - fit[0] @ [along, 0, 1]).min(), 0.15)
            for height in range(1, 6):
                # A height stands on a triangle of 1.6 mm, whose tip is on its level.
                foot = next(box[3] for text, box in words if text == f"+{212 + height}.00")
                level = fit[1] @ [0, height / np.cos(lean), 1]
                self.assertAlmostEqual(foot + 1.6, level, delta=0.2)
            bar = [(box[0] + box[2]) / 2 for _, box in words if 279 < box[1] < 284 and box[0] < 130]
            np.testing.assert_allclose(np.diff(bar[:6]), 20, atol=0.05)

            text = job.text(name)
            ends = re.findall(r"end, at [\d.]+: X ([\d.]+), Y ([\d.]+)", text)
            surveyed = [job.world(WALL[end])[:2] for end in ("P1", "P2")]
            np.testing.assert_allclose(np.array(ends, dtype=float), surveyed, atol=0.03)
            item = job.item(name)
            self.assertEqual(item["error_units"], job.item(item["image"])["error_units"])
            self.assertIn(f"Stated error {1000 * item['error_units']:.2g} mm", text)
            self.assertEqual((item["warnings"], "CAUTION" in text), ([], False))

    def test_a_sloping_plan_in_feet_has_its_grid_and_north_turned(self):
        slope, turn = 0.2, 0.5
        job = self.job(right=(np.cos(turn), np.sin(turn), 0), units="ft", per_metre=1 / 0.3048,
                       up=np.array([-np.sin(turn), np.cos(turn), np.tan(slope)]) * np.cos(slope))
        self.succeed(job, sheet("plan", 'scale = 50\npaper = "tabloid"'))
        fit, words = self.true_to_scale(job, "plan"), job.words("plan")
        self.grid_is_true(job, "plan", fit, {"E": 0, "N": 1}, 0.04)

        # The letter stands at the arrow's tip, 6.67 mm from its middle in the caption's corner.
        box = max((box for text, box in words if text == "N"), key=lambda box: box[1])
        north = fit[:, :2] @ np.linalg.solve(job.axes[:2], [0, 1])
        np.testing.assert_allclose((box[:2] + box[2:]) / 2 - 6.67 * north / np.linalg.norm(north),
                                   [431.8 - 102, 279.4 - 21], atol=0.3)

    def test_a_ceiling_is_not_mirrored_and_a_plan_may_have_y_up(self):
        for name, right, top, up, axes in (
                ("Plan, seen from below", (-1, 0, 0), (0, 1, 0), [0, 0, 1], {"E": 0, "N": 1}),
                ("Plan", (1, 0, 0), (0, 0, -1), [0, 1, 0], {"X": 0, "Z": 2})):
            job = self.job(right=right, up=top)
            job.settings["up"] = up
            self.succeed(job, sheet("plan", "scale = 50"))
            self.grid_is_true(job, "plan", self.true_to_scale(job, "plan"), axes, 0.012)
            self.assertIn(f"{name}, 1:50", job.text("plan"))
            self.assertEqual("grid north" in job.text("plan"), "N" in axes)

    def test_a_wall_without_a_survey_in_space_is_no_plan(self):
        job = self.job()
        tape = f"""[photos]
files = "{job.settings['photos']}"
[control]
marks = "marks.csv"
line = [{{direction = "horizontal", points = ["T01", "T05"]}},
        {{direction = "horizontal", points = ["T13", "T16"]}},
        {{direction = "vertical", points = ["T01", "T13"]}},
        {{direction = "vertical", points = ["T08", "T17"]}}]
distance = [{{points = ["T01", "T05"], length = 8.4}}, {{points = ["T01", "T13"], length = 3.95}}]
[[sheet]]
"""
        self.assertEqual(job.run_text(tape)[0], 0)
        self.assertRegex(job.text("sheet"), r"\+4\.00 .*Elevation, 1:50 .*with no datum")
        self.assertNotIn("north", job.text("sheet"))
        # The sheet fails with its photo, and does not hide the reason.
        job.keep_marks(lambda line: "T05" not in line)
        self.assertRegex(job.run_text(tape)[1],
                         r"Mark two vertical(.|\n)*sheet.* cannot be drawn")

        job = self.job(right=(1, 0, 0), up=(0, 1, 0), origin=(0, 0, 0))
        self.succeed(job, "[[sheet]]\n")
        self.assertRegex(job.text("sheet"), "Rectified image, 1:50 .*X and Y in the plane")

    def test_figures_on_a_view_say_what_they_are(self):
        job = self.job(right=(1, 0, 0))

        def feature(kind, corners, of_class=""):
            line = [(job.origin + corner).tolist() for corner in corners]
            return {"type": "Feature", "properties": {"class": of_class, "image": "south"},
                    "geometry": geometry(kind, line)}

        # The pier stands 2 m before the wall, from 2.5 to 3 m along. The wall is 4 m high.
        features = [feature("LineString", [(1.75, 0, 1), (2.75, -2, 1)]),
                    feature("Point", [(7, 0, 1)]), feature("Point", [(1, 0, 4.5)]),
                    feature("Polygon", [(2, 0, 1.5), (4, 0, 1.5), (4, 0, 2), (2, 0, 2)], "Loss"),
                    feature("Polygon", [(5, 0, 3.5), (6, 0, 3.5), (6, 0, 4.5)], "Loss")]
        (job.folder / "mapping.geojson").write_text(json.dumps({"features": features}))
        status, said = job.run_text(example("mesh", 0.04, "[[layer]]") + """[mapping]
[[view]]
name = "south"
direction = [0, 1, 0]
bounds = [431250, 5412298, 212, 431258, 5412305, 218]
[[sheet]]
scale = 50
""")
        self.assertEqual(status, 0, said)
        text = job.text("sheet")
        for wanted in (r"2 areas: 1\.50 ± \S+ m² in projection 1 across a step in depth 1 partly",
                       r"Distance 1 2\.236 ± \S+ m in space 1\.000 m in projection across a step",
                       r"Point 2 X 431257\.000, Y 5412300\.000, Z 213\.000",
                       "Point 3 nothing is shown", "the survey's X and heights"):
            self.assertRegex(text, wanted)
        words = dict(job.words("sheet"))
        np.testing.assert_allclose([words["431256"][0] - words["431251"][0],
                                    words["+212.00"][1] - words["+215.00"][1]], [100, 60], atol=0.3)

    def test_a_cone_is_true_in_a_fan_and_stretched_in_a_rectangle(self):
        job = self.job()
        cone = example("column", 0.02, '[[surface.outline]]\nphoto = "west')
        cone = re.sub(r"(?s)\[control\].*(?=\[\[surface\]\])", "", cone)
        cone = cone.replace('"cylinder"', '"cone"').replace("radius = 0.45", "radii = [0.45, 0.3]")
        job.run_text(cone + '[[view]]\nname = "fan"\nkind = "unrolled"\nlayout = "fan"\n'
                     + sheet("a", 'image = "fan"') + sheet("b", 'image = "shaft"'))
        self.assertRegex(job.text("a"), r"Unrolled surface.* heights from about 0\.0\d to 2\.[34]")
        self.assertNotIn("stretched", job.text("a"))
        self.assertIn("+2.00", job.text("b"))
        stretch = re.search(r"up to (\S+) times too long", job.text("b"))[1]
        self.assertAlmostEqual(float(stretch), 0.45 / 0.3, delta=0.04)

    def test_what_does_not_fit_is_split_over_pages_that_overlap(self):
        job = self.job()
        self.succeed(job, sheet("split", 'scale = 15\npaper = "A4"\norientation = "landscape"'))
        pages = job.item("split")["pages"]
        self.assertRegex(tool("pdfinfo", job.pdf("split")), rf"Pages: +{len(pages)}\n")
        number_at = {(page["row"], page["column"]): i + 1 for i, page in enumerate(pages)}
        self.assertNotIn((1, pages[-1]["column"]), number_at, "there is only sky above the annexe")
        for (row, column), number in number_at.items():
            text = job.text("split", number)
            self.assertIn(f"{number} of {len(pages)}", text)
            beside = [(row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)]
            self.assertCountEqual(map(int, re.findall(r"Continued on sheet (\d+)", text)),
                                  [number_at[place] for place in beside if place in number_at])
            self.assertIn("finer than the resolution supports", text)

        # Two neighbours print the same in the 20 mm that they share.
        left, right = (number_at[pages[-1]["row"], column] for column in (1, 2))
        x, y = np.round(4 * np.array(pages[0]["corner_mm"])).astype(int)
        width = round(4 * np.diff(pages[0]["bounds_px"][::2])[0] * 8 / 15)
        strips = [job.render("split", page, 4)[y + 8:y + 300, start + 4:start + 76].ravel()
                  for page, start in ((left, x + width - 80), (right, x))]
        self.assertGreater(np.corrcoef(strips)[0, 1], 0.85)
        for page in (left, right):
            found = job.targets("split", page)
            self.assertTrue(found)
            for name, place in found.items():
                np.testing.assert_allclose(place, job.near("split", TARGETS[name], page), atol=0.4)

    def test_the_mapping_and_any_text_are_searchable_and_the_bytes_repeat(self):
        job = self.job()

        def feature(kind, corners, name, of_class=""):
            line = [job.world(corner).tolist() for corner in corners]
            return {"type": "Feature", "properties": {"name": name, "class": of_class},
                    "geometry": geometry(kind, line)}

        def map_on_wall(features):
            (job.folder / "mapping.geojson").write_text(json.dumps({
                "type": "FeatureCollection", "features": features,
                "classes": [{"name": "Damp <b>", "colour": "#0000ff"}]}))

        features = [feature("Polygon", [(6, 0.5), (8, 0.5), (8, 2), (6, 2)], "D1", "Damp <b>"),
                    feature("LineString", [(1, 0.8), (4, 4.8)], "Diagonal")]
        map_on_wall(features)
        texts = {"project": "Храм (Ναός \\ 寺院", "client": "=cmd() & <i>fi->x</i>",
                 "title": "West) front", "author": "Zoë 😀 हिन्दी", "credit": "مسجد السلام שלום"}
        tables = "[mapping]\n" + sheet("mapped", "scale = 50\ndate = 2024-05-17\nnumber = 104")
        for key, text in texts.items():
            tables += f"{key} = {json.dumps(text, ensure_ascii=False)}\n"
        self.succeed(job, tables)
        text = " ".join(tool("pdftotext", job.pdf("mapped"), "-").split())
        for wanted in (*texts.values(), "2024-05-17", "104", "Damp <b>", "1 area: 3.0", "D1",
                       "Diagonal 5.000 m"):
            self.assertIn(wanted, text)
        self.assertEqual(job.item("mapped")["warnings"], [])
        self.assertRegex(tool("pdfinfo", job.pdf("mapped")), r"Title: +West\) front")
        self.assertNotIn("Date", tool("pdfinfo", job.pdf("mapped")))
        for font in tool("pdffonts", job.pdf("mapped")).splitlines()[2:]:
            self.assertRegex(font, "yes +yes +yes")
        tool("qpdf", "--check", job.pdf("mapped"))
        self.assertIn('"/PrintScaling": "/None"', tool("qpdf", "--json", job.pdf("mapped")))
        x, y = (job.near("mapped", (7.7, 0.5)) * 20).astype(int)
        np.testing.assert_allclose(job.render("mapped", px_per_mm=20)[y, x], [0, 0, 255], atol=10)

        before = job.pdf("mapped").read_bytes()
        self.succeed(job, tables, "--force", "--threads", "1")
        self.assertEqual(job.pdf("mapped").read_bytes(), before)

        # More classes than the panel holds, and a title that no box does.
        map_on_wall([feature("Point", [(0.1 * i, 1)], "", f"class-{i}.") for i in range(1, 81)])
        self.succeed(job, tables.replace("West) front", "endless " * 2000))
        item = job.item("mapped")
        self.assertEqual(job.item(item["image"])["status"], "skipped")
        self.assertRegex(item["warnings"][0], 'no room for all of "endless')
        legend = "".join(job.text("mapped", page + 1) for page in range(1 + item["legend_pages"]))
        self.assertEqual(re.findall(r"class-(\d+)\.", legend).count("80"), 1)
        self.assertEqual(len(re.findall(r"class-\d+\.", legend)), 80)

    def test_linear_16_bit_grey_is_printed_in_srgb_on_white(self):
        job = self.job()
        linear = PngImagePlugin.PngInfo()
        linear.add(b"gAMA", (100_000).to_bytes(4, "big"))
        linear.add_text("Copyright", "Archive of the Diocese")
        job.settings["photos"] = job.folder / "from-front.png"
        Image.fromarray(np.full((1000, 1500), 14146, np.uint16)).save(job.settings["photos"],
                                                                      pnginfo=linear)
        marks = job.folder / "marks.csv"
        marks.write_text(marks.read_text().replace(".jpg", ".png"))
        self.succeed(job, sheet("grey", "scale = 200\ndpi = 150"))
        page = job.render("grey")
        # By IEC 61966-2-1, 21.6% of white is 128. The second place is above the annexe's roof.
        for place, level in (((2.5, 2.5), 128), ((7.5, 4.5), 255)):
            x, y = (job.near("grey", place) * PX_PER_MM).astype(int)
            np.testing.assert_allclose(page[y, x], level, atol=2)
        self.assertEqual(job.item("grey")["dpi"], 159)  # A quarter of 635.
        self.assertIn("Archive of the Diocese", job.text("grey"))

    def test_an_image_that_nothing_tests_says_so(self):
        job = self.job()
        job.keep_marks(lambda line: line.split(",")[1] in ("T01", "T05", "T13", "T11"))
        self.succeed(job, "[[sheet]]\n")
        self.assertRegex(job.text("sheet"), "CAUTION Unchecked.* warning")
        self.assertRegex(job.item("sheet")["summary"], "^unchecked, 1:50 on A3")

    def test_bad_keys_are_refused_with_their_line_and_a_remedy(self):
        job = self.job()
        for keys, remedy in (('image = "frnt"', 'Did you mean "front"'),
                             ('paper = "B7"', "ARCH D"),
                             ('paper = "50 x 50"', "270 × 200"),
                             ('scale = "1:1.000"', "thousands"),
                             ('scale = 0.02\npaper = "A4"', "pages.*\n.*scale = 100 "),
                             ("grid = 0.001", "grid = 1")):
            status, said = job.run(sheet("bad", keys))
            self.assertNotEqual(status, 0)
            self.assertRegex(said, rf"job.toml:16: (.|\n)*{remedy}")
            self.assertFalse(job.pdf("bad").exists())
        job.settings["units"] = "units"
        self.assertIn("without a true unit", job.run(sheet("bad"))[1])

    def test_other_jobs_start_without_cairo(self):
        self.assertNotRegex(tool("ldd", RECTO), "cairo|pango|fontconfig")


if __name__ == "__main__":
    unittest.main()
