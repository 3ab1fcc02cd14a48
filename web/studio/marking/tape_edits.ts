// Edits of lines and distances. Each is one step, together with its marks.
import { editJob, markEdit, type Setting } from "../edits";
import { listOf, namesIn, takenNames, unusedName } from "../job_file";
import { edit } from "../steps";
import { inform, job, jobFile, photo, surfaces } from "../store";
import type { Vec2 } from "../types";
import { dropDraft, moveDraft, shownPoint, shownPoints } from "./points";
import {
  adding,
  type Direction,
  entryNow,
  isBlock,
  isTaped,
  nameOf,
  removing,
  type TapeEntry,
  tapeEntries,
  unusedLetters,
} from "./tape";

/** With an id, it is that point. */
export interface End {
  at: Vec2;
  id?: string;
}

export function withIds(ends: End[]): Required<End>[] {
  const taken = new Set([...shownPoints.value.map(({ id }) => id), ...job.value.ties]);
  return ends.map(({ at, id = unusedLetters(taken) }) => {
    taken.add(id);
    return { at, id };
  });
}

/** `recto init` leaves them open, and they are settled before a number is typed in them. */
export function unitsOfTape(): string {
  const hasLengths = tapeEntries.value.some(({ kind }) => kind === "distance");
  return job.value.units === "units" && !hasLengths ? "m" : job.value.units;
}

function beginning(): Setting[] {
  const settings: Setting[] = [];
  if (unitsOfTape() !== job.value.units) settings.push([["units"], unitsOfTape()]);
  if (isTaped.value || !jobFile.value.target) return settings;
  inform("Lines and distances now place the photos, and no outline is looked for.");
  return [...settings, [["target"], undefined]];
}

async function saveWithMarks(
  label: string,
  ends: Required<End>[],
  settings: () => Setting[],
): Promise<boolean> {
  const frame = photo.value;
  if (!frame) return false;
  const fresh = ends.filter(({ id }) => !shownPoint(id)?.mark);
  for (const { id, at } of fresh) moveDraft(id, at);
  const isSaved = await edit(() => markEdit(label, frame, fresh, [...beginning(), ...settings()]));
  for (const { id, at } of fresh) dropDraft(id, at);
  return isSaved;
}

// A line keeps its points in order where the photo shows them all.
function inOrder(ids: string[], ends: Required<End>[]): string[] {
  const placeOf = (id = ""): Vec2 | undefined =>
    ends.find((end) => end.id === id)?.at ?? shownPoint(id)?.mark;
  const [first, second] = [placeOf(ids[0]), placeOf(ids[1])];
  if (!first || !second || !ids.every(placeOf)) return ids;
  const along = (id: string): number => {
    const [x, y] = placeOf(id) ?? first;
    return x * (second[0] - first[0]) + y * (second[1] - first[1]);
  };
  return ids.toSorted((a, b) => along(a) - along(b));
}

/** Two lines of one direction through one point are one line. */
export function saveLine(kind: Direction, ends: Required<End>[]): Promise<boolean> {
  const ids = ends.map(({ id }) => id);
  return saveWithMarks(`draw the ${nameOf({ kind, ids })}`, ends, () => {
    const [old, ...joined] = tapeEntries.value.filter(
      (line) => line.kind === kind && line.ids.some((id) => ids.includes(id)),
    );
    if (!old) return adding(kind, ids);
    const all = new Set([...old.ids, ...joined.flatMap((line) => line.ids), ...ids]);
    return [[[...old.path, "points"], inOrder([...all], ends)], ...removing(joined)];
  });
}

export function distanceBetween(ids: (string | undefined)[]): TapeEntry | undefined {
  return tapeEntries.value.find(
    (entry) => entry.kind === "distance" && entry.ids.every((id) => ids.includes(id)),
  );
}

export function saveDistance(ends: Required<End>[], length: number): Promise<boolean> {
  const ids = ends.map(({ id }) => id);
  return saveWithMarks(`tape the ${nameOf({ kind: "distance", ids })}`, ends, () => {
    const old = distanceBetween(ids);
    return old ? [[[...old.path, "length"], length]] : adding("distance", ids, length);
  });
}

export function changeEntry(entry: TapeEntry, key: string, value: () => string | number): void {
  editJob(`change the ${nameOf(entry)}`, () => {
    const now = entryNow(entry);
    return now ? [[[...now.path, key], value()]] : [];
  });
}

/** Its marks go too, in every photo, unless something else needs them. */
export function removeEntry(entry: TapeEntry): void {
  const frame = photo.value;
  if (!frame) return;
  edit(() => {
    const now = entryNow(entry);
    const outlines = surfaces.value.flatMap(({ table }) => [table, ...listOf(table.hole)]);
    const needed = new Set([
      ...tapeEntries.value.flatMap((other) => (other === now ? [] : other.ids)),
      ...outlines.flatMap(({ perimeter }) => namesIn(perimeter)),
      ...job.value.members.map(({ id }) => id),
    ]);
    // In a block, a point with a name of its own was a tie before it was on a line.
    const isOwn = (id: string): boolean => !isBlock.value || /^[A-Z]{1,2}$/.test(id);
    const freed = (now?.ids ?? []).filter((id) => !needed.has(id) && isOwn(id));
    const marked = job.value.photos.filter(({ marks }) => marks > 0);
    return {
      ...markEdit(`remove the ${nameOf(entry)}`, frame, [], removing(now ? [now] : [])),
      marks: marked.flatMap(({ name }) => freed.map((id) => ({ photo: name, id }))),
    };
  });
}

/** Whether it is a point of a line or a distance that no photo has a mark of. */
export function isDangling(id: string): boolean {
  const { ties } = job.value;
  const mostListed = 500; // By the server.
  const isOnTape = tapeEntries.value.some(({ ids }) => ids.includes(id));
  return isOnTape && ties.length < mostListed && !ties.includes(id);
}

/** What is left with one point goes too. */
export function removePoint(id: string): void {
  editJob(`remove the point ${id}`, () => {
    const own = tapeEntries.value.filter(({ ids }) => ids.includes(id));
    const shortened = own
      .filter(({ ids }) => ids.length > 2)
      .map(({ path, ids }): Setting => [[...path, "points"], ids.filter((other) => other !== id)]);
    return [...shortened, ...removing(own.filter(({ ids }) => ids.length <= 2))];
  });
}

/** A block's plane waits until there are points to lay it through, unless it has settings. */
export function orientTogether(isTogether: boolean): Promise<boolean> {
  return editJob(isTogether ? "make a block" : "take each photo on its own", () => {
    const table = surfaces.value[0]?.table;
    const isBare = Object.keys(table ?? {}).every((key) => ["name", "kind"].includes(key));
    const joining = [
      "mosaic",
      "relief",
      "relief_range",
      "horizontal_sections",
      "vertical_sections",
    ];
    const alone: Setting[] = table
      ? joining.map((key) => [["surface", 0, key], undefined])
      : [[["surface", 0], { name: "wall" }]];
    const together: Setting[] = isBare ? [[["surface"], undefined]] : [];
    return isTogether
      ? [...together, [["block", "ties"], "auto"]]
      : [[["block"], undefined], ...alone];
  });
}

/** A plane without a group runs through all of a block's manual ties. */
export function addWall(): void {
  editJob("add the wall", () => {
    const name = unusedName("wall", takenNames(jobFile.value, []));
    return surfaces.value.length === 0
      ? [[["surface", 0], { name, relief: "photos" }]]
      : [[["surface", 0, "relief"], "photos"]];
  });
}
