// The right-hand side: the fit's figures, the control points and what is drawn.
import { Trash2, X } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../../shared/parts";
import { isLeftOut } from "../../shared/report";
import { editJob, makeCheckPoints, type Setting, switchRole } from "../edits";
import { coordinateTexts, counted, errorText, pixelText } from "../format";
import { ErrorFigures, Field, IconButton, Message, Warnings } from "../parts";
import { fit, fits, job, jobFile, surface, surfaceName, surfaces } from "../store";
import type { Fit } from "../types";
import { suggestCheckPoints } from "./check_points";
import { Guide } from "./guide";
import { removeShape, shapes } from "./shapes";
import {
  choose,
  chosen,
  colourClass,
  figures,
  removeMark,
  type ShownPoint,
  shownPoints,
  startTie,
  viewport,
} from "./state";

export function PointPanel(): JSX.Element {
  return (
    <aside class="panel" aria-label="Control points">
      <section class="fit">
        <select
          aria-label="Surface"
          value={surface.value?.name}
          onChange={({ currentTarget }) => {
            surfaceName.value = currentTarget.value;
            currentTarget.blur();
          }}
        >
          {surfaces.value.map(({ name, kind }) => (
            <option key={name} value={name}>
              {name === kind ? name : `${name} · ${kind}`}
            </option>
          ))}
        </select>
        <FitVerdict />
      </section>
      <div class="scrolls">
        {shownPoints.value.length > 0 && <PointTable />}
        {job.value.points.length === 0 && <SurveyForm />}
      </div>
      <ShapeList />
      <Guide />
    </aside>
  );
}

function FitVerdict(): JSX.Element {
  const own = figures.value;
  const marked = shownPoints.value.filter(({ role, mark }) => role === "control" && mark).length;
  const needed = surface.value?.kind === "plane" ? 4 : 6;
  const isFitted = own?.points !== undefined || own?.control_rms_px != null;
  const ofJob = isFitted ? (fits.value?.warnings ?? []) : [];
  const isPlacedByRun = own !== undefined && own.reason === undefined && !isFitted;
  const block = fit.value?.block;
  const isShort = !block && !isFitted && !isPlacedByRun && marked < needed;
  return (
    <>
      {isFitted && own && (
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
          <Message kind="info" text="The run will place this photo without marks." />
        )}
        {block && <BlockVerdict block={block} />}
        {own?.reason && !isShort && !block && <Message kind="error" text={own.reason} />}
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
  return (
    <>
      <Message kind={block.reason ? "error" : "info"} text={block.reason ?? block.summary}>
        <Button
          title="Mark a detail without coordinates, here and in other photos"
          onClick={startTie}
        >
          New tie
        </Button>
      </Message>
      <Warnings texts={block.warnings} />
    </>
  );
}

function CheckOffer(): JSX.Element | null {
  const owner = surface.value;
  const members = shownPoints.value.filter(({ role, position }) => role && position);
  if (owner?.kind !== "plane" || members.some(({ role }) => role === "check")) return null;
  const ids = suggestCheckPoints(
    members.flatMap(({ id, mark }) => (mark ? [{ id, at: mark }] : [])),
  );
  if (ids.length === 0) return null;
  return (
    <Message kind="info" text="No check points.">
      <Button
        title={`Keep ${ids.join(", ")} out of the fit, to measure its error`}
        onClick={() => makeCheckPoints(ids, owner)}
      >
        Check with {counted(ids.length, "point")}
      </Button>
    </Message>
  );
}

function PointTable(): JSX.Element {
  const all = shownPoints.value;
  const members = all.filter(({ role }) => role);
  const worst = Math.max(1, ...all.map(({ residual }) => residual?.residual_px ?? 0));
  return (
    <table class="points">
      <thead>
        <tr>
          <th class="clipped">
            {" "}
            {members.filter(({ mark }) => mark).length} of {members.length} marked
          </th>
          <th>Role</th>
          <th colSpan={3}>Residual</th>
        </tr>
      </thead>
      <tbody>
        {all.map((point) => (
          <PointRow
            key={point.id}
            point={point}
            worst={worst}
            isChosen={point.id === chosen.value?.id}
          />
        ))}
      </tbody>
    </table>
  );
}

function PointRow({
  point,
  worst,
  isChosen,
}: {
  point: ShownPoint;
  worst: number;
  isChosen: boolean;
}): JSX.Element {
  const { id, role, mark, predicted, residual, position } = point;
  const row = useRef<HTMLTableRowElement>(null);
  // A new fit may change the room that the table has.
  useLayoutEffect(() => {
    if (isChosen) row.current?.scrollIntoView({ block: "nearest" });
  }, [isChosen, figures.value]);
  const at = mark ?? predicted;
  const stopping = (action: () => void) => (event: Event) => {
    event.stopPropagation();
    action();
  };
  return (
    <tr
      ref={row}
      class={colourClass(point)}
      aria-selected={isChosen}
      onClick={() => choose(id)}
      onDblClick={() => at && viewport.value?.zoomTo(at, 3)}
    >
      <th class="clipped" title={position && coordinateTexts(position, job.value.units).join(", ")}>
        <i class={mark ? "dot marked" : "dot"} />
        {id}
      </th>
      <td>
        <Button
          class={`chip ${role ?? "other"}`}
          disabled={!position}
          title={role ? "Switch between control and check (C)" : "Add it to this surface"}
          onClick={stopping(() => surface.value && switchRole(id, surface.value))}
        >
          {role ?? (point.isTie ? "tie" : "add")}
        </Button>
      </td>
      <td
        class="residual"
        style={{ "--share": `${(100 * (residual?.residual_px ?? 0)) / worst}%` }}
      >
        {residual ? (
          pixelText(residual.residual_px)
        ) : (
          <small>{mark ? "marked" : predicted && "predicted"}</small>
        )}
      </td>
      <td class="length">
        {isLeftOut(residual) ? "left out" : errorText(residual?.residual_units, job.value.units)}
      </td>
      <td>
        {mark && (
          <Button
            class="quiet"
            aria-label={`Remove the mark of ${id}`}
            onClick={stopping(() => removeMark(id))}
          >
            <X size={13} />
          </Button>
        )}
      </td>
    </tr>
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
    <form class="survey" onSubmit={submit}>
      <p class="faint">
        The job has no survey. To use one, put a table of id, X, Y, Z beside the job file.
      </p>
      <Field label="Its name">
        <input name="file" defaultValue="points.csv" required />
      </Field>
      <button type="submit">Use this survey</button>
    </form>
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
            onClick={() => removeShape(shape)}
          />
        </li>
      ))}
    </ul>
  );
}
