import type { JSX } from "preact";
import { isLeftOut } from "../shared/report";
import { report } from "./data";
import { count, error, fixed, length, none, pixels, sentence } from "./format";
import { checkTiles, ItemLink, PicturePanel, Table, Tiles } from "./parts";
import { Residuals } from "./residuals";
import type { PhotoFields, Preview } from "./types";

export function PhotoView(props: { fields: PhotoFields; preview?: Preview }): JSX.Element {
  const { fields, preview } = props;
  const result = preview?.pictures.result;
  const model = report.find(fields.surface ?? "");
  const plane = report.summary.surfaces?.find((surface) => surface.name === fields.surface);
  const worstFirst = (fields.points ?? []).toSorted(
    (a, b) => (b.residual_px ?? Infinity) - (a.residual_px ?? Infinity),
  );
  const table = (
    <Table
      title="Control and check points, worst first"
      rows={worstFirst}
      isBad={isLeftOut}
      columns={[
        ["Point", (point) => point.id, "text"],
        ["Role", (point) => (isLeftOut(point) ? "left out" : point.role), "text"],
        ["dx, px", (point) => fixed(point.dx_px, 2)],
        ["dy, px", (point) => fixed(point.dy_px, 2)],
        ["Residual", (point) => pixels(point.residual_px)],
        ["On the surface", (point) => error(point.residual_units)],
      ]}
    />
  );
  return (
    <>
      <Tiles
        tiles={[
          ...checkTiles(fields),
          ["One wrong mark could hide", length(fields.hidden_mark_units), "at the worst place"],
          ["The lens could hide", length(fields.hidden_lens_units), "at the worst place"],
          [
            "Control points, RMS",
            pixels(fields.control_rms_px),
            fields.fit === "unchecked"
              ? "unchecked: the marks could hide an error"
              : length(fields.control_rms_units),
          ],
          ["Placed by", fields.placed_by ?? fields.camera?.oriented_by ?? none],
        ]}
      />
      {model && (
        <p>
          The photo is a source of <ItemLink name={model.name} />.
        </p>
      )}
      <div class="panels">
        <Residuals fields={fields} points={worstFirst} picture={preview?.pictures.photo} />
        <PicturePanel
          title="Result"
          picture={result}
          pixelSize={plane?.pixel_size}
          note={`${count(result?.area[2])} × ${count(result?.area[3])} pixels.`}
        />
        {!result && table}
      </div>
      {fields.lens && <p class="note">{sentence(fields.lens.reason)}.</p>}
      {result && table}
    </>
  );
}
