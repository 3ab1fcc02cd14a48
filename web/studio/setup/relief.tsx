// A surface's relief: where its heights come from, and where it is cut.
import type { JSX } from "preact";
import { editJob } from "../edits";
import type { Surface } from "../job_file";
import { Tick } from "../parts";
import type { Path } from "../toml_edit";
import { TypedSetting } from "./settings";

const lists = [
  ["relief_range", "Lowest and highest height", "found from the data"],
  ["horizontal_sections", "Horizontal sections at", "a few round heights"],
  ["vertical_sections", "Vertical sections at", "a few round places"],
] as const;

export function ReliefSettings({ surface }: { surface: Surface }): JSX.Element {
  const { table } = surface;
  const path = (key: string): Path => ["surface", surface.index, key];
  const removed = (key: string): [Path, undefined] => [path(key), undefined];
  // The job is refused if it has a relief's other keys without one, or one without a mosaic.
  const turn = (isOn: boolean): Promise<boolean> =>
    editJob("set relief", () =>
      isOn
        ? [[path("relief"), "photos"], ...(table.mosaic === false ? [removed("mosaic")] : [])]
        : ["relief", ...lists.map(([key]) => key)].filter((key) => key in table).map(removed),
    );
  return (
    <>
      <Tick
        label="Relief: a height for every pixel"
        checked={table.relief !== undefined}
        onChange={turn}
      />
      {typeof table.relief === "string" && (
        <TypedSetting
          label={'From "photos", or from a scan\'s file'}
          path={path("relief")}
          value={table.relief}
          entry="text"
        />
      )}
      {table.relief !== undefined &&
        lists.map(([key, label, placeholder]) => (
          <TypedSetting
            key={key}
            label={label}
            path={path(key)}
            value={table[key]}
            entry="numbers"
            placeholder={placeholder}
          />
        ))}
    </>
  );
}
