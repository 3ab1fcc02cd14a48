// The page's copy of the server's state.

import { computed, signal } from "@preact/signals";
import { messageOf } from "./api";
import { pointsOf, readJobFile, surfacesOf } from "./job_file";
import { findPlanes } from "./planes";
import type { Fit, Fits, Job, Mark, Report, Status } from "./types";
import { fitsOn, jobAfter, marksAfter, type Unsaved } from "./unsaved";

export const tabs = ["mark", "setup", "results"] as const;
export type Tab = (typeof tabs)[number];

// The page is drawn only once these two have arrived.
export const status = signal(undefined as unknown as Status);
export const savedJob = signal(undefined as unknown as Job);

/** Edits that could not be saved. They are shown as if they were, and tried again. */
export const unsaved = signal<Unsaved | undefined>(undefined);
/** Why a studio that answers does not take them. */
export const obstacle = signal<{ text: string; isConflict?: boolean } | undefined>(undefined);
export const shownEdits = computed(() =>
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
export const savedMarks = signal<Mark[]>([]);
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

/** A job without photos has nothing to mark. */
export function isOffered(name: Tab): boolean {
  return name !== "mark" || job.value.photos.length > 0 || job.value.errors.length > 0;
}
