// The points of a take that fit their views worst, and where they are.
import { LocateFixed } from "lucide-preact";
import type { JSX } from "preact";
import { Button } from "../shared/parts";
import type { Vec3 } from "../shared/report";
import { count, counted, pixels } from "./format";
import { usePageKeys } from "./hooks";
import { colours, Table } from "./parts";
import type { Shape } from "./space";
import type { WorstPoint } from "./types";

interface Props {
  points: WorstPoint[];
  /** The place in `points` of the one whose frame is shown. */
  shown?: number;
  /** Absent where there is no picture to show it in. */
  show?: (place: number) => void;
}

export function nameOf({ marker, frame }: WorstPoint): string {
  return `${marker} in frame ${frame}`;
}

/** `posture` has the point and then the others of its frame, which come forward when it is shown. */
export function withWorstPoint(
  tracks: Shape[],
  point: WorstPoint,
  [at, ...others]: Vec3[],
  isShown: boolean,
): Shape[] {
  const dot = { colour: colours.bad, title: nameOf(point), isLabelled: true, dotSize: 9 };
  const worst: Shape[] = at ? [{ ...dot, lines: [[at]] }] : [];
  if (!isShown) return [...tracks, ...worst];
  return [
    ...tracks
      .filter(({ title }) => title !== point.marker)
      .map((track) => ({ ...track, colour: "#dde2e8" })),
    ...tracks
      .filter(({ title }) => title === point.marker)
      .map((track) => ({ ...track, colour: colours.bad })),
    {
      colour: colours.main,
      title: `frame ${point.frame}`,
      lines: others.map((own) => [own]),
      dotSize: 5,
    },
    ...worst,
  ];
}

/** W leads to the worst point, and on to those of the next markers. */
export function WorstPointLine({ points, shown, show }: Props): JSX.Element | null {
  usePageKeys(({ key, shiftKey }) => {
    if (key.toLowerCase() !== "w") return;
    show?.(shown === undefined ? 0 : Math.max(0, shown + (shiftKey ? -1 : 1)) % points.length);
  });
  const [worst] = points;
  if (!worst) return null;
  return (
    <p class="lead worst">
      <span>
        The worst point is <b>{nameOf(worst)}</b>, which misses its {counted(worst.views, "view")}{" "}
        by {pixels(worst.rms_px)}.
      </span>
      {show && (
        <Button aria-keyshortcuts="W" onClick={() => show(0)}>
          <LocateFixed size={16} /> Show it <kbd>W</kbd>
        </Button>
      )}
    </p>
  );
}

export function WorstPointTable({ points, shown, show }: Props): JSX.Element {
  const markerCell = (point: WorstPoint): JSX.Element | string =>
    show ? (
      <Button
        class="link"
        title={`Show ${nameOf(point)}`}
        onClick={() => show(points.indexOf(point))}
      >
        {point.marker}
      </Button>
    ) : (
      point.marker
    );
  return (
    <Table
      title="The worst markers"
      rows={points}
      isBad={(point) => point === points[shown ?? -1]}
      columns={[
        ["Marker", markerCell, "text"],
        ["Worst frame", (point) => point.frame],
        ["Error there", (point) => pixels(point.rms_px)],
        ["Views", (point) => count(point.views)],
        ["RMS of all its points", (point) => pixels(point.marker_rms_px)],
      ]}
    />
  );
}
