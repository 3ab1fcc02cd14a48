// The job's surfaces, and the orthophotos and scenes that are made of them.
import { Boxes, Plus, ScanEye } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { editJob } from "../edits";
import { type JobFile, listOf, namesIn } from "../job_file";
import { Dialog, Field, Tick } from "../parts";
import { jobFile, surfaces } from "../store";
import { Card, Choice, NameField, PixelSize, setKey } from "./settings";
import { NewSurfaceDialog, SurfaceCard } from "./surfaces";

type Kind = "surface" | "view" | "scene";
type EntryOf<Key extends Kind> = NonNullable<JobFile[Key]>[number];

const directions: [string, string][] = [
  ["0,1,0", "Along +Y (from the south)"],
  ["0,-1,0", "Along −Y (from the north)"],
  ["1,0,0", "Along +X (from the west)"],
  ["-1,0,0", "Along −X (from the east)"],
  ["0,0,-1", "Along −Z (from above)"],
  ["0,0,1", "Along +Z (from below)"],
];
const sceneFormats = ["vrml", "glb", "obj", "dxf"];

const remove = (kind: Kind, index: number) => () =>
  editJob(`remove a ${kind}`, () => [[[kind, index], undefined]]);

function ViewCard({ view, index }: { view: EntryOf<"view">; index: number }): JSX.Element {
  const direction = `${view.direction}`;
  const options = directions.some(([value]) => value === direction)
    ? directions
    : [...directions, direction];
  return (
    <Card
      icon={ScanEye}
      name={`${view.name}`}
      kind={view.kind ?? "ortho"}
      onRemove={remove("view", index)}
    >
      {view.kind !== "unrolled" && (
        <Choice
          label="The viewer looks"
          value={direction}
          options={options}
          onChoose={(value) => setKey(["view", index, "direction"], value.split(",").map(Number))}
        />
      )}
      <PixelSize
        home={["view", index]}
        value={view.pixel_size}
        placeholder="that of its surfaces"
      />
    </Card>
  );
}

function SceneCard({ scene, index }: { scene: EntryOf<"scene">; index: number }): JSX.Element {
  const own = surfaces.value.map(({ name }) => name);
  const layers = listOf(jobFile.value.layer).map(({ name }) => `${name}`);
  const ticks = (
    key: "surfaces" | "formats",
    usual: string[],
    offered: string[],
  ): JSX.Element[] => {
    const listed = namesIn(scene[key] ?? usual);
    const toggle = (name: string, isOn: boolean): Promise<boolean> =>
      editJob(`choose the ${key} of ${scene.name}`, () => {
        const others = namesIn(listOf(jobFile.value.scene)[index]?.[key] ?? usual).filter(
          (other) => other !== name,
        );
        return [[["scene", index, key], isOn ? [...others, name] : others]];
      });
    return [...new Set([...offered, ...listed])].map((name) => (
      <Tick
        key={name}
        label={name}
        checked={listed.includes(name)}
        onChange={(isOn) => toggle(name, isOn)}
      />
    ));
  };
  const files = (key: "elements" | "plain", label: string, placeholder: string): JSX.Element => {
    const text = namesIn(scene[key]).join("\n");
    const save = (typed: string): Promise<boolean> => {
      const names = typed
        .split("\n")
        .map((name) => name.trim())
        .filter(Boolean);
      return setKey(["scene", index, key], names.length > 0 ? names : undefined);
    };
    return (
      <Field label={label}>
        <textarea
          key={text}
          rows={1}
          defaultValue={text}
          placeholder={placeholder}
          onChange={({ currentTarget }) => save(currentTarget.value)}
        />
      </Field>
    );
  };
  return (
    <Card icon={Boxes} name={`${scene.name}`} kind="scene" onRemove={remove("scene", index)}>
      <fieldset>
        <legend>Elements</legend>
        <div class="ticks">{ticks("surfaces", own, [...own, ...layers])}</div>
      </fieldset>
      {files("elements", "Elements of earlier jobs, one a line", "../east/out/wall.json")}
      {files("plain", "Meshes without texture, one a line", "roof.obj")}
      <fieldset>
        <legend>Formats</legend>
        <div class="ticks">{ticks("formats", sceneFormats, sceneFormats)}</div>
      </fieldset>
    </Card>
  );
}

export function SetupView(): JSX.Element {
  const [adding, setAdding] = useState<Kind | undefined>(undefined);
  const close = (): void => setAdding(undefined);
  const add = (kind: "view" | "scene") => (form: FormData) => {
    const name = `${form.get("name")}`.trim();
    const table = kind === "view" ? { name, direction: [0, 1, 0] } : { name };
    return editJob(`add the ${kind} ${name}`, () => [
      [[kind, listOf<object>(jobFile.value[kind]).length], table],
    ]);
  };
  const section = (
    kind: Kind,
    title: string,
    text: string,
    cards: ComponentChildren,
  ): JSX.Element => (
    <section>
      <header>
        <h2>{title}</h2>
        <p class="faint">{text}</p>
      </header>
      <div class="cards">
        {cards}
        <Button class="add" onClick={() => setAdding(kind)}>
          <Plus size={16} /> Add a {kind}
        </Button>
      </div>
    </section>
  );
  return (
    <main class="setup">
      {section(
        "surface",
        "Surfaces",
        "What the photos are placed on.",
        surfaces.value.map((surface) => <SurfaceCard key={surface.name} surface={surface} />),
      )}
      {section(
        "view",
        "Views",
        "Orthophotos of all surfaces together.",
        listOf(jobFile.value.view).map((view, i) => (
          <ViewCard key={view.name} view={view} index={i} />
        )),
      )}
      {section(
        "scene",
        "Scenes",
        "Textured models for other programs.",
        listOf(jobFile.value.scene).map((scene, i) => (
          <SceneCard key={scene.name} scene={scene} index={i} />
        )),
      )}
      {adding === "surface" && <NewSurfaceDialog onClose={close} />}
      {adding && adding !== "surface" && (
        <Dialog title={`Add a ${adding}`} action="Add" onSubmit={add(adding)} onClose={close}>
          <NameField />
        </Dialog>
      )}
    </main>
  );
}
