// A rectified photo, a mosaic, a view or an unrolled surface, to be measured and compared.
import { LandPlot, type LucideIcon, MapPin, Ruler } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { roundBelow } from "../../shared/scale";
import { get, getPacked } from "../api";
import { coordinateTexts } from "../format";
import { useKeys, useLoaded } from "../hooks";
import { Message, Tick } from "../parts";
import type { Picture } from "../picture";
import { Cross, type Focus, type Lines, Pin, Stage, Tools, useStage } from "../stage";
import { job } from "../store";
import type { Element, Vec2, Vec3 } from "../types";
import { minus, norm } from "../vectors";
import { Viewport } from "../viewport";
import type { Chart } from "./geometry";
import type { Heights } from "./heights";
import { type MeasureKind, MeasureList, MeasureOverlay, Measuring } from "./measuring";

const tools: [MeasureKind, string, LucideIcon, string][] = [
  ["distance", "Distance", Ruler, "Click its two ends."],
  ["area", "Area", LandPlot, "Click its corners. Enter closes it."],
  ["point", "Coordinates", MapPin, "Click a point."],
];

const mostViewPoints = 300;

async function pointsOn(
  measuring: Measuring,
  viewport: Viewport,
): Promise<{ id: string; at: Vec2 }[]> {
  const { chart, ground } = measuring;
  const reach = 0.02 * chart.rowStep * Math.hypot(...viewport.picture.size);
  const inFrame = job.value.points
    .map(({ id, position }) => ({ id, position, ...chart.toPicture(position) }))
    .filter(({ at }) => viewport.contains(at));
  if (ground === "flat") return inFrame.filter(({ off }) => off <= reach);
  const asked = inFrame.slice(0, mostViewPoints);
  const seen = await Promise.all(asked.map(({ at }) => measuring.locate(at)));
  return asked.filter(({ position, off }, i) =>
    seen[i] ? norm(minus(seen[i], position)) <= reach : ground === "relief" && off <= reach,
  );
}

async function linesOn(element: string, drawing: File | undefined): Promise<Lines> {
  const [, pieces] = await getPacked("lines", { element }, drawing);
  return { pieces, toPicture: ([x, y]) => [x + 0.5, y + 0.5] };
}

function ScaleBar({ chart, units }: { chart: Chart; units: string }): JSX.Element {
  const { placement } = useStage();
  const perPixel = chart.rowStep / placement.scale;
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

export function FlatResult(props: {
  name: string;
  element: Element;
  chart: Chart;
  picture: Picture;
  heights?: Heights;
  summary: ComponentChildren;
}): JSX.Element {
  const { name, element, chart, picture, heights } = props;
  const [showsPoints, setShowsPoints] = useState(false);
  const [showsModel, setShowsModel] = useState(false);
  const [drawing, setDrawing] = useState<File | undefined>(undefined);
  const [viewport, measuring] = useMemo(() => {
    const isView = element.direction !== undefined;
    const locate = async ([x, y]: Vec2): Promise<Vec3 | null> => {
      if (isView) return get("point", { element: name, x: x - 0.5, y: y - 0.5 });
      return heights ? heights.locate([x, y]) : chart.toWorld([x, y]);
    };
    const own = [
      new Viewport(picture),
      new Measuring(chart, element.units, locate, isView ? "view" : heights ? "relief" : "flat"),
    ] as const;
    own[0].gestures = { click: (at) => own[0].contains(at) && own[1].click(at, own[0].reach) };
    return own;
  }, [name, element, chart, picture, heights]);
  const points = useLoaded(`${showsPoints}`, () =>
    showsPoints ? pointsOn(measuring, viewport) : undefined,
  );
  const lines = useLoaded(`${showsModel} ${drawing?.name} ${drawing?.lastModified}`, () =>
    showsModel ? linesOn(name, drawing) : undefined,
  );
  useKeys({
    Enter: () => measuring.finish(),
    Escape: () => measuring.choose(measuring.kind.value),
    Backspace: () => {
      measuring.draft.value = measuring.draft.value.slice(0, -1);
    },
  });

  const overlay = (
    <>
      {points.value?.map(({ id, at }) => (
        <Pin key={id} at={at} kind="mark control" label={id}>
          <Cross />
        </Pin>
      ))}
      <MeasureOverlay measuring={measuring} />
      <ScaleBar chart={chart} units={element.units} />
    </>
  );
  const captionAt = (at: Vec2): string =>
    measuring.ground === "flat"
      ? coordinateTexts(chart.toWorld(at), element.units).join("\n")
      : (heights?.captionAt(at) ?? "");
  const focus: Focus = (at) => at && { at, caption: captionAt(at) };

  return (
    <>
      <Stage viewport={viewport} lines={lines.value} overlay={overlay} focus={focus}>
        <Tools
          tools={tools}
          chosen={measuring.kind.value}
          onChoose={(kind) => measuring.choose(kind)}
        />
      </Stage>
      <aside class="panel scrolls">
        {props.summary}
        <section>
          <h3>Compare with</h3>
          <Tick label="Surveyed points" checked={showsPoints} onChange={setShowsPoints} />
          {element.x_step && (
            <>
              <Tick
                label={drawing ? drawing.name : "The vector model"}
                checked={showsModel}
                onChange={setShowsModel}
              />
              <label class="file">
                Choose a DXF drawing…
                <input
                  type="file"
                  accept=".dxf"
                  onChange={({ currentTarget }) => {
                    setDrawing(currentTarget.files?.[0]);
                    setShowsModel(true);
                  }}
                />
              </label>
            </>
          )}
          {lines.value?.pieces.length === 0 && (
            <Message
              kind="info"
              text="No line lies on this image. A drawing must be in the survey's coordinates and units."
            />
          )}
          {lines.error && <Message kind="error" text={lines.error} />}
        </section>
        <MeasureList measuring={measuring} />
      </aside>
    </>
  );
}
