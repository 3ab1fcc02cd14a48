// A sketch of the survey, for telling the points apart before the photo is fitted.
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Point } from "../job_file";
import { job } from "../store";
import type { Vec2, Vec3 } from "../types";
import { centroid, cross, dot, horizontalAxes, minus, nearest, norm, plus } from "../vectors";

const [width, height, margin] = [330, 200, 22];
const mostLabels = 60;
const mostCircles = 300; // More are dots, in one path for each class.
const reach = 9;
const flatRatio = 0.02; // Of two variances.
const radiansPerPixel = 0.012;

/** The angle of the sketch's right-hand side from east, and that by which it looks down. */
type Pose = { turn: number; tilt: number };

// A wall is drawn in elevation, from outside the survey; a floor in plan; anything else askew.
function firstPose(offsets: Vec3[], outward: Vec3, up: Vec3): Pose {
  const [east, north] = horizontalAxes(up);
  const moment = (a: Vec3, b: Vec3): number =>
    offsets.reduce((sum, offset) => sum + dot(offset, a) * dot(offset, b), 0);
  const turn = Math.atan2(2 * moment(east, north), moment(east, east) - moment(north, north)) / 2;
  const [, ahead] = axesOf({ turn, tilt: Math.PI / 2 }, up);
  const [rise, depth] = [moment(up, up), moment(ahead, ahead)];
  if (rise < flatRatio * depth) return { turn: 0, tilt: Math.PI / 2 };
  if (depth > flatRatio * rise) return { turn: turn + 0.4, tilt: 0.45 };
  const isFromBehind = dot(outward, ahead) > 3 * Math.sqrt(depth / offsets.length) + 1e-6;
  return { turn: isFromBehind ? turn + Math.PI : turn, tilt: 0 };
}

/** The directions to the right and to the top of the sketch. */
function axesOf({ turn, tilt }: Pose, up: Vec3): [Vec3, Vec3] {
  const turned = (from: Vec3, towards: Vec3, angle: number): Vec3 =>
    plus(plus([0, 0, 0], from, Math.cos(angle)), towards, Math.sin(angle));
  const right = turned(...horizontalAxes(up), turn);
  return [right, turned(up, cross(up, right), tilt)];
}

function sketchOf(points: Point[], turned: Pose | undefined) {
  const placed = points.filter((point) => point.position);
  const positions = placed.map(({ position }): Vec3 => position ?? [0, 0, 0]);
  const middle = centroid(positions);
  const offsets = positions.map((position) => minus(position, middle));
  if (!offsets.some((offset) => norm(offset) > 0)) return undefined;
  const { points: survey, up } = job.value;
  const outward = minus(middle, centroid(survey.map(({ position }) => position)));
  const pose = turned ?? firstPose(offsets, outward, up);
  const [right, top] = axesOf(pose, up);
  const flat = offsets.map((offset): Vec2 => [dot(offset, right), -dot(offset, top)]);
  const range = (axis: 0 | 1): Vec2 =>
    flat.reduce(([low, high], at) => [Math.min(low, at[axis]), Math.max(high, at[axis])], [0, 0]);
  const [[left, farRight], [upper, lower]] = [range(0), range(1)];
  const scale = Math.min(
    (width - 2 * margin) / (farRight - left),
    (height - 2 * margin) / (lower - upper),
  );
  const spots = placed.map((point, i) => {
    const [x, y] = flat[i] ?? [0, 0];
    const at: Vec2 = [scale * (x - (left + farRight) / 2), scale * (y - (upper + lower) / 2)];
    return { point, at };
  });
  return { pose, spots };
}

export function PointMap(props: {
  points: Point[];
  chosenId?: string;
  classOf: (point: Point) => string;
  onPick: (id: string) => void;
}): JSX.Element | null {
  const { points, chosenId, classOf } = props;
  const [turned, setTurned] = useState<Pose | undefined>(undefined);
  const sketch = useMemo(() => sketchOf(points, turned), [points, turned]);
  const isCrowded = (sketch?.spots.length ?? 0) > mostCircles;
  const dots = useMemo(() => {
    const paths = new Map<string, string>();
    for (const { point, at } of (isCrowded && sketch?.spots) || []) {
      const kind = classOf(point);
      paths.set(kind, `${paths.get(kind) ?? ""}M${at[0].toFixed(1)} ${at[1].toFixed(1)}h0`);
    }
    return [...paths];
  }, [sketch, classOf]);
  const hasTurned = useRef(false);
  if (!sketch) return null;
  const { pose, spots } = sketch;
  const drag = ({ buttons, movementX, movementY }: PointerEvent): void => {
    if (buttons !== 1) return;
    hasTurned.current ||= Math.hypot(movementX, movementY) > 1;
    setTurned({
      turn: pose.turn - radiansPerPixel * movementX,
      tilt: Math.max(-Math.PI / 2, Math.min(pose.tilt + radiansPerPixel * movementY, Math.PI / 2)),
    });
  };
  const pick = ({ clientX, clientY, currentTarget }: MouseEvent): void => {
    const fromScreen = (currentTarget as SVGSVGElement).getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(fromScreen);
    const spot = nearest(spots, [x, y], reach);
    if (spot && !hasTurned.current) props.onPick(spot.point.id);
  };

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the list of points serves the keyboard.
    <svg
      class="point-map"
      viewBox={`${-width / 2} ${-height / 2} ${width} ${height}`}
      role="img"
      aria-label="Sketch of the points"
      onPointerDown={() => {
        hasTurned.current = false;
      }}
      onPointerMove={drag}
      onClick={pick}
    >
      {dots.map(([kind, path]) => (
        <path key={kind} class={kind} d={path} />
      ))}
      {spots
        .filter(({ point }) => !isCrowded || point.id === chosenId)
        .map(({ point, at }) => (
          <g
            key={point.id}
            class={`${classOf(point)} ${point.id === chosenId ? "chosen" : ""}`}
            transform={`translate(${at})`}
          >
            <title>{point.id}</title>
            <circle class="reach" r={reach} />
            <circle r="3.5" />
            {(spots.length <= mostLabels || point.id === chosenId) && (
              <text y="-7">{point.id}</text>
            )}
          </g>
        ))}
    </svg>
  );
}
