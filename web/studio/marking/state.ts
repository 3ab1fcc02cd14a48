// The list of points, the one that is chosen in it, and what marking does to that.
import { batch, computed, effect, signal } from "@preact/signals";
import { saveMark } from "../edits";
import { switchRole } from "../groups";
import { unusedName } from "../job_file";
import { saveNow, saveSoon } from "../steps";
import { photo, photoName, points, surface } from "../store";
import type { Vec2 } from "../types";
import type { Viewport } from "../viewport";
import { isAway } from "./attention";
import {
  drafts,
  dropDraft,
  isInBlock,
  moveDraft,
  newTieId,
  type ShownPoint,
  shownPoint,
  shownPoints,
  surfaceInPhoto,
} from "./points";
import { isTaped } from "./tape";

export const viewport = signal<Viewport | undefined>(undefined);
const chosenId = signal("");
/** The point that the user asked for, and did not just come to in turn. */
const askedId = signal("");
/** The mark that a click has just made, while the list has gone on to the next point. */
const clickedId = signal("");

/** From a key's change of a mark until the pointer moves again. */
export const isUnderKeys = signal(false);

effect(() => {
  viewport.value?.pointer.value;
  isUnderKeys.value = false;
});
effect(() => {
  photoName.value;
  chosenId.value = askedId.value = clickedId.value = "";
});

/** The next click or key goes to the photo. */
export function focusPhoto(): void {
  viewport.value?.focus();
  isAway.value = false;
}

export const filters = {
  All: () => true,
  Unmarked: ({ mark }) => !mark,
  Check: ({ role }) => role === "check",
  Worst: ({ residual }) => residual !== undefined,
} satisfies Record<string, (point: ShownPoint) => boolean>;

export type Listing = { search: string; filter: keyof typeof filters };

const everything: Listing = { search: "", filter: "All" };
const wantedListing = signal(everything);
/** A tape's points are listed by line, and all of them. */
export const listing = computed(() => (isTaped.value ? everything : wantedListing.value));

const folded = (text: string): string => text.trim().normalize().toLowerCase();

function testOf({ search, filter }: Listing): (point: ShownPoint) => boolean {
  const sought = folded(search);
  return (point) => filters[filter](point) && (!sought || point.id.toLowerCase().includes(sought));
}

const matching = computed(() => shownPoints.value.filter(testOf(listing.value)));

// Keys act on the chosen point, so its row stays until another is chosen, whatever they do to it.
const isChosenKept = computed(() => {
  const point = shownPoint(chosenId.value);
  return point !== undefined && !testOf(listing.value)(point);
});

export const listedPoints = computed(() => {
  const passes = testOf(listing.value);
  const listed = isChosenKept.value
    ? shownPoints.value.filter((point) => point.id === chosenId.value || passes(point))
    : matching.value;
  if (listing.value.filter !== "Worst") return listed;
  // A mark that the fit cannot even see is worse than any.
  const miss = ({ residual }: ShownPoint): number =>
    residual ? (residual.residual_px ?? Number.MAX_VALUE) : -1;
  return listed.toSorted((a, b) => miss(b) - miss(a));
});

export function changeListing(change: Partial<Listing>): void {
  saveNow();
  batch(() => {
    wantedListing.value = { ...wantedListing.value, ...change };
    clickedId.value = "";
    const sought = folded(listing.value.search);
    const named = matching.value.find(({ id }) => id.toLowerCase() === sought);
    const isWorst = change.filter === "Worst";
    if (named || isWorst || isChosenKept.value) chosenId.value = askedId.value = named?.id ?? "";
  });
}

function awaitsMark(point: ShownPoint): boolean {
  if (point.mark) return false;
  if (isInBlock.value) return point.predicted !== undefined || point.ray !== undefined;
  const isInSight = point.predicted !== undefined || (surfaceInPhoto.value?.is_rough ?? true);
  return point.role !== undefined && isInSight;
}

/** The point of the highlighted row. Keys act on it, but for the arrows after a click. */
export const chosen = computed(() => {
  const { search, filter } = listing.value;
  const first = search || filter !== "All" ? listedPoints.value[0] : undefined;
  return shownPoint(chosenId.value) ?? listedPoints.value.find(awaitsMark) ?? first;
});

/** The point whose mark the arrow keys move. */
export const nudged = computed(() =>
  [shownPoint(clickedId.value), chosen.value].find((point) => point?.mark),
);

/** The arrow keys go back to the chosen point. */
export function leaveClicked(): void {
  clickedId.value = "";
}

export const isAskedFor = computed(() => askedId.value === chosen.value?.id);

/** For a point under the pointer, from which the photo must not move away. */
export function chooseInPlace(id: string): void {
  saveNow();
  chosenId.value = askedId.value = id;
  leaveClicked();
}

export function choose(id: string): void {
  chooseInPlace(id);
  const at = chosen.value?.mark ?? chosen.value?.predicted;
  if (at) viewport.value?.aimAt(undefined).reveal(at);
}

export function startTie(): void {
  newTieId.value = unusedName(
    "tie",
    points.value.map(({ id }) => id),
  );
  choose(newTieId.value);
}

export function placeOfChosen(): number {
  const id = chosen.value?.id;
  return listedPoints.value.findIndex((point) => point.id === id);
}

export function chooseNeighbour(step: 1 | -1): void {
  const [listed, place] = [listedPoints.value, placeOfChosen()];
  const next = listed.at((place < 0 ? Math.min(step, 0) : place + step) % listed.length);
  if (next) choose(next.id);
}

/** To the next point that the photo should show, if there is one. */
export function goOn(): void {
  const [listed, place] = [listedPoints.value, Math.max(placeOfChosen(), 0)];
  const next = [...listed.slice(place), ...listed.slice(0, place)].find(awaitsMark);
  if (!next) return;
  saveNow();
  chosenId.value = next.id;
  askedId.value = "";
  if (next.predicted) viewport.value?.aimAt(undefined).reveal(next.predicted);
}

/** Returns the step that saves it, in this photo whichever is open by then. */
export function draftMark(id: string, at: Vec2 | undefined): () => void {
  const frame = photo.value;
  moveDraft(id, at);
  return () => frame && saveMark(frame, id, at).then(() => dropDraft(id, at));
}

export const isMoving = computed(() => drafts.value.has(nudged.value?.id ?? ""));

/** The arrow keys can finish the mark. One that is made by a key also stays chosen. */
export function place(id: string, at: Vec2, isByKey: boolean): void {
  saveNow();
  batch(() => {
    isUnderKeys.value = isByKey;
    chosenId.value = id;
    clickedId.value = isByKey ? "" : id;
    draftMark(id, at)();
    viewport.value?.aimAt(undefined);
    if (!isByKey) goOn();
  });
}

export function nudge(right: number, down: number): void {
  const point = nudged.value;
  const at: Vec2 | undefined = point?.mark && [point.mark[0] + right, point.mark[1] + down];
  if (!point || !at || !viewport.value?.contains(at)) return;
  if (point === chosen.value) chosenId.value = point.id;
  viewport.value.reveal(at);
  isUnderKeys.value = true;
  saveSoon(draftMark(point.id, at));
}

export function removeMark(id: string): void {
  saveNow();
  draftMark(id, undefined)();
  choose(id);
}

export function switchRoleOf({ id, position }: ShownPoint): void {
  chosenId.value = id;
  if (position) switchRole(id, surface.value);
}
