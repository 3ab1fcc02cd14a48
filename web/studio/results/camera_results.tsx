// The results that are about photos and cameras: a block, a calibration, and the photos not used.
import type { JSX } from "preact";
import { Button } from "../../shared/parts";
import { counted, errorText, lengthText, pixelText } from "../format";
import { marksOf } from "../loading";
import { choose } from "../marking/state";
import { Figure, Message } from "../parts";
import { complain, job, report } from "../store";
import type { Item, Role } from "../types";
import { Plain, showPhoto } from "./summary";
import { Table } from "./table";

type Measured = number | null;

interface BlockItem extends Omit<Item, "points"> {
  photos: number;
  ties: number;
  tie_rms_px: Measured;
  sigma0_px: Measured;
  units: string;
  not_oriented: string[];
  points: {
    id: string;
    role: Role;
    used: boolean;
    marks: number;
    error_units: Measured;
    error_px: Measured;
  }[];
  frame: string;
  distances: { points: string[]; length: number; error_units: Measured; used: boolean }[];
  cameras: { name: string; ties: number; marks: number; rms_px: Measured; error_units: Measured }[];
}

interface CalibrationItem extends Item {
  units: string;
  frames: number;
  frames_used: number;
  left_out_rms_px: Measured;
  distance_sigma_percent: Measured;
  length?: { nominal: number; sd: Measured; cv_percent: Measured; worst_error: Measured };
  offsets_frames?: Record<string, Measured>;
  cameras: {
    name: string;
    rms_px: Measured;
    coverage: number;
    dots: number;
    used: number;
    focal_px: number;
    focal_sigma_px?: Measured;
  }[];
}

function PhotoLink({ name }: { name: string }): JSX.Element {
  return (
    <Button class="link" onClick={() => showPhoto(name)}>
      {name}
    </Button>
  );
}

/** In the photo where it fits worst, or else in the first that has its mark. */
async function showPoint(id: string): Promise<void> {
  const miss = (item: Item): number =>
    item.points?.find((point) => point.id === id)?.residual_px ?? -1;
  const fitted = (report.value?.items ?? []).filter((item) => item.photo && miss(item) >= 0);
  const [worst] = fitted.sort((a, b) => miss(b) - miss(a));
  const marked = job.value.photos.filter(({ marks }) => marks > 0).map(({ name }) => name);
  for (const photo of worst?.photo ? [worst.photo, ...marked] : marked) {
    if (!(await marksOf(photo)).some((mark) => mark.id === id)) continue;
    if (await showPhoto(photo, worst?.surface)) choose(id);
    return;
  }
  complain(`No photo has a mark of ${id} now.`);
}

function whyNotOriented(photo: string): string {
  if (report.value?.not_used?.includes(photo)) return "It has no marks on a surface.";
  const own = report.value?.items.find((item) => item.photo === photo);
  return own?.reason ?? own?.warnings[0] ?? "";
}

