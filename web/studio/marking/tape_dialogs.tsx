// What the tape's tools ask: how the photos are to be taken, and the length of a distance.
import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../api";
import { Dialog, Field } from "../parts";
import { job, jobFile } from "../store";
import { lengthTyped } from "./lengths";
import { tool } from "./shapes";
import { couldStandAlone, isBlock, isTaped } from "./tape";
import { dropEnds, ends, tapeTool } from "./tape_drawing";
import { distanceBetween, orientTogether, saveDistance, unitsOfTape, withIds } from "./tape_edits";

export const isMethodSettled = signal(false);

// `recto init` makes a block of any photos that overlap, without knowing what is wanted of them.
const asksMethod = computed(() => {
  const isUntouched = !jobFile.value.surface && job.value.photos.every(({ marks }) => marks === 0);
  const isOpen = isBlock.value && couldStandAlone.value && !isTaped.value && isUntouched;
  return tapeTool.value !== undefined && isOpen && !isMethodSettled.value;
});
const asksLength = computed(() => tool.value === "distance" && ends.value.length === 2);

export const isTapeAsking = computed(() => asksMethod.value || asksLength.value);

export function TapeDialogs(): JSX.Element | null {
  if (asksMethod.value) return <MethodDialog />;
  return asksLength.value ? <LengthDialog /> : null;
}

const methods = [
  {
    value: "alone",
    title: "Each on its own",
    text: "Four lines and a distance in one photo give its image at once. It is true on the plane of the wall.",
  },
  {
    value: "together",
    title: "Together, as a block",
    text: "Each end is marked in two photos. This gives one orthophoto of all, which is true also where the wall has relief.",
  },
];

function MethodDialog(): JSX.Element {
  const submit = async (form: FormData): Promise<boolean> => {
    isMethodSettled.value = form.get("method") === "together" || (await orientTogether(false));
    return isMethodSettled.value;
  };
  const close = (): void => {
    if (!isMethodSettled.value) tool.value = "mark";
  };
  return (
    <Dialog
      title="How to bring these photos to scale"
      action="Go on"
      onSubmit={submit}
      onClose={close}
    >
      {methods.map(({ value, title, text }, i) => (
        <label key={value} class="method">
          <input type="radio" name="method" value={value} defaultChecked={i === 0} />
          <b>{title}</b>
          <small>{text}</small>
        </label>
      ))}
    </Dialog>
  );
}

/** Gives the field a verdict on its text, and returns the length that it holds. */
export function judgeLength(field: HTMLInputElement): number | undefined {
  try {
    field.setCustomValidity("");
    return lengthTyped(field.value, unitsOfTape());
  } catch (error) {
    field.setCustomValidity(messageOf(error));
    return undefined;
  }
}

function LengthDialog(): JSX.Element {
  const [drawn] = useState(() => withIds(ends.value));
  const ids = drawn.map(({ id }) => id);
  const [old] = useState(distanceBetween(ids)?.length);
  const [length, setLength] = useState(old);
  const units = unitsOfTape();
  // It closes at once: the step waits its turn, and a failure has its own notice.
  const submit = async (form: FormData): Promise<boolean> => {
    saveDistance(drawn, lengthTyped(`${form.get("length")}`, units));
    return true;
  };
  return (
    <Dialog title={`Distance ${ids.join("–")}`} action="Save" onSubmit={submit} onClose={dropEnds}>
      <Field label={`Taped length (${units})`}>
        <input
          name="length"
          required
          autocomplete="off"
          defaultValue={old === undefined ? "" : `${old}`}
          onInput={({ currentTarget }) => setLength(judgeLength(currentTarget))}
        />
      </Field>
      <output class="faint">
        {length === undefined ? "Such as 2.35, 2,35 m or 235 cm." : `That is ${length} ${units}.`}
      </output>
    </Dialog>
  );
}
