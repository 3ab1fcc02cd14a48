// What a click and a drag on the photo do, by the tool in hand.
import { signal } from "@preact/signals";
import { inform } from "../store";
import type { Vec2 } from "../types";
import { distance, nearest } from "../vectors";
import type { Drag, Gestures, Viewport } from "../viewport";
import {
  type Corner,
  corners,
  finishPolygon,
  reshaped,
  saveReshaped,
  shapes,
  tool,
} from "./shapes";
import {
  choose,
  chosen,
  isAskedFor,
  isInBlock,
  moveDraft,
  viewport as openViewport,
  place,
  type ShownPoint,
  saveDraft,
  shownPoints,
} from "./state";
import { targetCentre } from "./target_centre";

function pointNear(
  at: Vec2,
  reach: number,
  placeOf: (point: ShownPoint) => Vec2 | undefined,
): { at: Vec2; id: string } | undefined {
  const placed = shownPoints.value.flatMap((point) => {
    const own = placeOf(point);
    return own ? [{ at: own, id: point.id }] : [];
  });
  return nearest(placed, at, reach);
}

/** Unless another point was asked for, a click picks up a mark, or marks a predicted point. */
export function meaningOfClick(
  at: Vec2,
  reach: number,
): { action: "choose" | "mark" | "move"; id: string } | undefined {
  const point = chosen.value;
  const isAtPrediction = point?.predicted && distance(point.predicted, at) <= reach;
  if (point && !point.mark && (isAskedFor.value || isAtPrediction)) {
    return { action: "mark", id: point.id };
  }
  const mark = pointNear(at, reach, (other) => other.mark);
  if (mark) return { action: mark.id === point?.id ? "move" : "choose", id: mark.id };
  const predicted = pointNear(at, reach, (other) =>
    other.mark || !(other.role || isInBlock.value) ? undefined : other.predicted,
  );
  if (predicted) return { action: "mark", id: predicted.id };
  // A stray click must not throw a finished mark across the photo.
  return point && !point.mark ? { action: "mark", id: point.id } : undefined;
}

/** A perimeter or a hole snaps to surveyed points. */
export function cornerAt(at: Vec2, reach: number): Corner {
  const snaps = tool.value === "perimeter" || tool.value === "hole";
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
  const mark = pointNear(at, viewport.reach, (point) => point.mark);
  if (!mark) return undefined;
  return {
    move(to) {
      const moved: Vec2 = [mark.at[0] + to[0] - at[0], mark.at[1] + to[1] - at[1]];
      if (chosen.value?.id !== mark.id) choose(mark.id);
      if (viewport.contains(moved)) moveDraft(mark.id, moved);
    },
    drop: () => saveDraft(mark.id),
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

export const snapsToTargets = signal(false);

async function placeOnTarget(id: string, at: Vec2, viewport: Viewport): Promise<void> {
  const reach = Math.max(5, Math.min(viewport.reach / 2, 100));
  const half = Math.ceil(2.5 * reach);
  const [x, y] = [Math.round(at[0]), Math.round(at[1])];
  const levels = await viewport.picture.levelsAround([x, y], half);
  if (viewport !== openViewport.value) return;
  const centre = targetCentre({ side: 2 * half, levels }, reach);
  if (!centre) inform(`No target is there, so ${id} is marked where you clicked.`);
  place(id, centre ? [x - half + centre[0], y - half + centre[1]] : at);
}

export function markingGestures(viewport: Viewport): Gestures {
  return {
    grab: (at) => (tool.value === "mark" ? grabMark(at, viewport) : grabCorner(at, viewport.reach)),
    click(at) {
      if (tool.value !== "mark") return addCorner(at, viewport.reach);
      const meaning = viewport.contains(at) ? meaningOfClick(at, viewport.reach) : undefined;
      if (meaning?.action === "choose") choose(meaning.id);
      else if (meaning && snapsToTargets.value) placeOnTarget(meaning.id, at, viewport);
      else if (meaning) place(meaning.id, at);
    },
  };
}
