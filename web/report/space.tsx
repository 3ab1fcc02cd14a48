// Lines and dots in 3D, turned by dragging or by keys. It is SVG, so that it prints sharp and needs no GPU.
import type { JSX, SVGAttributes } from "preact";
import { useState } from "preact/hooks";
import type { Vec3 } from "../shared/report";
import { roundBelow } from "../shared/scale";
import { length } from "./format";
import { Box3, Matrix4, Quaternion, Vector3 } from "./maths";

export interface Shape {
  colour: string;
  /** A line of one point is a dot. */
  lines: Vec3[][];
  title: string;
  isLabelled?: boolean;
  dotSize?: number;
}

const width = 520;
const height = 380;
const zAxis = new Vector3(0, 0, 1);
const arrowMoves: Record<string, [right: number, down: number]> = {
  ArrowLeft: [-20, 0],
  ArrowRight: [20, 0],
  ArrowUp: [0, -20],
  ArrowDown: [0, 20],
};

function floorGrid(box: Box3, step: number): Vector3[][] {
  const low = box.min.clone().divideScalar(step).floor();
  const high = box.max.clone().divideScalar(step).ceil();
  const at = (x: number, y: number): Vector3 => new Vector3(x * step, y * step, box.min.z);
  const lines: Vector3[][] = [];
  for (let x = low.x; x <= high.x; x++) lines.push([at(x, low.y), at(x, high.y)]);
  for (let y = low.y; y <= high.y; y++) lines.push([at(low.x, y), at(high.x, y)]);
  return lines;
}

function pathOf(lines: Vector3[][]): string {
  const pair = (point: Vector3): string => `${point.x.toFixed(1)},${point.y.toFixed(1)}`;
  return lines.map((line) => `M${line.map(pair).join("L")}h0`).join("");
}

export function Space(props: { shapes: Shape[]; up: Vec3; units?: string }): JSX.Element {
  const [[turn, tilt], setAngles] = useState([-0.6, 1.05]);
  const upright = new Quaternion().setFromUnitVectors(new Vector3(...props.up), zAxis);
  const shapes = props.shapes.map((shape) =>
    shape.lines.map((line) => line.map((point) => new Vector3(...point).applyQuaternion(upright))),
  );
  const box = new Box3().setFromPoints(shapes.flat(2));
  const step = roundBelow(box.getSize(new Vector3()).length() / 8 || 1);
  const grid = floorGrid(box, step);

  const points = [...shapes.flat(2), ...grid.flat()];
  const viewFromWorld = new Matrix4()
    .makeRotationX(-tilt)
    .multiply(new Matrix4().makeRotationZ(turn));
  for (const point of points) point.applyMatrix4(viewFromWorld);
  const seen = new Box3().setFromPoints(points);
  const size = seen.getSize(new Vector3());
  const centre = seen.getCenter(new Vector3());
  const scale = Math.min(0.85 * (width / size.x), 0.85 * (height / size.y), 1e9);
  for (const point of points) point.sub(centre).multiply(new Vector3(scale, -scale, 0));

  const turnBy = (right: number, down: number): void =>
    setAngles([turn + right / 120, Math.min(Math.max(tilt - down / 120, 0), Math.PI)]);
  const press = (event: KeyboardEvent): void => {
    const move = arrowMoves[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    turnBy(...move);
  };
  // Without units it is a card's picture, and the card takes the keys.
  const control: SVGAttributes<SVGSVGElement> = {
    tabindex: 0,
    onKeyDown: press,
    onPointerMove: (event) => event.buttons === 1 && turnBy(event.movementX, event.movementY),
  };
  return (
    <svg
      class="space"
      viewBox={`${-width / 2} ${-height / 2} ${width} ${height}`}
      {...(props.units && control)}
    >
      <title>{props.units ? "Turn it by dragging, or with the arrow keys" : "In 3D"}</title>
      <path d={pathOf(grid)} stroke="#dde2e8" />
      {props.shapes.map(({ colour, title, isLabelled, dotSize = 3.5 }, index) => {
        const lines = shapes[index] ?? [];
        const anchor = lines[0]?.[0];
        const isDots = lines.every((line) => line.length === 1);
        return (
          <g key={title}>
            <title>{title}</title>
            <path d={pathOf(lines)} stroke={colour} stroke-width={isDots ? dotSize : 1.2} />
            {isLabelled && anchor && (
              <text x={anchor.x} y={anchor.y - 8} text-anchor="middle">
                {title}
              </text>
            )}
          </g>
        );
      })}
      {props.units && (
        <text x={8 - width / 2} y={height / 2 - 8}>
          grid: {length(step, props.units)}
        </text>
      )}
    </svg>
  );
}
