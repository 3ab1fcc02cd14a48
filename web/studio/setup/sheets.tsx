// The job's sheets: finished images on paper, true to scale.
import { FileText } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { get, outputAddress } from "../api";
import { useLoaded } from "../hooks";
import {
  listOf,
  namesIn,
  type SheetTable,
  sheetName,
  type TitleField,
  takenNames,
  unusedName,
} from "../job_file";
import { Dialog } from "../parts";
import { complain, job, jobFile, report, status, surfaces } from "../store";
import type { Path, Value } from "../toml_edit";
import type { Element } from "../types";
import { norm } from "../vectors";
import { Card, More, thenShow } from "./card";
import { layerSurfaces } from "./references";
import { Choice, ChosenSetting, setKey, TextField, TickedSetting, TypedSetting } from "./settings";
import { type ImageSize, suitedScale } from "./sheet_scale";
import { addTable } from "./tables";
import { metresPerUnit, valueTyped } from "./typed";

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

/** As the last run made it. A plane's single images all have one size. */
async function sizeOf(image: string | undefined): Promise<ImageSize | undefined> {
  const item = report.value?.items.find(
    ({ name, outputs }) => `${name}/`.startsWith(`${image}/`) && outputs?.length,
  );
  const file = item?.outputs?.find((name) => name.endsWith(".json"));
  const element = file && (await get<Element>(outputAddress(file)).catch(() => undefined));
  if (!element) return undefined;
  const { width, height } = element.unrolled ?? element;
  const step = element.x_step ? norm(element.x_step) : element.unrolled?.row_step;
  const pixel = Math.abs(step ?? 0) * (metresPerUnit[element.units] ?? 0);
  return width && height && pixel
    ? { width: width * pixel, height: height * pixel, pixel }
    : undefined;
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
 * `image` is the name of a result. Until that has been made its size is not known, and the sheet
 * is left to choose its own scale. The title block starts as that of the sheet before.
 */
export async function addSheet(image: string): Promise<boolean> {
  const { units } = job.value;
  if (!metresPerUnit[units]) return complain(lacksTrueUnit);
  const size = await sizeOf(image);
  const suited = size && suitedScale(size, units);
  const stem = image.replace(/(\/.*)\.[^./]*$/, "$1").replaceAll("/", "-");
  const name = unusedName(`${stem}-sheet`, takenNames(jobFile.value, surfaces.value));
  const last = listOf(jobFile.value.sheet).at(-1);
  const fields = Object.fromEntries(sharedFields.map((key) => [key, last?.[key]]));
  return thenShow(name, addTable("sheet", name, { name, image, ...suited, ...fields }));
}

function scaleTyped(typed: string): Value | undefined {
  const [, onPaper = "1", inWorld = typed] = /^(.+)[:/](.+)$/.exec(typed) ?? [];
  if (/^\s*[1-9]\d*[., ]\d{3}\s*$/.test(inWorld)) {
    throw new Error("Write the scale with no mark between thousands, such as 1:1000.");
  }
  const [over, under] = [inWorld, onPaper].map((part) => valueTyped(part, "positive"));
  return over === undefined ? undefined : Number(over) / Number(under ?? 1);
}

function PrintedSize({ sheet }: { sheet: SheetTable }): JSX.Element | null {
  const key = `${sheet.image} ${status.value.results}`;
  const { value: size } = useLoaded(key, () => sizeOf(sheet.image));
  if (!size || typeof sheet.scale !== "number") return null;
  const [width, height, pixel] = [size.width, size.height, size.pixel].map(
    (length) => (1000 * length) / Number(sheet.scale),
  ) as [number, number, number];
  return (
    <p class="faint">
      The image prints {width.toFixed(0)} × {height.toFixed(0)} mm, at {(25.4 / pixel).toFixed(0)}{" "}
      dpi.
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
      text={namesIn(sheet[key]).join("\n")}
      hasLines={key === "notes" || namesIn(sheet[key]).length > 1}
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
          text={typeof scale === "number" ? `1:${scale}` : (scale ?? "")}
          placeholder="to fill the page"
          onSave={(typed) => setKey(path("scale"), scaleTyped(typed))}
        />
        <ChosenSetting
          label="Paper"
          path={path("paper")}
          value={sheet.paper}
          options={[["", "Automatic"], ...papers]}
        />
      </div>
      <PrintedSize sheet={sheet} />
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
