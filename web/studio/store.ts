// The page's copy of the server's state, and the one queue through which it changes.
import { batch, computed, effect, signal } from "@preact/signals";
import { get, isPassing, messageOf, post, RequestError, Unreachable } from "./api";
import { pointsOf, readJobFile, surfacesOf } from "./job_file";
import { findPlanes } from "./planes";
import type { Edit, Fit, Fits, Job, Mark, Report, Status } from "./types";
import {
  canBeShown,
  fitsOn,
  inherit,
  jobAfter,
  marksAfter,
  remember,
  type Unsaved,
  whenInherited,
} from "./unsaved";

export const tabs = ["mark", "setup", "results"] as const;
export type Tab = (typeof tabs)[number];

// The page is drawn only once these two have arrived.
export const status = signal(undefined as unknown as Status);
const savedJob = signal(undefined as unknown as Job);

/** Edits that could not be saved. They are shown as if they were, and tried again. */
export const unsaved = signal<Unsaved | undefined>(undefined);
/** Why a studio that answers does not take them. */
export const obstacle = signal<{ text: string; isConflict?: boolean } | undefined>(undefined);
const shownEdits = computed(() =>
  unsaved.value && fitsOn(savedJob.value, unsaved.value) ? unsaved.value.edits : [],
);
export const job = computed(() => savedJob.value && jobAfter(savedJob.value, shownEdits.value));

export const tab = signal<Tab>("mark");
export const isConnected = signal(true);
export const isRetired = signal(false);
/** Those that are on their way to the server. */
export const unsavedEdits = signal(0);
/** From an edit that the server has refused until one that it takes. */
export const wasRefused = signal(false);
export const notice = signal<{ text: string; kind: "info" | "error" } | undefined>(undefined);

export const photoName = signal("");
export const surfaceName = signal("");
export const resultName = signal("");
const savedMarks = signal<Mark[]>([]);
export const marks = computed(() =>
  marksAfter(savedMarks.value, photoName.value, shownEdits.value),
);
export const fit = signal<Fit | undefined>(undefined);
export const fits = signal<Fits | undefined>(undefined);
export const report = signal<Report | undefined>(undefined);
/** Counts the runs that have ended well since the page was opened, here or elsewhere. */
export const endedRuns = signal(0);

const jobText = computed(() => job.value.text);
export const jobFile = computed(() => readJobFile(jobText.value));
export const surfaces = computed(() => surfacesOf(job.value, jobFile.value));
export const surface = computed(
  () => surfaces.value.find(({ name }) => name === surfaceName.value) ?? surfaces.value[0],
);
export const points = computed(() => pointsOf(job.value, jobFile.value, surface.value));
const surveyText = computed(() => JSON.stringify([job.value.points, job.value.up]));
/** Those that the survey's points lie on. They are searched for again only when it changes. */
export const planes = computed(() =>
  findPlanes(...(JSON.parse(surveyText.value) as Parameters<typeof findPlanes>)),
);
export const photo = computed(() => job.value.photos.find(({ name }) => name === photoName.value));

export function inform(text: string): void {
  notice.value = { kind: "info", text };
}

/** Returns false, as a step does that has failed. */
export function complain(problem: unknown): false {
  notice.value = { kind: "error", text: messageOf(problem) };
  return false;
}

let queue: Promise<unknown> = Promise.resolve();
let heldBack: { timer: number; send: () => void } | undefined;

function enqueue(step: () => Promise<void>): Promise<boolean> {
  const result = queue.then(step).then(
    () => true,
    async (error) => {
      complain(error);
      await get<Status>("status")
        .then(adopt)
        .catch(() => undefined);
      return false;
    },
  );
  queue = result;
  return result;
}

function change(step: () => Promise<void>): Promise<boolean> {
  heldBack?.send();
  unsavedEdits.value++;
  return enqueue(step).finally(() => unsavedEdits.value--);
}

/** Those who wait for an edit that only the server can show. */
const awaited = new Map<Edit, (isSaved: boolean) => void>();

function keepOnly(edits: Edit[], base?: Job): void {
  const { file, revision, text } = base ?? unsaved.value ?? savedJob.value;
  unsaved.value = edits.length > 0 ? { file, revision, text, edits } : undefined;
  if (edits.length === 0) obstacle.value = undefined;
  remember(file, unsaved.value);
}

function settle(edit: Edit, isSaved: boolean): void {
  awaited.get(edit)?.(isSaved);
  awaited.delete(edit);
}

