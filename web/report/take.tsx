import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import type { Vec3 } from "../shared/report";
import { count, counted, length, none, percent, pixels } from "./format";
import { Box3, Vector3 } from "./maths";
import {
  CameraErrors,
  ChartPanel,
  type Column,
  colours,
  Panel,
  Table,
  type Tile,
  Tiles,
} from "./parts";
import { type Shape, Space } from "./space";
import type { Motion, TakeFields, Track } from "./types";

// Of the take's extent. A longer line would show a path that was not taken.
const longestJoin = 0.08;

const signed = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});

export function trackShapes(motion: Motion): Shape[] {
  const positions = motion.tracks.flatMap((track) => track.visits.flatMap((at) => at.slice(2)));
  const reach = longestJoin * new Box3().setFromArray(positions).getSize(new Vector3()).length();
  return motion.tracks.map((track, index) => {
    const lines: Vec3[][] = [];
    let joinsStep = -1;
    for (const [step, , ...position] of track.visits) {
      const moved = new Vector3(...position).distanceTo(
        new Vector3(...(lines.at(-1)?.at(-1) ?? position)),
      );
      if (step !== joinsStep || moved > reach) lines.push([]);
      lines.at(-1)?.push(position);
      joinsStep = step + 1;
    }
    return { colour: `hsl(${210 + index * 137.5} 60% 42%)`, lines, title: track.marker };
  });
}

function frameOf(motion: Motion, step: number): number {
  return motion.first_frame + Math.min(step * motion.step_frames, motion.frames);
}

function frameAxis(motion: Motion): Plot.ScaleOptions {
  return { label: "frame", domain: [motion.first_frame, frameOf(motion, Infinity)] };
}

/** Runs of steps in which a marker is missing wholly, or in some frames. */
function gapsOf(motion: Motion, track: Track): object[] {
  const solved = new Map(track.visits.map(([step, frames]) => [step, frames]));
  const runs: { marker: string; from: number; to: number; fill: string }[] = [];
  for (const step of motion.steps.keys()) {
    const [from, to] = [frameOf(motion, step), frameOf(motion, step + 1)];
    if (solved.get(step) === to - from) continue;
    const fill = solved.has(step) ? colours.second : colours.bad;
    const last = runs.at(-1);
    if (last?.to === from && last.fill === fill) last.to = to;
    else runs.push({ marker: track.marker, from, to, fill });
  }
  return runs;
}

function Gaps({ motion }: { motion: Motion }): JSX.Element {
  const gaps = motion.tracks.flatMap((track) => gapsOf(motion, track));
  if (gaps.length === 0)
    return (
      <Panel wide title="Gaps">
        No marker is missing in any frame.
      </Panel>
    );
  const { tracks } = motion;
  const describe = (track: Track): string =>
    percent(track.frames / motion.frames) +
    (track.gaps > 0 ? `, ${counted(track.gaps, "gap")}, longest ${track.longest_gap}` : "");
  const options: Plot.PlotOptions = {
    width: 1060,
    height: 56 + 14 * tracks.length,
    marginLeft: 110,
    marginRight: 180,
    x: frameAxis(motion),
    y: { label: null, type: "band", domain: tracks.map((track) => track.marker), tickSize: 0 },
    marks: [
      Plot.ruleY(tracks, { y: "marker", stroke: "#dde2e8", strokeWidth: 10 }),
      Plot.barX(gaps, { x1: "from", x2: "to", y: "marker", fill: "fill" }),
      Plot.text(tracks, {
        y: "marker",
        text: describe,
        frameAnchor: "right",
        textAnchor: "start",
        dx: 8,
      }),
    ],
  };
  return (
    <ChartPanel
      wide
      title="Gaps"
      legend={[
        ["#dde2e8", "present"],
        [colours.second, "missing in some frames"],
        [colours.bad, "missing"],
      ]}
      note={
        tracks.length < motion.markers
          ? `These are the ${tracks.length} longest of ${count(motion.markers)} trajectories.`
          : undefined
      }
      options={options}
    />
  );
}

function ErrorOverTime({ motion }: { motion: Motion }): JSX.Element {
  const x = (_: unknown, step: number): number => frameOf(motion, step);
  const options: Plot.PlotOptions = {
    height: 380,
    x: frameAxis(motion),
    y: { label: "px", grid: true, zero: true, nice: true },
    marks: [
      Plot.line(motion.steps, { x, y: "worst_px", stroke: colours.faint, strokeWidth: 1 }),
      Plot.line(motion.steps, { x, y: "rms_px", stroke: colours.main }),
    ],
  };
  return (
    <ChartPanel
      title="Error over time"
      legend={[
        [colours.main, "RMS of all points"],
        [colours.faint, "the worst point"],
      ]}
      options={options}
    />
  );
}

function Cameras({ fields }: { fields: TakeFields }): JSX.Element | null {
  const { cameras, offsets_frames: offsets } = fields;
  if (!cameras?.length) return null;
  type Camera = (typeof cameras)[number];
  const offset: Column<Camera> = [
    "Offset, frames",
    ({ name }) => (typeof offsets?.[name] === "number" ? signed.format(offsets[name]) : none),
  ];
  return (
    <>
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
    </>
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
    ["Points filled in", count(filled && filled.body + filled.spline), "not measured"],
  ];
}

export function TakeView(props: { fields: TakeFields; motion?: Motion }): JSX.Element {
  const { fields, motion } = props;
  const frames = fields.last_frame - fields.first_frame + 1;
  return (
    <>
      <Tiles tiles={tilesOf(fields)} />
      <div class="panels">
        {motion && (
          <>
            <Panel
              title="Trajectories"
              note={motion.step_frames > 1 ? `One frame in ${motion.step_frames} is drawn.` : ""}
            >
              <Space shapes={trackShapes(motion)} up={motion.up} units={fields.units} />
            </Panel>
            {motion.steps.some((step) => step.rms_px != null) && <ErrorOverTime motion={motion} />}
            <Gaps motion={motion} />
          </>
        )}
        <Cameras fields={fields} />
        <Labels labels={fields.labels} />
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
      </div>
    </>
  );
}
