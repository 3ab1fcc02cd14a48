// What people type into a field, as a value of the job.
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

export const metresPerUnit: Record<string, number> = {
  m: 1,
  cm: 0.01,
  mm: 0.001,
  um: 1e-6,
  km: 1000,
  in: 0.0254,
  ft: 0.3048,
  "us-ft": 1200 / 3937,
};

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

function lengthIn(text: string, units: string): number[] {
  const [, number = text, unit = units] = /^(.*\d)\s*([a-z-]+)$/i.exec(text) ?? [];
  const [from, to] = [metresPerUnit[unit.toLowerCase()], metresPerUnit[units]];
  const factor = unit === units ? 1 : (from ?? Number.NaN) / (to ?? Number.NaN);
  return numbersIn(number).map((value) => Number((value * factor).toPrecision(12)));
}

type Rule = { wanted: string; count?: number; holds?: (numbers: number[]) => boolean };

const isPositive = ([value = 0]: number[]): boolean => value > 0;
const rules: Record<Exclude<Entry, "text">, Rule> = {
  number: { wanted: "a number, such as 0.5", count: 1 },
  positive: { wanted: "a number above 0", count: 1, holds: isPositive },
  length: { wanted: "a length above 0, such as 0.005 or 5 mm", count: 1, holds: isPositive },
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
  if (entry === "sections" && text.toLowerCase() === "none") return [];
  const { wanted, count, holds } = rules[entry];
  const numbers = entry === "length" ? lengthIn(text, units) : numbersIn(text, count);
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
