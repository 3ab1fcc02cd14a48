// Finds the centre of a survey target near a click. Chequers, discs and crosses all look the same
// when turned by half a turn about their centre, and do so from any side.
import type { Vec2 } from "../types";
import { distance } from "../vectors";

/** A square of grey levels, row by row. */
export interface Patch {
  side: number;
  levels: Float32Array;
}

const smallestRadius = 4;
const leastContrast = 12; // Grey levels, RMS.
const mostAsymmetry = 0.04;
const leastRise = 0.15; // Along a line the asymmetry stays low, and there is no one centre.

const samples = 300;
// A sunflower's seeds cover the unit disc evenly, and favour no direction.
const disc = Array.from({ length: samples }, (_, i) =>
  polar(Math.sqrt((i + 0.5) / samples), i * 2.39996),
);
const compass = Array.from({ length: 16 }, (_, i) => polar(1, (i * Math.PI) / 8));

function polar(radius: number, angle: number): Vec2 {
  return [radius * Math.cos(angle), radius * Math.sin(angle)];
}

function levelAt({ side, levels }: Patch, x: number, y: number): number {
  const [column, row] = [Math.floor(x - 0.5), Math.floor(y - 0.5)];
  const [right, down] = [x - 0.5 - column, y - 0.5 - row];
  const inRow = (i: number): number =>
    (1 - right) * (levels[i] ?? 0) + right * (levels[i + 1] ?? 0);
  return (1 - down) * inRow(row * side + column) + down * inRow((row + 1) * side + column);
}

/** The share of the disc's variance that half a turn changes: 0 on a centre, 1 on an edge. */
function asymmetry(patch: Patch, [x, y]: Vec2, radius: number): number {
  let [sum, squares, differences] = [0, 0, 0];
  for (const [dx, dy] of disc) {
    const one = levelAt(patch, x + radius * dx, y + radius * dy);
    const opposite = levelAt(patch, x - radius * dx, y - radius * dy);
    sum += one + opposite;
    squares += one ** 2 + opposite ** 2;
    differences += (one - opposite) ** 2;
  }
  const variance = squares / (2 * samples) - (sum / (2 * samples)) ** 2;
  return variance < leastContrast ** 2 ? 1 : differences / (4 * samples * variance);
}

function around([x, y]: Vec2, step: number): Vec2[] {
  return compass.map(([dx, dy]) => [x + step * dx, y + step * dy]);
}

function centreAtRadius(
  patch: Patch,
  middle: Vec2,
  reach: number,
  radius: number,
): Vec2 | undefined {
  let best = { at: middle, cost: Infinity };
  const consider = (at: Vec2): void => {
    const cost = distance(at, middle) <= reach ? asymmetry(patch, at, radius) : Infinity;
    if (cost < best.cost) best = { at, cost };
  };
  const spacing = radius / 4;
  for (let y = -reach; y <= reach; y += spacing) {
    for (let x = -reach; x <= reach; x += spacing) consider([middle[0] + x, middle[1] + y]);
  }
  for (let step = spacing; step > 0.01; step *= 0.7) around(best.at, step).forEach(consider);
  const { at, cost } = best;
  const isClear = around(at, radius / 3).every(
    (near) => asymmetry(patch, near, radius) > cost + leastRise,
  );
  return cost < mostAsymmetry && isClear ? at : undefined;
}

/** Within `reach` of the patch's middle, from its corner. The side must exceed five times `reach`. */
export function targetCentre(patch: Patch, reach: number): Vec2 | undefined {
  const middle: Vec2 = [patch.side / 2, patch.side / 2];
  for (const share of [1, 0.5, 0.25]) {
    const centre = centreAtRadius(patch, middle, reach, Math.max(smallestRadius, share * reach));
    if (centre) return centre;
  }
  return undefined;
}
