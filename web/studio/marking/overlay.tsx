// Marks, predictions, residuals and shapes, drawn over the photo.
import type { JSX } from "preact";
import { pictureFrom, serverConvention } from "../pixels";
import { Pin, pathThrough, useStage } from "../stage";
import type { Frame, Vec2 } from "../types";
import type { Placement } from "../viewport";
import { cornerAt } from "./gestures";
import { PointPins } from "./point_pins";
import { surfaceInPhoto } from "./points";
import { corners, reshaped, shapes, tool } from "./shapes";
import { tapeTool } from "./tape_drawing";
import { DraftTape, SavedTape } from "./tape_overlay";

export function MarkingOverlay({ frame }: { frame: Frame }): JSX.Element {
  const { placement } = useStage();
  const rings = surfaceInPhoto.value?.rings ?? [];
  const inPicture = (at: Vec2): Vec2 => pictureFrom(serverConvention, frame, at);
  return (
    <>
      <path
        class="perimeter"
        d={rings.map((ring) => pathThrough(placement, ring.map(inPicture), true)).join("")}
      />
      <SavedShapes />
      <SavedTape />
      <PointPins frame={frame} />
      {tapeTool.value ? <DraftTape /> : tool.value !== "mark" && <DraftShape />}
    </>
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
