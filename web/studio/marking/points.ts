// The open photo's points as they are shown: with their marks, predictions and residuals.
import { computed, effect, signal } from "@preact/signals";
import { isLeftOut, type Residual } from "../../shared/report";
import type { Point } from "../job_file";
import { inConvention, markConvention, pictureFrom, serverConvention } from "../pixels";
import { fit, job, jobFile, marks, photo, photoName, points, surface } from "../store";
import type { Frame, Mark, Vec2 } from "../types";
import { isTaped } from "./tape";

export interface ShownPoint extends Point {
  /** These three are in the picture. */
  mark?: Vec2;
  predicted?: Vec2;
  /** Where a block knows only that the point lies along this line. */
  ray?: Vec2[];
  residual?: Residual;
}

/** The class that gives it its colour. */
export function colourClass({ role, residual }: ShownPoint): string {
  return isLeftOut(residual) ? "blunder" : (role ?? "other");
}

/** Marks that are being moved or saved. `undefined` is one that is being removed. */
export const drafts = signal(new Map<string, Vec2 | undefined>());

/** A manual tie that has no mark yet. */
export const newTieId = signal("");

effect(() => {
  photoName.value;
  newTieId.value = "";
  drafts.value = new Map();
});

export function moveDraft(id: string, at: Vec2 | undefined): void {
  drafts.value = new Map(drafts.value).set(id, at);
}

/** Once it is saved, unless it has moved on since. */
export function dropDraft(id: string, at: Vec2 | undefined): void {
  if (drafts.value.get(id) !== at) return;
  drafts.value = new Map([...drafts.value].filter(([other]) => other !== id));
}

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

const byId = <Entry extends { id: string }>(entries: Entry[] = []): Map<string, Entry> =>
  new Map(entries.map((entry) => [entry.id, entry]));

// A block knows more points than a surface has residuals of.
function missInBlock(point: Point, mark: Vec2, { x, y }: Mark, frame: Frame): Residual {
  const [x_px, y_px] = inConvention(serverConvention, frame, mark);
  const [dx_px, dy_px] = [x - x_px, y - y_px];
  const miss = { dx_px, dy_px, residual_px: Math.hypot(dx_px, dy_px), residual_units: null };
  return { id: point.id, role: point.role ?? "control", used: true, x_px, y_px, ...miss };
}

/** Gives a point its mark, and all that the fit says of it. */
const showing = computed(() => {
  const frame = photo.value;
  const inBlock = isInBlock.value;
  const predictions = byId((inBlock ? fit.value?.block : surfaceInPhoto.value)?.predicted);
  const [residuals, rays] = [byId(figures.value?.points), byId(fit.value?.block?.rays)];
  return (point: Point, mark: Vec2 | undefined): ShownPoint => {
    if (!frame) return point;
    const inPicture = (at: Vec2): Vec2 => pictureFrom(serverConvention, frame, at);
    const { id, position, role, isTie } = point;
    const prediction = predictions.get(id);
    const residual =
      mark &&
      (residuals.get(id) ??
        (inBlock && prediction ? missInBlock(point, mark, prediction, frame) : undefined));
    const predicted = prediction && inPicture([prediction.x, prediction.y]);
    const ray = rays.get(id)?.pixels.map(inPicture);
    return { id, position, role, isTie, mark, predicted, ray, residual };
  };
});

export const savedPoints = computed((): ShownPoint[] => {
  const [frame, saved] = [photo.value, byId(marks.value)];
  const convention = markConvention(job.value, jobFile.value);
  const known = new Set(points.value.map(({ id }) => id));
  // A tape's marks that are on no line are shown too, so that they can be used or removed.
  const loose = isTaped.value ? marks.value.filter(({ id }) => !known.has(id)) : [];
  const show = showing.value;
  return [...points.value, ...loose.map(({ id }) => ({ id }))].map((point) => {
    const mark = saved.get(point.id);
    return show(point, frame && mark && pictureFrom(convention, frame, [mark.x, mark.y]));
  });
});

const placesInList = computed(() => new Map(savedPoints.value.map(({ id }, i) => [id, i])));

// A key press changes one draft, and makes none of the other points anew.
export const shownPoints = computed((): ShownPoint[] => {
  const all = [...savedPoints.value];
  for (const [id, mark] of drafts.value) {
    const place = placesInList.value.get(id) ?? all.length;
    all[place] = showing.value(all[place] ?? { id, isTie: id === newTieId.value }, mark);
  }
  const id = newTieId.value;
  if (id && !placesInList.value.has(id) && !drafts.value.has(id)) all.push({ id, isTie: true });
  return all;
});

export function shownPoint(id: string): ShownPoint | undefined {
  const all = shownPoints.value;
  return all[placesInList.value.get(id) ?? all.findLastIndex((point) => point.id === id)];
}

/** The point whose mark, or whatever `placeOf` gives, is nearest to `at` and within `reach`. */
export function pointNear(
  at: Vec2,
  reach: number,
  placeOf: (point: ShownPoint) => Vec2 | undefined = (point) => point.mark,
): { at: Vec2; id: string } | undefined {
  let [best, least]: [{ at: Vec2; id: string } | undefined, number] = [undefined, reach ** 2];
  for (const point of shownPoints.value) {
    const own = placeOf(point);
    const squared = own ? (own[0] - at[0]) ** 2 + (own[1] - at[1]) ** 2 : Infinity;
    if (own && squared <= least) [best, least] = [{ at: own, id: point.id }, squared];
  }
  return best;
}
