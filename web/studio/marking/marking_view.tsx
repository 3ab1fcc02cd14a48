// The photos, the open photo, and its control points.
import { ImageOff } from "lucide-preact";
import type { JSX } from "preact";
import { counted } from "../format";
import { useKeys, useLoaded } from "../hooks";
import { Empty } from "../parts";
import { PickList } from "../pick_list";
import { Picture } from "../picture";
import { openPhoto } from "../steps";
import { fits, job, photo, photoName } from "../store";
import type { Photo } from "../types";
import { isAway } from "./attention";
import { PhotoStage } from "./photo_stage";
import { PointPanel } from "./point_panel";
import "./marking.css";

// The photo that the last key asked for, which may not be open yet.
let awaited: string | undefined;

async function openNeighbour(step: number): Promise<void> {
  const { photos } = job.value;
  const next = photos[photos.findIndex(({ name }) => name === (awaited ?? photoName.value)) + step];
  if (!next) return;
  awaited = next.name;
  await openPhoto(next.name);
  if (awaited === next.name) awaited = undefined;
}

function PhotoList(): JSX.Element {
  const verdicts = new Map(fits.value?.photos.map((entry) => [entry.name, entry]));
  const describe = ({ name, marks, failure }: Photo): { state: string; note: string } => {
    const { verdict = "", summary = "" } = verdicts.get(name) ?? {};
    if (failure) return { state: "failed", note: "cannot be read" };
    const note = [marks > 0 ? counted(marks, "mark") : "no marks", summary.replace(/ \(.*/, "")];
    return {
      state: verdict === "failed" && marks < 4 ? "" : verdict,
      note: note.filter(Boolean).join(" · "),
    };
  };
  return (
    <PickList
      noun="Photos"
      entries={job.value.photos}
      chosen={photoName.value}
      describe={describe}
      onChoose={openPhoto}
    />
  );
}

export function MarkingView(): JSX.Element {
  const open = photo.value;
  const { value: picture, error } = useLoaded(
    open?.name ?? "",
    () => open && Picture.open({ photo: open.name }),
  );
  useKeys(
    {
      "[": () => openNeighbour(-1),
      "]": () => openNeighbour(1),
      PageUp: () => openNeighbour(-1),
      PageDown: () => openNeighbour(1),
    },
    [["[ ]", "Previous or next photo"]],
  );
  return (
    <main class={isAway.value ? "columns away" : "columns"}>
      <PhotoList />
      {open && picture ? (
        <PhotoStage key={open.name} photo={open} picture={picture} />
      ) : (
        <div class="stage">
          {error && <Empty icon={ImageOff} title="This photo cannot be shown" text={error} />}
        </div>
      )}
      <PointPanel />
    </main>
  );
}
