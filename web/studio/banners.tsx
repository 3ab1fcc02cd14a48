// What stands in the way of the work.
import type { JSX } from "preact";
import { Button } from "../shared/parts";
import { copyMarksToTable, editJob, isGridInDoubt } from "./edits";
import { splitSurface } from "./groups";
import { listOf } from "./job_file";
import { Message } from "./parts";
import { SavingBanner } from "./saving";
import { SurfaceBanners } from "./setup/competing";
import { step, stepLabel } from "./steps";
import { fits, job, jobFile, planes, surfaces, tab } from "./store";
import type { Grid } from "./types";

// A run's complaint about missing marks is no news to someone who is about to make them.
function awaitsFirstMark(): boolean {
  const file = jobFile.value;
  const hasOutline = listOf(file.surface).some((surface) => surface.outline);
  return (
    !file.photos?.cameras &&
    !file.target &&
    !hasOutline &&
    job.value.photos.every((photo) => photo.marks === 0)
  );
}

// `recto init` puts a survey without groups on one plane, whatever its shape.
function SplitOffer(): JSX.Element | null {
  const [only, other] = surfaces.value;
  const { scene, view, layer } = jobFile.value;
  const isUntouched =
    only?.kind === "plane" && !only.table.group && !(other ?? scene ?? view ?? layer);
  if (!only || !isUntouched || planes.value.length < 2) return null;
  const listed = planes.value.map(({ name, ids }) => `${name} (${ids.length})`).join(", ");
  return (
    <Message kind="info" text={`The points lie on several planes: ${listed}.`}>
      <Button onClick={() => splitSurface(only, planes.value)}>Make a surface of each</Button>
    </Message>
  );
}

export function Banners(): JSX.Element {
  const error = job.value.errors[0] ?? (awaitsFirstMark() ? undefined : fits.value?.error);
  const setGrid = (grid: Grid) => () =>
    editJob(`set the pixel grid to ${grid}`, () => [[["control", "pixel_grid"], grid]]);
  const isMarking = tab.value === "mark" && !error;
  return (
    <div class="banners">
      <SavingBanner />
      {error && (
        <Message kind="error" text={error}>
          {stepLabel("undo") && (
            <Button onClick={() => step("undo")}>Undo: {stepLabel("undo")}</Button>
          )}
        </Message>
      )}
      {isMarking && isGridInDoubt() && (
        <Message
          kind="warning"
          text="Some marked photos are turned by their EXIF data, and the job does not say how those marks were made. Choose, and see whether they land on their points; Undo takes it back."
        >
          <Button onClick={setGrid("upright")}>On the upright photo</Button>
          <Button onClick={setGrid("stored")}>On the stored pixels</Button>
        </Message>
      )}
      <SurfaceBanners />
      {isMarking && <SplitOffer />}
      {isMarking && !job.value.marks_are_table && (
        <Message
          kind="info"
          text="The marks are in another program's format, which the studio shows but does not change."
        >
          <Button onClick={copyMarksToTable}>Copy them to {job.value.unused_marks_file}</Button>
        </Message>
      )}
    </div>
  );
}
