// The job's sheets: finished images on paper, true to scale.
import { FileText } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../format";
import {
  listOf,
  type Names,
  namesIn,
  type SheetTable,
  sheetName,
  type TitleField,
  takenNames,
  unusedName,
} from "../job_file";
import { metresPerUnit } from "../marking/lengths";
import { Dialog } from "../parts";
import { complain, job, jobFile, report, surfaces } from "../store";
import type { Path, Value } from "../toml_edit";
import type { Item } from "../types";
import { Card, More, thenShow } from "./card";
import { layerSurfaces } from "./references";
import { Choice, ChosenSetting, setKey, TextField, TickedSetting, TypedSetting } from "./settings";
import { addTable } from "./tables";
import { scaleText, valueTyped } from "./typed";

const papers = [
  ...["A4", "A3", "A2", "A1", "A0", "Letter", "Legal", "Tabloid"],
  ...["ANSI C", "ANSI D", "ANSI E", "ARCH C", "ARCH D", "ARCH E"],
];
const titleFields: [TitleField, string][] = [
  ["project", "Project"],
  ["title", "Title"],
  ["client", "Client"],
  ["author", "Author"],
  ["date", "Date"],
  ["number", "Drawing number"],
  ["credit", "Credit"],
  ["notes", "Notes"],
];
const sharedFields: TitleField[] = ["project", "client", "author", "date", "credit"];

export const lacksTrueUnit = "A sheet is true to scale, so first set the job's units.";

// TOML has dates of its own, which are read as a local midnight.
function linesOf(field: Names | Date | undefined): string {
  return field instanceof Date ? field.toLocaleDateString("sv") : namesIn(field).join("\n");
}

/** The flat images that the job makes. A mesh has none. */
export function printableImages(): string[] {
  const flat = surfaces.value
    .filter(({ kind, table }) => kind !== "mesh" && table.textured !== false)
    .map(({ name }) => name);
  const layers = [...layerSurfaces(jobFile.value, surfaces.value)];
  const ofPhotos = (report.value?.items ?? []).filter(
    ({ name, outputs }) =>
      name.includes("/") && flat.includes(`${name.split("/")[0]}`) && outputs?.length,
  );
  return [
    ...listOf(jobFile.value.view).map(({ name }) => `${name}`),
    ...flat,
    ...layers.filter(([, surface]) => flat.includes(surface)).map(([name]) => name),
    ...ofPhotos.slice(0, 200).map(({ name }) => name),
  ];
}

/**
 * `image` is the name of a result. The run chooses the usual scale that suits its size and its
 * accuracy. The title block starts as that of the sheet before.
 */
export async function addSheet(image: string): Promise<boolean> {
  if (!metresPerUnit[job.value.units]) return complain(lacksTrueUnit);
  const stem = image.replace(/(\/.*)\.[^./]*$/, "$1").replaceAll("/", "-");
  const name = unusedName(`${stem}-sheet`, takenNames(jobFile.value, surfaces.value));
  const last = listOf(jobFile.value.sheet).at(-1);
  const fields = Object.fromEntries(
    sharedFields.map((key) => [key, linesOf(last?.[key]) || undefined]),
  );
  return thenShow(name, addTable("sheet", name, { name, image, ...fields }));
}

function scaleTyped(typed: string): Value | undefined {
  const [, onPaper = "1", inWorld = typed] = /^(.+)[:/](.+)$/.exec(typed) ?? [];
  if (/^\s*[1-9]\d*[., ]\d{3}\s*$/.test(inWorld)) {
    throw new Error("Write the scale with no mark between thousands, such as 1:1000.");
  }
  const [over, under] = [inWorld, onPaper].map((part) => valueTyped(part, "positive"));
  return over === undefined ? undefined : Number(over) / Number(under ?? 1);
}

type SheetItem = Item & { scale?: number; paper?: string; pages?: object[] };

function LastPrint({ name }: { name: string }): JSX.Element | null {
  const item: SheetItem | undefined = report.value?.items.find((own) => own.name === name);
  if (!item?.pages) return null;
  return (
    <p class="faint">
      Last run: {scaleText(item.scale ?? 1)} on {item.paper}, {counted(item.pages.length, "page")}
    </p>
  );
}

export function SheetCard({ sheet, index }: { sheet: SheetTable; index: number }): JSX.Element {
  const path = (key: string): Path => ["sheet", index, key];
  const { scale } = sheet;
  const fields = titleFields.map(([key, label]) => (
    <TextField
      key={key}
      label={label}
      text={linesOf(sheet[key])}
      hasLines={key === "notes" || linesOf(sheet[key]).includes("\n")}
      onSave={(typed) => setKey(path(key), valueTyped(typed, "text"))}
    />
  ));
  return (
    <Card icon={FileText} name={sheetName(sheet)} note="PDF" table={{ kind: "sheet", index }}>
      <ChosenSetting
        label="Image"
        path={path("image")}
        value={sheet.image}
        options={printableImages()}
      />
      <div class="pair">
        <TextField
          label="Scale"
          text={typeof scale === "number" ? scaleText(scale) : (scale ?? "")}
          placeholder="Automatic"
          onSave={(typed) => setKey(path("scale"), scaleTyped(typed))}
        />
        <ChosenSetting
          label="Paper"
          path={path("paper")}
          value={sheet.paper}
          options={[["", "Automatic"], ...papers]}
        />
      </div>
      <LastPrint name={sheetName(sheet)} />
      <More label="Title block">
        {fields.slice(0, 2)}
        <div class="pair">{fields.slice(2, 6)}</div>
        {fields.slice(6)}
      </More>
      <More label="Layout">
        <div class="pair">
          <ChosenSetting
            label="Orientation"
            path={path("orientation")}
            value={sheet.orientation ?? "auto"}
            options={[
              ["auto", "Automatic"],
              ["landscape", "Landscape"],
              ["portrait", "Portrait"],
            ]}
          />
          <TypedSetting
            label={`Step of the grid (${job.value.units})`}
            path={path("grid")}
            value={sheet.grid}
            entry="length"
            placeholder="to suit the scale"
          />
        </div>
        <TickedSetting
          label="Show the mapping and its legend"
          path={path("mapping")}
          checked={sheet.mapping ?? true}
        />
      </More>
    </Card>
  );
}

export function NewSheetDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const images = printableImages();
  const [image, setImage] = useState(images[0] ?? "");
  return (
    <Dialog title="Add a sheet" action="Add" onSubmit={() => addSheet(image)} onClose={onClose}>
      <Choice label="Image" value={image} options={images} onChoose={setImage} />
    </Dialog>
  );
}
