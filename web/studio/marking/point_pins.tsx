// The points over the photo. Where they crowd, only some get a pin, and the others a dot.
import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { pictureFrom, serverConvention } from "../pixels";
import { Cross, Pin, pathThrough, useStage } from "../stage";
import type { Frame, Vec2 } from "../types";
import type { Placement } from "../viewport";
import { colourClass, type ShownPoint, savedPoints, shownPoints } from "./points";
import { tool } from "./shapes";
import { chosen, nudged } from "./state";

const residualScale = 20;
const longestArrow = 90;
const mostPins = 200;
const arrowheads = "M-27 0l7-5v10zM27 0l-7-5v10zM0-27l-5 7h10zM0 27l-5-7h10z";

function inSight({ scale, offset, size }: Placement): ShownPoint[] {
  return shownPoints.value.filter(({ mark, predicted }) => {
    const at = mark ?? predicted;
    if (!at) return false;
    const [x, y] = [offset[0] + scale * at[0], offset[1] + scale * at[1]];
    return x >= 0 && y >= 0 && x <= size[0] && y <= size[1];
  });
}

/** Those that are `room` apart on the screen: those of the keys first, then blunders, then marks. */
function withRoom(points: ShownPoint[], scale: number, room: Vec2): Set<ShownPoint> {
  const ranks: ShownPoint[][] = [[], [], [], []];
  const first = [chosen.value, nudged.value];
  for (const point of points) {
    const rank = colourClass(point) === "blunder" ? 1 : point.mark ? 2 : 3;
    ranks[first.includes(point) ? 0 : rank]?.push(point);
  }
  // Each cell of that size holds at most one, so only the cells around need a look.
  const columns = 1 << 20;
  const around = [0, -1, 1].flatMap((row) => [0, -1, 1].map((column) => row * columns + column));
  const [cells, roomy] = [new Map<number, Vec2>(), new Set<ShownPoint>()];
  for (const point of ranks.flat()) {
    const at = point.mark ?? point.predicted ?? [0, 0];
    const [x, y] = [(scale * at[0]) / room[0], (scale * at[1]) / room[1]];
    const cell = Math.floor(y) * columns + Math.floor(x);
    const isTaken = around.some((step) => {
      const other = cells.get(cell + step);
      return other && Math.abs(other[0] - x) < 1 && Math.abs(other[1] - y) < 1;
    });
    if (isTaken) continue;
    cells.set(cell, [x, y]);
    roomy.add(point);
  }
  return roomy;
}

/** A path for each kind of point, in the picture's pixels, so that panning need not touch it. */
const dots = computed(() => {
  const paths = new Map<string, string>();
  for (const point of savedPoints.value) {
    const at = point.mark ?? point.predicted;
    const kind = `${point.mark ? "marked" : ""} ${colourClass(point)}`;
    if (at) paths.set(kind, `${paths.get(kind) ?? ""}M${at[0].toFixed(1)} ${at[1].toFixed(1)}h0`);
  }
  return [...paths];
});

export function PointPins({ frame }: { frame: Frame }): JSX.Element {
  const { placement } = useStage();
  const { scale, offset } = placement;
  const seen = inSight(placement);
  const isCrowded = seen.length > mostPins;
  const roomy = withRoom(seen, scale, isCrowded ? [72, 48] : [32, 20]);
  const ray = chosen.value?.ray;
  return (
    <>
      {ray && <path class="ray" d={pathThrough(placement, ray, false)} />}
      {isCrowded && (
        <g class="crowd" transform={`translate(${offset}) scale(${scale})`}>
          {dots.value.map(([kind, path]) => (
            <path key={kind} class={kind} d={path} />
          ))}
        </g>
      )}
      {seen
        .filter((point) => !isCrowded || roomy.has(point) || point === nudged.value)
        .map((point) => (
          <PointPin key={point.id} point={point} frame={frame} hasRoom={roomy.has(point)} />
        ))}
    </>
  );
}

function PointPin(props: {
  point: ShownPoint;
  frame: Frame;
  hasRoom: boolean;
}): JSX.Element | null {
  const { point, frame, hasRoom } = props;
  const { placement } = useStage();
  const { id, mark, predicted, residual } = point;
  const at = mark ?? predicted;
  if (!at) return null;
  const kind = `${mark ? "mark" : "predicted"} ${colourClass(point)}`;
  const [x0, y0] = pictureFrom(serverConvention, frame, [0, 0]);
  const [x1, y1] = pictureFrom(serverConvention, frame, [
    residual?.dx_px ?? 0,
    residual?.dy_px ?? 0,
  ]);
  const scale = Math.min(
    Math.max(residualScale, placement.scale),
    longestArrow / Math.hypot(x1 - x0, y1 - y0),
  );
  return (
    <Pin at={at} kind={kind} label={hasRoom ? id : undefined}>
      {chosen.value?.id === id && tool.value === "mark" && <circle class="chosen" r="16" />}
      {nudged.value?.id === id && tool.value === "mark" && <path class="nudged" d={arrowheads} />}
      {residual && <path class="residual" d={`M0 0L${scale * (x1 - x0)} ${scale * (y1 - y0)}`} />}
      {mark ? (
        <Cross />
      ) : (
        <>
          <circle class="halo" r={hasRoom ? 8 : 2} />
          <circle r={hasRoom ? 8 : 2} />
        </>
      )}
    </Pin>
  );
}
