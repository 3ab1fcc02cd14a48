// What a finished image can be held against: the surveyed points, the vector model or a drawing.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { get, getPacked } from "../api";
import { useLoaded } from "../hooks";
import type { ImageName } from "../mapping/open_mapping";
import { Message, Tick, Warnings } from "../parts";
import { Cross, type Lines, Pin, useStage } from "../stage";
import type { Vec2 } from "../types";

type PlacedPoint = { id: string; at: Vec2 };
type DrawnLines = Lines & { warnings?: string[] };

/** Without a drawing, those of the job itself. */
async function linesOn(place: ImageName, drawing?: File): Promise<DrawnLines> {
  const [{ warnings }, pieces] = await getPacked<{ warnings: string[] }>(
    drawing ? "images/lines" : "images/model",
    { ...place, file: drawing?.name ?? "" },
    drawing,
  );
  return { pieces, warnings, toPicture: (at) => at };
}

// At most one cross, and one name, in each cell of the screen.
function SurveyedPoints({ points }: { points: PlacedPoint[] }): JSX.Element[] {
  const { placement } = useStage();
  const taken = new Set<string>();
  const isFirstIn = ([x, y]: Vec2, width: number, height: number): boolean => {
    const cell = [
      width,
      ...[x / width, y / height].map((part) => Math.floor(part * placement.scale)),
    ];
    return taken.size < taken.add(`${cell}`).size;
  };
  return points
    .filter(({ at }) => isFirstIn(at, 10, 10))
    .map(({ id, at }) => (
      <Pin key={id} at={at} kind="mark control" label={isFirstIn(at, 70, 30) ? id : undefined}>
        <Cross />
      </Pin>
    ));
}

export function useComparison(place: ImageName): {
  marks?: JSX.Element;
  lines?: Lines;
  section: JSX.Element;
} {
  const [showsPoints, setShowsPoints] = useState(false);
  const [shown, setShown] = useState<"model" | "drawing">();
  const [drawing, setDrawing] = useState<{ file: File; turn: number }>();
  const points = useLoaded(`${showsPoints}`, () =>
    showsPoints ? get<{ points: PlacedPoint[] }>("images/points", place) : undefined,
  );
  const lines = useLoaded(`${shown} ${drawing?.turn}`, () => {
    if (shown === "model") return linesOn(place);
    return shown && drawing && linesOn(place, drawing.file);
  });
  const tick = (kind: "model" | "drawing", label: string): JSX.Element => (
    <Tick
      label={label}
      checked={shown === kind}
      onChange={(isOn) => setShown(isOn ? kind : undefined)}
    />
  );
  const open = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const file = currentTarget.files?.[0];
    if (!file) return;
    setDrawing({ file, turn: (drawing?.turn ?? 0) + 1 });
    setShown("drawing");
    // So that the same file can be chosen again once it has been mended.
    currentTarget.value = "";
  };
  const section = (
    <section>
      <h3>Compare with</h3>
      <Tick label="Surveyed points" checked={showsPoints} onChange={setShowsPoints} />
      {tick("model", "The vector model")}
      {drawing && tick("drawing", drawing.file.name)}
      <label class="file">
        Choose a DXF drawing…
        <input type="file" accept=".dxf" onChange={open} />
      </label>
      {points.value?.points.length === 0 && (
        <Message kind="info" text="This image shows no surveyed point." />
      )}
      {lines.value?.pieces.length === 0 && (
        <Message
          kind="info"
          text="No line lies on this image. A drawing must be in the survey's coordinates."
        />
      )}
      <Warnings texts={lines.value?.warnings ?? []} />
      {[points.error, lines.error].map(
        (text) => text && <Message key={text} kind="error" text={text} />,
      )}
    </section>
  );
  const marks = points.value && <SurveyedPoints points={points.value.points} />;
  return { marks, lines: lines.value, section };
}
