// Points, distances and areas that the user takes on a flat result.
import { signal } from "@preact/signals";
import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { areaText, lengthText } from "../format";
import { useLoaded } from "../hooks";
import { Coordinates, IconButton } from "../parts";
import { Cross, Pin, pathThrough, useStage } from "../stage";
import type { Vec2, Vec3 } from "../types";
import { between, distance, minus, norm } from "../vectors";
import { areaOn, type Chart, crossesItself, lengthOn } from "./geometry";

export type MeasureKind = "point" | "distance" | "area";

interface Measure {
  kind: MeasureKind;
  corners: Vec2[];
}

export class Measuring {
  readonly kind = signal<MeasureKind>("distance");
  readonly draft = signal<Vec2[]>([]);
  readonly taken = signal<Measure[]>([]);

  constructor(
    readonly chart: Chart,
    readonly units: string,
    /** Differs from the chart for a view or a relief, whose pixels lie at many depths. */
    readonly locate: (at: Vec2) => Promise<Vec3 | null>,
    readonly ground: "flat" | "view" | "relief",
  ) {}

  choose(kind: MeasureKind): void {
    this.kind.value = kind;
    this.draft.value = [];
  }

  click(at: Vec2, reach: number): void {
    const [kind, draft] = [this.kind.value, this.draft.value];
    const closes =
      kind === "area" && [draft[0], draft.at(-1)].some((end) => end && distance(end, at) <= reach);
    if (!closes) this.draft.value = [...draft, at];
    if (closes || kind !== "area") this.finish();
  }

  finish(): void {
    const [kind, corners] = [this.kind.value, this.draft.value];
    if (corners.length < { point: 1, distance: 2, area: 3 }[kind]) return;
    this.taken.value = [...this.taken.value, { kind, corners }];
    this.draft.value = [];
  }

  textOf({ kind, corners }: Measure): string {
    if (kind === "point") return "";
    if (kind === "distance") return lengthText(lengthOn(this.chart, corners), this.units);
    return crossesItself(corners)
      ? "crosses itself"
      : areaText(areaOn(this.chart, corners), this.units);
  }
}

/** On a relief a distance is the straight line in space, and has no figure without both heights. */
function useMeasured(
  measuring: Measuring,
  measure: Measure,
  isDraft = false,
): { positions?: (Vec3 | null)[]; inSpace?: string; text: string } {
  const { kind, corners } = measure;
  const { value: positions } = useLoaded(isDraft ? "" : `${corners}`, () =>
    isDraft ? undefined : Promise.all(corners.map(measuring.locate)),
  );
  const [from, to] = positions ?? [];
  const inSpace = from && to ? lengthText(norm(minus(to, from)), measuring.units) : undefined;
  const isSpatial = kind === "distance" && measuring.ground === "relief";
  const text = isSpatial ? (inSpace ?? (positions ? "no height" : "")) : measuring.textOf(measure);
  return { positions, inSpace, text };
}

function MeasureText(props: {
  measuring: Measuring;
  measure: Measure;
  isDraft: boolean;
}): JSX.Element {
  const { text } = useMeasured(props.measuring, props.measure, props.isDraft);
  return <text y={props.measure.kind === "area" ? 4 : -9}>{text}</text>;
}

export function MeasureOverlay({ measuring }: { measuring: Measuring }): JSX.Element[] {
  const { placement, viewport } = useStage();
  const pointer = viewport.pointed;
  const draft = measuring.draft.value;
  const all = [...measuring.taken.value];
  if (draft.length > 0)
    all.push({ kind: measuring.kind.value, corners: pointer ? [...draft, pointer] : draft });
  return all.map((measure, index) => {
    const { kind, corners } = measure;
    const path = pathThrough(placement, corners, kind === "area");
    const middle = corners.reduce((mean, corner, i) => between(mean, corner, 1 / (i + 1)));
    return (
      <g key={index} class={`measure ${kind}`}>
        <path class="halo" d={path} />
        <path class="stroke" d={path} />
        {corners.map((at, i) => (
          <Pin key={i} at={at} kind="end" label={kind === "point" ? `${index + 1}` : undefined}>
            {kind === "area" ? <circle r="3" /> : <Cross />}
          </Pin>
        ))}
        <Pin at={middle} kind="value">
          <MeasureText
            measuring={measuring}
            measure={measure}
            isDraft={index === measuring.taken.value.length}
          />
        </Pin>
      </g>
    );
  });
}

function MeasureRow({
  measuring,
  measure,
  index,
}: {
  measuring: Measuring;
  measure: Measure;
  index: number;
}): JSX.Element {
  const { kind, corners } = measure;
  const { chart, units, taken, ground } = measuring;
  const { positions, inSpace, text } = useMeasured(measuring, measure);
  const [position] = positions ?? [];
  let note =
    kind === "area"
      ? `around it ${lengthText(lengthOn(chart, [...corners, ...corners.slice(0, 1)]), units)}`
      : "";
  if (kind === "distance" && ground === "view" && inSpace) note = `in space ${inSpace}`;
  if (kind === "distance" && ground === "relief")
    note = `in the image ${measuring.textOf(measure)}`;
  if (kind === "area" && ground === "relief") note = `in the image; ${note}`;
  if (kind === "point" && position === null)
    note = ground === "relief" ? "no height here" : "no surface here";
  return (
    <li class={`row ${kind}`}>
      <span class="number">{index + 1}</span>
      {kind === "point" ? (
        position && <Coordinates position={position} units={units} />
      ) : (
        <b>{text}</b>
      )}
      <small class="clipped">{note}</small>
      <IconButton
        icon={Trash2}
        label={`Remove measurement ${index + 1}`}
        onClick={() => {
          taken.value = taken.value.toSpliced(index, 1);
        }}
      />
    </li>
  );
}

export function MeasureList({ measuring }: { measuring: Measuring }): JSX.Element {
  const taken = measuring.taken.value;
  return (
    <section>
      <h3>Measurements</h3>
      {taken.length === 0 && <p class="faint">Click on the image to take one.</p>}
      <ol class="rows measures">
        {taken.map((measure, index) => (
          <MeasureRow key={measure} measuring={measuring} measure={measure} index={index} />
        ))}
      </ol>
    </section>
  );
}
