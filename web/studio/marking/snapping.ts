// Moves a click to the centre of the target that it is on or near.
import { signal } from "@preact/signals";
import type { Picture } from "../picture";
import type { Vec2 } from "../types";
import { discCentre } from "./disc_centre";
import { type Patch, targetCentre } from "./target_centre";

export const snapsToTargets = signal(false);

// A picture gives the levels of at most a tile's size at a time.
async function patchAround(picture: Picture, [x, y]: Vec2, half: number): Promise<Patch> {
  const side = 2 * half;
  if (side <= picture.info.tile_side) {
    return { side, levels: await picture.levelsAround([x, y], half) };
  }
  const levels = new Float32Array(side * side);
  for (const top of [0, half]) {
    for (const left of [0, half]) {
      const part = await patchAround(picture, [x + left - half / 2, y + top - half / 2], half / 2);
      for (let row = 0; row < half; row++) {
        levels.set(part.levels.subarray(row * half, (row + 1) * half), (top + row) * side + left);
      }
    }
  }
  return { side, levels };
}

/** `reach` is how near to its centre, or to a disc's rim, the click must be. */
export async function targetNear(
  picture: Picture,
  at: Vec2,
  reach: number,
): Promise<Vec2 | undefined> {
  const [x, y] = [Math.round(at[0]), Math.round(at[1])];
  const onDisc = (right: number, down: number) => (patch: Patch) =>
    discCentre(patch, [patch.side / 2 + right, patch.side / 2 + down]);
  const tile = picture.info.tile_side;
  const searches: [half: number, ...finders: ((patch: Patch) => Vec2 | undefined)[]][] = [
    [Math.ceil(2.5 * reach), (patch) => targetCentre(patch, reach)],
    [tile / 2, onDisc(0, 0), ...[reach, -reach].flatMap((off) => [onDisc(off, 0), onDisc(0, off)])],
    [tile, onDisc(0, 0)],
  ];
  for (const [half, ...finders] of searches) {
    const patch = await patchAround(picture, [x, y], half);
    for (const find of finders) {
      const centre = find(patch);
      if (centre) return [x - half + centre[0], y - half + centre[1]];
    }
  }
  return undefined;
}
