// Lines and distances over the photo, and the one being drawn.
import type { JSX } from "preact";
import { Pin, pathThrough, useStage } from "../stage";
import { job } from "../store";
import type { Vec2 } from "../types";
import { between, distance } from "../vectors";
import { tapeEntries } from "./tape";
import { endAt, ends, endsOf, lineJoinedAt, tapeTool } from "./tape_drawing";

const shortestLabelledPx = 80;

function Stroke({ kind, places }: { kind: string; places: Vec2[] }): JSX.Element {
  const path = pathThrough(useStage().placement, places, false);
  return (
    <g class={`tape ${kind}`}>
      <path class="halo" d={path} />
      <path d={path} />
    </g>
  );
}

export function SavedTape(): JSX.Element[] {
  const { scale } = useStage().placement;
  return tapeEntries.value.map(({ kind, ids, length, path }) => {
    const places = endsOf(ids).map(({ at }) => at);
    const [from, to] = places;
    return (
      <g key={path.join()}>
        {to && <Stroke kind={kind} places={places} />}
        {kind === "distance" && from && to && scale * distance(from, to) > shortestLabelledPx && (
          <Pin at={between(from, to, 0.4)} kind="tape distance value">
            <text y="-7">
              {Number(Number(length).toPrecision(6))} {job.value.units}
            </text>
          </Pin>
        )}
      </g>
    );
  });
}

export function DraftTape(): JSX.Element {
  const { pointed, reach } = useStage().viewport;
  const drawn = ends.value;
  const next = pointed && endAt(pointed, reach);
  const joined = next && lineJoinedAt(next.at, reach);
  const isAsked = tapeTool.value === "distance" && drawn.length === 2;
  const start = drawn.length === 1 ? drawn : joined?.slice(-1);
  const line = isAsked ? drawn : start && next ? [...start, next] : [];
  const handles = [...drawn.filter(({ id }) => !id), ...(next?.id || joined ? [next] : [])];
  return (
    <>
      <Stroke kind={`draft ${tapeTool.value}`} places={line.map(({ at }) => at)} />
      {handles.map(
        (end, i) =>
          end && (
            <Pin key={i} at={end.at} kind="handle">
              <rect x="-4" y="-4" width="8" height="8" />
            </Pin>
          ),
      )}
    </>
  );
}
