import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Vec3 } from "../shared/report";
import { count, counted, length, none, percent, pixels } from "./format";
import { Box3, Vector3 } from "./maths";
import {
  CameraErrors,
  ChartPanel,
  type Column,
  colours,
  labelRoom,
  Panel,
  Table,
  type Tile,
  Tiles,
} from "./parts";
import { type Shape, Space } from "./space";
import type { DotsFields, Motion, TakeFields, Track, WorstPoint } from "./types";
import { nameOf, WorstPointLine, WorstPointTable, withWorstPoint } from "./worst_points";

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

function Gaps({ motion, isFilled }: { motion: Motion; isFilled: boolean }): JSX.Element {
  const gaps = motion.tracks.flatMap((track) => gapsOf(motion, track));
  if (gaps.length === 0)
    return (
      <Panel wide title="Gaps">
        No marker is missing in any frame{isFilled && ", now that the gaps are filled in"}.
      </Panel>
    );
  const { tracks } = motion;
  const describe = (track: Track): string =>
    percent(track.frames / motion.frames) +
    (track.gaps > 0 ? `, ${counted(track.gaps, "gap")}, longest ${track.longest_gap}` : "");
  const options: Plot.PlotOptions = {
    width: 1060,
    height: 56 + 14 * tracks.length,
    marginLeft: labelRoom(tracks.map((track) => track.marker)),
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
        ["#dde2e8", isFilled ? "measured or filled in" : "present"],
        [colours.second, "missing in some frames"],
        [colours.bad, "missing"],
      ]}
      note={
        tracks.length < motion.markers
          ? `These are ${tracks.length} of ${count(motion.markers)} trajectories: the longest, and the worst.`
          : undefined
      }
      options={options}
    />
  );
}

function ErrorOverTime({ motion, marked }: { motion: Motion; marked: WorstPoint[] }): JSX.Element {
  const isLate = marked.some(({ frame }) => frame > motion.first_frame + motion.frames / 2);
  const x = (_: unknown, step: number): number => frameOf(motion, step);
  const options: Plot.PlotOptions = {
    height: 380,
    x: frameAxis(motion),
    y: { label: "px", grid: true, zero: true, nice: true },
    marks: [
      Plot.line(motion.steps, { x, y: "worst_px", stroke: colours.faint, strokeWidth: 1 }),
      Plot.line(motion.steps, { x, y: "rms_px", stroke: colours.main }),
      Plot.dot(marked, { x: "frame", y: "rms_px", fill: colours.bad, r: 4 }),
      Plot.text(marked, {
        x: "frame",
        y: "rms_px",
        text: nameOf,
        textAnchor: isLate ? "end" : "start",
        dx: isLate ? -8 : 8,
        fill: colours.bad,
        stroke: "white",
        fontWeight: 600,
      }),
    ],
  };
  return (
    <ChartPanel
      title="Error over time"
      legend={[
        [colours.main, "RMS of all points"],
        [colours.faint, "the worst point of each frame"],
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

function Trajectories(props: {
  motion: Motion;
  units: string;
  worst: WorstPoint[];
  shown?: number;
}): JSX.Element {
  const { motion, shown } = props;
  const [point, posture] = [props.worst[shown ?? 0], motion.worst_postures?.[shown ?? 0]];
  const tracks = trackShapes(motion);
  const isShown = point && shown !== undefined;
  return (
    <Panel
      title={isShown ? `${nameOf(point)}: ${pixels(point.rms_px)}` : "Trajectories"}
      legend={
        isShown
          ? [
              [colours.bad, `${point.marker} and its path`],
              [colours.main, "the other markers in that frame"],
            ]
          : []
      }
      note={motion.step_frames > 1 ? `The paths have one frame in ${motion.step_frames}.` : ""}
    >
      <Space
        shapes={
          point && posture ? withWorstPoint(tracks, point, posture, Boolean(isShown)) : tracks
        }
        up={motion.up}
        units={props.units}
      />
    </Panel>
  );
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
