// Watching the server and its runs.

import { effect } from "@preact/signals";
import { get, post, Unreachable } from "./api";
import { adopt } from "./loading";
import { change, enqueue, retire, saveWaiting } from "./steps";
import {
  inform,
  isConnected,
  isOffered,
  isRetired,
  photoName,
  resultName,
  savedJob,
  status,
  surfaceName,
  tab,
  tabs,
  unsaved,
  unsavedEdits,
} from "./store";
import type { Status } from "./types";
import { inherit, whenInherited } from "./unsaved";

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
