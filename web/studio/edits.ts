// Edits of the job file, and of the marks that it names.
import { readJobFile } from "./job_file";
import { drawingConvention, inConvention, markConvention } from "./pixels";
import { edit } from "./steps";
import { job, jobFile, surfaces } from "./store";
import { type Setting, type Value, withValue } from "./toml_edit";
import type { Edit, Photo, Vec2 } from "./types";

export type { Setting };

/**
 * What surfaces a job implies depends on its groups and its block. So they are written out before
 * either changes, and a job that is left without any says so.
 */
export function jobWith(settings: Setting[], writesSurfaces = false): string {
  const bearsOnSurfaces =
    writesSurfaces || settings.some(([[table]]) => table === "surface" || table === "block");
  const implied = bearsOnSurfaces && !jobFile.value.surface ? surfaces.value : [];
  const written = implied.map(({ index, table }): Setting => [["surface", index], table as Value]);
  const text = [...written, ...settings].reduce(
    (before, [path, value]) => withValue(before, path, value),
    job.value.text,
  );
  if (!bearsOnSurfaces) return text;
  const { surface, block } = readJobFile(text);
  return surface || block ? text : withValue(text, ["surface"], []);
}

export function editJob(label: string, settings: () => Setting[]): Promise<boolean> {
  return edit(() => ({ label, job: jobWith(settings()) }));
}

/** Whether marks exist that could be read in two ways, so that the user has to say which. */
export function isGridInDoubt(): boolean {
  const hasTurnedMarks = job.value.photos.some(
    (photo) => photo.orientation !== 1 && photo.marks > 0,
  );
  return hasTurnedMarks && !markConvention(job.value, jobFile.value).grid;
}

// The first thing drawn on a turned photo settles the job's grid.
function gridSettings(photo: Photo): Setting[] {
  if (jobFile.value.control?.pixel_grid || photo.orientation === 1) return [];
  if (isGridInDoubt())
    throw new Error("First say how the existing marks of turned photos were made.");
  return [[["control", "pixel_grid"], job.value.marks_grid ?? "upright"]];
}

/** A mark without a place is removed. */
export function markEdit(
  label: string,
  photo: Photo,
  marks: { id: string; at?: Vec2 }[],
  more: Setting[] = [],
): Edit {
  if (!job.value.marks_are_table) throw new Error("Copy the marks to a table first.");
  const convention = markConvention(job.value, jobFile.value);
  const settings = gridSettings(photo);
  if (!jobFile.value.control?.marks) settings.push([["control", "marks"], "marks.csv"]);
  return {
    label,
    job: jobWith([...settings, ...more]),
    marks: marks.map(({ id, at }) => {
      const [x, y] = at ? inConvention(convention, photo, at) : [];
      return { photo: photo.name, id, x, y };
    }),
  };
}

export function saveMark(photo: Photo, id: string, at: Vec2 | undefined): Promise<boolean> {
  return edit(() => markEdit(at ? `mark ${id}` : `remove the mark of ${id}`, photo, [{ id, at }]));
}

/** `settings` gets the corners as the job writes them. */
export function saveDrawing(
  label: string,
  photo: Photo,
  corners: Vec2[],
  settings: (pixels: number[]) => Setting[],
): Promise<boolean> {
  return editJob(label, () => {
    const { origin, grid = job.value.marks_grid ?? undefined } = drawingConvention(jobFile.value);
    const pixels = corners.flatMap((at) => inConvention({ origin, grid }, photo, at));
    return [...gridSettings(photo), ...settings(pixels)];
  });
}

export function copyMarksToTable(): void {
  edit(() => {
    const { origin, grid } = markConvention(job.value, jobFile.value);
    const settings = { marks: job.value.unused_marks_file, pixel_origin: origin, pixel_grid: grid };
    return {
      label: "copy the marks to a table",
      job: jobWith(Object.entries(settings).map(([key, value]) => [["control", key], value])),
      marks: [],
    };
  });
}
