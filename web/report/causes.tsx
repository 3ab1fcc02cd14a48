// Failures and warnings, grouped by cause, and the photos that are not used.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Button } from "../shared/parts";
import { report } from "./data";
import { count, counted, photoOf, sentence } from "./format";
import { ItemLink } from "./parts";
import { showOnSheet } from "./sheet";
import type { Item } from "./types";

const mostCausesShown = 30;
const mostItemsShown = 4;
const mostUnusedShown = 500;

interface Cause {
  /** Of the first item. The others' differ only in names and numbers. */
  problem: string;
  remedy: string;
  varies: boolean;
  items: Item[];
}

/** A message without what sets one item's apart: paths, names, numbers and lists of them. */
function patternOf(text: string): string {
  return text
    .replace(/"[^"]*"|[^\s,]*(?:[\d/]|\.\w)[^\s,]*|(?<=\w,? )[A-Z][^\s,.]*/g, "_")
    .replace(/_(?:,? (?:and |or )?_)+(?: more)?/g, "_");
}

/** A failure is "file:line: problem", with its remedy on the following lines. */
export function problemOf(message: string): string {
  const [first = "", remedy] = message.split("\n");
  return remedy ? first.replace(/^.*?\.\w+(?::\d+)?: /, "") : first;
}

function groupByCause(items: Item[], messagesOf: (item: Item) => string[]): Cause[] {
  const causes = new Map<string, Cause>();
  for (const item of items) {
    for (const message of messagesOf(item)) {
      const problem = problemOf(message);
      const remedy = message.split(/\n */).slice(1).join("\n");
      const photo = photoOf(item);
      const nameless = photo.includes(".") ? problem.replaceAll(photo, "_") : problem;
      const key = patternOf(`${nameless.replace(/ \(.*\)$/, "")}\n${remedy}`);
      const cause = causes.get(key) ?? { problem, remedy, varies: false, items: [] };
      cause.varies ||= problem !== cause.problem || remedy !== cause.remedy;
      if (cause.items.at(-1) !== item) cause.items.push(item);
      causes.set(key, cause);
    }
  }
  return [...causes.values()].sort((a, b) => b.items.length - a.items.length);
}

export function Causes({ kind }: { kind: "failures" | "warnings" }): JSX.Element | null {
  const isFailure = kind === "failures";
  const messagesOf = (item: Item): string[] =>
    isFailure ? (item.reason ? [item.reason] : []) : item.warnings;
  const causes = useMemo(() => groupByCause(report.items, messagesOf), [kind]);
  if (causes.length === 0) return null;
  return (
    <section id={kind}>
      <h2>{isFailure ? "Failures" : "Warnings"}, by cause</h2>
      {causes.slice(0, mostCausesShown).map(({ problem, remedy, varies, items }, index) => (
        <div key={index} class={`cause ${isFailure ? "bad" : "warn"}`}>
          <b class="count">{counted(items.length, "item")}</b>
          <div>
            <p class="problem">
              {sentence(problem, items[0])}
              {varies && <span class="note"> (and others like it)</span>}
            </p>
            {remedy && <p class="remedy">{remedy}</p>}
            <p class="files">
              {items.slice(0, mostItemsShown).map((item) => (
                <ItemLink key={item.index} name={item.name} />
              ))}
              {items.length > mostItemsShown && (
                <Button class="link" onClick={() => showOnSheet(items)}>
                  and {count(items.length - mostItemsShown)} more
                </Button>
              )}
            </p>
          </div>
        </div>
      ))}
      {causes.length > mostCausesShown && (
        <p>The contact sheet has {counted(causes.length - mostCausesShown, "rarer cause")}.</p>
      )}
    </section>
  );
}

export function NotUsed(): JSX.Element | null {
  const names = report.summary.not_used ?? [];
  if (names.length === 0) return null;
  return (
    <section id="not-used">
      <h2>Photos that are not used</h2>
      <p class="note">
        They have no marks on any of the job's surfaces, so nothing is made from them. That is no
        failure. To use one, mark it in the studio.
      </p>
      <p class="files">
        {names.slice(0, mostUnusedShown).map((name) => (
          <span key={name}>{name}</span>
        ))}
        {names.length > mostUnusedShown && (
          <b>and {count(names.length - mostUnusedShown)} more, which report.json lists</b>
        )}
      </p>
    </section>
  );
}
