// The job's textured models for other programs.
import { Boxes } from "lucide-preact";
import type { JSX } from "preact";
import { listOf, type SceneTable } from "../job_file";
import { Dialog } from "../parts";
import { jobFile, surfaces } from "../store";
import type { Path } from "../toml_edit";
import { Card, More, thenShow } from "./card";
import { FileField } from "./files";
import { NameField, nameIn, setKey, TickList } from "./settings";
import { addTable } from "./tables";
import { useUsualSurfaces } from "./views";

const formats = ["vrml", "glb", "obj", "dxf"];

export function SceneCard({ scene, index }: { scene: SceneTable; index: number }): JSX.Element {
  const usual = useUsualSurfaces();
  const own = [...surfaces.value, ...listOf(jobFile.value.layer)].map(({ name }) => `${name}`);
  const path = (key: string): Path => ["scene", index, key];
  return (
    <Card icon={Boxes} name={`${scene.name}`} note="scene" table={{ kind: "scene", index }}>
      {own.length > 0 && (
        <TickList label="Elements" path={path("surfaces")} options={own} usual={usual} />
      )}
      <TickList
        label="Formats"
        path={path("formats")}
        options={formats}
        usual={formats}
        isKeywords
      />
      <More label="Parts from other files" isOpen={!!(scene.elements ?? scene.plain)}>
        <FileField
          label="Elements of earlier jobs, one a line"
          kind="element"
          value={scene.elements}
          takesSeveral
          placeholder="../east/out/wall.json"
          onChoose={(files) => setKey(path("elements"), files)}
        />
        <FileField
          label="Meshes without texture, one a line"
          kind="mesh"
          value={scene.plain}
          takesSeveral
          placeholder="roof.obj"
          onChoose={(files) => setKey(path("plain"), files)}
        />
      </More>
    </Card>
  );
}

export function NewSceneDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const submit = (form: FormData): Promise<boolean> => {
    const name = nameIn(form);
    return thenShow(name, addTable("scene", name, { name }));
  };
  return (
    <Dialog title="Add a scene" action="Add" onSubmit={submit} onClose={onClose}>
      <NameField />
    </Dialog>
  );
}
