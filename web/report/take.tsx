// The pages of a take, and of the dots that were found in its images.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { count, counted, length, none, percent, pixels } from "./format";
import { CameraErrors, type Column, Table, type Tile, Tiles } from "./parts";
import { ErrorOverTime, Gaps } from "./take_charts";
import { Trajectories } from "./trajectories";
import type { DotsFields, Motion, TakeFields } from "./types";
import { WorstPointLine, WorstPointTable } from "./worst_points";

const signed = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});

function Cameras({ fields }: { fields: TakeFields }): JSX.Element | null {
  const { cameras, offsets_frames: offsets } = fields;
  if (!cameras?.length) return null;
  type Camera = (typeof cameras)[number];
  const offset: Column<Camera> = [
    "Offset, frames",
    ({ name }) => (typeof offsets?.[name] === "number" ? signed.format(offsets[name]) : none),
  ];
  return (
    <div>
      <CameraErrors cameras={cameras} />
      <Table
        title="Cameras"
        rows={cameras}
        isBad={(camera) => camera.disagrees}
        columns={[
          ["Camera", (camera) => camera.name + (camera.disagrees ? " (disagrees)" : ""), "text"],
          ["RMS", (camera) => pixels(camera.rms_px)],
          ["Views", (camera) => count(camera.views)],
          ["Used", (camera) => count(camera.used)],
          ["Dropped", (camera) => percent(camera.dropped_share)],
          ...(offsets ? [offset] : []),
        ]}
      />
    </div>
  );
}

function Labels({ labels }: Pick<TakeFields, "labels">): JSX.Element | null {
  if (!labels) return null;
  const { names, missing } = labels;
  const rows = [
    ["Learnt from", labels.trial],
    ["Markers found", `${count(names.length - missing.length)} of ${count(names.length)}`],
    ["Missing", missing.join(", ") || "none"],
    ["Pieces named", count(labels.pieces)],
    ["Cuts", count(labels.cuts)],
    ["Tracks left unnamed", count(labels.unnamed_tracks)],
  ];
  return (
    <Table
      title="Labels"
      rows={rows}
      columns={[
        ["Before any edits", (row) => row[0], "text"],
        ["", (row) => row[1], "text"],
      ]}
    />
  );
}

function tilesOf(fields: TakeFields): Tile[] {
  const { matching, filled, labels, dropped, points } = fields;
  const others = Object.entries(points ?? {})
    .filter(([status, number]) => status !== "solved" && number > 0)
    .map(([status, number]) => `${count(number)} ${status.replaceAll("_", " ")}`);
  return [
    ["Reprojection, RMS", pixels(fields.rms_px), `noise ${pixels(fields.noise_px)}`],
    [
      "Standard error in space",
      length(fields.mean_sigma, fields.units),
      `mean, by the ${fields.method} method`,
    ],
    points
      ? ["Points solved", count(points.solved), others.join(", ")]
      : ["Points", count(fields.samples), "read from 3D tracks"],
    [
      "Frames",
      count(fields.last_frame - fields.first_frame + 1),
      counted(fields.markers, matching ? "track" : "marker"),
    ],
    [
      "Dots matched",
      percent(matching && matching.matched / matching.dots),
      `of ${count(matching?.dots)}`,
    ],
    ["Points named", percent(labels?.named_share), "from a labelled trial"],
    ["Still tracks dropped", count(dropped?.still_tracks || undefined), "taken for reflections"],
    ["Points dropped", count(dropped?.outside_points || undefined), "outside the volume"],
    [
      "Points filled in",
      count(filled && filled.body + filled.spline),
      "not measured: no error in pixels",
    ],
  ];
}

export function TakeView(props: {
  fields: TakeFields;
  motion?: Motion;
  isOnPaper: boolean;
}): JSX.Element {
  const { fields, motion } = props;
  const frames = fields.last_frame - fields.first_frame + 1;
  const worst = fields.worst_points ?? [];
  const [shown, setShown] = useState<number>();
  const panels = useRef<HTMLDivElement>(null);
  const showFrame = (place: number): void => {
    setShown(place);
    panels.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  };
  const show = motion?.worst_postures?.length && !props.isOnPaper ? showFrame : undefined;
  return (
    <>
      <WorstPointLine points={worst} shown={shown} show={show} />
      {worst.length === 0 && fields.samples !== undefined && (
        <p>
          Its points were read from 3D tracks. They have no error in pixels, so none is the worst.
        </p>
      )}
      <Tiles tiles={tilesOf(fields)} />
      <div class="panels" ref={panels}>
        {motion && (
          <Trajectories motion={motion} units={fields.units} worst={worst} shown={shown} />
        )}
        {motion?.steps.some((step) => step.rms_px != null) && (
          <ErrorOverTime motion={motion} marked={worst.slice(shown ?? 0).slice(0, 1)} />
        )}
        <WorstPointTable points={worst} shown={shown} show={show} />
        <Labels labels={fields.labels} />
        <Cameras fields={fields} />
        <Table
          title="Individuals"
          rows={fields.individuals}
          columns={[
            ["Individual", (individual) => individual.name, "text"],
            ["Frames", (individual) => count(individual.frames)],
            ["Share of the take", (individual) => percent(individual.frames / frames)],
          ]}
        />
        <Table
          title="Rigid bodies"
          rows={fields.bodies}
          columns={[
            ["Body", (body) => body.name, "text"],
            ["Frames with a pose", (body) => count(body.frames)],
            ["Off its shape, RMS", (body) => length(body.residual, fields.units)],
          ]}
        />
        {motion && (
          <Gaps motion={motion} isFilled={Boolean(fields.filled?.body || fields.filled?.spline)} />
        )}
      </div>
    </>
  );
}

export function DotsView({ fields }: { fields: DotsFields }): JSX.Element {
  return (
    <Table
      title="Dots that were found, and patches that were passed over"
      rows={fields.sequences}
      columns={[
        ["Camera", (own) => own.camera, "text"],
        ["Images", (own) => count(own.images)],
        ["Unread", (own) => count(own.unread_images)],
        ["Dots", (own) => count(own.dots)],
        ["Masked", (own) => count(own.masked_dots)],
        ["Cut off", (own) => count(own.cut_off)],
        ["Wrong size", (own) => count(own.wrong_size)],
        ["Not round", (own) => count(own.not_round)],
      ]}
    />
  );
}
