// Layers, views, scenes and sheets name other tables. They follow when those are renamed or go.
import {
  isUnrolled,
  type JobFile,
  listOf,
  type Names,
  namesIn,
  type Surface,
  sheetName,
} from "../job_file";
import type { Setting } from "../toml_edit";

/** A name, and the one that takes its place, if any does. */
export type Succession = [name: string, heir?: string];

/** The surface that each layer lies on. */
export function layerSurfaces(file: JobFile, surfaces: Surface[]): Map<string, string> {
  return new Map(
    listOf(file.layer).map(({ name, surface }) => [
      `${name}`.normalize(),
      `${surface ?? surfaces[0]?.name}`.normalize(),
    ]),
  );
}

/** A layer or an unrolled view need not name the only surface, but must once another is added. */
export function pinSoleSurface(file: JobFile, surfaces: Surface[]): Setting[] {
  const round = surfaces.find(({ kind }) => kind === "revolution");
  return [
    ...listOf(file.layer).flatMap((layer, i): Setting[] =>
      layer.surface ? [] : [[["layer", i, "surface"], surfaces[0]?.name]],
    ),
    ...listOf(file.view).flatMap((view, i): Setting[] =>
      isUnrolled(view) && !view.surfaces ? [[["view", i, "surfaces"], round?.name]] : [],
    ),
  ];
}

/**
 * A table that is left with nothing to show is removed too, and named in `lost`. A sheet keeps its
 * image if that is among `keptImages`.
 */
export function followNames(
  file: JobFile,
  surfaces: Surface[],
  successions: Succession[],
  keptImages: string[] = [],
): { settings: Setting[]; lost: string[] } {
  const heirs = new Map(successions.map(([name, heir]) => [name.normalize(), heir]));
  const isSurface = (name: string): boolean => surfaces.some((own) => own.name === name);
  // The image of one photo, "wall/a.jpg", follows a new name, but is not one of another surface.
  const follow = (written: string): string | undefined => {
    const [name = "", ...photo] = written.split("/");
    if (!heirs.has(name)) return written;
    const heir = heirs.get(name);
    return heir === undefined || isSurface(heir) ? heir : [heir, ...photo].join("/");
  };
  const followAll = (names: Names | undefined): string[] => [
    ...new Set(namesIn(names).flatMap((name) => follow(name) ?? [])),
  ];
  const left = surfaces.filter(({ name }) => follow(name.normalize()) !== undefined);
  const changes: Setting[] = [];
  const removals: Setting[] = [];
  const lost: string[] = [];
  const lose = (kind: string, index: number, name = ""): void => {
    removals.unshift([[kind, index], undefined]);
    lost.push(`the ${kind} ${name}`);
    heirs.set(`${name}`.normalize(), undefined);
  };
  const relist = (kind: string, index: number, old: Names | undefined, names: string[]): void => {
    if (JSON.stringify(namesIn(old)) === JSON.stringify(names)) return;
    changes.push([[kind, index, "surfaces"], names.length > 0 ? names : undefined]);
  };

  const under = layerSurfaces(file, surfaces);
  for (const [i, [name, surface]] of [...under].entries()) {
    const heir = follow(surface);
    if (heir === undefined) lose("layer", i, name);
    else if (heir !== surface) changes.push([["layer", i, "surface"], heir]);
  }
  const geometryOf = (name: string): string | undefined => follow(under.get(name) ?? name);
  for (const [i, view] of listOf(file.view).entries()) {
    // It shows each geometry once, and by its layer rather than its photos.
    const listed = followAll(view.surfaces);
    const layersFirst = [...listed.filter((name) => under.has(name)), ...listed];
    const names = listed.filter(
      (name) => layersFirst.find((other) => geometryOf(other) === geometryOf(name)) === name,
    );
    const usual = left.filter(({ kind }) => kind === "revolution" || !isUnrolled(view));
    if ((view.surfaces ? names : usual).length === 0) lose("view", i, view.name);
    else relist("view", i, view.surfaces, names);
  }
  for (const [i, scene] of listOf(file.scene).entries()) {
    const names = followAll(scene.surfaces);
    const isEmpty = (scene.surfaces ? names : left).length === 0 && !scene.elements && !scene.plain;
    if (isEmpty) lose("scene", i, scene.name);
    else relist("scene", i, scene.surfaces, names);
  }
  for (const [i, sheet] of listOf(file.sheet).entries()) {
    const [image] = namesIn(sheet.image);
    const kept = keptImages.find((name) => name.normalize() === image?.split("/")[0]);
    const heir = image && (kept ?? follow(image));
    if (image ? !heir : left.length === 0) lose("sheet", i, sheetName(sheet));
    else if (heir !== image) changes.push([["sheet", i, "image"], heir]);
  }
  return { settings: [...changes, ...removals], lost };
}
