// Edits that no studio has stored yet: how they are shown meanwhile, and how they reach the next one.
import type { Edit, Job, Mark } from "./types";

export interface Unsaved {
  /** Of the job on which the first edit was made. */
  file: string;
  revision: string;
  text: string;
  edits: Edit[];
}

/** Whether the two functions below can show it. */
export function canBeShown(edit: Edit): boolean {
  return !edit.mapping && !edit.tracks;
}

export function jobAfter(job: Job, edits: Edit[]): Job {
  if (edits.length === 0) return job;
  let { text, members } = job;
  for (const edit of edits) {
    text = edit.job ?? text;
    if (!edit.members) continue;
    const byKey = new Map(members.map((member) => [`${member.group}\n${member.id}`, member]));
    for (const { group, id, role } of edit.members) {
      if (role) byKey.set(`${group}\n${id}`, { group, id, role });
      else byKey.delete(`${group}\n${id}`);
    }
    members = [...byKey.values()];
  }
  return { ...job, text, members };
}

export function marksAfter(marks: Mark[], photo: string, edits: Edit[]): Mark[] {
  const changes = edits.flatMap((edit) => edit.marks ?? []).filter((mark) => mark.photo === photo);
  const byId = new Map(marks.map((mark) => [mark.id, mark]));
  for (const { id, x, y } of changes) {
    if (x === undefined || y === undefined) byId.delete(id);
    else byId.set(id, { id, x, y });
  }
  return changes.length > 0 ? [...byId.values()] : marks;
}

/** A mark or a role names what it changes, so it can also be saved after others have changed. */
export function fitsOn(job: Job, { revision, text, edits }: Unsaved): boolean {
  return revision === job.revision || (text === job.text && edits.every(canBeShown));
}

// The browser keeps them for a later page at the same port, as when this one is closed.
const storageKey = (file: string): string => `unsaved ${file}`;

export function remember(file: string, unsaved: Unsaved | undefined): void {
  try {
    if (unsaved) localStorage.setItem(storageKey(file), JSON.stringify(unsaved));
    else localStorage.removeItem(storageKey(file));
  } catch {
    // Storage may be full or forbidden. The page still holds them, and warns before it is left.
  }
}

/** Takes those that an earlier page of this job has handed over in the address, or left behind. */
export function inherit(file: string, handed: string | null): Unsaved | undefined {
  let unsaved: Unsaved | undefined;
  try {
    unsaved = JSON.parse(handed ?? localStorage.getItem(storageKey(file)) ?? "");
  } catch {
    return undefined;
  }
  if (handed) opener?.postMessage(unsaved?.file === file, "*");
  if (unsaved?.file !== file) return undefined;
  // The removal tells a page that still holds them.
  remember(file, undefined);
  remember(file, unsaved);
  return unsaved;
}

export function whenInherited(own: () => Unsaved | undefined, listener: () => void): void {
  addEventListener("storage", ({ oldValue, newValue }) => {
    if (newValue === null && oldValue === JSON.stringify(own())) listener();
  });
}

/** Throws unless the text holds an address as `recto studio` prints it. */
export function studioAddressIn(text: string): URL {
  const [found] = /http:\/\/(127\.0\.0\.1|localhost)(:\d+)?\/[0-9a-f]{32}/.exec(text) ?? [];
  if (found) return new URL(`${found}/`);
  throw new Error("That is not a studio's address. Paste all that `recto studio` printed.");
}

/**
 * Opens the new studio in another tab, so that nothing is lost if the address is wrong. Resolves
 * once that page has the steps. They travel in the fragment, which only the browser sees.
 */
export function handOver(address: URL, unsaved: Unsaved): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  fragment.set("unsaved", JSON.stringify(unsaved));
  const successor = open(`${address}#${fragment}`);
  if (!successor) throw new Error("The browser has blocked the new tab. Allow pop-ups here.");
  return new Promise((resolve, reject) => {
    addEventListener("message", ({ source, origin, data }) => {
      if (source !== successor || origin !== address.origin) return;
      if (data === true) resolve();
      else reject(new Error("That studio has another job. The steps are still kept here."));
    });
  });
}
