import type { Figure } from "../shared/report";
import { report } from "./data";
import type { Item } from "./types";

type Maybe = Figure | undefined;

export const none = "–";

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** report.json has null for what could not be computed, and arithmetic on that gives NaN. */
function isKnown(value: Maybe): value is number {
  return Number.isFinite(value);
}

export function fixed(value: Maybe, decimals: number, unit = ""): string {
  return isKnown(value) ? value.toFixed(decimals) + unit : none;
}

export function count(value: Maybe): string {
  return isKnown(value) ? value.toLocaleString("en") : none;
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function pixels(value: Maybe): string {
  return fixed(value, 2, " px");
}

export function percent(share: Maybe): string {
  if (!isKnown(share)) return none;
  return `${(100 * share).toFixed(share === 0 || share === 1 ? 0 : share < 0.01 ? 2 : 1)}%`;
}

/** Errors in a survey in metres are read in millimetres. */
export function smallUnit(units: string): [name: string, perUnit: number] {
  return units === "m" ? ["mm", 1000] : [units, 1];
}

export function length(value: Maybe, units = report.units): string {
  if (!isKnown(value)) return none;
  const [name, factor] = Math.abs(value) < 1 ? smallUnit(units) : [units, 1];
  return `${threeDigits.format(value * factor)}\u00a0${name}`;
}

/** For a column of small lengths, whose decimal points should line up. */
export function error(value: Maybe): string {
  const [name, factor] = smallUnit(report.units);
  return !isKnown(value) || name !== "mm" ? length(value) : `${(value * factor).toFixed(2)} mm`;
}

export function photoOf(item: Item): string {
  return item.name.slice(item.name.indexOf("/") + 1);
}

/** Messages are written for a terminal, in lower case. A file's name keeps its own. */
export function sentence(message: string, item?: Item): string {
  if (item && message.startsWith(photoOf(item))) return message;
  return message.replace(/^[a-z](?=[a-z]*[ ,:])/, (letter) => letter.toUpperCase());
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
