// A take's tracks in space.
import type { JSX } from "preact";
import type { Vec3 } from "../shared/report";
import { pixels } from "./format";
import { Box3, Vector3 } from "./maths";
import { colours, Panel } from "./parts";
import { type Shape, Space } from "./space";
import type { Motion, WorstPoint } from "./types";
import { nameOf, withWorstPoint } from "./worst_points";

// Of the take's extent. A longer line would show a path that was not taken.
const longestJoin = 0.08;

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

export function Trajectories(props: {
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
