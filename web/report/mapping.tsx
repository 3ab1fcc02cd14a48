// What is mapped on the images: the legend, and how much there is of each class.
import type { JSX } from "preact";
import {
  type MappedClass,
  type MappingFields,
  remarksExplained,
  remarksOn,
} from "../shared/mapping";
import type { Figure } from "../shared/report";
import { report } from "./data";
import { count, counted, none } from "./format";
import { type Column, ItemLink, PicturePanel, Swatch, Table, Tiles } from "./parts";
import type { Preview } from "./types";

/** A column is in one unit, with the decimals that its smallest entry needs. */
function amountColumn(
  heading: string,
  classes: MappedClass[],
  amountOf: (own: MappedClass) => [value: Figure, sigma: Figure],
): Column<MappedClass> {
  const least = Math.min(1, ...classes.map((own) => amountOf(own)[0] || 1));
  const digits = Math.min(6, 2 - Math.floor(Math.log10(least)));
  const format = new Intl.NumberFormat("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  const cell = (own: MappedClass): string => {
    const [value, sigma] = amountOf(own);
    if (!value) return none;
    // A sigma never rounds to nothing.
    return (
      format.format(value) + (sigma ? ` ± ${format.format(Math.max(sigma, 10 ** -digits))}` : "")
    );
  };
  return [heading, cell];
}

export function MappingView(props: { fields: MappingFields; preview?: Preview }): JSX.Element {
  const { units, classes, images, features, measurements } = props.fields;
  const remarks: Column<MappedClass> = ["Remarks", (own) => remarksOn(own).join(", "), "text"];
  const hasRemarks = classes.some((own) => remarksOn(own).length > 0);
  return (
    <>
      <Tiles
        tiles={[
          [
            "Features",
            count(features),
            `in ${classes.length} ${classes.length === 1 ? "class" : "classes"}`,
          ],
          ["Measurements", count(measurements || undefined), "in no class, and not in the table"],
          ["Kept in", props.fields.mapping, "beside the job"],
        ]}
      />
      <Table
        title="Legend, with the areas and lengths of each class"
        rows={classes}
        columns={[
          [
            "Class",
            (own) => (
              <>
                <Swatch colour={own.colour} />
                {own.name}
              </>
            ),
            "text",
          ],
          ["Areas", (own) => count(own.areas || undefined)],
          amountColumn(`Area, ${units}²`, classes, (own) => [
            own.area_units2,
            own.area_sigma_units2,
          ]),
          ["Lines", (own) => count(own.lines || undefined)],
          amountColumn(`Length, ${units}`, classes, (own) => [
            own.length_units,
            own.length_sigma_units,
          ]),
          ["Pins", (own) => count(own.pins || undefined)],
          ...(hasRemarks ? [remarks] : []),
        ]}
      />
      {classes.some((own) => own.area_sigma_units2 || own.length_sigma_units) && (
        <p class="note">
          The ± follows from the images' stated errors. It leaves out how well an outline was drawn.
        </p>
      )}
      {hasRemarks && <p class="note">{remarksExplained}</p>}
      {images.length > 0 && (
        <p class="files">
          <span>It is drawn on {counted(images.length, "image")}:</span>
          {images.map((name) =>
            report.find(name) ? (
              <ItemLink key={name} name={name} />
            ) : (
              <span key={name}>{name}</span>
            ),
          )}
        </p>
      )}
      <div class="panels">
        <PicturePanel
          wide
          title="The mapping"
          picture={props.preview?.pictures.result}
          legend={classes.map((own) => [own.colour, own.name])}
        />
      </div>
    </>
  );
}
