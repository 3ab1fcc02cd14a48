// Changes the job's units, and with them every number that is a length.
import { editJob, type Setting } from "../edits";
import { counted } from "../format";
import { inform, job, jobFile } from "../store";
import type { Path } from "../toml_edit";
import { converted, metresPerUnit } from "./lengths";

const lengthKeys = new Set(
  `length point_sigma width height pixel_size margin tolerance relief_range horizontal_sections
   vertical_sections occlusion_tolerance depth bounds offset gap_reach grid`.split(/\s+/),
);
// They name files whose coordinates are in the job's units, or hold lengths beside angles.
const bindingKeys = new Set(
  "mapping cameras mesh shape overlay elements plain drawing take calibration".split(" "),
);

function entriesIn(value: unknown, path: Path = []): [Path, unknown][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]): [Path, unknown][] => {
    const own = [...path, Array.isArray(value) ? Number(key) : key];
    return [[own, inner], ...entriesIn(inner, own)];
  });
}

/** Whether something that the studio cannot convert is in the job's units. */
export function areUnitsBound(): boolean {
  const binds = ([path, value]: [Path, unknown]): boolean =>
    bindingKeys.has(`${path.at(-1)}`) || (path.at(-1) === "relief" && value !== "photos");
  return job.value.units in metresPerUnit && entriesIn(jobFile.value).some(binds);
}

// `recto init` takes a photo to show a rectangle that is 1 wide. That 1 must not become a metre.
function hasUnsizedRectangle(): boolean {
  const { width, height } = (jobFile.value.target ?? {}) as { width?: number; height?: number };
  const isUnmarked = job.value.photos.every(({ marks }) => marks === 0);
  return job.value.units === "units" && width === 1 && height === undefined && isUnmarked;
}

export async function changeUnits(to: string): Promise<void> {
  let said = "";
  const isSaved = await editJob(`set the units to ${to}`, () => {
    const from = job.value.units;
    if (hasUnsizedRectangle())
      return [
        [["units"], to],
        [["target"], undefined],
      ];
    const lengths = entriesIn(jobFile.value).filter(
      ([path, value]) =>
        lengthKeys.has(`${path.at(-1)}`) && [value].flat().every((own) => typeof own === "number"),
    ) as [Path, number | number[]][];
    const isKnown = from in metresPerUnit;
    if (lengths.length > 0) {
      said = isKnown
        ? `Converted ${counted(lengths.length, "length")} from ${from} to ${to}.`
        : `The job had no unit. Its lengths keep their numbers, which now mean ${to}.`;
    }
    const convert = (value: number): number => converted(value, from, to);
    const settings = lengths.map(
      ([path, value]): Setting => [
        path,
        Array.isArray(value) ? value.map(convert) : convert(value),
      ],
    );
    return [[["units"], to], ...(isKnown ? settings : [])];
  });
  if (isSaved && said) inform(said);
}
