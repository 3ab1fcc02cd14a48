// A job without a survey: its units, and what its lines and distances still lack.
import { Check, type LucideIcon, MoveHorizontal, MoveVertical, Ruler } from "lucide-preact";
import type { JSX } from "preact";
import { Button, Select } from "../../shared/parts";
import { errorText } from "../format";
import { Field, Figure } from "../parts";
import { fit, job, jobFile, photo, surfaces } from "../store";
import { metresPerUnit } from "./lengths";
import { figures, isInBlock } from "./points";
import { tool } from "./shapes";
import { focusPhoto } from "./state";
import { couldStandAlone, isBlock, isTaped, type TapeKind, tapeEntries } from "./tape";
import { isMethodSettled } from "./tape_dialogs";
import { endsOf } from "./tape_drawing";
import { addWall, orientTogether } from "./tape_edits";
import { areUnitsBound, changeUnits } from "./units";

export const tapeTools: [TapeKind, string, LucideIcon][] = [
  ["vertical", "Vertical line", MoveVertical],
  ["horizontal", "Horizontal line", MoveHorizontal],
  ["distance", "Distance", Ruler],
];

/** A block counts those of all photos. */
function countOf(wanted: TapeKind): number {
  return tapeEntries.value.filter(
    ({ kind, ids }) => kind === wanted && (isBlock.value || endsOf(ids).length >= 2),
  ).length;
}

function nextStepAlone(): string {
  if (isTaped.value && photo.value?.marks === 0) {
    return "Mark the same points in this photo, or give it lines and distances of its own.";
  }
  const lacking = (["vertical", "horizontal"] as const).find((kind) => countOf(kind) < 2);
  if (lacking) {
    const edge = lacking === "vertical" ? "plumb" : "level";
    return countOf(lacking) === 0
      ? `Draw two ${lacking} lines along ${edge} edges of the wall, far apart.`
      : `Draw a second ${lacking} line, far from the first.`;
  }
  if (countOf("distance") === 0) return "Give a distance that you taped, for the scale.";
  if (figures.value?.reason || !fit.value?.tape) return "";
  const { has_proportions, distances } = fit.value.tape;
  if (!has_proportions) return "Give a distance across the first, for the proportions.";
  if (!distances.every(({ is_spare }) => is_spare)) {
    return "Give a spare distance, such as a diagonal, to show the error.";
  }
  return figures.value?.fit === "checked"
    ? "The lines and distances check each other. Run the job, or go on to another photo."
    : "You can run the job. More marks along the outer lines would test the lens.";
}

function nextStepInBlock(): string {
  const unplaced = fit.value?.tape?.unplaced ?? [];
  if (unplaced.length > 0) {
    const more = unplaced.length > 6 ? " and more" : "";
    return `Mark ${unplaced.slice(0, 6).join(", ")}${more} in a second photo, taken well apart.`;
  }
  if (countOf("distance") === 0) return "Give a distance that you taped, for the scale.";
  if (countOf("vertical") === 0) return "Draw a vertical line, to say which way is up.";
  if (countOf("horizontal") === 0) return "Draw a horizontal line along the wall, as the X axis.";
  return countOf("distance") === 1
    ? "Give a spare distance, to show the error."
    : "The block has its scale and its axes.";
}

function Settings(): JSX.Element {
  const { units, photos } = job.value;
  const [alone, together] = ["each on its own", "as a block"];
  const isBound = areUnitsBound();
  const takeAs = (method: string): void => {
    isMethodSettled.value = true;
    orientTogether(method === together);
  };
  return (
    <div class="tape-settings row">
      <fieldset
        disabled={isBound}
        title={
          isBound
            ? `Other files of the job are in ${units}. Lengths may be typed in any unit.`
            : undefined
        }
      >
        <Field label="Units">
          <Select<string>
            value={units}
            options={[
              ...(units in metresPerUnit ? [] : [[units, "none yet"] as [string, string]]),
              ...Object.keys(metresPerUnit),
            ]}
            onChoose={changeUnits}
          />
        </Field>
      </fieldset>
      {photos.length > 1 && couldStandAlone.value && (isTaped.value || !jobFile.value.target) && (
        <Field label="Photos">
          <Select
            value={isBlock.value ? together : alone}
            options={[alone, together]}
            onChoose={takeAs}
          />
        </Field>
      )}
    </div>
  );
}

function Steps(): JSX.Element {
  return (
    <div class="tape-steps">
      {tapeTools.map(([kind, label, Icon], i) => {
        const [count, needed] = [countOf(kind), isBlock.value ? 1 : 2];
        const tally = count < needed ? `${count} of ${needed}` : `${count}`;
        return (
          <Button
            key={kind}
            class={count < needed ? undefined : "done"}
            aria-label={`${label}s: ${tally}`}
            aria-pressed={tool.value === kind}
            title={`Add a ${label.toLowerCase()} (${i + 6})`}
            onClick={() => {
              tool.value = kind;
              focusPhoto();
            }}
          >
            <span class="row">
              <Icon size={14} /> {label.replace(" line", "")}
            </span>
            <small class="row">
              {count >= needed && <Check size={12} />} {tally}
            </small>
          </Button>
        );
      })}
    </div>
  );
}

function TapeFigures(): JSX.Element | null {
  const { error_units: error, distances = [] } = fit.value?.tape ?? {};
  if (error == null) return null;
  const isChecked = isBlock.value ? distances.length > 1 : figures.value?.fit === "checked";
  return (
    <dl class="figures tape">
      <Figure
        label="Stated error"
        value={errorText(error, job.value.units)}
        note={isChecked ? "checked" : "unchecked"}
      />
    </dl>
  );
}

export function TapeGuide(): JSX.Element {
  const step = isBlock.value ? nextStepInBlock() : nextStepAlone();
  const points = new Set(tapeEntries.value.flatMap(({ ids }) => ids)).size;
  const isPlaced = isInBlock.value && fit.value?.tape?.unplaced.length === 0;
  const { mosaic, relief } = surfaces.value[0]?.table ?? {};
  const lacksOrthophoto = couldStandAlone.value && !mosaic && !relief;
  return (
    <>
      <Settings />
      <Steps />
      <p class="next-step" role="status">
        {!isTaped.value && "There is no survey, but a tape will do. "}
        {step}
      </p>
      {isPlaced && points >= 4 && lacksOrthophoto && (
        <Button
          title="A plane through the marked points, with its relief"
          onClick={() => {
            addWall();
            focusPhoto();
          }}
        >
          Add an orthophoto of this wall
        </Button>
      )}
      <TapeFigures />
    </>
  );
}
