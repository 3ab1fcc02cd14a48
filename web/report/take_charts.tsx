// A take's gaps and errors, frame by frame.
import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { count, counted, percent } from "./format";
import { ChartPanel, colours, labelRoom, Panel } from "./parts";
import type { Motion, Track, WorstPoint } from "./types";
import { nameOf } from "./worst_points";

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

export function Gaps({ motion, isFilled }: { motion: Motion; isFilled: boolean }): JSX.Element {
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

export function ErrorOverTime({
  motion,
  marked,
}: {
  motion: Motion;
  marked: WorstPoint[];
}): JSX.Element {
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
