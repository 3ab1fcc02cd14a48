// Asks which pages to print.
import { Printer } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Select } from "../shared/parts";
import { report } from "./data";
import { count, counted } from "./format";
import { choiceFor, itemsIn, mostPrinted, type PrintChoice, type Scope } from "./printing";
import { description } from "./selection";
import type { Item } from "./types";

interface Props {
  open?: Item;
  /** Ends once the pages and their pictures are ready for the browser. */
  prepare: (choice: PrintChoice) => Promise<void>;
}

function scopesOffered(open: Item | undefined): [Scope, label: string, note: string][] {
  const all = report.items.length;
  const pagesOf = (scope: Scope): string =>
    `The overview, and the pages of ${counted(itemsIn(scope).length, "item")}`;
  const scopes: ReturnType<typeof scopesOffered> = [];
  if (open) scopes.push(["item", "This item", open.name]);
  scopes.push(["all", "Everything", pagesOf("all")]);
  const isSome = (scope: Scope): boolean => ![0, all].includes(itemsIn(scope).length);
  if (isSome("found"))
    scopes.push(["found", `The contact sheet's choice: ${description()}`, pagesOf("found")]);
  if (isSome("results")) scopes.push(["results", "The main results", pagesOf("results")]);
  scopes.push(["overview", "The overview alone", "The verdict, the failures and the warnings"]);
  return scopes;
}

function Parts(props: {
  choice: PrintChoice;
  onChoose: (part: number) => void;
}): JSX.Element | null {
  const total = itemsIn(props.choice.scope).length;
  if (total <= mostPrinted) return null;
  const parts = Array.from(
    { length: Math.ceil(total / mostPrinted) },
    (_, part): [number, string] => [
      part,
      `Items ${count(part * mostPrinted + 1)} to ${count(Math.min(total, (part + 1) * mostPrinted))}`,
    ],
  );
  return (
    <p class="message warn parts">
      At most {count(mostPrinted)} items are printed at a time.
      <Select
        label="Part to print"
        options={parts}
        value={props.choice.part}
        onChoose={props.onChoose}
      />
    </p>
  );
}

function PrintDialog({ open, prepare, onClose }: Props & { onClose: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const scopes = scopesOffered(open);
  const last = choiceFor(open);
  const isOffered = scopes.some(([scope]) => scope === last.scope);
  const [choice, setChoice] = useState<PrintChoice>(isOffered ? last : { scope: "all", part: 0 });
  const [isPreparing, setPreparing] = useState(false);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>(":checked")?.focus();
  }, []);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isPreparing) return;
    setPreparing(true);
    // Drawing hundreds of pages takes seconds, which the button first announces.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    await prepare(choice);
    if (!dialog.current?.open) return;
    dialog.current.close();
    print();
  };
  return (
    <dialog ref={dialog} class="screen" aria-label="Print" onClose={onClose}>
      <form onSubmit={submit}>
        <fieldset>
          <legend>What to print</legend>
          {scopes.map(([scope, label, note]) => (
            <label key={scope}>
              <input
                type="radio"
                name="scope"
                checked={scope === choice.scope}
                onChange={() => setChoice({ scope, part: 0 })}
              />
              <span>
                {label} <span class="note">{note}</span>
              </span>
            </label>
          ))}
        </fieldset>
        <Parts choice={choice} onChoose={(part) => setChoice({ ...choice, part })} />
        <p class="buttons">
          <Button onClick={() => dialog.current?.close()}>Cancel</Button>
          <button type="submit" class="primary">
            {isPreparing ? "Preparing the pages…" : "Print these pages"}
          </button>
        </p>
      </form>
    </dialog>
  );
}

export function PrintButton(props: Props): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button onClick={() => setAsking(true)}>
        <Printer size={16} /> Print
      </Button>
      {isAsking && <PrintDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}
