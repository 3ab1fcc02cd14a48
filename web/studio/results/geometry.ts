// From a result's pixels to the world: coordinates, lengths and areas. Points are in the picture.
import type { Element, FlatGrid, Unrolled, Vec2, Vec3 } from "../types";
import { between, cross, distance, dot, minus, norm, pairs, plus } from "../vectors";

export interface Chart {
  /** The length of a step from one row to the next, and of one along the row at `y`. */
  rowStep: number;
  columnStep(y: number): number;
  /** `height` is along the normal, towards the viewer. */
  toWorld(at: Vec2, height?: number): Vec3;
  /** With the point's distance from the surface. */
  toPicture(position: Vec3): { at: Vec2; off: number };
}

function flatChart({ origin, x_step, y_step }: FlatGrid): Chart {
  const normal = cross(x_step, y_step);
  return {
    rowStep: norm(y_step),
    columnStep: () => norm(x_step),
    toWorld: ([x, y], height = 0) =>
      plus(plus(plus(origin, x_step, x - 0.5), y_step, y - 0.5), normal, -height / norm(normal)),
    toPicture(position) {
      const offset = minus(position, origin);
      const along = (step: Vec3): number => dot(offset, step) / dot(step, step) + 0.5;
      return {
        at: [along(x_step), along(y_step)],
        off: Math.abs(dot(offset, normal)) / norm(normal),
      };
    },
  };
}

// Rows follow the profile, with its end at the top.
function unrolledChart({ unrolled, axis, profile }: Unrolled): Chart {
  const radians = Math.PI / 180;
  const quarter = cross(axis.direction, axis.angle_zero);
  let total = 0;
  const pieces = pairs(profile).map(([from, to]) => {
    const length = distance(from, to);
    total += length;
    return { from, to, length, start: total - length };
  });
  // Columns run against the angle where the inside is shown.
  const side = Math.sign(unrolled.column_step_deg);
  const levelAt = (y: number, lift = 0): Vec2 => {
    const along = (unrolled.height - y) * unrolled.row_step;
    const piece = pieces.find(({ start, length }) => along <= start + length) ?? pieces.at(-1);
    if (!piece) return [0, 0];
    const { from, to, start, length } = piece;
    const [radius, height] = between(from, to, (along - start) / length);
    const out = (side * lift) / length;
    return [radius + out * (to[1] - from[1]), height - out * (to[0] - from[0])];
  };
  return {
    rowStep: unrolled.row_step,
    columnStep: (y) => levelAt(y)[0] * Math.abs(unrolled.column_step_deg) * radians,
    toWorld([x, y], lift = 0) {
      const [radius, height] = levelAt(y, lift);
      const angle = (unrolled.first_column_deg + (x - 0.5) * unrolled.column_step_deg) * radians;
      const onAxis = plus(axis.origin, axis.direction, height);
      return plus(
        plus(onAxis, axis.angle_zero, radius * Math.cos(angle)),
        quarter,
        radius * Math.sin(angle),
      );
    },
    toPicture(position) {
      const offset = minus(position, axis.origin);
      const [u, v] = [dot(offset, axis.angle_zero), dot(offset, quarter)];
      const level: Vec2 = [Math.hypot(u, v), dot(offset, axis.direction)];
      const perTurn = 360 / Math.abs(unrolled.column_step_deg);
      const x =
        (Math.atan2(v, u) / radians - unrolled.first_column_deg) / unrolled.column_step_deg + 0.5;
      const feet = pieces.map(({ from, to, start, length }) => {
        const reach =
          (level[0] - from[0]) * (to[0] - from[0]) + (level[1] - from[1]) * (to[1] - from[1]);
        const share = Math.max(0, Math.min(1, reach / length ** 2));
        return { along: start + share * length, off: distance(level, between(from, to, share)) };
      });
      const { along, off } = feet.reduce((best, foot) => (foot.off < best.off ? foot : best));
      return {
        at: [((x % perTurn) + perTurn) % perTurn, unrolled.height - along / unrolled.row_step],
        off,
      };
    },
  };
}

/** Nothing for the pages of a mesh. */
export function chartOf(element: Element): Chart | undefined {
  if (element.x_step) return flatChart(element as FlatGrid);
  return element.unrolled ? unrolledChart(element as Unrolled) : undefined;
}

// In short steps, since a dome's scale changes from row to row.
function sumAlong(corners: Vec2[], term: (middle: Vec2, dx: number, dy: number) => number): number {
  const steps = 64;
  let sum = 0;
  for (const [from, to] of pairs(corners)) {
    for (let i = 0; i < steps; i++) {
      sum += term(
        between(from, to, (i + 0.5) / steps),
        (to[0] - from[0]) / steps,
        (to[1] - from[1]) / steps,
      );
    }
  }
  return sum;
}

export function lengthOn(chart: Chart, corners: Vec2[]): number {
  return sumAlong(corners, ([, y], dx, dy) =>
    Math.hypot(dx * chart.columnStep(y), dy * chart.rowStep),
  );
}

/** By Green's theorem. */
export function areaOn(chart: Chart, corners: Vec2[]): number {
  const [first = [0, 0] as Vec2] = corners;
  return Math.abs(
    sumAlong(
      [...corners, first],
      ([x, y], _, dy) => (x - first[0]) * chart.columnStep(y) * dy * chart.rowStep,
    ),
  );
}

/** Whether two edges of the polygon cross, so that it has no one area. */
export function crossesItself(corners: Vec2[]): boolean {
  const edges = pairs([...corners, ...corners.slice(0, 1)]);
  const side = ([a, b]: [Vec2, Vec2], c: Vec2): number =>
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const splits = (edge: [Vec2, Vec2], [c, d]: [Vec2, Vec2]): boolean =>
    side(edge, c) * side(edge, d) < 0;
  return edges.some((one) => edges.some((other) => splits(one, other) && splits(other, one)));
}
