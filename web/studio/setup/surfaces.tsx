// The job's planes, meshes and surfaces of revolution.
import { Box, Cylinder, type LucideIcon, RectangleHorizontal } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { editJob } from "../edits";
import { counted } from "../format";
import { addSurface } from "../groups";
import { pointsOf, type Surface, type SurfaceKind, takesPhotos } from "../job_file";
import { Dialog, Field } from "../parts";
import { complain, job, jobFile, surfaceName } from "../store";
import type { Path, Setting, Value } from "../toml_edit";
import { hasOnlySingleImages } from "./block";
import { Card, thenShow } from "./card";
import { FileField } from "./files";
import { useGeometry } from "./geometry";
import { PointPicker, PointsDialog } from "./point_picker";
import { ReliefSettings } from "./relief";
import {
  Choice,
  NameField,
  nameIn,
  PixelSize,
  setKey,
  TickedSetting,
  TypedSetting,
  valueTyped,
} from "./settings";

const icons: Record<SurfaceKind, LucideIcon> = {
  plane: RectangleHorizontal,
  mesh: Box,
  revolution: Cylinder,
};
const kinds: [SurfaceKind, string][] = [
  ["plane", "Plane: a wall, a floor or a ceiling"],
  ["mesh", "Mesh: any shape, from a file"],
  ["revolution", "Revolution: a column, a vault or a dome"],
];
const shapes = ["cylinder", "cone", "dome", "profile"];
const revolutionKeys = [
  ["origin", "A point of the axis, at height 0", "xyz", "fitted to the points"],
  ["radius", "Radius", "length", "fitted to the points"],
  ["heights", "Heights along the axis", "numbers", "those of the points"],
] as const;

function MeshFile(props: { value?: string; onChoose: (file?: Value) => void }): JSX.Element {
  return (
    <FileField {...props} label="Mesh file" kind="mesh" placeholder="an OBJ, PLY or DXF" required />
  );
}

// Each shape takes its own keys for its size.
function setShape({ index, table }: Surface, shape: string): Promise<boolean> {
  const { heights, radii, radius = radii?.[0] } = table;
  const ends = heights && [heights[0] ?? 0, heights.at(-1) ?? 1];
  const isRound = shape === "cylinder" || shape === "dome";
  const isGiven = shape === "profile" || (shape === "cone" && radius && ends);
  const keys = {
    shape,
    radius: isRound ? radius : undefined,
    radii: isGiven ? [radius ?? 1, radii?.at(-1) ?? radius ?? 1] : undefined,
    heights: isGiven ? (ends ?? [0, 1]) : ends,
  };
  return editJob("set shape", () =>
    Object.entries(keys).map(([key, value]): Setting => [["surface", index, key], value]),
  );
}

function RevolutionSettings({ surface }: { surface: Surface }): JSX.Element {
  const { index, table } = surface;
  const hasRadii = table.radii || ["cone", "profile"].includes(`${table.shape}`.toLowerCase());
  return (
    <>
      <Choice
        label="Shape"
        value={table.shape ?? "cylinder"}
        options={shapes}
        onChoose={(shape) => setShape(surface, shape)}
      />
      {revolutionKeys
        .filter(([key]) => key !== "radius" || !hasRadii)
        .map(([key, label, entry, placeholder]) => (
          <TypedSetting
            key={key}
            label={label}
            path={["surface", index, key]}
            value={table[key]}
            entry={entry}
            placeholder={placeholder}
          />
        ))}
      {hasRadii && (
        <TypedSetting
          label="Radii at those heights"
          path={["surface", index, "radii"]}
          value={table.radii}
          entry="numbers"
        />
      )}
    </>
  );
}

function Points({ surface }: { surface: Surface }): JSX.Element {
  const [isChoosing, setChoosing] = useState(false);
  const members = pointsOf(job.value, jobFile.value, surface).filter(({ role }) => role);
  const checks = members.filter(({ role }) => role === "check").length;
  return (
    <div class="line row">
      <span>
        {members.length - checks} control and {counted(checks, "check point")}
      </span>
      {job.value.points.length > 0 && (
        <Button onClick={() => setChoosing(true)}>Choose points</Button>
      )}
      {isChoosing && (
        <PointsDialog
          surface={surface}
          ids={members.map(({ id }) => id)}
          onClose={() => setChoosing(false)}
        />
      )}
    </div>
  );
}

export function SurfaceCard({ surface }: { surface: Surface }): JSX.Element {
  const { name, kind, index, table } = surface;
  const geometry = useGeometry().find((own) => own.name === name);
  const path = (key: string): Path => ["surface", index, key];
  const mayJoinPhotos = takesPhotos(surface) && !hasOnlySingleImages();
  const note = geometry?.photos ? `${kind}, in ${counted(geometry.photos, "photo")}` : kind;
  return (
    <Card icon={icons[kind] ?? Box} name={name} note={note} table={{ kind: "surface", index }}>
      {geometry?.yields_to && <p class="competes">Competes with {geometry.yields_to}</p>}
      {takesPhotos(surface) && <Points surface={surface} />}
      {kind === "mesh" && (
        <MeshFile value={table.mesh} onChoose={(file) => setKey(path("mesh"), file)} />
      )}
      {kind === "revolution" && <RevolutionSettings surface={surface} />}
      <PixelSize
        home={["surface", index]}
        value={table.pixel_size}
        placeholder="what the photos resolve"
      />
      {mayJoinPhotos && table.relief === undefined && (
        <TickedSetting
          label="Mosaic: one image from all photos"
          path={path("mosaic")}
          checked={table.mosaic ?? kind !== "plane"}
        />
      )}
      {mayJoinPhotos && kind !== "mesh" && <ReliefSettings surface={surface} />}
    </Card>
  );
}

export function NewSurfaceDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const { points } = job.value;
  const [kind, setKind] = useState<SurfaceKind>("plane");
  const [mesh, setMesh] = useState<Value | undefined>(undefined);
  const [ids, setIds] = useState(new Set(points.map(({ id }) => id)));
  const typedKeys = kind === "revolution" ? [...revolutionKeys] : [];
  const submit = async (form: FormData): Promise<boolean> => {
    if (ids.size === 0 && points.length > 0) return complain("Choose some points.");
    try {
      const typed = typedKeys.map(([key, , entry]) => [
        key,
        valueTyped(`${form.get(key)}`, entry, job.value.units),
      ]);
      const name = nameIn(form);
      const table = {
        name,
        kind,
        mesh: kind === "mesh" ? mesh : undefined,
        ...Object.fromEntries(typed),
      };
      surfaceName.value = name;
      return thenShow(name, addSurface(table, ids.size < points.length ? ids : undefined));
    } catch (error) {
      return complain(error);
    }
  };
  const offered = hasOnlySingleImages() ? kinds.slice(0, 1) : kinds;
  return (
    <Dialog title="Add a surface" action="Add" onSubmit={submit} onClose={onClose}>
      <NameField />
      <Choice label="Kind" value={kind} options={offered} onChoose={setKind} />
      {kind === "mesh" && <MeshFile value={mesh as string} onChoose={setMesh} />}
      {typedKeys.map(([key, label, , placeholder]) => (
        <Field key={key} label={label}>
          <input name={key} placeholder={placeholder} autocomplete="off" />
        </Field>
      ))}
      {points.length > 0 && <PointPicker ids={ids} onChange={setIds} />}
    </Dialog>
  );
}
