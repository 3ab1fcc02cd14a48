import { Box, Cylinder, type LucideIcon, RectangleHorizontal } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { addSurface, choosePoints, removeSurface } from "../edits";
import { pointsOf, type Surface, type SurfaceKind, type SurfaceTable } from "../job_file";
import { PointMap } from "../marking/point_map";
import { Dialog, Field, Tick } from "../parts";
import { complain, job, jobFile, planes, surfaceName } from "../store";
import { ReliefSettings } from "./relief";
import {
  Card,
  Choice,
  type Entry,
  NameField,
  PixelSize,
  setKey,
  TypedSetting,
  valueTyped,
} from "./settings";

const icons: Record<SurfaceKind, LucideIcon> = {
  plane: RectangleHorizontal,
  mesh: Box,
  revolution: Cylinder,
};
const shapes = ["cylinder", "cone", "dome", "profile"];
const fitted = "fitted to the points";

const keysOf: Record<SurfaceKind, [keyof SurfaceTable, string, Entry, string][]> = {
  plane: [],
  mesh: [["mesh", "Mesh file", "text", "an OBJ, PLY or DXF beside the job"]],
  revolution: [
    ["origin", "A point of the axis, at height 0", "numbers", fitted],
    ["radius", "Radius", "number", fitted],
    ["heights", "Heights along the axis", "numbers", "those of the points"],
  ],
};

export function SurfaceCard({ surface }: { surface: Surface }): JSX.Element {
  const { name, kind, index, table } = surface;
  const [isChoosing, setChoosing] = useState(false);
  const members = pointsOf(job.value, jobFile.value, surface).filter(({ role }) => role);
  const checks = members.filter(({ role }) => role === "check").length;
  const path = (key: string): [string, number, string] => ["surface", index, key];
  return (
    <Card
      icon={icons[kind] ?? Box}
      name={name}
      kind={kind}
      onRemove={jobFile.value.surface && (() => removeSurface(surface))}
    >
      <div class="line row">
        <span>
          {members.length - checks} control and {checks} check points
        </span>
        <Button disabled={job.value.points.length === 0} onClick={() => setChoosing(true)}>
          Choose points
        </Button>
      </div>
      {kind === "revolution" && (
        <Choice
          label="Shape"
          value={table.shape ?? "cylinder"}
          options={shapes}
          onChoose={(shape) => setKey(path("shape"), shape)}
        />
      )}
      {keysOf[kind]?.map(([key, label, entry, placeholder]) => (
        <TypedSetting
          key={key}
          label={label}
          path={path(key)}
          value={table[key]}
          entry={entry}
          placeholder={placeholder}
        />
      ))}
      {(table.shape === "profile" || table.shape === "cone" || table.radii) && (
        <TypedSetting
          label="Radii at those heights"
          path={path("radii")}
          value={table.radii}
          entry="numbers"
        />
      )}
      <PixelSize
        home={["surface", index]}
        value={table.pixel_size}
        placeholder="what the photos resolve"
      />
      {table.relief === undefined && (
        <Tick
          label="Mosaic: one image from all photos"
          checked={table.mosaic ?? kind !== "plane"}
          onChange={(mosaic) => setKey(path("mosaic"), mosaic)}
        />
      )}
      {kind !== "mesh" && <ReliefSettings surface={surface} />}
      {isChoosing && (
        <PointsDialog
          surface={surface}
          ids={members.map(({ id }) => id)}
          onClose={() => setChoosing(false)}
        />
      )}
    </Card>
  );
}

function PointPicker({
  ids,
  onChange,
}: {
  ids: Set<string>;
  onChange: (ids: Set<string>) => void;
}): JSX.Element {
  const { points } = job.value;
  const toggle = (id: string): void =>
    onChange(new Set(ids.has(id) ? [...ids].filter((other) => other !== id) : [...ids, id]));
  return (
    <fieldset class="picker stack">
      <div class="line row">
        <span>
          {ids.size} of {points.length} points
        </span>
        <Button onClick={() => onChange(new Set(points.map(({ id }) => id)))}>All</Button>
        <Button onClick={() => onChange(new Set())}>None</Button>
      </div>
      <div class="ticks">
        {planes.value.map((plane, i) => (
          <Button
            key={i}
            title="The points that lie on this plane"
            onClick={() => onChange(new Set(plane.ids))}
          >
            {plane.name} <small>{plane.ids.length}</small>
          </Button>
        ))}
      </div>
      <PointMap
        points={points}
        classOf={({ id }) => (ids.has(id) ? "control marked" : "other")}
        onPick={toggle}
      />
      <div class="ticks">
        {points.map(({ id }) => (
          <Tick key={id} label={id} checked={ids.has(id)} onChange={() => toggle(id)} />
        ))}
      </div>
    </fieldset>
  );
}

function PointsDialog(props: {
  surface: Surface;
  ids: string[];
  onClose: () => void;
}): JSX.Element {
  const [ids, setIds] = useState(new Set(props.ids));
  const submit = async (): Promise<boolean> =>
    ids.size > 0 ? choosePoints(props.surface, ids) : complain("Choose some points.");
  return (
    <Dialog
      title={`Points of ${props.surface.name}`}
      action="Save"
      onSubmit={submit}
      onClose={props.onClose}
    >
      <PointPicker ids={ids} onChange={setIds} />
    </Dialog>
  );
}

export function NewSurfaceDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const { points } = job.value;
  const [kind, setKind] = useState<SurfaceKind>("plane");
  const [ids, setIds] = useState(new Set(points.map(({ id }) => id)));
  const submit = async (form: FormData): Promise<boolean> => {
    if (ids.size === 0 && points.length > 0) return complain("Choose some points.");
    try {
      const typed = keysOf[kind].map(([key, , entry]) => [
        key,
        valueTyped(`${form.get(key)}`, entry),
      ]);
      const table = { name: `${form.get("name")}`.trim(), kind, ...Object.fromEntries(typed) };
      surfaceName.value = table.name;
      return addSurface(table, ids.size < points.length ? ids : undefined);
    } catch (error) {
      return complain(error);
    }
  };
  const kinds: [SurfaceKind, string][] = [
    ["plane", "Plane: a wall, a floor or a ceiling"],
    ["mesh", "Mesh: any shape, from a file"],
    ["revolution", "Revolution: a column, a vault or a dome"],
  ];
  return (
    <Dialog title="Add a surface" action="Add" onSubmit={submit} onClose={onClose}>
      <NameField />
      <Choice label="Kind" value={kind} options={kinds} onChoose={setKind} />
      {keysOf[kind].map(([key, label, , placeholder]) => (
        <Field key={key} label={label}>
          <input name={key} placeholder={placeholder} required={key === "mesh"} />
        </Field>
      ))}
      {points.length > 0 && <PointPicker ids={ids} onChange={setIds} />}
    </Dialog>
  );
}
