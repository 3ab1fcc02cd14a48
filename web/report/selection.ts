// Which items the contact sheet shows, and in what order.
import { computed, effect, signal } from "@preact/signals";
import { report } from "./data";
import type { Item } from "./types";

const collator = new Intl.Collator("en", { numeric: true });

function badness(item: Item): number {
  return item.status === "failed" ? Number.MAX_VALUE : (item.error_units ?? -1);
}

export const orders = {
  "worst first": (a: Item, b: Item): number =>
    badness(b) - badness(a) || (b.error_px ?? -1) - (a.error_px ?? -1),
  "best first": (a: Item, b: Item): number =>
    Number(badness(a) < 0) - Number(badness(b) < 0) || badness(a) - badness(b),
  "most warnings first": (a: Item, b: Item): number => b.warnings.length - a.warnings.length,
  "by name": (a: Item, b: Item): number => collator.compare(a.name, b.name),
};

export const filters = {
  "all items": (): boolean => true,
  failed: (item: Item): boolean => item.status === "failed",
  "not failed": (item: Item): boolean => item.status !== "failed",
  "with warnings": (item: Item): boolean => item.warnings.length > 0,
  done: (item: Item): boolean => item.status === "done",
  "up to date": (item: Item): boolean => item.status === "skipped",
};

function folded(text: string): string {
  return text.normalize().toLowerCase();
}

export const order = signal<keyof typeof orders>("worst first");
export const filter = signal<keyof typeof filters>("all items");
export const search = signal("");
export const cause = signal<Set<Item> | undefined>(undefined);
export const pageSize = signal(48);
export const page = signal(0);

const searched: string[] = [];

function textOf({ index, name, summary, reason, warnings }: Item): string {
  searched[index] ??= folded([name, summary, reason, ...warnings].join("\n"));
  return searched[index];
}

export const sorted = computed(() => report.items.toSorted(orders[order.value]));

export const items = computed(() => {
  const words = folded(search.value).split(" ").filter(Boolean);
  const passes = filters[filter.value];
  const ofCause = cause.value;
  return sorted.value.filter(
    (item) =>
      passes(item) &&
      (ofCause?.has(item) ?? true) &&
      words.every((word) => textOf(item).includes(word)),
  );
});

/** What `items` is narrowed to, in words. */
export function description(): string {
  const ofCause = cause.value ? ", of one cause" : "";
  return `${filter.value}${ofCause}${search.value && `, with “${search.value}”`}`;
}

export const first = computed(() => page.value * pageSize.value);
export const shown = computed(() => items.value.slice(first.value, first.value + pageSize.value));

// Another choice of items starts on its first page.
effect(() => {
  for (const choice of [order, filter, search, cause, pageSize]) choice.value;
  page.value = 0;
});
