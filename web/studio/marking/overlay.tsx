// Marks, predictions, residuals and shapes, drawn over the photo.
import type { JSX } from "preact";
import { pictureFrom, serverConvention } from "../pixels";
import { Cross, Pin, pathThrough, useStage } from "../stage";
import type { Frame, Vec2 } from "../types";
import { onScreen, type Placement } from "../viewport";
import { cornerAt } from "./gestures";
import { corners, reshaped, shapes, tool } from "./shapes";
import { chosen, colourClass, type ShownPoint, shownPoints, surfaceInPhoto } from "./state";

const residualScale = 20;
const longestArrow = 90;

/** Where points crowd, only some are labelled: the chosen one first, then marks. */
function idsWithRoom(placement: Placement): Set<string> {
  const rank = ({ id, mark }: ShownPoint): number => (id === chosen.value?.id ? 0 : mark ? 1 : 2);
  const labelled = new Map<string, Vec2>();
  for (const { id, mark, predicted } of shownPoints.value.toSorted((a, b) => rank(a) - rank(b))) {
    const at = mark ?? predicted;
    const [x, y] = at ? onScreen(placement, at) : [-1, -1];
    if (x < 0 || y < 0 || x > placement.size[0] || y > placement.size[1]) continue;
    const isFree = [...labelled.values()].every(
      (other) => Math.abs(other[0] - x) > 32 || Math.abs(other[1] - y) > 20,
    );
    if (isFree) labelled.set(id, [x, y]);
  }
  return new Set(labelled.keys());
}

export function MarkingOverlay({ frame }: { frame: Frame }): JSX.Element {
  const { placement } = useStage();
  const rings = surfaceInPhoto.value?.rings ?? [];
  const roomy = idsWithRoom(placement);
  const inPicture = (at: Vec2): Vec2 => pictureFrom(serverConvention, frame, at);
  return (
    <>
      <path
        class="perimeter"
        d={rings.map((ring) => pathThrough(placement, ring.map(inPicture), true)).join("")}
      />
      <SavedShapes />
      {shownPoints.value.map((point) => (
        <PointPin key={point.id} point={point} frame={frame} hasRoom={roomy.has(point.id)} />
      ))}
      {tool.value !== "mark" && <DraftShape />}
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

function Handles({ places }: { places: Vec2[] }): JSX.Element[] {
  return places.map((at, i) => (
    <Pin key={i} at={at} kind="handle">
      <rect x="-4" y="-4" width="8" height="8" />
    </Pin>
  ));
}

// An outline's marks are left and right at two levels.
function shapePath(placement: Placement, kind: string, places: Vec2[], isClosed: boolean): string {
  if (kind !== "outline") return pathThrough(placement, places, isClosed);
  return (
    pathThrough(placement, places.slice(0, 2), false) +
    pathThrough(placement, places.slice(2, 4), false)
  );
}

function SavedShapes(): JSX.Element[] {
  const { placement } = useStage();
  return shapes.value.map(({ kind, label, drawn }) => {
    const isMoving = reshaped.value?.label === label;
    const places = (isMoving ? reshaped.value?.corners : drawn?.corners) ?? [];
    // The fit draws perimeters and holes, bent as the lens bends them.
    const isFitted =
      (kind === "perimeter" || kind === "hole") && surfaceInPhoto.value?.image && !isMoving;
    return (
      <g key={label}>
        {!isFitted && <path class={`shape ${kind}`} d={shapePath(placement, kind, places, true)} />}
        {tool.value === kind && <Handles places={places} />}
      </g>
    );
  });
}

function DraftShape(): JSX.Element {
  const { placement, viewport } = useStage();
  const places = corners.value.map(({ at }) => at);
  const next = viewport.pointed && cornerAt(viewport.pointed, viewport.reach);
  return (
    <>
      <path
        class={`shape draft ${tool.value}`}
        d={shapePath(placement, tool.value, next ? [...places, next.at] : places, false)}
      />
      <Handles places={next?.id ? [...places, next.at] : places} />
    </>
  );
}
