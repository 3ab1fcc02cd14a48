// Mosaics, textured meshes, views and scenes.
import type { JSX } from "preact";
import type { Figure } from "../shared/report";
import { report } from "./data";
import { count, error, fixed, length, none, percent } from "./format";
import {
  checkTiles,
  ItemLink,
  type LegendEntry,
  PicturePanel,
  Swatch,
  spreadTile,
  Table,
  Tiles,
} from "./parts";
import { ReliefView } from "./relief";
import type { Item, ModelFields, Preview, SceneFields, Spread } from "./types";

/** In the colours of pipeline/render/paint/texture_preview.cpp, from good to bad. */
function mapLegend(meanings: string[]): LegendEntry[] {
  return ["#2b83ba", "#abdda4", "#fdae61", "#d7191c"].map((colour, i) => [
    colour,
    meanings[i] ?? "",
  ]);
}

type SpreadRow = [name: string, spread: Spread | null, format: (value?: Figure) => string];

export function ModelView(props: {
  name: string;
  fields: ModelFields;
  preview?: Preview;
}): JSX.Element {
  const { name, fields } = props;
  const { seams } = fields;
  const pictures = props.preview?.pictures ?? {};
  const isFlat = fields.kind === "plane" || fields.kind === "ortho";
  const photoCell = ({ photo, map_colour }: { photo: string; map_colour: string }): JSX.Element => (
    <>
      <Swatch colour={map_colour} />
      {report.find(`${name}/${photo}`) ? (
        <ItemLink name={`${name}/${photo}`}>{photo}</ItemLink>
      ) : (
        photo
      )}
    </>
  );
  const seamRows: SpreadRow[] | undefined = seams && [
    ["Step in brightness", seams.brightness_step, percent],
    ["Step in brightness before equalising", seams.brightness_step_unequalised, percent],
    [
      `Misregistration, in ${seams.patches_matched} of ${seams.patches_tried} patches`,
      seams.misregistration_units,
      length,
    ],
  ];
  return (
    <>
      <Tiles
        tiles={[
          ...checkTiles(fields),
          spreadTile("Details are displaced", fields.displacement_units),
          ["Textured", percent(fields.coverage), "of the surface"],
          ["Pixel size", length(fields.pixel_size)],
          spreadTile("The photos resolve", fields.resolution_units),
          ["Faces", count(fields.faces)],
        ]}
      />
      <div class="panels">
        <PicturePanel
          wide
          title="Result"
          picture={pictures.result}
          note={
            fields.kind === "mesh"
              ? "Seen from the photos' side. The figures, and the maps in the files, cover every face."
              : undefined
          }
          pixelSize={isFlat ? fields.pixel_size : undefined}
        />
      </div>
      {fields.relief && <ReliefView relief={fields.relief} preview={props.preview} />}
      <div class="panels maps">
        <PicturePanel
          title="Coverage"
          picture={pictures.coverage}
          legend={mapLegend(["3 photos or more", "2", "1", "none"])}
        />
        <PicturePanel
          title="Source"
          picture={pictures.source}
          note="Each photo has its colour in the table below. Black is none."
        />
        <PicturePanel
          title="Resolution"
          picture={pictures.resolution}
          legend={mapLegend(["sharp", "soft", "blurred", "stretched"])}
          note="Up to 1.5, 3 and 6 pixels of the result for one of the photo, and more."
        />
      </div>
      <Table
        title="Seams"
        rows={seamRows?.filter(([, spread]) => spread)}
        columns={[
          ["Figure", ([figure]) => figure, "text"],
          ["Median", ([, spread, format]) => format(spread?.median)],
          ["95th percentile", ([, spread, format]) => format(spread?.p95)],
        ]}
      />
      <Table
        title="Photos"
        rows={fields.sources}
        columns={[
          ["Photo", photoCell, "text"],
          ["Share", (source) => percent(source.share)],
          ["Outvoted", (source) => percent(source.outvoted_share)],
          ["Gain, R / G / B", (source) => source.gain?.map((g) => fixed(g, 2)).join(" / ") ?? none],
          ["Occlusion", (source) => (source.occlusion_tested ? "tested" : "not tested")],
        ]}
      />
    </>
  );
}

function Element({ item }: { item: Item }): JSX.Element {
  return <PicturePanel title={item.name} picture={report.preview(item)?.pictures.result} />;
}

export function SceneView({ fields }: { fields: SceneFields }): JSX.Element {
  return (
    <>
      <Tiles
        tiles={[
          ["Elements", count(fields.elements.length), fields.elements.join(", ")],
          ["Faces", count(fields.faces)],
          ["Textures", count(fields.textures)],
        ]}
      />
      <div class="panels maps">
        {fields.elements
          .flatMap((name) => report.find(name) ?? [])
          .map((item) => (
            <Element key={item.index} item={item} />
          ))}
      </div>
      <Table
        title="Gaps where elements meet"
        rows={fields.gaps}
        columns={[
          ["Between", (gap) => gap.between.join(" and "), "text"],
          ["Along", (gap) => length(gap.length_units)],
          ["Mean", (gap) => error(gap.mean_units)],
          ["Largest", (gap) => error(gap.largest_units)],
        ]}
      />
    </>
  );
}
