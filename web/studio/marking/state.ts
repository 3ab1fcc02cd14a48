// The open photo's points as they are shown, and what marking does to them.
import { computed, effect, signal } from "@preact/signals";
import { isLeftOut, type Residual } from "../../shared/report";
import { saveMark } from "../edits";
import { type Point, unusedName } from "../job_file";
import { markConvention, pictureFrom, serverConvention } from "../pixels";
import {
  fit,
  job,
  jobFile,
  marks,
  photo,
  photoName,
  points,
  saveNow,
  saveSoon,
  surface,
} from "../store";
import type { Vec2 } from "../types";
import type { Viewport } from "../viewport";

export interface ShownPoint extends Point {
  /** These two are in the picture. */
  mark?: Vec2;
  predicted?: Vec2;
  residual?: Residual;
}

/** The class that gives it its colour. */
export function colourClass({ role, residual }: ShownPoint): string {
  return isLeftOut(residual) ? "blunder" : (role ?? "other");
}

export const viewport = signal<Viewport | undefined>(undefined);
const chosenId = signal("");
/** The mark that was placed last stays under the arrow keys while the next point waits. */
const placedId = signal("");
/** Marks that are being moved or saved. `undefined` is one that is being removed. */
const drafts = signal(new Map<string, Vec2 | undefined>());

/** A manual tie that has no mark yet. */
const newTieId = signal("");

/** From a key's change of a mark until the pointer moves again. */
export const isUnderKeys = signal(false);

effect(() => {
  viewport.value?.pointer.value;
  isUnderKeys.value = false;
});
effect(() => {
  photoName.value;
  chosenId.value = placedId.value = newTieId.value = "";
  drafts.value = new Map();
});

export const surfaceInPhoto = computed(() =>
  fit.value?.surfaces.find(({ name }) => name === surface.value?.name),
);

export const isInBlock = computed(() => fit.value?.block?.is_oriented ?? false);

export const figures = computed(() => {
  const items = fit.value?.items ?? [];
  return (
    items.find((item) => item.surface === surface.value?.name) ??
    items.find((item) => !item.surface)
  );
});

export const shownPoints = computed((): ShownPoint[] => {
  const frame = photo.value;
  if (!frame) return points.value;
  const convention = markConvention(job.value, jobFile.value);
  const marked = new Map<string, Vec2 | undefined>([
    ...marks.value.map(({ id, x, y }) => [id, pictureFrom(convention, frame, [x, y])] as const),
    ...drafts.value,
  ]);
  const predicted = new Map(
    (isInBlock.value ? fit.value?.block : surfaceInPhoto.value)?.predicted.map(({ id, x, y }) => [
      id,
      pictureFrom(serverConvention, frame, [x, y]),
    ]),
  );
  const residuals = new Map(figures.value?.points?.map((residual) => [residual.id, residual]));
  const isNew = newTieId.value !== "" && !job.value.ties.includes(newTieId.value);
  const all: Point[] = isNew
    ? [...points.value, { id: newTieId.value, isTie: true }]
    : points.value;
  return all.map((point) => {
    const mark = marked.get(point.id);
    return {
      ...point,
      mark,
      predicted: predicted.get(point.id),
      residual: mark && residuals.get(point.id),
    };
  });
});

function awaitsMark(point: ShownPoint): boolean {
  if (isInBlock.value) return point.predicted !== undefined && !point.mark;
  const isInSight = point.predicted !== undefined || (surfaceInPhoto.value?.is_rough ?? true);
  return point.role !== undefined && !point.mark && isInSight;
}

export const chosen = computed(
  () =>
    shownPoints.value.find(({ id }) => id === chosenId.value) ?? shownPoints.value.find(awaitsMark),
);

/** Whether the user asked for the chosen point, and did not just come to it in turn. */
export const isAskedFor = computed(
  () => chosenId.value === chosen.value?.id && placedId.value === "",
);

/** The mark that the keys act on. */
export const active = computed(() =>
  chosen.value?.mark
    ? chosen.value
    : shownPoints.value.find(({ id, mark }) => id === placedId.value && mark),
);

export function choose(id: string): void {
  saveNow();
  chosenId.value = id;
  placedId.value = "";
  const at = chosen.value?.mark ?? chosen.value?.predicted;
  if (at) viewport.value?.reveal(at);
}

export function startTie(): void {
  newTieId.value = unusedName(
    "tie",
    points.value.map(({ id }) => id),
  );
  choose(newTieId.value);
}

export function chooseNeighbour(step: 1 | -1): void {
  const all = shownPoints.value;
  const next = all.at((all.findIndex(({ id }) => id === chosen.value?.id) + step) % all.length);
  if (next) choose(next.id);
}

export const isMoving = computed(() => drafts.value.has(active.value?.id ?? ""));

export function moveDraft(id: string, at: Vec2 | undefined): void {
  drafts.value = new Map(drafts.value).set(id, at);
}

export async function saveDraft(id: string): Promise<void> {
  const at = drafts.value.get(id);
  if (!photo.value || !drafts.value.has(id)) return;
  await saveMark(photo.value, id, at);
  if (drafts.value.get(id) !== at) return;
  drafts.value = new Map([...drafts.value].filter(([other]) => other !== id));
}

/** Goes on to the next point that the photo should show. */
export function place(id: string, at: Vec2, isByKey = false): void {
  saveNow();
  isUnderKeys.value = isByKey;
  moveDraft(id, at);
  saveDraft(id);
  const all = shownPoints.value;
  const index = all.findIndex((point) => point.id === id);
  const next = [...all.slice(index), ...all.slice(0, index)].find(awaitsMark);
  chosenId.value = next?.id ?? id;
  placedId.value = id;
  if (next?.predicted && !isByKey) viewport.value?.reveal(next.predicted);
}

export function nudge(right: number, down: number): void {
  const point = active.value;
  if (!point?.mark) return;
  moveDraft(point.id, [point.mark[0] + right, point.mark[1] + down]);
  isUnderKeys.value = true;
  saveSoon(() => saveDraft(point.id));
}

export function removeMark(id: string): void {
  saveNow();
  moveDraft(id, undefined);
  saveDraft(id);
  choose(id);
}
