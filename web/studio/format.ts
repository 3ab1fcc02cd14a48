import type { Report, Vec3 } from "./types";

const decimalsOf: Record<string, number> = { mm: 1, um: 0, cm: 2, km: 6, in: 2 };

export const lengthDecimals = (units: string): number => decimalsOf[units] ?? 3;

export function lengthText(value: number, units: string): string {
  return `${value.toFixed(lengthDecimals(units))} ${units}`;
}

/** To three digits below 1, and else to four or to whole units. */
export function areaText(value: number, units: string): string {
  const decimals = (value < 1 ? 2 : 3) - Math.floor(Math.log10(value || 1));
  return `${value.toFixed(Math.max(0, Math.min(decimals, 9)))} ${units}²`;
}

export function errorText(value: number | null | undefined, units: string): string {
  if (value == null) return "";
  const inMillimetres = units === "m" && Math.abs(value) < 0.0995;
  return `${Number((inMillimetres ? 1000 * value : value).toPrecision(2))} ${inMillimetres ? "mm" : units}`;
}

export function pixelText(value: number | null | undefined): string {
  return value == null ? "–" : `${value.toFixed(value < 100 ? 2 : 0)} px`;
}

export function coordinateTexts(position: Vec3, units: string): string[] {
  return position.map((value) => value.toFixed(lengthDecimals(units)));
}

/** A message of the program, which is written to follow "error: " in a terminal. */
export function sentenceText(message: string): string {
  return message
    .replace(/\n +/g, "\n")
    .replace(/^[a-z](?=[a-z]*,? )/, (first) => first.toUpperCase());
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function countsText({ counts, not_used: notUsed = [] }: Report): string {
  const text = `${counts.done} done, ${counts.skipped} up to date, ${counts.failed} failed`;
  return notUsed.length > 0 ? `${text}, ${counted(notUsed.length, "photo")} not used` : text;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
