// What stands over the painted features: labels, the chosen one's handles, and what is being drawn.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { address, post } from "../api";
import { Pin, pathThrough, useStage } from "../stage";
import { job } from "../store";
import type { Vec2 } from "../types";
import { distance } from "../vectors";
import { onScreen } from "../viewport";
import { type Board, tool } from "./board";
import { Latest } from "./latest";
import { boxOf, cornersOf, leastCorners, middleOf } from "./rings";
import { readingOf, titleOf } from "./texts";
import type { Feature, Figures } from "./types";

type Drawn = Pick<Feature, "shape" | "class_name" | "rings" | "label_at" | "figures">;

function figureLines(feature: Drawn): string[] {
  const { figure, caveats } = readingOf(feature, job.value.units);
  return [figure, ...caveats].filter(Boolean);
}

function Label({ feature, lines }: { feature: Drawn; lines: string[] }): JSX.Element {
  const lineHeight = 15;
  const last = feature.shape === "area" ? 4 + ((lines.length - 1) * lineHeight) / 2 : -11;
  return (
    <Pin at={middleOf(feature)} kind="value">
      {lines.map((line, i) => (
        <text key={i} y={last - (lines.length - 1 - i) * lineHeight}>
          {line}
        </text>
      ))}
    </Pin>
  );
}

function linesOf(feature: Feature, isChosen: boolean): string[] {
  const isMeasurement = !feature.class_name;
  const hasTitle = isMeasurement ? feature.shape === "pin" : isChosen;
  const title = hasTitle ? titleOf(feature) : feature.name;
  const short = title.length > 40 ? `${title.slice(0, 39)}…` : title;
  return [short, ...(isMeasurement || isChosen ? figureLines(feature) : [])].filter(Boolean);
}

const mostLabels = 80;

// A label is left out where it would hide its feature, or another label.
function Labels({ features }: { features: Feature[] }): JSX.Element[] {
  const { placement } = useStage();
  const placed: { feature: Feature; lines: string[]; at: Vec2; reach: Vec2 }[] = [];
  for (const feature of features) {
    if (placed.length === mostLabels) break;
    if (feature.class_name && !feature.name) continue;
    const at = onScreen(placement, middleOf(feature));
    if (at.some((part, i) => part < 0 || part > (placement.size[i] ?? 0))) continue;
    if (feature.shape !== "pin" && distance(...boxOf(feature.rings)) * placement.scale < 24)
      continue;
    const lines = linesOf(feature, false);
    const reach: Vec2 = [3.6 * Math.max(...lines.map(({ length }) => length)), 8 * lines.length];
    const isFree = placed.every(
      (other) =>
        Math.abs(other.at[0] - at[0]) > other.reach[0] + reach[0] ||
        Math.abs(other.at[1] - at[1]) > other.reach[1] + reach[1],
    );
    if (isFree && lines.length > 0) placed.push({ feature, lines, at, reach });
  }
  return placed.map(({ feature, lines }) => (
    <Label key={feature.key} feature={feature} lines={lines} />
  ));
}

function Chosen({ board, feature }: { board: Board; feature: Feature }): JSX.Element {
  const { placement } = useStage();
  const corner = board.corner.value;
  // A pin is a closed path without length, which a round cap makes a dot.
  const path = feature.rings
    .map((ring) => pathThrough(placement, ring, feature.shape !== "line"))
    .join("");
  const hasHandles = tool.value === "select" && feature.shape !== "pin";
  return (
    <g class={`chosen-feature ${feature.shape}`}>
      <path class="rim" d={path} />
      <path class="ink" d={path} style={{ color: board.mapping.colourOf(feature.class_name) }} />
      <Label feature={feature} lines={linesOf(feature, true)} />
      {hasHandles &&
        board.middles.map(({ at, ring, index }) => (
          <Pin key={`${ring} ${index}`} at={at} kind="middle">
            <circle r="3" />
          </Pin>
        ))}
      {hasHandles &&
        cornersOf(feature.rings).map(({ at, ring, index }) => (
          <Pin key={`${ring} ${index}`} at={at} kind={at === corner?.at ? "corner held" : "corner"}>
            <rect x="-4" y="-4" width="8" height="8" />
          </Pin>
        ))}
    </g>
  );
}

function Draft({ board, corners }: { board: Board; corners: Vec2[] }): JSX.Element {
  const { viewport, placement } = useStage();
  const latest = useMemo(() => new Latest<Figures>(), []);
  const { pointed } = viewport;
  const next = pointed && viewport.contains(pointed) ? board.snapped(pointed) : undefined;
  const isNew = next && corners.every((corner) => distance(corner, next) > viewport.reach / 10);
  const rings = [isNew ? [...corners, next] : corners];
  const { shape, class_name } = board.drawn;
  const count = rings[0]?.length ?? 0;
  const figures =
    count < leastCorners[shape]
      ? undefined
      : latest.of(`${rings}`, () =>
          post(address("images/figures", board.mapping.place), { shape, rings }),
        );
  const feature = { shape, class_name, rings, figures };
  const path = pathThrough(placement, rings[0] ?? [], shape === "area");
  return (
    <g class={`sketch ${shape}`}>
      <path class="halo" d={path} />
      <path class="ink" d={path} style={{ color: board.mapping.colourOf(class_name) }} />
      {corners.map((at, i) => (
        <Pin key={i} at={at} kind="corner">
          <circle r="3" />
        </Pin>
      ))}
      <Label feature={feature} lines={figureLines(feature)} />
    </g>
  );
}

// The corner that a click would snap to.
function Snap({ board }: { board: Board }): JSX.Element | null {
  const { pointed } = useStage().viewport;
  const at = pointed && board.snapped(pointed);
  if (!at || at === pointed) return null;
  return (
    <Pin at={at} kind="snap">
      <circle r="6" />
    </Pin>
  );
}

export function MappingOverlay({ board }: { board: Board }): JSX.Element {
  const [visible, chosen] = [board.mapping.visible.value, board.chosen.value];
  const others = useMemo(
    () => visible.filter(({ key }) => key !== chosen?.key),
    [visible, chosen?.key],
  );
  const draft = board.draft.value;
  return (
    <g class="mapping">
      <Labels features={others} />
      {chosen && <Chosen board={board} feature={chosen} />}
      {draft.length > 0 && <Draft board={board} corners={draft} />}
      <Snap board={board} />
    </g>
  );
}
