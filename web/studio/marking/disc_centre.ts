// Finds the centre of a plain disc from a place anywhere on it, however large it is. A disc is an
// ellipse from every side, and the pixels of nearly one grey around the place must fill one.
import type { Vec2 } from "../types";
import type { Patch } from "./target_centre";

// In grey levels. The small ones stop short of the rim's middle, and the large ones leak.
const tolerances = [12, 20, 32, 48, 64, 96, 128];
const smallestRadius = 3;
const leastAxisRatio = 0.2;
const mostWaviness = 0.025; // Of the radius, RMS. A hexagon has 0.04.
const pixelWaviness = 0.3; // What whole pixels add, in pixels.

/** The first and last column in each row of the region. Nothing if it runs out of the patch. */
function regionAround({ side, levels }: Patch, seed: number, tolerance: number) {
  const rows = new Map<number, Vec2>();
  const isSeen = new Uint8Array(levels.length);
  const level = levels[seed] ?? 0;
  const waiting = [seed];
  for (let i = waiting.pop(); i !== undefined; i = waiting.pop()) {
    if (isSeen[i] || Math.abs((levels[i] ?? 0) - level) > tolerance) continue;
    isSeen[i] = 1;
    const [x, y] = [i % side, Math.floor(i / side)];
    if (x === 0 || y === 0 || x === side - 1 || y === side - 1) return undefined;
    const row = rows.get(y) ?? [x, x];
    row[0] = Math.min(row[0], x);
    row[1] = Math.max(row[1], x);
    rows.set(y, row);
    waiting.push(i - side, i + side, i - 1, i + 1);
  }
  return rows;
}

// Whole rows count, so that a number or a dot on the disc does not.
function centreOfEllipse(rows: Map<number, Vec2>): Vec2 | undefined {
  const runs = [...rows].map(([y, [first, last]]) => ({
    x: (first + last + 1) / 2,
    y: y + 0.5,
    width: last + 1 - first,
  }));
  type Run = (typeof runs)[number];
  const area = runs.reduce((sum, { width }) => sum + width, 0);
  const mean = (term: (run: Run) => number): number =>
    runs.reduce((sum, run) => sum + run.width * term(run), 0) / area;
  const [cx, cy] = [mean(({ x }) => x), mean(({ y }) => y)];
  const xx = mean(({ x, width }) => (x - cx) ** 2 + width ** 2 / 12);
  const [xy, yy] = [mean(({ x, y }) => (x - cx) * (y - cy)), mean(({ y }) => (y - cy) ** 2)];
  const spread = Math.hypot((xx - yy) / 2, xy);
  const [minor = 0, major = 0] = [-spread, spread].map((s) => 2 * Math.sqrt((xx + yy) / 2 + s));
  if (!(minor >= smallestRadius && minor >= leastAxisRatio * major)) return undefined;
  // The rim of a filled ellipse lies two standard deviations from its centre.
  const offRim = (dx: number, dy: number): number =>
    Math.sqrt((yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / (xx * yy - xy * xy)) / 2 - 1;
  const misses = runs.flatMap(({ x, y, width }) =>
    [-width / 2, width / 2].map((half) => offRim(x + half - cx, y - cy)),
  );
  const waviness = Math.hypot(...misses) / Math.sqrt(misses.length);
  return waviness <= Math.hypot(mostWaviness, pixelWaviness / minor) ? [cx, cy] : undefined;
}

/** Of the disc on which `at` lies. Both are from the patch's corner. */
export function discCentre(patch: Patch, at: Vec2): Vec2 | undefined {
  const seed = Math.floor(at[1]) * patch.side + Math.floor(at[0]);
  const centres: Vec2[] = [];
  for (const tolerance of tolerances) {
    const rows = regionAround(patch, seed, tolerance);
    if (!rows) break;
    const centre = centreOfEllipse(rows);
    if (centre) centres.push(centre);
  }
  // A stain may be round at one tolerance, but only a sharp rim is at several.
  return centres.length >= 2 ? centres[Math.floor(centres.length / 2)] : undefined;
}
