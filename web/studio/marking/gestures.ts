// What a click and a drag on the photo do, by the tool in hand.
import { inform } from "../store";
import type { Vec2 } from "../types";
import { distance, nearest } from "../vectors";
import type { Drag, Gestures, Viewport } from "../viewport";
import { pressOnlyFocused } from "./attention";
import { isInBlock, pointNear } from "./points";
import {
  type Corner,
  corners,
  finishPolygon,
  reshaped,
  saveReshaped,
  shapes,
  tool,
} from "./shapes";
import { snapsToTargets, targetNear } from "./snapping";
import {
  chooseInPlace,
  chosen,
  draftMark,
  isAskedFor,
  viewport as openViewport,
  place,
} from "./state";
import { isTaped } from "./tape";
import { addEnd, dropEnds, endAt, tapeTool } from "./tape_drawing";

const farReaches = 8; // Further from its prediction, a click is hardly meant for a point.
const leastSlipPx = 2; // On the screen. A steady hand stays within a pixel while it clicks.

/** Unless another point was asked for, a click picks up a mark, or marks a predicted point. */
export function meaningOfClick(
  at: Vec2,
  reach: number,
): { action: "choose" | "mark" | "move"; id: string } | undefined {
  const point = chosen.value;
  const off = point?.predicted ? distance(point.predicted, at) : Number.NaN;
  if (point && !point.mark && isAskedFor.value) return { action: "mark", id: point.id };
  const mark = pointNear(at, reach);
  if (mark && !(point && !point.mark && off <= reach)) {
    return { action: mark.id === point?.id ? "move" : "choose", id: mark.id };
  }
  const predicted = pointNear(at, reach, (other) =>
    other.mark || !(other.role || isInBlock.value) ? undefined : other.predicted,
  );
  if (predicted) return { action: "mark", id: predicted.id };
  // A stray click must not throw a finished mark across the photo, nor make one far off.
  const far = farReaches * reach;
  const isOffRay = point?.ray?.every((on) => distance(on, at) > far);
  const isFree = point && !point.mark && !(off > far) && !isOffRay;
  return isFree ? { action: "mark", id: point.id } : undefined;
}

/** A perimeter or a hole snaps to surveyed points. */
export function cornerAt(at: Vec2, reach: number): Corner {
  const snaps = (tool.value === "perimeter" || tool.value === "hole") && !isTaped.value;
  return (snaps ? pointNear(at, reach, (point) => point.predicted) : undefined) ?? { at };
}

function addCorner(at: Vec2, reach: number): void {
  const drawn = corners.value;
  const repeats = (corner: Corner | undefined): boolean =>
    corner !== undefined && distance(corner.at, at) <= reach;
  if (tool.value !== "outline" && (repeats(drawn[0]) || repeats(drawn.at(-1)))) finishPolygon();
  else corners.value = [...drawn, cornerAt(at, reach)];
}

function grabMark(at: Vec2, viewport: Viewport): Drag | undefined {
  const mark = pointNear(at, viewport.reach);
  if (!mark) return undefined;
  let save = (): void => undefined;
  return {
    move(to) {
      const moved: Vec2 = [mark.at[0] + to[0] - at[0], mark.at[1] + to[1] - at[1]];
      if (chosen.value?.id !== mark.id) chooseInPlace(mark.id);
      if (viewport.contains(moved)) save = draftMark(mark.id, moved);
    },
    drop() {
      dropEnds();
      save();
    },
  };
}

function grabCorner(at: Vec2, reach: number): Drag | undefined {
  const handles = shapes.value
    .filter(({ kind }) => kind === tool.value)
    .flatMap(
      (shape) => shape.drawn?.corners.map((corner, index) => ({ at: corner, index, shape })) ?? [],
    );
  const handle = nearest(handles, at, reach);
  if (!handle) return undefined;
  const { shape, index } = handle;
  return {
    move(to) {
      reshaped.value = { label: shape.label, corners: shape.drawn?.corners.with(index, to) ?? [] };
    },
    drop: () => saveReshaped(shape),
  };
}

let snapping: Promise<unknown> | undefined;

/** Calls `use` with the centre of the target there, if clicks snap, or else with `at`. */
export function onTarget(at: Vec2, viewport: Viewport, use: (at: Vec2) => void): void {
  const reach = Math.max(5, Math.min(viewport.reach / 2, 100));
  const useCentre = (centre: Vec2 | undefined): void => {
    snapping = undefined;
    if (viewport !== openViewport.value) return;
    if (!centre) inform("No target is there, so the mark is where you clicked.");
    use(centre ?? at);
  };
  if (!snapsToTargets.value) use(at);
  else
    snapping = targetNear(viewport.picture, at, reach).then(useCentre, () => useCentre(undefined));
}

/** What a click or a key means depends on the one before, whose target may still be sought. */
export function afterSnapping(action: () => void): void {
  if (snapping) snapping.then(() => afterSnapping(action));
  else action();
}

/** A click of a tool that draws, by the pointer or by a key. */
export function drawAt(at: Vec2, viewport: Viewport): void {
  const { reach } = viewport;
  if (!tapeTool.value) addCorner(at, reach);
  else if (pointNear(at, reach)) addEnd(endAt(at, reach), reach);
  else if (viewport.contains(at)) onTarget(at, viewport, (own) => addEnd(endAt(own, reach), reach));
}

function markAt(at: Vec2, viewport: Viewport): void {
  const [meaning, point] = [meaningOfClick(at, viewport.reach), chosen.value];
  if (meaning?.action === "choose") chooseInPlace(meaning.id);
  else if (meaning) onTarget(at, viewport, (own) => place(meaning.id, own, false));
  else if (point && !point.mark) {
    inform(`${point.id} is expected far from there. Choose it in the list to mark it anyway.`);
  }
}

export function markingGestures(viewport: Viewport): Gestures {
  const makesMarks = (): boolean => tool.value === "mark" || tapeTool.value !== undefined;
  return {
    grab: (at) => (makesMarks() ? grabMark(at, viewport) : grabCorner(at, viewport.reach)),
    click(at, slipPx) {
      if (pressOnlyFocused()) return;
      if (makesMarks() && slipPx >= leastSlipPx)
        inform("The pointer slipped, so no mark was made.");
      else if (tool.value !== "mark") afterSnapping(() => drawAt(at, viewport));
      else if (viewport.contains(at)) afterSnapping(() => markAt(at, viewport));
    },
  };
}
