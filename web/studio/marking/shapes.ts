// Perimeters, holes, masks and outlines: those on the open photo, and the one being drawn.
import { computed, effect, signal } from "@preact/signals";
import { editJob, type Setting, saveDrawing } from "../edits";
import { type Boundary, type Drawing, listOf, namesIn, namesPhoto } from "../job_file";
import { drawingConvention, pictureFrom } from "../pixels";
import { inform, job, jobFile, photo, photoName, surface } from "../store";
import type { Path } from "../toml_edit";
import type { Vec2 } from "../types";
import { surfaceInPhoto } from "./points";
import type { TapeKind } from "./tape";

type ShapeKind = "perimeter" | "hole" | "mask" | "outline";
export type Tool = "mark" | ShapeKind | TapeKind;

export interface Shape {
  kind: ShapeKind;
  label: string;
  note: string;
  /** What to remove from the job to be rid of it. */
  path: Path;
  /** Set if it was drawn on the open photo. */
  drawn?: { path: Path; corners: Vec2[] };
}

/** With an id, it is on that surveyed point. */
export interface Corner {
  at: Vec2;
  id?: string;
}

export const tool = signal<Tool>("mark");
export const corners = signal<Corner[]>([]);
/** A saved shape whose corner is being dragged. */
export const reshaped = signal<{ label: string; corners: Vec2[] } | undefined>(undefined);

// There is no job yet while the page starts.
const openSurface = computed(() => job.value && surface.value?.name);
effect(() => {
  photoName.value;
  tool.value = "mark";
});
effect(() => {
  openSurface.value;
  if (["perimeter", "hole", "outline"].includes(tool.peek())) tool.value = "mark";
});
effect(() => {
  tool.value;
  corners.value = [];
});

export function whyNot(wanted: Tool): string | undefined {
  const kind = surface.value?.kind;
  if (wanted === "outline")
    return kind === "revolution" ? undefined : "for a surface of revolution";
  if (wanted !== "perimeter" && wanted !== "hole") return undefined;
  if (kind !== "plane") return "for a plane";
  const shown = surfaceInPhoto.value;
  return shown?.image && !shown.is_rough ? undefined : "once the photo is fitted";
}

function shapeOf(
  kind: ShapeKind,
  label: string,
  path: Path,
  drawing: Drawing,
  pixelsPath: Path,
): Shape {
  const frame = photo.value;
  if (!frame || !namesPhoto(drawing.photo, frame.name, job.value)) {
    return { kind, label, path, note: `on ${drawing.photo}` };
  }
  const pixels = listOf(drawing.pixels);
  const drawn = pixels.flatMap((x, i): Vec2[] =>
    i % 2 === 0
      ? [pictureFrom(drawingConvention(jobFile.value), frame, [x, pixels[i + 1] ?? 0])]
      : [],
  );
  return {
    kind,
    label,
    path,
    note: `${drawn.length} corners`,
    drawn: { path: [...pixelsPath, "pixels"], corners: drawn },
  };
}

function boundaryShapes(
  kind: "perimeter" | "hole",
  label: string,
  table: Boundary,
  home: Path,
): Shape[] {
  const key = table.drawn_perimeter ? "drawn_perimeter" : "perimeter";
  const path = kind === "hole" ? home : [...home, key];
  if (table.drawn_perimeter)
    return [shapeOf(kind, label, path, table.drawn_perimeter, [...home, key])];
  return table.perimeter ? [{ kind, label, path, note: namesIn(table.perimeter).join(", ") }] : [];
}

export const shapes = computed((): Shape[] => {
  const { table = {}, index = 0 } = surface.value ?? {};
  const home: Path = ["surface", index];
  const onThisPhoto = (
    kind: ShapeKind,
    name: string,
    drawings: Drawing[] | undefined,
    path: Path,
  ): Shape[] =>
    listOf(drawings)
      .map((drawing, i) => shapeOf(kind, `${name} ${i + 1}`, [...path, i], drawing, [...path, i]))
      .filter((shape) => shape.drawn);
  return [
    ...boundaryShapes("perimeter", "Perimeter", table, home),
    ...listOf(table.hole).flatMap((hole, i) =>
      boundaryShapes("hole", `Hole ${i + 1}`, hole, [...home, "hole", i]),
    ),
    ...onThisPhoto("outline", "Outline", table.outline, [...home, "outline"]),
    ...onThisPhoto("mask", "Mask", jobFile.value.texture?.mask, ["texture", "mask"]),
  ];
});

function save(
  label: string,
  drawn: Vec2[],
  settings: (drawing: Drawing) => Setting[],
): Promise<boolean> {
  const frame = photo.value;
  if (!frame) return Promise.resolve(false);
  return saveDrawing(label, frame, drawn, (pixels) => settings({ photo: frame.name, pixels }));
}

/** Corners that all lie on surveyed points are saved as those points, which is exact. */
export async function finishPolygon(): Promise<void> {
  const [kind, drawn, owner] = [tool.value, corners.value, surface.value];
  if (drawn.length < 3 || kind === "outline") return;
  const home: Path = ["surface", owner?.index ?? 0];
  const ids = drawn.flatMap(({ id }) => id ?? []);
  corners.value = [];
  const isSaved = await save(
    `draw a ${kind}`,
    drawn.map(({ at }) => at),
    (drawing) => {
      if (kind === "mask")
        return [[["texture", "mask", listOf(jobFile.value.texture?.mask).length], drawing]];
      const boundary =
        ids.length === drawn.length ? { perimeter: ids } : { drawn_perimeter: drawing };
      if (kind === "hole")
        return [[[...home, "hole", listOf(surface.value?.table.hole).length], boundary]];
      return [
        [[...home, "perimeter"], boundary.perimeter],
        [[...home, "drawn_perimeter"], boundary.drawn_perimeter],
      ];
    },
  );
  if (!isSaved) corners.value = drawn;
  else if (kind === "mask" && owner?.kind === "plane" && !owner.table.mosaic) {
    inform("A mask acts on mosaics, meshes and views. This surface is not a mosaic yet.");
  }
}

/** It takes the place of the photo's earlier outline. */
export function finishOutline(heights: Vec2, angle: number): Promise<boolean> {
  const home: Path = ["surface", surface.value?.index ?? 0, "outline"];
  return save(
    "mark an outline",
    corners.value.map(({ at }) => at),
    (drawing) => {
      const earlier = shapes.value.find(({ kind }) => kind === "outline");
      const outline = { ...drawing, heights, angle };
      if (!earlier) return [[[...home, listOf(surface.value?.table.outline).length], outline]];
      return Object.entries(outline).map(([key, value]) => [[...earlier.path, key], value]);
    },
  );
}

export async function saveReshaped({ kind, drawn }: Shape): Promise<void> {
  if (drawn && reshaped.value) {
    await save(`move a corner of a ${kind}`, reshaped.value.corners, ({ pixels }) => [
      [drawn.path, pixels],
    ]);
  }
  reshaped.value = undefined;
}

export function removeShape({ kind, path }: Shape): void {
  editJob(`remove a ${kind}`, () => [[path, undefined]]);
}