function noteObstacle(error: unknown): void {
  if (error instanceof Unreachable) isConnected.value = false;
  else obstacle.value = { text: messageOf(error) };
}

function send(edit: Edit): Promise<Status> {
  return post("edit", { revision: savedJob.value.revision, ...edit });
}

/**
 * `describe` is called when the edit's turn has come, and so sees the result of earlier ones.
 * An edit that cannot be saved now is kept. It then counts as done if the store can show it.
 */
export async function edit(describe: () => Edit): Promise<boolean> {
  let saving: Promise<boolean> | undefined;
  const isTaken = await change(async () => {
    const made = describe();
    const waiting = unsaved.value?.edits ?? [];
    if (obstacle.value?.isConflict || (made.tracks && waiting.some(({ tracks }) => tracks))) {
      throw new Error("First save or discard the steps that are waiting.");
    }
    const next =
      waiting.length > 0
        ? undefined
        : await send(made).catch((error) => {
            wasRefused.value = !isPassing(error);
            if (wasRefused.value) throw error;
            noteObstacle(error);
          });
    if (next) {
      wasRefused.value = false;
      return adopt(next);
    }
    // Most edits repeat the job's text, which need not be kept for each.
    const kept = made.job === job.value.text ? { ...made, job: undefined } : made;
    keepOnly([...waiting, kept]);
    if (!canBeShown(kept)) saving = new Promise((resolve) => awaited.set(kept, resolve));
  });
  return saving ?? isTaken;
}

async function saveWaiting(): Promise<void> {
  const count = unsaved.value?.edits.length ?? 0;
  while (unsaved.value) {
    const [first, ...others] = unsaved.value.edits as [Edit, ...Edit[]];
    if (!fitsOn(savedJob.value, unsaved.value)) {
      obstacle.value = { text: "The job was changed elsewhere meanwhile.", isConflict: true };
      return;
    }
    let next: Status;
    try {
      next = await send(first);
    } catch (error) {
      return noteObstacle(error);
    }
    // What is saved stays on the screen until the server's version of it has arrived.
    batch(() => {
      savedMarks.value = marksAfter(savedMarks.value, photoName.value, [first]);
      savedJob.value = { ...jobAfter(savedJob.value, [first]), revision: next.revision };
      keepOnly(others, savedJob.value);
    });
    await reloadJob().finally(() => settle(first, true));
    await adopt(next);
  }
  if (count > 0)
    inform(count === 1 ? "The step is saved now." : `All ${count} steps are saved now.`);
}

/** Of the steps that are waiting: all, or the last few. */
export function discardUnsaved(count = Infinity): void {
  const edits = unsaved.value?.edits ?? [];
  const kept = Math.max(0, edits.length - count);
  keepOnly(edits.slice(0, kept));
  for (const dropped of edits.slice(kept)) settle(dropped, false);
}

/** Once another page has taken over the steps that were waiting. */
export function retire(): void {
  isRetired.value = true;
  unsaved.value = undefined;
}

/** A run of key presses becomes one step: only the last `save` is called, before any other change. */
export function saveSoon(save: () => void): void {
  if (heldBack) clearTimeout(heldBack.timer);
  else unsavedEdits.value++;
  const send = (): void => {
    clearTimeout(heldBack?.timer);
    heldBack = undefined;
    save();
    unsavedEdits.value--;
  };
  heldBack = { timer: window.setTimeout(send, 350), send };
}

export function saveNow(): void {
  heldBack?.send();
}

/** Empty where there is nothing to do. */
export function stepLabel(direction: "undo" | "redo"): string {
  if (!unsaved.value) return status.value[direction];
  return direction === "undo" ? (unsaved.value.edits.at(-1)?.label ?? "") : "";
}

export function step(direction: "undo" | "redo"): void {
  change(async () => {
    const label = stepLabel(direction);
    if (!label) return;
    if (unsaved.value) discardUnsaved(1);
    else await adopt(await post(direction, { revision: job.value.revision }));
    wasRefused.value = false;
    inform(`${direction === "undo" ? "Undone" : "Redone"}: ${label}`);
  });
}

export function startRun(): void {
  change(async () => {
    if (unsaved.value) throw new Error("The job cannot be run while steps are not saved.");
    await adopt(await post("run"));
    pollIn(100);
  });
}

export function stopRun(): void {
  change(async () => adopt(await post("stop")));
}

export function openPhoto(name: string): Promise<boolean> {
  saveNow();
  return enqueue(async () => {
    const loaded = await savedMarksOf(name);
    batch(() => {
      if (name !== photoName.value) fit.value = undefined;
      photoName.value = name;
      savedMarks.value = loaded;
    });
    refit(true);
  });
}

