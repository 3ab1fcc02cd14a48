// The one queue through which the job changes, and the edits that wait to be saved.

import { batch } from "@preact/signals";
import { get, isPassing, messageOf, post, Unreachable } from "./api";
import { adopt, refit, reloadJob, savedMarksOf } from "./loading";
import {
  complain,
  fit,
  inform,
  isConnected,
  isRetired,
  job,
  obstacle,
  photoName,
  savedJob,
  savedMarks,
  status,
  unsaved,
  unsavedEdits,
  wasRefused,
} from "./store";
import type { Edit, Job, Status } from "./types";
import { canBeShown, fitsOn, jobAfter, marksAfter, remember } from "./unsaved";

let queue: Promise<unknown> = Promise.resolve();
let heldBack: { timer: number; send: () => void } | undefined;

export function enqueue(step: () => Promise<void>): Promise<boolean> {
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

export function change(step: () => Promise<void>): Promise<boolean> {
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

export async function saveWaiting(): Promise<void> {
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
