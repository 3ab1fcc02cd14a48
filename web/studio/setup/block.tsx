// The job's [block], which orients all photos together.
import { Waypoints } from "lucide-preact";
import type { JSX } from "preact";
import { editJob } from "../edits";
import { type JobFile, listOf, namesIn } from "../job_file";
import { job, jobFile, report, surfaces } from "../store";
import { Card } from "./card";
import { ChosenSetting, SavedTick, setKey, TickedSetting, TypedSetting } from "./settings";

const isMeasuredByTape = ({ control }: JobFile): boolean =>
  listOf(control?.line).length + listOf(control?.distance).length > 0;

/** Without a survey or a block, each photo gives one image of one plane. */
export function hasOnlySingleImages(): boolean {
  const file = jobFile.value;
  return (
    !file.block && (isMeasuredByTape(file) || file.target?.kind?.toLowerCase() === "rectangle")
  );
}

function turnBlock(isOn: boolean): Promise<boolean> {
  return editJob(`turn the block ${isOn ? "on" : "off"}`, () => {
    if (isOn) return [[["block", "ties"], "auto"]];
    const joinsPhotos =
      listOf(jobFile.value.view).length > 0 ||
      surfaces.value.some(
        ({ kind, table }, i) => i > 0 || kind !== "plane" || table.mosaic || table.relief,
      );
    if (joinsPhotos && isMeasuredByTape(jobFile.value)) {
      throw new Error(
        "Without a survey, only the block joins the photos. First go back to one plane, with no mosaic and no views.",
      );
    }
    return [[["block"], undefined]];
  });
}

export function BlockCard(): JSX.Element {
  const { block, align, target, photos } = jobFile.value;
  const result = block && report.value?.items.find(({ name }) => name === "block");
  if (!block && (align ?? target)) {
    return (
      <Card icon={Waypoints} name="Block" note="off">
        <p class="faint">
          The job's [{align ? "align" : "target"}] places the photos, so they need no block.
        </p>
      </Card>
    );
  }
  return (
    <Card icon={Waypoints} name="Block" note={block ? "on" : "off"}>
      <SavedTick label="Orient all photos together" checked={!!block} onChange={turnBlock} />
      {!block && (
        <p class="faint">
          Overlapping photos are tied to each other, so a few points in two photos each place them
          all.
        </p>
      )}
      {block && (
        <div class="nested">
          <ChosenSetting
            label="Ties"
            path={["block", "ties"]}
            value={block.ties ?? "auto"}
            options={[
              ["auto", "Found in the photos"],
              ["marks", "Only those that are marked"],
            ]}
          />
          <div class="pair">
            <TypedSetting
              label={`Sigma of a point (${job.value.units})`}
              path={["block", "point_sigma"]}
              value={block.point_sigma}
              entry="length"
              placeholder="up to 3 mm"
            />
            <TypedSetting
              label="Sigma of a mark (px)"
              path={["block", "mark_sigma_px"]}
              value={block.mark_sigma_px}
              entry="positive"
              placeholder="from the marks"
            />
          </div>
          {photos?.cameras && (
            <TickedSetting
              label="Adjust the known cameras"
              path={["block", "adjust_cameras"]}
              checked={block.adjust_cameras ?? true}
            />
          )}
          <SavedTick
            label="Also write a COLMAP model"
            checked={namesIn(block.formats).some((name) => name.toLowerCase() === "colmap")}
            onChange={(isOn) => setKey(["block", "formats"], isOn ? ["json", "colmap"] : ["json"])}
          />
        </div>
      )}
      {result?.summary && <p class="faint">Last run: {result.summary}</p>}
    </Card>
  );
}
