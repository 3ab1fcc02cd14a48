// Picking features and their corners in the picture. Nothing here gives a figure.
import type { Vec2 } from "../types";
import { between, distance, pairs } from "../vectors";
import type { Feature, Rings, Shape } from "./types";

export interface Corner {
  ring: number;
  index: number;
  at: Vec2;
}

export const leastCorners: Record<Shape, number> = { pin: 1, line: 2, area: 3 };

export function cornersOf(rings: Rings): Corner[] {
  return rings.flatMap((corners, ring) => corners.map((at, index) => ({ ring, index, at })));
}

function edgesOf(corners: Vec2[], isClosed: boolean): [Vec2, Vec2][] {
  return pairs(isClosed ? [...corners, ...corners.slice(0, 1)] : corners);
}

/** The middle of each edge that is long enough, with the place that a corner would get there. */
export function middlesOf({ rings, shape }: Feature, leastLength = 0): Corner[] {
  return rings.flatMap((corners, ring) =>
    edgesOf(corners, shape === "area").flatMap(([from, to], i) =>
      distance(from, to) < leastLength ? [] : [{ ring, index: i + 1, at: between(from, to, 0.5) }],
    ),
  );
}

/** Takes `count` corners out at a corner's place, and puts others in. */
export function spliced(
  rings: Rings,
  { ring, index }: Corner,
  count: number,
  ...added: Vec2[]
): Rings {
  return rings.with(ring, rings[ring]?.toSpliced(index, count, ...added) ?? []);
}

export function shifted(rings: Rings, [right, down]: Vec2): Rings {
  return rings.map((corners) => corners.map(([x, y]) => [x + right, y + down]));
}

/** Twice its area, with the sign of its sense. */
function turnOf(corners: Vec2[]): number {
  return edgesOf(corners, true).reduce((sum, [a, b]) => sum + a[0] * b[1] - a[1] * b[0], 0);
}

function encloses(corners: Vec2[], [x, y]: Vec2): boolean {
  const passes = ([a, b]: [Vec2, Vec2]): boolean =>
    a[1] > y !== b[1] > y && x < between(a, b, (y - a[1]) / (b[1] - a[1]))[0];
  return edgesOf(corners, true).filter(passes).length % 2 === 1;
}

export function covers([outline = [], ...holes]: Rings, at: Vec2): boolean {
  return encloses(outline, at) && !holes.some((hole) => encloses(hole, at));
}

/** Whether each hole lies in the outline, and clear of the others. */
export function holesFit(rings: Rings): boolean {
  return rings.every((hole, i) => i === 0 || hole.every((at) => covers(rings.toSpliced(i, 1), at)));
}

const boxes = new WeakMap<Rings, [Vec2, Vec2]>();

export function boxOf(rings: Rings): [least: Vec2, most: Vec2] {
  const end = (pick: (a: number, b: number) => number, start: number): Vec2 =>
    (rings[0] ?? []).reduce((own, [x, y]) => [pick(own[0], x), pick(own[1], y)], [start, start]);
  const box = boxes.get(rings) ?? [end(Math.min, Infinity), end(Math.max, -Infinity)];
  boxes.set(rings, box);
  return box;
}

export function featuresNear(features: Feature[], [x, y]: Vec2, reach: number): Feature[] {
  return features.filter(({ rings }) => {
    const [least, most] = boxOf(rings);
    return Math.max(least[0] - x, least[1] - y, x - most[0], y - most[1]) <= reach;
  });
}

function distanceTo({ rings, shape }: Feature, at: Vec2): number {
  let least = Infinity;
  for (const [a, b] of rings.flatMap((corners) => edgesOf(corners, shape !== "line"))) {
    const along = (at[0] - a[0]) * (b[0] - a[0]) + (at[1] - a[1]) * (b[1] - a[1]);
    const share = Math.max(0, Math.min(1, along / distance(a, b) ** 2 || 0));
    least = Math.min(least, distance(at, between(a, b, share)));
  }
  return least;
}

/** What lies at a point: pins, then lines and edges by distance, then areas from the smallest. */
export function featuresAt(features: Feature[], at: Vec2, reach: number): Feature[] {
  const rankOf = (feature: Feature): number => {
    const { shape, rings } = feature;
    const off = distanceTo(feature, at);
    if (off <= reach) return shape === "pin" ? off - reach : off;
    return shape === "area" && covers(rings, at) ? reach + Math.abs(turnOf(rings[0] ?? [])) : NaN;
  };
  return featuresNear(features, at, reach)
    .map((feature) => ({ feature, rank: rankOf(feature) }))
    .filter(({ rank }) => !Number.isNaN(rank))
    .sort((a, b) => a.rank - b.rank)
    .map(({ feature }) => feature);
}

/** Where its label stands. */
export function middleOf({ label_at, rings }: Pick<Feature, "label_at" | "rings">): Vec2 {
  return label_at ?? between(...boxOf(rings), 0.5);
}
