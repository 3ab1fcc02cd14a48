// What goes on paper, whether the Print button or the browser asks for it.
import { signal } from "@preact/signals";
import { report } from "./data";
import * as selection from "./selection";
import type { Item } from "./types";

/** Each has about a page, and a browser lays all pages out before it prints one. */
export const mostPrinted = 1000;

export type Scope = "item" | "all" | "found" | "results" | "overview";

export interface PrintChoice {
  scope: Scope;
  /** Which lot of `mostPrinted` items, from 0. */
  part: number;
}

/** That of the dialog, which lasts until another page is opened or the contact sheet changes. */
export const printChoice = signal<PrintChoice | undefined>(undefined);

export function choiceFor(open: Item | undefined): PrintChoice {
  return printChoice.peek() ?? { scope: open ? "item" : "all", part: 0 };
}

/** The main results come first, and the rest in the contact sheet's order. */
export function itemsIn(scope: Scope): Item[] {
  const products = report.products;
  if (scope === "found") return selection.items.peek();
  if (scope === "results") return products;
  return scope === "all" ? [...new Set([...products, ...selection.sorted.peek()])] : [];
}

export function printedItems({ scope, part }: PrintChoice): Item[] {
  return itemsIn(scope).slice(part * mostPrinted, (part + 1) * mostPrinted);
}
