// Where one track goes, from end to end.
import { lineY, type PlotOptions, ruleY } from "@observablehq/plot";
import type { Vector3 } from "three";
import { type Frames, pointsIn } from "./frames";
import { spanAt, type Track, wholeSpan } from "./tracks";

export interface Movement {
  frames: number[];
  places: (Vector3 | undefined)[];
}

const mostFrames = 400;

export async function movementOf({ pieces }: Track, frames: Frames): Promise<Movement> {
  const some = await frames.some(...wholeSpan(pieces), mostFrames);
  const places = [...some].map(([frame, numbers]) => {
    const source = spanAt(pieces, frame)?.[2];
    return pointsIn(numbers).find((point) => point.source === source)?.at;
  });
  return { frames: [...some.keys()], places };
}

/** From where it starts, along each axis. A jump to another marker shows as a step. */
export function movementChart({ frames, places }: Movement, units: string): PlotOptions {
  const start = places.find(Boolean);
  const line = (axis: "x" | "y" | "z") =>
    lineY(places, {
      x: frames,
      y: (at) => at && start && at[axis] - start[axis],
      stroke: `var(--axis-${axis})`,
    });
  return {
    width: 316,
    height: 150,
    marginTop: 24,
    x: { label: "frame", ticks: Math.min(5, frames.length - 1), tickFormat: "d" },
    y: { label: `moved (${units})`, grid: true, ticks: 4 },
    marks: [ruleY([0], { strokeOpacity: 0.3 }), line("x"), line("y"), line("z")],
  };
}
