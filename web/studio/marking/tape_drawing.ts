// The line or distance that is being drawn.
import { computed, effect, signal } from "@preact/signals";
import { photoName, status } from "../store";
import type { Vec2 } from "../types";
import { distance } from "../vectors";
import { pointNear, shownPoint } from "./points";
import { tool } from "./shapes";
import { type Direction, type TapeKind, tapeEntries, tapeKinds } from "./tape";
import { type End, saveLine, withIds } from "./tape_edits";

/** A line is saved with its second, and stays in hand for more. */
export const ends = signal<End[]>([]);

export const tapeTool = computed((): TapeKind | undefined =>
  tapeKinds.find((kind) => kind === tool.value),
);

export function dropEnds(): void {
  ends.value = [];
}

const undone = computed(() => status.value?.redo ?? "");
effect(() => {
  photoName.value;
  tool.value;
  dropEnds();
});
effect(() => {
  if (undone.value) dropEnds();
});

/** An end snaps to a mark, and takes the id of a point that is predicted there. */
export function endAt(at: Vec2, reach: number): End {
  return pointNear(at, reach) ?? { at, id: pointNear(at, reach, (point) => point.predicted)?.id };
}

/** The ends of these points that the open photo has marks of. */
export function endsOf(ids: string[]): Required<End>[] {
  return ids.flatMap((id) => {
    const at = shownPoint(id)?.mark;
    return at ? [{ id, at }] : [];
  });
}

/** How far `at` is beside the line from `a` to `b`, and its share of the way along it. */
function besideLine(at: Vec2, a: Vec2, b: Vec2): { off: number; share: number } {
  const [dx, dy, x, y] = [b[0] - a[0], b[1] - a[1], at[0] - a[0], at[1] - a[1]];
  const span = distance(a, b);
  return { off: Math.abs(dx * y - dy * x) / span, share: (dx * x + dy * y) / span ** 2 };
}

const bowShare = 0.025; // Of its length: as far as an ordinary lens bends a line.

/** The ends of the line that a click would join: that in hand, or any that it falls on. */
export function lineJoinedAt(at: Vec2, reach: number): End[] | undefined {
  const [first, second] = ends.value;
  if (tapeTool.value === "distance" || (first && !second)) return undefined;
  if (first && second) {
    const { off, share } = besideLine(at, first.at, second.at);
    const bow = share > 0 && share < 1 ? bowShare * distance(first.at, second.at) : 0;
    if (off <= Math.max(reach, bow)) return ends.value;
  }
  const passes = (line: End[]): boolean =>
    line.some(({ at: to }, i) => {
      const { off, share } = besideLine(at, line[i - 1]?.at ?? to, to);
      return off <= reach && share > 0 && share < 1;
    }) && line.every((end) => distance(end.at, at) > reach);
  return tapeEntries.value
    .filter(({ kind }) => kind === tapeTool.value)
    .map(({ ids }) => endsOf(ids))
    .find(passes);
}

function extendLine(kind: Direction, line: End[]): void {
  const named = withIds(line);
  ends.value = named;
  saveLine(kind, named).then((isSaved) => !isSaved && dropEnds());
}

export function addEnd(end: End, reach: number): void {
  const [kind, drawn] = [tapeTool.value, ends.value];
  const repeats = drawn.some(
    ({ at, id }) => (id && id === end.id) || distance(at, end.at) <= reach,
  );
  if (!kind || (repeats && drawn.length === 1)) return;
  const line = drawn.length === 1 ? drawn : lineJoinedAt(end.at, reach);
  if (repeats) dropEnds();
  else if (kind === "distance") ends.value = [...drawn.slice(0, 1), end];
  else if (line) extendLine(kind, [...line, end]);
  else ends.value = [end];
}
