// A [[sheet]]: an image at scale, as a PDF.
import { FileText } from "lucide-preact";
import type { JSX } from "preact";
import { outputUrl } from "../shared/report";
import { report } from "./data";
import { count, counted, length, none } from "./format";
import { ItemLink, PicturePanel, Tiles } from "./parts";
import type { Item, Preview } from "./types";

interface SheetLayout {
  scale: number;
  paper: string;
  orientation: string;
  paper_mm: [number, number];
  grid_units: number;
  dpi: number;
  features: number;
  pages: { row: number; column: number }[];
}

/** One that failed may have no layout. */
export interface SheetFields extends Partial<SheetLayout> {
  sheet: string;
  image: string;
}

export function SheetView(props: {
  item: Item;
  fields: SheetFields;
  preview?: Preview;
}): JSX.Element {
  const { fields } = props;
  const { scale, pages = [] } = fields;
  const pdf = props.item.outputs.find((output) => output.endsWith(".pdf"));
  const span = (of: "row" | "column"): number => Math.max(...pages.map((page) => page[of]));
  const size = fields.paper_mm?.map((side) => count(side && Math.round(side))).join(" × ");
  return (
    <>
      <Tiles
        tiles={[
          ["Scale", scale ? `1:${count(scale)}` : none, "print it at 100%"],
          ["Paper", fields.paper ?? none, `${fields.orientation}, ${size} mm`],
          [
            "Pages",
            count(pages.length || undefined),
            pages.length > 1
              ? `${span("column")} across and ${span("row")} down, which overlap`
              : "",
          ],
          ["Grid", length(fields.grid_units || undefined)],
          ["The image on paper", fields.dpi ? `${count(Math.round(fields.dpi))} dpi` : none],
        ]}
      />
      <p class="lead">
        <span>
          It shows {report.find(fields.image) ? <ItemLink name={fields.image} /> : fields.image}
          {fields.features ? `, with ${counted(fields.features, "mapped feature")}.` : "."}
        </span>
        {pdf && (
          <a class="button screen" href={outputUrl(pdf)} target="_blank" rel="noopener">
            <FileText size={16} /> Open the PDF
          </a>
        )}
      </p>
      <div class="panels">
        <PicturePanel
          wide
          title={pages.length > 1 ? "Its first page" : "Its page"}
          picture={props.preview?.pictures.result}
          note="This picture is not to scale. Measure on the PDF."
        />
      </div>
    </>
  );
}
