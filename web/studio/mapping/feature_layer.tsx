// All the features that are in view, painted on one canvas under the stage's overlay.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Vec2 } from "../types";
import { onScreen, type Placement } from "../viewport";
import type { Board } from "./board";
import { boxOf } from "./rings";
import type { Feature } from "./types";

// With more in view they get plain edges, and are painted again only once the picture rests.
const mostDetailed = 400;
const restMs = 150;

function isInView({ rings }: Feature, placement: Placement): boolean {
  const [least, most] = boxOf(rings).map((at) => onScreen(placement, at)) as [Vec2, Vec2];
  const [width, height] = placement.size;
  return Math.max(least[0] - width, least[1] - height, -most[0], -most[1]) < 10;
}

function paint(
  context: CanvasRenderingContext2D,
  { shape, class_name }: Feature,
  rings: Vec2[][],
  colour: string,
  isDetailed: boolean,
): void {
  const stroke = (style: string, width: number): void => {
    context.strokeStyle = style;
    context.lineWidth = width;
    context.stroke();
  };
  const dot = ([x, y]: Vec2, radius: number): void => {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    if (isDetailed) stroke("#fff", 1.5);
  };
  context.fillStyle = shape === "area" ? `${colour}4d` : colour;
  if (shape !== "pin") {
    context.beginPath();
    for (const ring of rings) {
      for (const [i, at] of ring.entries()) i ? context.lineTo(...at) : context.moveTo(...at);
      if (shape === "area") context.closePath();
    }
    if (shape === "area") context.fill("evenodd");
    if (isDetailed) stroke("#0009", 3.5);
    stroke(colour, isDetailed ? 2 : 1);
  }
  const isMeasuredLine = shape === "line" && !class_name;
  for (const at of shape === "pin" || isMeasuredLine ? rings.flat() : []) {
    dot(at, shape === "pin" && isDetailed ? 5 : 2.5);
  }
}

/** Returns how many were in view. */
function paintAll(canvas: HTMLCanvasElement, { mapping }: Board, placement: Placement): number {
  const density = window.devicePixelRatio;
  [canvas.width, canvas.height] = [density * placement.size[0], density * placement.size[1]];
  canvas.style.transform = "";
  const context = canvas.getContext("2d");
  if (!context) return 0;
  context.scale(density, density);
  context.lineJoin = "round";
  const shown = mapping.visible.peek().filter((feature) => isInView(feature, placement));
  for (const shape of ["area", "line", "pin"]) {
    for (const feature of shown.filter((own) => own.shape === shape)) {
      const rings = feature.rings.map((ring) => ring.map((at) => onScreen(placement, at)));
      const colour = mapping.colourOf(feature.class_name);
      paint(context, feature, rings, colour, shown.length <= mostDetailed);
    }
  }
  return shown.length;
}

export function FeatureLayer({ board }: { board: Board }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const painted = useRef<{ placement: Placement; features: Feature[]; count: number }>(undefined);
  const [placement, features] = [board.viewport.placement.value, board.mapping.visible.value];
  useLayoutEffect(() => {
    const [element, last] = [canvas.current, painted.current];
    if (!element || !placement) return;
    const repaint = (): void => {
      painted.current = { placement, features, count: paintAll(element, board, placement) };
    };
    if (last?.features !== features || last.count <= mostDetailed) return repaint();
    const zoom = placement.scale / last.placement.scale;
    const [x, y] = onScreen({ ...placement, scale: -zoom }, last.placement.offset);
    element.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
    const timer = setTimeout(repaint, restMs);
    return () => clearTimeout(timer);
  }, [placement, features]);
  return <canvas class="feature-layer" ref={canvas} data-features={features.length} />;
}
