// The right-hand side: the fit's figures, the control points and what is drawn.
import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { Button, Select } from "../../shared/parts";
import { editJob, type Setting } from "../edits";
import { counted } from "../format";
import { makeCheckPoints } from "../groups";
import { showTab } from "../header";
import { ErrorFigures, Field, IconButton, Message, Warnings } from "../parts";
import { fit, fits, job, jobFile, photo, surface, surfaceName, surfaces } from "../store";
import type { Fit } from "../types";
import { checkPointsAmong, suggestCheckPoints } from "./check_points";
import { Guide } from "./guide";
import { beginTie } from "./keys";
import { PointList } from "./point_list";
import { figures, newTieId, savedPoints } from "./points";
import { removeShape, shapes } from "./shapes";
import { focusPhoto } from "./state";
import { canTape, isTaped } from "./tape";
import { TapeGuide } from "./tape_guide";
import { TapeList } from "./tape_list";

export function PointPanel(): JSX.Element {
  const hasPoints = savedPoints.value.length > 0 || newTieId.value !== "";
  return (
    <aside class="panel" aria-label="Control points">
      <section class={canTape.value ? "fit taped" : "fit"}>
        {surfaces.value.length > (canTape.value ? 1 : 0) && (
          <Select
            label="Surface"
            value={surface.value?.name}
            options={surfaces.value.map(({ name, kind }): [string, string] => [
              name,
              name === kind ? name : `${name} · ${kind}`,
            ])}
            onChoose={(name) => {
              surfaceName.value = name;
            }}
          />
        )}
        {canTape.value && <TapeGuide />}
        <FitVerdict />
      </section>
      {isTaped.value ? <TapeList /> : hasPoints ? <PointList /> : <div class="scrolls" />}
      {job.value.points.length === 0 && !isTaped.value && <SurveyForm />}
      <ShapeList />
      <Guide />
    </aside>
  );
}

function FitVerdict(): JSX.Element {
  const own = figures.value;
  const marked = savedPoints.value.filter(({ role, mark }) => role === "control" && mark).length;
  const needed = surface.value?.kind === "plane" ? 4 : 6;
  const isFitted = own?.points !== undefined || own?.control_rms_px != null;
  // A photo that a block has placed may have no marks to give any.
  const hasFigures = isFitted && own && (own.control_rms_px ?? own.check_rms_px) != null;
  const ofJob = isFitted ? (fits.value?.warnings ?? []) : [];
  const isPlacedByRun = own !== undefined && own.reason === undefined && !isFitted;
  const block = fit.value?.block;
  const isShort = !block && !isFitted && !isPlacedByRun && !canTape.value && marked < needed;
  // The guide says what an unfinished tape lacks.
  const isUnmarked = photo.value?.marks === 0;
  const reason = isShort || block || (canTape.value && isUnmarked) ? undefined : own?.reason;
  return (
    <>
      {hasFigures && !isTaped.value && (
        <dl class="figures stack">
          <ErrorFigures figures={own} units={job.value.units} />
        </dl>
      )}
      {isShort && (
        <div class="steps stack">
          <div>
            {Array.from({ length: needed }, (_, i) => (
              <i key={i} class={i < marked ? "done" : ""} />
            ))}
          </div>
          Mark {counted(needed - marked, marked > 0 ? "more control point" : "control point")}, far
          apart, to fit this photo.
        </div>
      )}
      {isFitted && <CheckOffer />}
      <div class="remarks">
        {isPlacedByRun && (
          <Message
            kind="info"
            text={
              canTape.value && jobFile.value.target
                ? "Without lines, the run looks for the outline of a page or a painting."
                : "The run will place this photo without marks."
            }
          />
        )}
        {block && <BlockVerdict block={block} />}
        {reason && <Message kind="error" text={reason} />}
        <Warnings texts={own?.warnings ?? []} />
        {ofJob.length > 0 && (
          <details>
            <summary>{counted(ofJob.length, "warning")} about the job</summary>
            <Warnings texts={ofJob} />
          </details>
        )}
      </div>
    </>
  );
}

function BlockVerdict({ block }: { block: NonNullable<Fit["block"]> }): JSX.Element {
  // The guide names those points, as the next step.
  const isGuided = (text: string): boolean =>
    text.includes("must be marked in two photos") && !!fit.value?.tape?.unplaced.length;
  return (
    <>
      <Message kind={block.reason ? "error" : "info"} text={block.reason ?? block.summary}>
        <Button
          title="Mark a detail without coordinates, here and in other photos (I)"
          onClick={beginTie}
        >
          New tie
        </Button>
      </Message>
      {block.is_oriented && surfaces.value.length === 0 && !canTape.value && (
        <Message kind="info" text="The job has no surface yet, so a run makes no image.">
          <Button onClick={(event) => showTab("setup", event.detail === 0)}>Set one up</Button>
        </Message>
      )}
      <Warnings texts={block.warnings.filter((text) => !isGuided(text))} />
    </>
  );
}

function CheckOffer(): JSX.Element | null {
  const owner = surface.value;
  const members = savedPoints.value.filter(({ role, position }) => role && position);
  if (owner?.kind !== "plane" || members.some(({ role }) => role === "check")) return null;
  const marks = members.flatMap(({ id, mark }) => (mark ? [{ id, at: mark }] : []));
  const count = checkPointsAmong(marks.length);
  if (count === 0) return null;
  return (
    <Message kind="info" text="No check points.">
      <Button
        title="Keep some inner points out of the fit, to measure its error"
        onClick={() => {
          makeCheckPoints(suggestCheckPoints(marks), owner);
          focusPhoto();
        }}
      >
        Check with {counted(count, "point")}
      </Button>
    </Message>
  );
}

function SurveyForm(): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault();
    const file = `${new FormData(event.target as HTMLFormElement).get("file")}`;
    const settings: Setting[] = [[["control", "points"], file]];
    // Without a survey, `recto init` takes each photo to show a rectangle of no known size.
    if (jobFile.value.target?.kind === "rectangle") settings.push([["target"], undefined]);
    if (job.value.units === "units") settings.push([["units"], "m"]);
    editJob("use a survey", () => settings);
  };
  return (
    <details class="survey" open={!canTape.value}>
      <summary>Use a survey</summary>
      <form class="stack" onSubmit={submit}>
        <p class="faint">Put a table of id, X, Y, Z beside the job file.</p>
        <Field label="Its name">
          <input name="file" defaultValue="points.csv" required />
        </Field>
        <button type="submit">Use this survey</button>
      </form>
    </details>
  );
}

function ShapeList(): JSX.Element | null {
  if (shapes.value.length === 0) return null;
  return (
    <ul class="rows shapes">
      {shapes.value.map((shape) => (
        <li key={shape.label} class="row">
          <b>{shape.label}</b>
          <small class="clipped">{shape.note}</small>
          <IconButton
            icon={Trash2}
            label={`Remove ${shape.label}`}
            onClick={() => {
              removeShape(shape);
              focusPhoto();
            }}
          />
        </li>
      ))}
    </ul>
  );
}
