// A rectified photo, a mosaic, a view or an unrolled surface, to be drawn on, measured and compared.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { roundBelow } from "../../shared/scale";
import { get } from "../api";
import { Board } from "../mapping/board";
import { BoardControls } from "../mapping/controls";
import { FeatureLayer } from "../mapping/feature_layer";
import { FeatureList } from "../mapping/feature_list";
import { Latest } from "../mapping/latest";
import { Legend } from "../mapping/legend";
import { MappingOverlay } from "../mapping/overlay";
import { captionOf } from "../mapping/texts";
import type { Spot } from "../mapping/types";
import type { Picture } from "../picture";
import { type Focus, Stage, useStage } from "../stage";
import type { Element, Vec2, Vec3 } from "../types";
import { dot, minus, plus } from "../vectors";
import { useComparison } from "./comparison";
import "../mapping/mapping.css";

function ScaleBar({ pixelSize, units }: { pixelSize: number; units: string }): JSX.Element {
  const { placement } = useStage();
  const perPixel = pixelSize / placement.scale;
  const length = roundBelow(140 * perPixel);
  const path = `M0-5v5h${length / perPixel}v-5`;
  return (
    <g class="scale-bar" transform={`translate(20 ${placement.size[1] - 66})`}>
      <path class="halo" d={path} />
      <path d={path} />
      <text x="6" y="-7">{`${Number(length.toPrecision(1))} ${units}`}</text>
    </g>
  );
}

let last: { board: Board; element: Element } | undefined;

/** The same place in an image that was made again, perhaps at another pixel size. */
function carriedOver([x, y]: Vec2, from: Element, to: Element): Vec2 {
  if (!from.origin || !from.x_step || !from.y_step || !to.origin || !to.x_step || !to.y_step) {
    const ratio = (from.pixel_size ?? 1) / (to.pixel_size ?? 1);
    return [x * ratio, y * ratio];
  }
  const offset = plus(
    plus(minus(from.origin, to.origin), from.x_step, x - 0.5),
    from.y_step,
    y - 0.5,
  );
  const along = (step: Vec3): number => dot(offset, step) / dot(step, step) + 0.5;
  return [along(to.x_step), along(to.y_step)];
}

// The zoom and what is half drawn outlast a look at another tab, and a run.
function boardOf(image: string, name: string, element: Element, picture: Picture): Board {
  const before = last?.board.mapping.place.image === image ? last : undefined;
  if (before?.board.mapping.place.version === picture.info.version) return before.board;
  const board = new Board(image, name, picture);
  if (before) {
    board.viewport.lastView = before.board.viewport.lastView;
    board.draft.value = before.board.draft
      .peek()
      .map((at) => carriedOver(at, before.element, element));
  }
  last = { board, element };
  return board;
}

/** `image` is the item's name, and `name` that of its element. */
export function FlatResult(props: {
  image: string;
  name: string;
  element: Element;
  picture: Picture;
  summary: ComponentChildren;
}): JSX.Element {
  const { units, pixel_size } = props.element;
  const board = boardOf(props.image, props.name, props.element, props.picture);
  const { mapping } = board;
  useEffect(() => mapping.watch(), [mapping]);
  const { marks, lines, section } = useComparison(mapping.place);
  const spots = useMemo(() => new Latest<Spot>(), []);

  const focus: Focus = (pointer) => {
    const at = pointer ?? board.corner.value?.at;
    if (!at) return undefined;
    const [x, y] = at;
    const spot = spots.of(`${at}`, () => get("images/spot", { ...mapping.place, x, y }));
    return { at, caption: spot ? captionOf(spot, units) : "" };
  };
  const overlay = (
    <>
      {marks}
      <MappingOverlay board={board} />
      {pixel_size && <ScaleBar pixelSize={pixel_size} units={units} />}
    </>
  );
  return (
    <>
      <Stage
        viewport={board.viewport}
        label="The image. Arrows move a cursor, and Space clicks."
        lines={lines}
        overlay={overlay}
        focus={focus}
      >
        <FeatureLayer board={board} />
        <BoardControls board={board} />
      </Stage>
      <aside class="panel scrolls">
        {props.summary}
        <Legend board={board} />
        <FeatureList
          title="Features"
          mapping={mapping}
          features={mapping.visible.value}
          onChoose={(feature) => board.goTo(feature)}
        >
          {mapping.content.value.features.length === 0 && (
            <p class="faint">Click on the image to measure, or add a class to map damage.</p>
          )}
        </FeatureList>
        {section}
      </aside>
    </>
  );
}
