import type { JSX } from "preact";
import { isLeftOut } from "../shared/report";
import { report } from "./data";
import { count, error, fixed, length, none, pixels, sentence } from "./format";
import { checkTiles, ItemLink, PicturePanel, Table, Tiles } from "./parts";
import { Residuals } from "./residuals";
import type { PhotoFields, Preview } from "./types";

function TapedDistances({ fields }: { fields: PhotoFields }): JSX.Element {
  // One that no other tests is met exactly, whatever its error.
  const isSpare = (miss: number, taped: number): boolean => Math.abs(miss) > 1e-6 * taped;
  return (
    <Table
      title="Taped distances"
      rows={fields.distances}
      columns={[
        ["Between", (own) => own.points.join(" and "), "text"],
        ["Taped", (own) => `${own.length} ${report.units}`],
        [
          "The image's less that",
          (own) =>
            isSpare(own.error_units, own.length) ? error(own.error_units) : "sets the scale",
        ],
      ]}
    />
  );
}

export function PhotoView(props: { fields: PhotoFields; preview?: Preview }): JSX.Element {
  const { fields, preview } = props;
  const result = preview?.pictures.result;
  const model = report.find(fields.surface ?? "");
  const plane = report.summary.surfaces?.find((surface) => surface.name === fields.surface);
  // Lines hand the fit the four corners of their box, which nobody has marked.
  const isTaped = fields.placed_by === "lines";
  const worstFirst = (isTaped ? [] : (fields.points ?? [])).toSorted(
    (a, b) => (b.residual_px ?? Infinity) - (a.residual_px ?? Infinity),
  );
  const table = isTaped ? (
    <TapedDistances fields={fields} />
  ) : (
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
            isTaped ? none : pixels(fields.control_rms_px),
            fields.fit === "unchecked"
              ? "unchecked: the marks could hide an error"
              : length(fields.control_rms_units),
          ],
          [
            "Placed by",
            fields.placed_by ?? fields.camera?.oriented_by ?? none,
            isTaped ? fields.fit : undefined,
          ],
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
