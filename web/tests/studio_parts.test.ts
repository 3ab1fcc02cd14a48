// The studio's arithmetic and its edits of TOML, against closed forms and written-out results.
import assert from "node:assert/strict";
import { test } from "node:test";
import { suggestCheckPoints } from "../studio/marking/check_points";
import { targetCentre } from "../studio/marking/target_centre";
import { type Convention, inConvention, pictureFrom } from "../studio/pixels";
import { findPlanes } from "../studio/planes";
import { withValue } from "../studio/toml_edit";
import type { Vec2, Vec3 } from "../studio/types";
import { distance } from "../studio/vectors";

test("a change of the job leaves every other character", () => {
  const job =
    '# A job\r\nunits = "m"  # metres\r\n\r\n[[surface]]  # first\r\nname = "a"\r\n\r\n[[surface]]\r\nname = "b"\r\n';
  const cases: [Parameters<typeof withValue>[1], Parameters<typeof withValue>[2], string][] = [
    [["units"], "mm", job.replace('"m"', '"mm"')],
    [["surface", 0, "mosaic"], true, job.replace('"a"', '"a"\r\nmosaic = true')],
    [
      ["surface", 0, "hole", 0],
      { perimeter: ["1"] },
      job.replace('"a"', '"a"\r\n\r\n[[surface.hole]]\r\nperimeter = ["1"]'),
    ],
    [["surface", 0], undefined, job.replace('[[surface]]  # first\r\nname = "a"', "# first")],
    [["control", "marks"], 'a"\n[x]', `${job}\r\n[control]\r\nmarks = "a\\"\\n[x]"\r\n`],
  ];
  for (const [path, value, expected] of cases) assert.equal(withValue(job, path, value), expected);
  assert.equal(
    withValue("control = { points = 'p' } # inline\n", ["control", "marks"], "m"),
    'control = { points = "p", marks = "m" } # inline\n',
  );
});

test("a place on the screen is written in each convention, and read back", () => {
  // By the EXIF standard's table: the stored pixel that is shown second in the first row.
  const stored: Vec2[] = [
    [1, 0],
    [28, 0],
    [28, 19],
    [1, 19],
    [0, 1],
    [0, 18],
    [29, 18],
    [29, 1],
  ];
  for (const [i, [x, y]] of stored.entries()) {
    const frame = { width: 30, height: 20, orientation: i + 1 };
    const cases: [Convention, Vec2][] = [
      [{ origin: "centre", grid: "stored" }, [x, y]],
      [{ origin: "corner", grid: "stored" }, [x + 0.5, y + 0.5]],
      [{ origin: "centre", grid: "upright" }, [1, 0]],
      [{ origin: "corner", grid: "upright" }, [1.5, 0.5]],
    ];
    for (const [convention, written] of cases) {
      assert.deepEqual(inConvention(convention, frame, [1.5, 0.5]), written);
      assert.deepEqual(pictureFrom(convention, frame, written), [1.5, 0.5]);
    }
  }
});

test("the walls of a corner are found, and share its edge", () => {
  const wall = (name: string, place: (along: number, height: number) => Vec3, alongs: number[]) =>
    alongs.flatMap((along) =>
      [0, 1.7, 4].map((height) => ({
        id: `${name}${along}/${height}`,
        position: place(along, height),
      })),
    );
  const edge = wall("edge", (_, z) => [431_010, 5_412_000, z], [0]);
  const south = wall(
    "s",
    (x, z) => [431_000 + x, 5_412_000 + 0.004 * Math.sin(x * z), z],
    [0, 2, 4, 6, 8],
  );
  const east = wall("e", (y, z) => [431_010, 5_412_000 + y, z], [2, 4, 7]);
  const station = { id: "station", position: [431_013, 5_411_994, 0.9] as Vec3 };

  assert.deepEqual(findPlanes([...edge, ...south, ...east, station], [0, 0, 1]), [
    { name: "wall-1", ids: [...edge, ...south].map(({ id }) => id) },
    { name: "wall-2", ids: [...edge, ...east].map(({ id }) => id) },
  ]);
});

test("a cloud of points holds no plane", () => {
  const noise = (i: number): number => (Math.sin(i * 12.9898) * 43_758.5453) % 1;
  const cloud = Array.from({ length: 300 }, (_, i) => ({
    id: `${i}`,
    position: [noise(3 * i), noise(3 * i + 1), noise(3 * i + 2)] as Vec3,
  }));
  assert.deepEqual(findPlanes(cloud, [0, 0, 1]), []);
});

test("check points lie inside the control", () => {
  const places: Vec2[] = [
    [0, 0],
    [9, 0],
    [9, 9],
    [3, 4],
    [0, 9],
    [5, -1],
    [6, 5],
    [5, 10],
  ];
  const marks = places.map((at, i) => ({ id: `${i}`, at }));
  assert.deepEqual(suggestCheckPoints(marks), ["3", "6"]);
  assert.deepEqual(suggestCheckPoints(marks.slice(0, 5)), []);
});

test("a click snaps to the centre of a slanted target, and not to a line or an edge", () => {
  const [side, centre] = [100, [57.3, 44.85] as Vec2];
  const centreOf = (isWhite: (u: number, v: number) => boolean): Vec2 | undefined => {
    const levels = new Float32Array(side * side);
    for (let y = 1 / 16; y < side; y += 1 / 8) {
      for (let x = 1 / 16; x < side; x += 1 / 8) {
        const [dx, dy] = [x - centre[0], y - centre[1]];
        const [u, v] = [1.3 * dx + 0.5 * dy, dy - 0.2 * dx];
        const level = Math.hypot(u, v) > 14 ? x + y : isWhite(u, v) ? 230 : 30;
        const i = side * Math.floor(y) + Math.floor(x);
        levels[i] = (levels[i] ?? 0) + level / 64;
      }
    }
    return targetCentre({ side, levels }, 20);
  };
  const targets: Parameters<typeof centreOf>[0][] = [
    (u, v) => u * v > 0,
    (u, v) => Math.hypot(u, v) < 6,
    (u, v) => Math.min(Math.abs(u), Math.abs(v)) < 1,
  ];
  for (const target of targets)
    assert.ok(distance(centreOf(target) ?? [0, 0], centre) < 0.1, `${target}`);
  assert.equal(
    centreOf((u) => u > 0),
    undefined,
  );
  const stripe = Float32Array.from({ length: side * side }, (_, i) => (i % side === 52 ? 230 : 30));
  assert.equal(targetCentre({ side, levels: stripe }, 20), undefined);
});
