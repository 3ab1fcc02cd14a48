// A surface's relief: where its heights come from, and where it is cut.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { editJob } from "../edits";
import { namesIn, type Surface } from "../job_file";
import { job } from "../store";
import type { Path, Setting } from "../toml_edit";
import { FileField } from "./files";
import { Choice, SavedTick, setKey, TypedSetting } from "./settings";

const lists = [
  ["relief_range", "Lowest and highest height", "range", "found from the data"],
  ["horizontal_sections", "Horizontal sections at", "sections", "round heights"],
  ["vertical_sections", "Vertical sections at", "sections", "round places"],
] as const;

const sources: [string, string][] = [
  ["photos", "The photos"],
  ["scans", "Laser scans"],
];

export function ReliefSettings({ surface }: { surface: Surface }): JSX.Element {
  const { table } = surface;
  const [awaitsScan, setAwaitsScan] = useState(false);
  const scans = namesIn(table.relief).filter((name) => name.toLowerCase() !== "photos");
  const path = (key: string): Path => ["surface", surface.index, key];
  const removed = (key: string): Setting => [path(key), undefined];
  // The job is refused if it has a relief's other keys without one, or one without a mosaic.
  const turn = (isOn: boolean): Promise<boolean> =>
    editJob("set relief", () =>
      isOn
        ? [[path("relief"), "photos"], ...(table.mosaic === false ? [removed("mosaic")] : [])]
        : ["relief", ...lists.map(([key]) => key)].filter((key) => key in table).map(removed),
    );
  const chooseSource = (source: string): void => {
    setAwaitsScan(source === "scans");
    if (source === "photos") setKey(path("relief"), "photos");
  };
  const isScanned = awaitsScan || scans.length > 0;
  const unitOf = (key: string): string =>
    key === "vertical_sections" && surface.kind === "revolution" ? "°" : job.value.units;
  const [range, ...sections] = lists.map(([key, label, entry, placeholder]) => (
    <TypedSetting
      key={key}
      label={`${label} (${unitOf(key)})`}
      path={path(key)}
      value={table[key]}
      entry={entry}
      placeholder={placeholder}
    />
  ));
  return (
    <>
      <SavedTick
        label="Relief: a height for every pixel"
        checked={table.relief !== undefined}
        onChange={turn}
      />
      {table.relief !== undefined && (
        <div class="nested">
          <Choice
            label="Heights from"
            value={isScanned ? "scans" : "photos"}
            options={sources}
            onChoose={chooseSource}
          />
          {isScanned && (
            <FileField
              label="Point clouds, one a line"
              kind="scan"
              value={scans}
              takesSeveral
              placeholder="none yet, so still from the photos"
              onChoose={(files) => setKey(path("relief"), files ?? "photos")}
            />
          )}
          {range}
          {sections}
        </div>
      )}
    </>
  );
}
