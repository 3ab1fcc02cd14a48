// Finds the walls and floors in a survey, so that nobody has to sort its points by hand.
import type { Vec3 } from "./types";
import { centroid, cross, dot, minus, norm, unit } from "./vectors";

export interface FoundPlane {
  name: string;
  ids: string[];
}

type Placed = { id: string; position: Vec3 };
type Plane = { origin: Vec3; normal: Vec3 };

const thicknessShare = 0.004; // Of the survey's extent, to either side.
const fewestPoints = 6; // Fewer lie on one plane by chance.
const trials = 3000;
const mostScored = 400; // Of a large survey, a sample tells the fullest plane as well.
const uprightSine = 0.1;

function offPlane({ origin, normal }: Plane): (point: Placed) => number {
  return ({ position }) => Math.abs(dot(minus(position, origin), normal));
}

function within(plane: Plane, points: Placed[], reach: number): Placed[] {
  const off = offPlane(plane);
  return points.filter((point) => off(point) < reach);
}

function planeName(normal: Vec3, up: Vec3): string {
  const rise = Math.abs(dot(normal, up));
  return rise < uprightSine ? "wall" : rise > Math.sqrt(1 - uprightSine ** 2) ? "level" : "slope";
}

/** The plane through three of the points that has the most others near it, by RANSAC. */
function fullestPlane(
  points: Placed[],
  thickness: number,
  extent: number,
  isWanted: (normal: Vec3) => boolean,
): Plane | undefined {
  let seed = 1; // The same survey must give the same planes.
  const anyPoint = (): Vec3 => {
    seed = (seed * 48271) % 2147483647;
    return points[seed % points.length]?.position ?? [0, 0, 0];
  };
  const positions =
    points.length > mostScored
      ? Array.from({ length: mostScored }, anyPoint)
      : points.map(({ position }) => position);
  let [best, bestScore]: [Plane | undefined, number] = [undefined, 0];
  for (let trial = 0; trial < trials; trial++) {
    const origin = anyPoint();
    const spanned = cross(minus(anyPoint(), origin), minus(anyPoint(), origin));
    if (norm(spanned) <= thickness * extent) continue;
    const plane = { origin, normal: unit(spanned) };
    if (!isWanted(plane.normal)) continue;
    const level = dot(origin, plane.normal);
    let score = 0;
    for (const position of positions) {
      score += Math.max(0, 1 - Math.abs(dot(position, plane.normal) - level) / thickness);
    }
    if (score > bestScore) [best, bestScore] = [plane, score];
  }
  return best;
}

// Any slab through a cloud holds some points, but then so do the slabs beside it.
function standsOut(plane: Plane, points: Placed[], thickness: number): boolean {
  const count = (reach: number): number => within(plane, points, reach).length;
  return count(thickness) >= Math.max(fewestPoints, 0.6 * count(4 * thickness));
}

/** A point on the edge of two planes belongs to both. */
export function findPlanes(points: Placed[], up: Vec3): FoundPlane[] {
  const middle = centroid(points.map(({ position }) => position));
  const extent =
    2 * points.reduce((most, { position }) => Math.max(most, norm(minus(position, middle))), 0);
  const thickness = thicknessShare * extent;
  const planes: FoundPlane[] = [];
  let left = points;
  // Walls come first, since targets around a building often share a height.
  for (const isWanted of [(normal: Vec3) => planeName(normal, up) === "wall", () => true]) {
    const next = (): Plane | undefined => fullestPlane(left, thickness, extent, isWanted);
    for (let plane = next(); plane && standsOut(plane, left, thickness); plane = next()) {
      const own = within(plane, left, thickness);
      const offsets = own.map(offPlane(plane)).sort((a, b) => a - b);
      const reach = Math.max(
        thickness / 4,
        Math.min(4 * (offsets[own.length >> 1] ?? 0), thickness),
      );
      planes.push({
        name: `${planeName(plane.normal, up)}-${planes.length + 1}`,
        ids: within(plane, points, reach).map(({ id }) => id),
      });
      const taken = new Set(own);
      left = left.filter((point) => !taken.has(point));
    }
  }
  return planes;
}