async function savedMarksOf(name: string): Promise<Mark[]> {
  return (await get<{ marks: Mark[] }>("marks", { photo: name })).marks;
}

export async function marksOf(name: string): Promise<Mark[]> {
  return marksAfter(await savedMarksOf(name), name, shownEdits.value);
}

async function adopt(next: Status): Promise<void> {
  const before: Status | undefined = status.value;
  if (next.revision !== savedJob.value?.revision) await reloadJob();
  const isNewReport = next.results !== "" && next.results !== before?.results;
  const loaded = isNewReport ? await get<Report>("output/report.json") : undefined;
  const hasEnded = before && next.run.ended_runs !== before.run.ended_runs;
  batch(() => {
    // A run takes the report away until it ends, and the results stay in view meanwhile.
    if (loaded || !next.has_run) report.value = loaded;
    if (JSON.stringify(next) !== JSON.stringify(before)) status.value = next;
    if (hasEnded && next.run.error) complain(next.run.error);
    else if (hasEnded || (before && isNewReport && !next.run.is_running)) endedRuns.value++;
  });
  if ((hasEnded || (before && isNewReport)) && jobFile.value.block) refit(false);
}

async function reloadJob(): Promise<void> {
  const loaded = await get<Job>("job");
  const isThere = loaded.photos.some(({ name }) => name === photoName.value);
  // The photo stays open through a slip in the job file.
  const name = isThere ? photoName.value : (loaded.photos[0]?.name ?? photoName.value);
  const loadedMarks = loaded.photos.length > 0 ? await savedMarksOf(name) : [];
  batch(() => {
    savedJob.value = loaded;
    photoName.value = name;
    savedMarks.value = loadedMarks;
  });
  refit(!isThere);
}

let lastRefit = 0;

// Outside the queue, since a slow fit must hold up no mark.
async function refit(mayChooseSurface: boolean): Promise<void> {
  const turn = ++lastRefit;
  if (!photo.value) return;
  try {
    const [own, all] = await Promise.all([
      get<Fit>("fit", { photo: photoName.value }),
      get<Fits>("fits"),
    ]);
    if (turn !== lastRefit) return;
    batch(() => {
      fit.value = own;
      fits.value = all;
      const fitted = own.surfaces.filter((shown) => !shown.is_rough).map(({ name }) => name);
      if (mayChooseSurface && fitted[0] && !fitted.includes(surface.value?.name ?? "")) {
        surfaceName.value = fitted[0];
      }
    });
  } catch (error) {
    if (error instanceof RequestError) complain(error);
  }
}

let pollTimer = 0;

async function poll(): Promise<void> {
  try {
    const next = await get<Status>("status");
    isConnected.value = true;
    if (next.revision !== savedJob.value.revision) {
      inform("The job's files were changed outside, and are reloaded.");
    }
    await adopt(next);
    await saveWaiting();
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    isConnected.value = false;
  }
}

function pollIn(milliseconds: number): void {
  clearTimeout(pollTimer);
  pollTimer = window.setTimeout(async () => {
    if (isRetired.value) return;
    await enqueue(poll);
    pollIn(status.value.run.is_running && isConnected.value ? 150 : 1000);
  }, milliseconds);
}

/** A job without photos has nothing to mark. */
export function isOffered(name: Tab): boolean {
  return name !== "mark" || job.value.photos.length > 0 || job.value.errors.length > 0;
}

export async function connect(): Promise<void> {
  const place = new URLSearchParams(location.hash.slice(1));
  photoName.value = place.get("photo") ?? "";
  surfaceName.value = place.get("surface") ?? "";
  resultName.value = place.get("result") ?? "";
  await adopt(await get("status"));
  tab.value =
    [...tabs.filter((name) => name === place.get("tab")), "mark" as const].find(isOffered) ??
    "results";
  effect(() => {
    const names = { tab, photo: photoName, surface: surfaceName, result: resultName };
    const pairs = Object.entries(names).map(([key, name]) => [key, name.value]);
    history.replaceState(null, "", `#${new URLSearchParams(pairs.filter(([, name]) => name))}`);
  });

  unsaved.value = inherit(savedJob.value.file, place.get("unsaved"));
  whenInherited(() => unsaved.value, retire);
  pollIn(unsaved.value ? 0 : 1000);
  addEventListener("beforeunload", (event) => {
    if (unsavedEdits.value > 0 || unsaved.value) event.preventDefault();
  });
}
