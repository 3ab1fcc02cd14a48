// The job's [image]: in what form its pictures are delivered.
import { FileImage } from "lucide-preact";
import type { JSX } from "preact";
import { editJob } from "../edits";
import { jobFile } from "../store";
import type { Setting } from "../toml_edit";
import { Card } from "./card";
import { Choice, setKey, TextField, TickedSetting } from "./settings";

const formats: [string, string][] = [
  ["tiff", "TIFF: lossless, for archives and CAD"],
  ["png", "PNG: lossless, for any program"],
  ["jpeg", "JPEG: small, with white for blank parts"],
];
const spellings: Record<string, string> = { tif: "tiff", jpg: "jpeg" };

function setFormat(format: string): Promise<boolean> {
  return editJob("set format", () => {
    const losesAlpha = format === "jpeg" && jobFile.value.image?.alpha?.toLowerCase() === "always";
    const more: Setting[] = losesAlpha ? [[["image", "alpha"], undefined]] : [];
    return [[["image", "format"], format], ...more];
  });
}

function setQuality(typed: string): void {
  const quality = typed.trim() === "" ? undefined : Number(typed);
  if (quality !== undefined && !(Number.isInteger(quality) && quality >= 1 && quality <= 100)) {
    throw new Error(`"${typed}" is not a whole number from 1 to 100.`);
  }
  setKey(["image", "quality"], quality);
}

export function OutputCard(): JSX.Element {
  const { image = {} } = jobFile.value;
  const written = `${image.format ?? "tiff"}`.toLowerCase();
  const format = spellings[written] ?? written;
  return (
    <Card icon={FileImage} name="Images" note="of all surfaces and views">
      <Choice label="Format" value={format} options={formats} onChoose={setFormat} />
      {format === "jpeg" && (
        <TextField
          label="Quality, from 1 to 100"
          text={`${image.quality ?? ""}`}
          placeholder="92"
          onSave={setQuality}
        />
      )}
      <TickedSetting
        label="A world file, to place each image in a GIS"
        path={["image", "world_file"]}
        checked={!!image.world_file}
      />
      <TickedSetting
        label="DXFs for CAD: in space, and flat with true heights"
        path={["image", "dxf"]}
        checked={!!image.dxf}
      />
    </Card>
  );
}
