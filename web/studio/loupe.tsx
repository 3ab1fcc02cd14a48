import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Picture } from "./picture";
import type { Vec2 } from "./types";

/** The pixels around a point, enlarged, under a crosshair. */
export function Loupe(props: {
  picture: Picture;
  at: Vec2;
  side: number;
  zoom: number;
  caption: string;
}): JSX.Element {
  const { picture, at, side, zoom } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const density = window.devicePixelRatio;

  useEffect(() => {
    const [reach, scale, middle] = [side / zoom / 2, zoom * density, (side * density) / 2];
    let context = canvas.current?.getContext("2d");
    const draw = (): void => {
      context?.reset();
      context?.setTransform(scale, 0, 0, scale, middle, middle);
      if (context) picture.drawAround(context, at, reach);
    };
    draw();
    picture.arrivalAround(at, reach)?.then(draw);
    return () => {
      context = undefined;
    };
  });

  return (
    <figure class="loupe" style={{ width: `${side}px` }}>
      <canvas ref={canvas} width={side * density} height={side * density} />
      <svg viewBox="-50 -50 100 100" aria-hidden="true">
        <path class="halo" d="M-50 0h45M5 0h45M0-50v45M0 5v45" />
        <path d="M-50 0h45M5 0h45M0-50v45M0 5v45M-.6 0h1.2M0-.6v1.2" />
      </svg>
      <figcaption class="clipped">{props.caption}</figcaption>
    </figure>
  );
}