export function BlockResult({ item }: { item: Item }): JSX.Element {
  const block = item as unknown as BlockItem;
  const error = (value: Measured): string => errorText(value, block.units) || "–";
  // A lone distance is met exactly, whatever its error.
  const isLone = block.frame === "tape" && block.distances.filter(({ used }) => used).length === 1;
  return (
    <Plain item={item}>
      <article class="tables">
        {item.reason && <Message kind="error" text={item.reason} />}
        <dl class="figures stack">
          <Figure label="Photos oriented" value={`${block.oriented} of ${block.photos}`} />
          <Figure label="Ties" value={`${block.ties}`} />
          <Figure label="RMS of the ties" value={pixelText(block.tie_rms_px)} />
          <Figure label="Sigma0" value={pixelText(block.sigma0_px)} />
        </dl>
        <Table
          title="Photos that are not oriented"
          rows={block.not_oriented}
          most={10}
          columns={[
            ["Photo", (name) => <PhotoLink name={name} />],
            ["Why", (name) => <p>{whyNotOriented(name)}</p>],
          ]}
        />
        <Table
          title="Control and check points, worst first"
          rows={block.points}
          most={10}
          columns={[
            [
              "Point",
              ({ id }) => (
                <Button class="link" onClick={() => showPoint(id).catch(complain)}>
                  {id}
                </Button>
              ),
            ],
            ["Role", ({ role, used }) => (used || role === "check" ? role : "left out")],
            ["Marks", (point) => point.marks],
            ["Error", (point) => error(point.error_units)],
            ["In the photos", (point) => pixelText(point.error_px)],
          ]}
        />
        <Table
          title="Measured distances"
          rows={block.distances}
          columns={[
            ["Between", ({ points }) => points.join(" and ")],
            ["Measured", ({ length }) => lengthText(length, block.units)],
            [
              "Error",
              ({ used, error_units }) =>
                used && isLone
                  ? "sets the scale"
                  : `${error(error_units)}${used ? "" : ", left out"}`,
            ],
          ]}
        />
        <Table
          title="Cameras, least certain first"
          rows={block.cameras.toSorted((a, b) => (b.error_units ?? 0) - (a.error_units ?? 0))}
          most={10}
          columns={[
            ["Photo", ({ name }) => <PhotoLink name={name} />],
            ["Ties", (camera) => camera.ties],
            ["Control marks", (camera) => camera.marks],
            ["RMS", (camera) => pixelText(camera.rms_px)],
            ["Error at the object", (camera) => error(camera.error_units)],
          ]}
        />
      </article>
    </Plain>
  );
}

export function CalibrationResult({ item }: { item: Item }): JSX.Element {
  const rig = item as CalibrationItem;
  const { length, units } = rig;
  const fixed = (value: Measured | undefined, digits: number): string =>
    value?.toFixed(digits) ?? "–";
  return (
    <Plain item={item}>
      <article class="tables">
        <dl class="figures stack">
          <Figure
            label={item.target === "scene" ? "Points used" : "Frames used"}
            value={`${rig.frames_used} of ${rig.frames}`}
          />
          <Figure label="RMS of what was left out" value={pixelText(rig.left_out_rms_px)} />
          {length && (
            <Figure
              label={`Spread of ${lengthText(length.nominal, units)}`}
              value={errorText(length.sd, units)}
              note={`worst ${errorText(length.worst_error, units)}`}
            />
          )}
        </dl>
        <Table
          title={`Cameras, from a ${item.target}`}
          rows={rig.cameras}
          columns={[
            ["Camera", (camera) => camera.name],
            ["RMS", (camera) => pixelText(camera.rms_px)],
            ["Dots used", (camera) => `${camera.used} of ${camera.dots}`],
            ["Image covered", (camera) => `${fixed(100 * camera.coverage, 0)}%`],
            [
              "Focal length",
              ({ focal_px, focal_sigma_px: sigma }) =>
                `${fixed(focal_px, 1)}${sigma ? ` ± ${fixed(sigma, 1)}` : ""} px`,
            ],
            ["Offset, frames", ({ name }) => fixed(rig.offsets_frames?.[name], 2)],
          ]}
        />
      </article>
    </Plain>
  );
}

export function NotUsed({ photos }: { photos: string[] }): JSX.Element {
  const marks = new Map(job.value.photos.map(({ name, marks }) => [name, marks]));
  const marksText = (count = 0): string => (count > 0 ? counted(count, "mark") : "no marks");
  return (
    <div class="stage wide">
      <article class="tables">
        <p class="faint">
          These photos had no marks on any surface, so the run did without them. That is no failure.
          Open one to mark it.
        </p>
        <Table
          title={`${counted(photos.length, "photo")} not used`}
          rows={photos}
          columns={[
            ["Photo", (name) => <PhotoLink name={name} />],
            ["It now has", (name) => marksText(marks.get(name))],
          ]}
        />
      </article>
    </div>
  );
}
