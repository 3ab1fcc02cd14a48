// The page's copy of the server's state, and the one queue through which it changes.
import { batch, computed, signal } from "@preact/signals";
import { get, messageOf, post, RequestError } from "./api";
import { pointsOf, readJobFile, surfacesOf } from "./job_file";
import { findPlanes } from "./planes";
import type { Edit, Fit, Fits, Job, Mark, Report, Status } from "./types";

export type Tab = "mark" | "setup" | "results";

// The page is drawn only once these two have arrived.
export const status = signal(undefined as unknown as Status);
export const job = signal(undefined as unknown as Job);

export const tab = signal<Tab>("mark");
export const isConnected = signal(true);
export const unsavedEdits = signal(0);
export const notice = signal<{ text: string; kind: "info" | "error" } | undefined>(undefined);

export const photoName = signal("");
export const surfaceName = signal("");
export const marks = signal<Mark[]>([]);
export const fit = signal<Fit | undefined>(undefined);
export const fits = signal<Fits | undefined>(undefined);
export const report = signal<Report | undefined>(undefined);
const revisionOfRun = signal("");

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
export const isEditedSinceRun = computed(
  () => revisionOfRun.value !== "" && revisionOfRun.value !== job.value.revision,
);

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

/** `describe` is called when the edit's turn has come, and so sees the result of earlier ones. */
export function edit(describe: () => Edit): Promise<boolean> {
  return change(async () =>
    adopt(await post("edit", { revision: job.value.revision, ...describe() })),
  );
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

export function step(direction: "undo" | "redo"): void {
  change(async () => {
    const label = status.value[direction];
    if (!label) return;
    await adopt(await post(direction, { revision: job.value.revision }));
    inform(`${direction === "undo" ? "Undone" : "Redone"}: ${label}`);
  });
}

export function startRun(): void {
  change(async () => {
    revisionOfRun.value = job.value.revision;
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
    const loaded = await marksOf(name);
    batch(() => {
      if (name !== photoName.value) fit.value = undefined;
      photoName.value = name;
      marks.value = loaded;
    });
    history.replaceState(null, "", `#${encodeURIComponent(name)}`);
    refit(true);
  });
}

export async function marksOf(name: string): Promise<Mark[]> {
  return (await get<{ marks: Mark[] }>("marks", { photo: name })).marks;
}

async function adopt(next: Status): Promise<void> {
  const before: Status | undefined = status.value;
  if (next.revision !== job.value?.revision) await reloadJob();
  if (next.results !== before?.results) {
    report.value = next.results ? await get<Report>("output/report.json") : undefined;
  }
  if (JSON.stringify(next) !== JSON.stringify(before)) status.value = next;
  if (!before || next.run.ended_runs === before.run.ended_runs) return;
  if (jobFile.value.block) refit(false);
  if (next.run.error) complain(next.run.error);
  else tab.value = "results";
}

async function reloadJob(): Promise<void> {
  const loaded = await get<Job>("job");
  const isThere = loaded.photos.some(({ name }) => name === photoName.value);
  // The photo stays open through a slip in the job file.
  const name = isThere ? photoName.value : (loaded.photos[0]?.name ?? photoName.value);
  const loadedMarks = loaded.photos.length > 0 ? await marksOf(name) : [];
  batch(() => {
    job.value = loaded;
    photoName.value = name;
    marks.value = loadedMarks;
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

function pollIn(milliseconds: number): void {
  clearTimeout(pollTimer);
  pollTimer = window.setTimeout(async () => {
    await enqueue(async () => {
      const next = await get<Status>("status").catch(() => undefined);
      isConnected.value = next !== undefined;
      if (!next) return;
      if (next.revision !== job.value.revision) {
        inform("The job's files were changed outside, and are reloaded.");
      }
      await adopt(next);
    });
    pollIn(status.value.run.is_running ? 150 : 1000);
  }, milliseconds);
}

export async function connect(): Promise<void> {
  photoName.value = new URLSearchParams(`photo=${location.hash.slice(1)}`).get("photo") ?? "";
  await adopt(await get("status"));
  if (job.value.photos.length === 0 && job.value.errors.length === 0) tab.value = "results";
  pollIn(1000);
  addEventListener("beforeunload", (event) => unsavedEdits.value > 0 && event.preventDefault());
}
