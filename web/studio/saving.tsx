// Whether the work is saved, and what to do if it is not.
import { Check, CircleAlert, LoaderCircle, Unplug } from "lucide-preact";
import type { JSX } from "preact";
import { Button } from "../shared/parts";
import { counted } from "./format";
import { Message, SaveLink } from "./parts";
import { discardUnsaved, retire } from "./steps";
import { complain, isConnected, obstacle, unsaved, unsavedEdits, wasRefused } from "./store";
import { handOver, remember, studioAddressIn, type Unsaved } from "./unsaved";

export function SavedState(): JSX.Element {
  const isBusy = unsavedEdits.value > 0;
  const isNotSaved = unsaved.value !== undefined || (wasRefused.value && !isBusy);
  const [Icon, text] = isNotSaved
    ? [CircleAlert, "Not saved"]
    : isBusy
      ? [LoaderCircle, "Saving"]
      : isConnected.value
        ? [Check, "Saved"]
        : [Unplug, "No studio"];
  return (
    <span
      class={isNotSaved ? "saved row alarming" : "saved row"}
      data-saved={!isBusy && !unsaved.value}
      title={isNotSaved && !unsaved.value ? "The last step was refused." : undefined}
    >
      <Icon size={14} /> {text}
    </span>
  );
}

async function moveTo(typed: string): Promise<void> {
  const address = studioAddressIn(typed);
  if (!unsaved.value) return location.assign(`${address}${location.hash}`);
  const handed = unsaved.value;
  await handOver(address, handed);
  if (address.origin !== location.origin) remember(handed.file, undefined);
  retire();
}

function NewAddress(): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault();
    moveTo(`${new FormData(event.target as HTMLFormElement).get("address")}`).catch(complain);
  };
  return (
    <form class="row" onSubmit={submit}>
      <input
        name="address"
        aria-label="The studio's new address"
        placeholder="http://127.0.0.1:…"
        autocomplete="off"
        required
      />
      <button type="submit" class="primary">
        {unsaved.value ? "Save there" : "Go there"}
      </button>
    </form>
  );
}

function stepsText({ edits }: Unsaved): string {
  const labels = edits.slice(-3).map(({ label }) => label);
  const listed = `${edits.length > labels.length ? "…, " : ""}${labels.join(", ")}`;
  return `${counted(edits.length, "step")} ${edits.length === 1 ? "is" : "are"} kept in this page: ${listed}.`;
}

export function SavingBanner(): JSX.Element | null {
  const [waiting, hindrance] = [unsaved.value, obstacle.value];
  if (!isConnected.value) {
    const remedy = "Start it again, and paste its new address here.";
    const text = `The studio has ended. ${remedy}${waiting ? `\n${stepsText(waiting)}` : ""}`;
    return (
      <Message kind="error" text={text}>
        <NewAddress />
      </Message>
    );
  }
  if (!waiting || !hindrance) return null;
  const outlook = hindrance.isConflict
    ? "Saving would overwrite that change."
    : "The page keeps trying.";
  const listing = encodeURIComponent(JSON.stringify(waiting.edits, null, 2));
  return (
    <Message kind="error" text={`${hindrance.text}\n${stepsText(waiting)} ${outlook}`}>
      <SaveLink href={`data:application/json,${listing}`} name="unsaved-steps.json">
        Download
      </SaveLink>
      <Button onClick={() => discardUnsaved()}>Discard</Button>
    </Message>
  );
}
