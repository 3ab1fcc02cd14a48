// The contact sheet. It shows a page at a time, so its cost does not grow with the job.
import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { Button, Select } from "../shared/parts";
import { Cards } from "./cards";
import { count } from "./format";
import * as selection from "./selection";
import type { Item } from "./types";

function setter<T>(signal: Signal<T>): (value: T) => void {
  return (value) => {
    signal.value = value;
  };
}

function Choice<T extends string>(props: {
  label: string;
  choices: Record<T, unknown>;
  chosen: Signal<T>;
}): JSX.Element {
  const { label, choices, chosen } = props;
  const options = Object.keys(choices) as T[];
  return <Select label={label} options={options} value={chosen.value} onChoose={setter(chosen)} />;
}

function Pager(): JSX.Element {
  const { page, pageSize } = selection;
  const total = selection.items.value.length;
  const first = selection.first.value;
  const last = first + selection.shown.value.length;
  return (
    <span class="pager">
      <output>
        {total === 0 ? "No items" : `${count(first + 1)} to ${count(last)} of ${count(total)}`}
      </output>
      {/* A disabled button would drop the keyboard's focus on the last page. */}
      <Button aria-disabled={first === 0} onClick={() => first > 0 && page.value--}>
        Previous
      </Button>
      <Button aria-disabled={last === total} onClick={() => last < total && page.value++}>
        Next
      </Button>
      <Select
        label="Items on a page"
        options={[48, 120, 400].map((size): [number, string] => [size, `${size} a page`])}
        value={pageSize.value}
        onChoose={setter(pageSize)}
      />
    </span>
  );
}

/** The items of one cause, or of any. */
export function showOnSheet(items: Item[] | undefined): void {
  selection.cause.value = items && new Set(items);
  const heading = document.querySelector<HTMLElement>("#sheet h2");
  heading?.focus({ preventScroll: true });
  if (items) heading?.scrollIntoView();
}

export function Sheet(): JSX.Element {
  const { search, cause, filter, filters, order, orders } = selection;
  return (
    <section id="sheet" class="screen">
      <h2 tabIndex={-1}>Contact sheet</h2>
      <div class="controls">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search names, failures and warnings"
          value={search.value}
          onInput={(event) => setter(search)(event.currentTarget.value)}
        />
        <Choice label="Show" choices={filters} chosen={filter} />
        <Choice label="Order" choices={orders} chosen={order} />
        {cause.value && <Button onClick={() => showOnSheet(undefined)}>Of one cause ✕</Button>}
        <Pager />
      </div>
      <Cards items={selection.shown.value} />
    </section>
  );
}
