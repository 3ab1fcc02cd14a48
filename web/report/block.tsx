// Photos that were oriented together: where they are, what ties them, and how well.
import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import type { Figure, Vec3 } from "../shared/report";
import { cameraShapes } from "./calibration";
import { count, error, fixed, length, none, pixels, smallUnit } from "./format";
import { ChartPanel, colours, labelRoom, Panel, Table, Tiles } from "./parts";
import { type Shape, Space } from "./space";
import type { BlockFields, BlockLens, BlockPoint, TieSketch } from "./types";

const frames = {
  survey: "",
  cameras: "The block is in the frame of the cameras that the job names.",
  tape: "Lines and distances give the block its frame. Its sigmas include theirs.",
  none: "Nothing gives the block a scale. Its sigmas are relative to three ties that lie far apart.",
};

export function blockShapes(fields: BlockFields, ties?: TieSketch): Shape[] {
  const [x = 0, y = 0, z = 0] = ties?.origin ?? [];
  const cloud = (ties?.points ?? []).map((at): Vec3[] => [[x + at[0], y + at[1], z + at[2]]]);
  const surveyed = (role: BlockPoint["role"], colour: string): Shape => ({
    colour,
    title: `${role} points`,
    lines: fields.points
      .filter((point) => point.role === role && (point.used || role === "check"))
      .map((point) => [point.position]),
  });
  // Cameras stand too close for every name. The first and the last show which way they run.
  const ends = [0, fields.cameras.length - 1];
  return [
    { colour: colours.faint, title: "ties", lines: cloud, dotSize: 1.4 },
    surveyed("control", colours.main),
    surveyed("check", colours.second),
    ...cameraShapes(fields).map((shape, index) => ({ ...shape, isLabelled: ends.includes(index) })),
  ].filter((shape) => shape.lines.length > 0);
}

function Links({ fields }: { fields: BlockFields }): JSX.Element {
  const names = fields.cameras.map((camera) => camera.name);
  const cells = fields.links.flatMap(([first, second, ties]) => [
    { x: names[first], y: names[second], ties },
    { x: names[second], y: names[first], ties },
  ]);
  const ticks = names.filter((_, index) => index % Math.ceil(names.length / 25) === 0);
  const options: Plot.PlotOptions = {
    height: 380,
    marginLeft: labelRoom(ticks),
    marginBottom: 8,
    padding: 0,
    x: { domain: names, axis: null },
    y: { domain: names, ticks, label: null },
    color: { type: "sqrt", range: ["#dbe6f3", colours.main] },
    marks: [
      Plot.frame({ stroke: colours.ground }),
      Plot.cell(cells, {
        x: "x",
        y: "y",
        fill: "ties",
        title: (cell) => `${cell.y} and ${cell.x}: ${count(cell.ties)} ties`,
      }),
    ],
  };
  return (
    <ChartPanel
      title="Which photos are tied to which"
      note="The columns are in the order of the rows. Darker cells have more ties."
      options={options}
    />
  );
}

function withSigma(lens: BlockLens, term: string, digits: number): string {
  const sigma = lens.sigmas[term];
  const value = fixed(lens.terms[term], digits);
  if (term === "fy" && sigma === undefined && "fx" in lens.sigmas) return `${value}, follows fx`;
  return sigma === undefined ? `${value}, held` : `${value} ± ${sigma?.toPrecision(2) ?? none}`;
}

function Lens({ lens }: { lens: BlockLens }): JSX.Element {
  const isInPixels = (term: string): boolean => /^[fc]/.test(term);
  return (
    <Table
      title={`The lens of ${count(lens.photos)} photos: ${lens.camera}`}
      rows={Object.keys(lens.terms)}
      columns={[
        ["Term", (term) => (isInPixels(term) ? `${term}, px` : term), "text"],
        ["Value and sigma", (term) => withSigma(lens, term, isInPixels(term) ? 2 : 5)],
      ]}
    />
  );
}

export function BlockView(props: { fields: BlockFields; ties?: TieSketch }): JSX.Element | null {
  const { fields } = props;
  if (fields.oriented === 0) return null;
  const shapes = blockShapes(fields, props.ties);
  const [unit, perUnit] = smallUnit(fields.units);
  const small = (value: Figure | undefined): string =>
    fixed(value && value * perUnit, unit === "mm" ? 1 : 4);
  const axes = ["X", "Y", "Z"];
  // A lone distance is met exactly, whatever its error.
  const isLone =
    fields.frame === "tape" && fields.distances.filter(({ used }) => used).length === 1;
  return (
    <>
      <Tiles
        tiles={[
          ["Photos oriented", count(fields.oriented), `of ${count(fields.photos)}`],
          ["Ties", count(fields.ties), `${pixels(fields.tie_rms_px)} RMS`],
          ["Sigma0", pixels(fields.sigma0_px), "the noise of one coordinate"],
          ["Control points, RMS", length(fields.control_rms_units), pixels(fields.control_rms_px)],
          ["Check points, RMS", length(fields.check_rms_units), pixels(fields.check_rms_px)],
        ]}
      />
      <p class="note">{frames[fields.frame]}</p>
      <div class="panels">
        <Panel
          title="Cameras and ties"
          legend={shapes.slice(0, -fields.oriented).map((shape) => [shape.colour, shape.title])}
        >
          <Space shapes={shapes} up={fields.up} units={fields.units} />
        </Panel>
        <Links fields={fields} />
      </div>
      <Table
        title="Control and check points, worst first"
        rows={fields.points}
        isBad={(point) => point.role === "control" && !point.used}
        columns={[
          ["Point", (point) => point.id, "text"],
          [
            "Role",
            (point) => (point.role === "check" || point.used ? point.role : "left out"),
            "text",
          ],
          ["Marks", (point) => point.marks],
          ...axes.map((axis, i): [string, (point: BlockPoint) => string] => [
            `d${axis}, ${unit}`,
            (point) => small(point.error[i]),
          ]),
          ["Error", (point) => error(point.error_units)],
          ["In the photos", (point) => pixels(point.error_px)],
        ]}
      />
      <Table
        title="Measured distances"
        rows={fields.distances}
        isBad={(distance) => !distance.used}
        columns={[
          ["Between", (distance) => distance.points.join(" and "), "text"],
          ["Measured", (distance) => `${distance.length ?? none} ${fields.units}`],
          [
            "The block's less that",
            (distance) =>
              isLone && distance.used ? "sets the scale" : error(distance.error_units),
          ],
        ]}
      />
      <Table
        title="Cameras and their standard deviations, worst first"
        rows={fields.cameras.toSorted((a, b) => (b.error_units ?? 0) - (a.error_units ?? 0))}
        columns={[
          ["Photo", (camera) => camera.name, "text"],
          ["Ties", (camera) => count(camera.ties)],
          ["Control marks", (camera) => camera.marks],
          ["RMS", (camera) => pixels(camera.rms_px)],
          ...axes.map((axis, i): [string, (camera: { sigma: Figure[] }) => string] => [
            `σ${axis}, ${unit}`,
            (camera) => small(camera.sigma[i]),
          ]),
          ["Turn", (camera) => fixed(camera.turn_sigma_deg, 3, "°")],
          ["At the object", (camera) => error(camera.error_units)],
        ]}
      />
      <div class="panels">
        {fields.lenses.map((lens, index) => (
          <Lens key={index} lens={lens} />
        ))}
      </div>
    </>
  );
}
