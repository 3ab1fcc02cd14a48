// What people type into a field, as a value of the job.
import { lengthTyped } from "../marking/lengths";
import type { Value } from "../toml_edit";

export type Entry =
  | "text"
  | "number"
  | "positive"
  | "length" // Above zero, and perhaps with a unit.
  | "numbers"
  | "range"
  | "xyz"
  | "direction"
  | "sections"; // Numbers, or "none".

// A comma between digits is a decimal one, unless the numbers then come out too few.
function numbersIn(text: string, count = 0): number[] {
  const words = text
    .replaceAll("−", "-")
    .split(/,\s+|[\s;]+/)
    .filter(Boolean);
  const isDecimal = (word: string): boolean => /^[+-]?\d*,\d+$/.test(word) && words.length >= count;
  return words
    .flatMap((word) => (isDecimal(word) ? word.replace(",", ".") : word.split(",")))
    .map((word) =>
      /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(word) ? Number(word) : Number.NaN,
    );
}

type Rule = { wanted: string; count?: number; holds?: (numbers: number[]) => boolean };

const isPositive = ([value = 0]: number[]): boolean => value > 0;
const rules: Record<Exclude<Entry, "text" | "length">, Rule> = {
  number: { wanted: "a number, such as 0.5", count: 1 },
  positive: { wanted: "a number above 0", count: 1, holds: isPositive },
  numbers: { wanted: "a list of numbers, such as 1.5; 0; 2" },
  sections: { wanted: 'a list of numbers, such as 1.5; 3, or "none"' },
  range: {
    wanted: "two numbers with the lower first, such as -2; 1.5",
    count: 2,
    holds: ([low = 0, high = 0]) => low < high,
  },
  xyz: { wanted: "three numbers: X, Y and Z", count: 3 },
  direction: {
    wanted: "three numbers that are not all 0",
    count: 3,
    holds: (parts) => parts.some((part) => part !== 0),
  },
};

/** Nothing for an empty field. Throws for what is not such an entry. */
export function valueTyped(typed: string, entry: Entry, units = "units"): Value | undefined {
  const text = typed.trim();
  if (text === "") return undefined;
  if (entry === "text") return text;
  if (entry === "length") return lengthTyped(text, units);
  if (entry === "sections" && text.toLowerCase() === "none") return [];
  const { wanted, count, holds } = rules[entry];
  const numbers = numbersIn(text, count);
  const isSound =
    numbers.length > 0 &&
    numbers.length === (count ?? numbers.length) &&
    numbers.every(Number.isFinite) &&
    holds?.(numbers) !== false;
  if (!isSound) throw new Error(`"${text}" is not ${wanted}.`);
  return count === 1 ? numbers[0] : numbers;
}

export function textOf(value: unknown): string {
  return Array.isArray(value) && value.length === 0 ? "none" : [value ?? []].flat().join(", ");
}

/** Of a sheet: "1:50", or "2:1" for an enlargement. */
export function scaleText(scale: number): string {
  return scale < 1 ? `${Number((1 / scale).toPrecision(6))}:1` : `1:${scale}`;
}
