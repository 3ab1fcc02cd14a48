// What is made of the finished images: the sheets, and the mapping's table.
import { ExternalLink, FileText } from "lucide-preact";
import type { JSX } from "preact";
import { type MappingFields, remarksExplained, remarksOn } from "../../shared/mapping";
import { Button } from "../../shared/parts";
import type { Figure as Amount } from "../../shared/report";
import { outputAddress } from "../api";
import { counted } from "../format";
import { Empty, Figure } from "../parts";
import { scaleText } from "../setup/typed";
import { resultName } from "../store";
import type { Item } from "../types";
import { Plain, Summary } from "./summary";
import { Table } from "./table";

interface SheetItem extends Item {
  image: string;
  scale: number;
  paper: string;
  orientation: string;
  dpi: number;
  pages: unknown[];
}

function ResultLink({ name }: { name: string }): JSX.Element {
  return (
    <Button
      class="link"
      onClick={() => {
        resultName.value = name;
      }}
    >
      {name}
    </Button>
  );
}

export function SheetResult({ item, pdf }: { item: Item; pdf: string }): JSX.Element {
  const sheet = item as SheetItem;
  const href = outputAddress(pdf);
  return (
    <>
      <div class="stage">
        {navigator.pdfViewerEnabled ? (
          <iframe title={pdf} src={`${href}#view=Fit&navpanes=0`} />
        ) : (
          <Empty icon={FileText} title={pdf} text="This browser shows no PDF files in a page." />
        )}
      </div>
      <aside class="panel scrolls">
        <Summary item={item}>
          <a class="button" href={href} target="_blank" rel="noopener">
            <ExternalLink size={14} /> Open the PDF
          </a>
        </Summary>
        <section>
          <dl class="figures stack">
            <Figure label="Scale" value={scaleText(sheet.scale)} />
            <Figure label="Paper" value={sheet.paper} note={sheet.orientation} />
            <Figure label="Pages" value={`${sheet.pages.length}`} />
            <Figure label="Image on paper" value={`${Math.round(sheet.dpi)} dpi`} />
          </dl>
          <p class="faint">
            It shows <ResultLink name={sheet.image} />. Print it at its actual size, and not to fit
            the page.
          </p>
        </section>
      </aside>
    </>
  );
}

/** To the second digit of its sigma. */
function totalText(total: Amount, sigma: Amount, unit: string): string {
  if (!total) return "–";
  if (!sigma) return `${Number(total.toPrecision(4))} ${unit}`;
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(sigma)), 0), 9);
  return `${total.toFixed(decimals)} ± ${sigma.toFixed(decimals)} ${unit}`;
}

export function MappingResult({ item }: { item: Item }): JSX.Element {
  const { classes, units, features, measurements, images } = item as Item & MappingFields;
  const hasRemarks = classes.some((own) => remarksOn(own).length > 0);
  return (
    <Plain item={item}>
      <article class="tables">
        <p class="faint">
          {counted(features, "feature")} in classes, and {counted(measurements, "measurement")}.
        </p>
        <Table
          title="Areas and lengths of each class"
          rows={classes}
          columns={[
            [
              "Class",
              ({ name, colour }) => (
                <>
                  <i class="dot marked" style={{ color: colour }} /> {name}
                </>
              ),
            ],
            ["Areas", (own) => own.areas],
            ["Total area", (own) => totalText(own.area_units2, own.area_sigma_units2, `${units}²`)],
            ["Lines", (own) => own.lines],
            ["Total length", (own) => totalText(own.length_units, own.length_sigma_units, units)],
            ["Pins", (own) => own.pins],
            ["Remarks", (own) => remarksOn(own).map((text) => <div key={text}>{text}</div>)],
          ]}
        />
        {hasRemarks && <p class="faint">{remarksExplained}</p>}
        <Table
          title="Images that have a layer"
          rows={images}
          columns={[["Image", (name) => <ResultLink name={name} />]]}
        />
      </article>
    </Plain>
  );
}
