// The job's lines and distances, which stand in for a survey.
import { computed } from "@preact/signals";
import type { Setting } from "../edits";
import { listOf, namesIn } from "../job_file";
import { job, jobFile, surfaces } from "../store";
import type { Path, Value } from "../toml_edit";

export type Direction = "vertical" | "horizontal";
export type TapeKind = Direction | "distance";
export const tapeKinds: TapeKind[] = ["vertical", "horizontal", "distance"];

export interface TapeEntry {
  kind: TapeKind;
  ids: string[];
  length?: number;
  path: Path;
}

type TapeTable = { direction?: string; points?: string[]; length?: number };
type TapeKey = "line" | "distance";

const keyOf = (kind: TapeKind): TapeKey => (kind === "distance" ? "distance" : "line");
const tablesOf = (key: TapeKey): TapeTable[] => listOf(jobFile.value.control?.[key] as TapeTable[]);

export const tapeEntries = computed(() =>
  (["line", "distance"] as const).flatMap((key) => {
    const isListed = Array.isArray(jobFile.value.control?.[key]);
    return tablesOf(key).map(({ direction, points, length }, i): TapeEntry => {
      const kind = `${direction}`.toLowerCase() === "vertical" ? "vertical" : "horizontal";
      const path = isListed ? ["control", key, i] : ["control", key];
      return { kind: key === "line" ? kind : key, ids: namesIn(points), length, path };
    });
  }),
);

export const isTaped = computed(() => tapeEntries.value.length > 0);

export const isBlock = computed(() => jobFile.value.block !== undefined);

/** Without a block, a tape gives each photo one image of one plane. */
export const couldStandAlone = computed(() => {
  const { photos, view, scene } = jobFile.value;
  const [only, other] = surfaces.value;
  return (only?.kind ?? "plane") === "plane" && !(other ?? photos?.cameras ?? view ?? scene);
});

/** Whether nothing else gives the job its scale. */
export const canTape = computed(() => {
  const { control, target } = jobFile.value;
  const isRectangle = target?.kind?.toLowerCase() === "rectangle";
  const isFree = job.value.points.length === 0 && !control?.points && (!target || isRectangle);
  return isTaped.value || (isFree && (isBlock.value || couldStandAlone.value));
});

export function nameOf({ kind, ids }: Pick<TapeEntry, "kind" | "ids">): string {
  return `${kind === "distance" ? kind : `${kind} line`} ${ids[0]}–${ids.at(-1)}`;
}

/** An edit that waited its turn must see what those before it did to the list. */
export function entryNow({ kind, ids }: TapeEntry): TapeEntry | undefined {
  return tapeEntries.value.find(
    (other) => keyOf(other.kind) === keyOf(kind) && ids.every((id) => other.ids.includes(id)),
  );
}

export function adding(kind: TapeKind, ids: string[], length?: number): Setting[] {
  const key = keyOf(kind);
  const table = key === "line" ? { direction: kind, points: ids } : { points: ids, length };
  const [written, old] = [jobFile.value.control?.[key], tablesOf(key)];
  // A single table has to become the first of a list.
  const relisted: Setting[] =
    written && !Array.isArray(written)
      ? [
          [["control", key], undefined],
          [["control", key, 0], written as Value],
        ]
      : [];
  const origin: Setting[] = isTaped.value ? [] : [[["control", "origin"], "foot"]];
  return [...origin, ...relisted, [["control", key, old.length], table]];
}

/** The last go first, so that the places of the others hold. No empty list is left. */
export function removing(entries: TapeEntry[]): Setting[] {
  return (["line", "distance"] as const).flatMap((key): Setting[] => {
    const own = entries.filter(({ kind }) => keyOf(kind) === key);
    if (own.length > 0 && own.length === tablesOf(key).length)
      return [[["control", key], undefined]];
    return own.toReversed().map(({ path }) => [path, undefined]);
  });
}

/** A to Z, then AA, AB and so on. */
export function unusedLetters(taken: Set<string>): string {
  const letters = (i: number): string =>
    (i < 26 ? "" : letters(Math.floor(i / 26) - 1)) + String.fromCharCode(65 + (i % 26));
  let i = 0;
  while (taken.has(letters(i))) i++;
  return letters(i);
}
