import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import type { Vec3 } from "../shared/report";
import { count, counted, fixed, length, percent, pixels, smallUnit } from "./format";
import { Box3, Matrix3, Vector3 } from "./maths";
import { CameraErrors, ChartPanel, colours, Panel, Table, Tiles } from "./parts";
import { type Shape, Space } from "./space";
import type { CalibrationFields, DrawnCamera, RigCamera } from "./types";

interface SolvedCamera extends RigCamera {
  rate_ratio?: number;
  jitter_frames?: number;
  lost_frames?: { frame: number; count: number }[];
}

interface SolvedFields extends CalibrationFields {
  cameras: SolvedCamera[];
  origin?: string;
  left_out_rms_px?: number;
  offsets_frames?: Record<string, number>;
  background?: { points: number; used: number; rms_px: number; left_out_rms_px: number };
  gravity_percent?: number;
}

function cameraShape(camera: DrawnCamera, depth: number): Shape {
  // Read by columns, the rows of camera_from_world give its inverse.
  const worldFromCamera = new Matrix3().fromArray(camera.rotation);
  const [width, height] = camera.image_size;
  const corner = (x: number, y: number): Vec3 =>
    new Vector3((x * width) / 2, (y * height) / 2, camera.focal_px)
      .setLength(depth)
      .applyMatrix3(worldFromCamera)
      .add(new Vector3(...camera.position))
      .toArray();
  const frame = [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1), corner(-1, -1)];
  const edges = frame.slice(1).map((point) => [camera.position, point]);
  return { colour: "#1c2430", lines: [...edges, frame], title: camera.name, isLabelled: true };
}

export function cameraShapes({ cameras }: { cameras: DrawnCamera[] }): Shape[] {
  const box = new Box3().setFromArray(cameras.flatMap((camera) => camera.position));
  const depth = box.getSize(new Vector3()).length() / Math.max(12, cameras.length / 2) || 1;
  return cameras.map((camera) => cameraShape(camera, depth));
}

function Rig({ fields }: { fields: CalibrationFields }): JSX.Element {
  const { samples = [], sd = 0 } = fields.length ?? {};
  const limit = length(2 * sd, fields.units);
  const dots = (colour: string, title: string, isWithin: boolean): Shape => ({
    colour,
    title,
    lines: samples
      .filter((sample) => Math.abs(sample[3]) <= 2 * sd === isWithin)
      .map(([x, y, z]) => [[x, y, z]]),
  });
  const targets = [
    dots(colours.main, `${fields.target} within ${limit} of its length`, true),
    dots(colours.bad, "further off", false),
  ].filter((shape) => shape.lines.length > 0);
  return (
    <Panel title="The rig" legend={targets.map((shape) => [shape.colour, shape.title])}>
      <Space shapes={[...targets, ...cameraShapes(fields)]} up={fields.up} units={fields.units} />
    </Panel>
  );
}

function LengthErrors({ fields }: { fields: CalibrationFields }): JSX.Element | null {
  const samples = fields.length?.samples;
  if (!samples) return null;
  const [unit, perUnit] = smallUnit(fields.units);
  const errors = samples.map((sample) => sample[3] * perUnit);
  const options: Plot.PlotOptions = {
    height: 380,
    x: { label: `measured minus true length (${unit})` },
    y: { label: "measurements", grid: true },
    marks: [
      Plot.rectY(errors, { ...Plot.binX({ y: "count" }), fill: colours.main }),
      Plot.ruleX([0]),
    ],
  };
  return (
    <ChartPanel
      title={`The ${fields.target}'s error`}
      note={`A sample of ${errors.length} lengths.`}
      options={options}
    />
  );
}

/** Where in each camera's image the target was seen. The lens is known only there. */
function ImageCoverage({ cameras }: { cameras: RigCamera[] }): JSX.Element {
  return (
    <Panel
      wide
      title="Where each camera saw the target"
      legend={[
        [colours.main, "often"],
        [colours.ground, "never: the lens is untested there"],
      ]}
    >
      <div class="frames">
        {cameras.map(({ name, image_size, coverage_cells }) => (
          <div key={name}>
            <div class="cells" style={{ aspectRatio: image_size.join("/") }}>
              {coverage_cells.flat().map((dots, cell) => (
                <i
                  key={cell}
                  title={counted(dots, "dot")}
                  style={{
                    opacity:
                      dots && 0.25 + 0.75 * Math.sqrt(dots / Math.max(...coverage_cells.flat())),
                  }}
                />
              ))}
            </div>
            <span class="note">{name}</span>
          </div>
        ))}
      </div>
    </Panel>
  );
}

/** Only where some camera was out of step. */
function Clocks({ fields }: { fields: SolvedFields }): JSX.Element | null {
  const offset = (camera: SolvedCamera): number =>
    new Map(Object.entries(fields.offsets_frames ?? {})).get(camera.name) ?? 0;
  const isMended = (camera: SolvedCamera): boolean =>
    Boolean(offset(camera) || camera.rate_ratio || camera.jitter_frames || camera.lost_frames);
  const lost = ({ lost_frames = [] }: SolvedCamera): string =>
    lost_frames.map((step) => `${step.count} at frame ${step.frame}`).join(", ");
  return (
    <Table
      title="Timing"
      rows={fields.cameras.some(isMended) ? fields.cameras : []}
      columns={[
        ["Camera", (camera) => camera.name, "text"],
        ["Frames added", (camera) => offset(camera).toFixed(2)],
        ["Rate against the rig's", (camera) => (camera.rate_ratio ?? 1).toFixed(5)],
        ["Jitter, frames", (camera) => (camera.jitter_frames ?? 0).toFixed(2)],
        ["Frames lost", lost, "text"],
      ]}
    />
  );
}

export function CalibrationView({ fields }: { fields: SolvedFields }): JSX.Element {
  const { units, length: lengths, background } = fields;
  const focal = (camera: RigCamera): string =>
    fixed(camera.focal_px, 1) +
    (camera.focal_sigma_px == null ? " px" : ` ± ${camera.focal_sigma_px.toFixed(1)} px`);
  return (
    <>
      <Tiles
        tiles={[
          ["Reprojection, RMS", pixels(fields.rms_px)],
          ["Left out, RMS", pixels(fields.left_out_rms_px)],
          [
            "Background, left out",
            pixels(background?.left_out_rms_px),
            `${count(background?.used)} of ${count(background?.points)} points`,
          ],
          ["Gravity", percent(fields.gravity_percent && fields.gravity_percent / 100)],
          [
            "Lengths vary by",
            length(lengths?.sd, units),
            `${fixed(lengths?.cv_percent, 2, "%")} of ${length(lengths?.nominal, units)}`,
          ],
          ["Worst length error", length(lengths?.worst_error, units)],
          [
            fields.target === "scene" ? "Points used" : "Frames used",
            count(fields.frames_used),
            `of ${count(fields.frames)}`,
          ],
        ]}
      />
      <div class="panels">
        {fields.origin !== "none" && <Rig fields={fields} />}
        <LengthErrors fields={fields} />
        <CameraErrors cameras={fields.cameras} />
        <Table
          title="Cameras"
          rows={fields.cameras}
          columns={[
            ["Camera", (camera) => camera.name, "text"],
            ["RMS", (camera) => pixels(camera.rms_px)],
            ["Dots used", (camera) => `${count(camera.used)} of ${count(camera.dots)}`],
            ["Covered", (camera) => percent(camera.coverage)],
            ["Focal length", focal],
          ]}
        />
        <Clocks fields={fields} />
        <ImageCoverage cameras={fields.cameras} />
      </div>
    </>
  );
}
