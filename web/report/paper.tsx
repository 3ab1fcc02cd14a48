// The parts that only paper has. A copy always says how much of the report it holds.
import type { JSX } from "preact";
import { Cards } from "./cards";
import { report } from "./data";
import { count, counted } from "./format";
import { ItemView, lacksPictures } from "./item";
import { itemsIn, mostPrinted, type PrintChoice } from "./printing";
import { description, order } from "./selection";
import type { Item } from "./types";

export interface Printout {
  choice: PrintChoice;
  items: Item[];
}

function extentOf({ choice: { scope, part }, items }: Printout): string {
  const all = counted(report.items.length, "item");
  if (scope === "item") return `This copy holds one of the report's ${all}, without the overview.`;
  if (items.length === report.items.length)
    return `This copy is complete, with the pages of ${all}.`;
  const leftOut = `The pages of ${count(report.items.length - items.length)} of the report's ${all} are left out.`;
  const first = part * mostPrinted;
  const chosen = itemsIn(scope).length;
  const range = `items ${count(first + 1)} to ${count(first + items.length)} of ${count(chosen)}`;
  const held = {
    overview: "the overview alone",
    results: "the main results",
    found: `these items: ${description()}`,
    all: `the main results and then the others, ${order.value}`,
  }[scope];
  const split = `Of those it has ${range}, since at most ${count(mostPrinted)} are printed at a time.`;
  return `${leftOut} This copy holds ${held}. ${chosen > items.length ? split : ""} The Print button of report.html offers the rest.`;
}

export function PrintedExtent(printout: Printout): JSX.Element {
  const { choice, items } = printout;
  const isWhole = choice.scope === "item" || items.length === report.items.length;
  const late = items.filter((item) => !report.hasLoaded(item)).length;
  const bare = items.filter(lacksPictures).length;
  return (
    <div class="paper" id="extent">
      <p class={isWhole ? "note" : "message warn"}>{extentOf(printout)}</p>
      {late > 0 && (
        <p class="message warn">
          The pictures of {counted(late, "item")} were still loading. Print again to get them.
        </p>
      )}
      {bare > 0 && (
        <p class="message warn">
          The pictures of {counted(bare, "item")} are left out, because this file was taken out of
          its output folder, or .recto/previews was deleted.
        </p>
      )}
    </div>
  );
}

export function PrintedSheet({ items }: { items: Item[] }): JSX.Element | null {
  if (items.length === 0) return null;
  return (
    <section class="paper" id="printed-sheet">
      <h2>Contact sheet</h2>
      <Cards items={items} />
    </section>
  );
}

export function PrintedItems({ items }: { items: Item[] }): JSX.Element | null {
  if (items.length === 0) return null;
  return (
    <div class="paper" id="pages">
      {items.map((item) => (
        <ItemView key={item.index} item={item} isOnPaper />
      ))}
    </div>
  );
}
