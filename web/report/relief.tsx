// A surface's relief: its shaded picture, and what its heights rest on.
import type { JSX } from "preact";
import { report } from "./data";
import { count, fixed, length, none, percent } from "./format";
import { type LegendEntry, PicturePanel, spreadTile, Table, Tiles } from "./parts";
import type { Preview, ReliefFields } from "./types";

// The colours of pipeline/render/paint/relief_picture.cpp.
const tints = ["#4575b4", "#91bfdb", "#f0ecd6", "#fdae61", "#d74827"];
const bases = { measured: "#2b83ba", filled: "#fdae61", guessed: "#6e6e76" };
const hatching = "repeating-linear-gradient(135deg, #9b988a 0 1px, #e0dcc8 1px 3px)";

function heightLegend({ lowest, highest }: { lowest: number; highest: number }): LegendEntry[] {
  const heightAt = (i: number): number => lowest + ((highest - lowest) * i) / (tints.length - 1);
  // All in one unit, to a hundredth of their range.
  const decimals = Math.max(0, 2 - Math.floor(Math.log10(highest - lowest || 1)));
  const textAt = (i: number): string => `${fixed(heightAt(i), decimals)}\u00a0${report.units}`;
  return [
    ...tints.map((tint, i): LegendEntry => [tint, textAt(i)]),
    [hatching, "filled"],
    [bases.guessed, "guessed"],
  ];
}

export function ReliefView(props: { relief: ReliefFields; preview?: Preview }): JSX.Element {
  const { relief, preview } = props;
  const { shares, scan, range } = relief;
  const scale = preview?.relief_scale;
  const source = scan ? "by the scan's points" : "by photos that agree";
  const rows: [name: string, value: string][] = [
    ["Heights were sought", `from ${length(range[0])} to ${length(range[1])}`],
    ["There is a height every", length(relief.cell_size)],
    ["Faces of its mesh, for views and scenes", count(relief.mesh_faces)],
    ["The mesh is true to within", length(relief.mesh_tolerance)],
    ["Points in the scan", count(scan?.points)],
    ["Points used", count(scan?.used)],
    ["Points outside the range", count(scan?.outside_range)],
    ["Stray points", count(scan?.strays)],
    ["From the surveyed points to the scan, RMS", length(scan?.control_rms_units)],
  ];
  return (
    <>
      <div class="panels">
        <PicturePanel
          wide
          title={relief.from === "scan" ? "Relief, from a scan" : "Relief, from the photos"}
          picture={preview?.pictures.relief}
          legend={scale && heightLegend(scale)}
          note="Heights are before the surface, and negative behind it. The light comes from the top left, and white has no height."
          pixelSize={scale?.pixel_size}
        />
      </div>
      <Tiles
        tiles={[
          ["Measured", percent(shares.measured), `of the relief, ${source}`],
          ["Filled", percent(shares.filled), "from the heights around it"],
          ["Guessed", percent(shares.guessed), "painted, but given no height"],
          spreadTile("A measured height's sigma", relief.sigma_units),
          spreadTile("It misses surveyed points by", relief.point_misses_units),
        ]}
      />
      <div class="panels">
        <PicturePanel
          title="What the heights rest on"
          picture={preview?.pictures.basis}
          legend={Object.entries(bases).map(([meaning, colour]) => [colour, meaning])}
        />
        <div>
          <Table
            title="The relief"
            rows={rows.filter(([, value]) => value !== none)}
            columns={[
              ["Figure", ([name]) => name, "text"],
              ["Value", ([, value]) => value],
            ]}
          />
        </div>
      </div>
    </>
  );
}
