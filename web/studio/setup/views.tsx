// The job's orthophotos and unrolled images.
import { ScanEye } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isUnrolled, type ViewTable } from "../job_file";
import { Dialog } from "../parts";
import { job, jobFile, surfaces } from "../store";
import type { Path } from "../toml_edit";
import { dot, minus, norm } from "../vectors";
import { Card, More, thenShow } from "./card";
import { type SurfaceGeometry, squareOn, useGeometry } from "./geometry";
import { layerSurfaces } from "./references";
import {
  Choice,
  ChosenSetting,
  NameField,
  nameIn,
  PixelSize,
  setKey,
  TickList,
  TypedSetting,
} from "./settings";
import { addTable } from "./tables";

const axes = [
  ["0,1,0", "+Y", "the south"],
  ["0,-1,0", "−Y", "the north"],
  ["1,0,0", "+X", "the west"],
  ["-1,0,0", "−X", "the east"],
  ["0,0,-1", "−Z", "above"],
  ["0,0,1", "+Z", "below"],
] as const;

const numbersOf = (direction: string): number[] => direction.split(",").map(Number);

// A mesh, and then the widest wall, is what an elevation most likely shows.
function prominence({ direction, corners }: SurfaceGeometry): number {
  const [first] = corners;
  if (!first) return Number.MAX_VALUE;
  const isWall = direction && Math.abs(dot(direction, job.value.up)) < 0.5;
  return isWall ? Math.max(...corners.map((corner) => norm(minus(corner, first)))) : 0;
}

/** Each direction once, as the job writes it. */
function directionsFor(geometry: SurfaceGeometry[]): [string, string][] {
  const options = new Map<string, string>();
  for (const { name, direction, corners } of [...geometry].sort(
    (a, b) => prominence(b) - prominence(a),
  )) {
    const key = direction && `${squareOn(direction)}`;
    const target = corners.length > 0 ? name : `the main face of ${name}`;
    if (key)
      options.set(
        key,
        options.has(key) ? `${options.get(key)}, ${name}` : `Square on to ${target}`,
      );
  }
  for (const [key, axis, side] of axes) {
    const along = `Along ${axis}${job.value.up[2] === 1 ? ` (from ${side})` : ""}`;
    options.set(key, options.has(key) ? `${options.get(key)} (along ${axis})` : along);
  }
  return [...options];
}

function Direction({ view, index }: { view: ViewTable; index: number }): JSX.Element {
  const [isTyped, setTyped] = useState(false);
  const options = directionsFor(useGeometry());
  const path: Path = ["view", index, "direction"];
  const isOther = isTyped || !options.some(([key]) => key === `${view.direction}`);
  const choose = (key: string): void => {
    setTyped(key === "");
    if (key) setKey(path, numbersOf(key));
  };
  return (
    <>
      <Choice
        label="The viewer looks"
        value={isOther ? "" : `${view.direction}`}
        options={[...options, ["", "In another direction"]]}
        onChoose={choose}
      />
      {isOther && (
        <TypedSetting
          label="Direction: X, Y, Z"
          path={path}
          value={view.direction}
          entry="direction"
          required
        />
      )}
    </>
  );
}

/** Those that a view or a scene shows unless it lists others. */
export function useUsualSurfaces(): string[] {
  const yielding = useGeometry().flatMap(({ name, yields_to }) => (yields_to ? [name] : []));
  return surfaces.value.map(({ name }) => name).filter((name) => !yielding.includes(name));
}

export function ViewCard({ view, index }: { view: ViewTable; index: number }): JSX.Element {
  const usual = useUsualSurfaces();
  const under = layerSurfaces(jobFile.value, surfaces.value);
  const shown = [...surfaces.value.map(({ name }) => name), ...under.keys()];
  return (
    <Card
      icon={ScanEye}
      name={`${view.name}`}
      note={isUnrolled(view) ? "unrolled" : "orthophoto"}
      table={{ kind: "view", index }}
    >
      {isUnrolled(view) ? (
        <ChosenSetting
          label="Layout"
          path={["view", index, "layout"]}
          value={view.layout ?? "rectangle"}
          options={[
            ["rectangle", "Rectangle: true to scale for a cylinder"],
            ["fan", "Fan: true to scale for a cone"],
          ]}
        />
      ) : (
        <Direction view={view} index={index} />
      )}
      <PixelSize
        home={["view", index]}
        value={view.pixel_size}
        placeholder="that of its surfaces"
      />
      {!isUnrolled(view) && (
        <More label="What it shows" isOpen={!!(view.surfaces ?? view.depth)}>
          <TickList
            label="Surfaces"
            path={["view", index, "surfaces"]}
            options={shown}
            usual={usual}
            excludes={(one, other) => (under.get(one) ?? one) === (under.get(other) ?? other)}
          />
          <TypedSetting
            label={`Nearest and farthest along the direction (${job.value.units})`}
            path={["view", index, "depth"]}
            value={view.depth}
            entry="range"
            placeholder="no limit"
          />
        </More>
      )}
    </Card>
  );
}

export function NewViewDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const unrolled = surfaces.value
    .filter(({ kind }) => kind === "revolution")
    .map(({ name }): [string, string] => [`/${name}`, `At ${name}, unrolled`]);
  const options = [...directionsFor(useGeometry()), ...unrolled];
  const [picked, setPicked] = useState<string | undefined>(undefined);
  const chosen = picked ?? options[0]?.[0] ?? "";
  const submit = (form: FormData): Promise<boolean> => {
    const name = nameIn(form);
    const keys = chosen.startsWith("/")
      ? { kind: "unrolled", surfaces: chosen.slice(1) }
      : { direction: numbersOf(chosen) };
    return thenShow(name, addTable("view", name, { name, ...keys }));
  };
  return (
    <Dialog title="Add a view" action="Add" onSubmit={submit} onClose={onClose}>
      <NameField />
      <Choice label="The viewer looks" value={chosen} options={options} onChoose={setPicked} />
    </Dialog>
  );
}
