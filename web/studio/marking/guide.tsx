// Help in finding the points, and a look at the result: a sketch, another photo, the preview.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { address } from "../api";
import { useLoaded } from "../hooks";
import { Loupe } from "../loupe";
import { Picture } from "../picture";
import { markConvention, pictureFrom } from "../pixels";
import { fit, job, jobFile, marksOf, photoName, surface } from "../store";
import type { SurfaceInPhoto } from "../types";
import { PointMap } from "./point_map";
import { choose, chosen, type ShownPoint, shownPoints, surfaceInPhoto } from "./state";

type Pane = "Preview" | "Sketch" | "Other photo";

export function Guide(): JSX.Element | null {
  const [wanted, setWanted] = useState<Pane>("Preview");
  const shown = surfaceInPhoto.value;
  const other = job.value.photos
    .filter(({ name, marks }) => name !== photoName.value && marks > 0)
    .sort((a, b) => b.marks - a.marks)[0];
  const members = shownPoints.value.filter(({ role, position }) => role && position);
  const panes = [
    shown?.image && "Preview",
    members.length > 0 && "Sketch",
    other && "Other photo",
  ].filter(Boolean) as Pane[];
  const pane = panes.includes(wanted) ? wanted : panes[0];
  const classOf = ({ id, role, mark }: ShownPoint): string =>
    `${role} ${mark ? "marked" : ""} ${id === chosen.value?.id ? "chosen" : ""}`;
  if (!pane) return null;

  return (
    <section class="guide">
      <header>
        {panes.map((name) => (
          <Button
            key={name}
            class="quiet"
            aria-pressed={name === pane}
            onClick={() => setWanted(name)}
          >
            {name}
          </Button>
        ))}
        {pane === "Sketch" && <small>Drag to turn it</small>}
      </header>
      <div class="row">
        {pane === "Preview" && shown && <Preview shown={shown} />}
        {pane === "Sketch" && (
          <PointMap key={surface.value?.name} points={members} classOf={classOf} onPick={choose} />
        )}
        {pane === "Other photo" && other && <OtherPhoto name={other.name} />}
      </div>
    </section>
  );
}

function Preview({ shown }: { shown: SurfaceInPhoto }): JSX.Element | null {
  const url = address("preview", {
    photo: photoName.value,
    surface: shown.name,
    revision: fit.value?.revision ?? "",
  });
  // The last picture stays until the next is decoded, so that nothing flickers.
  const { value } = useLoaded(
    url,
    () =>
      Object.assign(new Image(), { src: url })
        .decode()
        .then(() => ({ url, image: shown.image })),
    true,
  );
  if (!value?.image) return null;
  const { width, height, rings } = value.image;
  return (
    <svg
      class="preview"
      viewBox={`-0.5 -0.5 ${width} ${height}`}
      role="img"
      aria-label="Rectified preview"
    >
      <clipPath id="preview-perimeter">
        <path clip-rule="evenodd" d={rings.map((ring) => `M${ring.join("L")}Z`).join("")} />
      </clipPath>
      <image
        href={value.url}
        x="-0.5"
        y="-0.5"
        width={width}
        height={height}
        preserveAspectRatio="none"
        clip-path={rings.length > 0 ? "url(#preview-perimeter)" : undefined}
      />
    </svg>
  );
}

function OtherPhoto({ name }: { name: string }): JSX.Element | null {
  const { value } = useLoaded(name, () =>
    Promise.all([Picture.open({ photo: name }), marksOf(name)]),
  );
  if (!value) return null;
  const [picture, marks] = value;
  const mark = marks.find(({ id }) => id === chosen.value?.id);
  if (!mark) return <p class="faint">{name} has no mark of this point.</p>;
  const at = pictureFrom(markConvention(job.value, jobFile.value), picture.info, [mark.x, mark.y]);
  return (
    <Loupe picture={picture} at={at} side={172} zoom={0.6} caption={`${mark.id} in ${name}`} />
  );
}
