// Figures in words. One that is not simply what it seems says so wherever it is shown.
import { remarksOn } from "../../shared/mapping";
import { areaText, coordinateTexts, counted, errorText, lengthText } from "../format";
import type { Feature, FeatureClass, Figures, Shape, Spot } from "./types";

function nounOf({ shape, class_name, rings }: Feature): string {
  if (class_name) return class_name;
  if (shape === "line") return (rings[0]?.length ?? 2) > 2 ? "Line" : "Distance";
  return shape === "pin" ? "Point" : "Area";
}

/** Without a name it goes by its id, as in the table. */
export function titleOf(feature: Feature): string {
  return feature.name || `${nounOf(feature)} ${feature.id ?? ""}`.trim();
}

export function captionOf({ basis, position, height, sigma }: Spot, units: string): string {
  if (!position) return basis === "empty" ? "nothing is shown here" : "no depth: only guessed";
  const lines = coordinateTexts(position, units).map((text, i) => `${"XYZ"[i]} ${text}`);
  if (height !== undefined) {
    lines.push(`height ${lengthText(height, units)}`, `± ${errorText(sigma, units)}, ${basis}`);
  }
  return lines.join("\n");
}

export interface Reading {
  /** Empty where there is none. */
  figure: string;
  /** What must be said beside it, or in its place. */
  caveats: string[];
  details: [label: string, text: string][];
}

/** A class adds up what the image shows, but a measured distance is that in space if it is known. */
export function readingOf(
  { shape, class_name, figures = {} }: { shape: Shape; class_name: string; figures?: Figures },
  units: string,
): Reading {
  const { spot, length, area, length_in_space, area_in_space, step, remarks = [] } = figures;
  const without = (caveats: string[]): Reading => ({ figure: "", caveats, details: [] });
  if (spot) return without(spot.position ? [] : [captionOf(spot, units)]);
  const [value, inSpace, sigma] =
    shape === "area"
      ? [area, area_in_space, figures.area_sigma]
      : [length, length_in_space, figures.length_sigma];
  if (value === undefined) return without(remarks);

  const text = (own: number): string => (shape === "area" ? areaText : lengthText)(own, units);
  const details: Reading["details"] = step ? [["Largest step", lengthText(step, units)]] : [];
  let figure = text(value);
  if (inSpace !== undefined && shape === "line" && !class_name) {
    details.push(["In projection", figure]);
    figure = `${text(inSpace)} in space`;
  } else if (figures.is_projected) {
    figure += " in projection";
    const label = shape === "area" ? "On the surface" : "In space";
    details.push([label, inSpace === undefined ? "not known" : text(inSpace)]);
  }
  if (shape === "area" && length) details.push(["Around it", lengthText(length, units)]);
  if (sigma) {
    const error =
      shape === "area" ? `${Number(sigma.toPrecision(2))} ${units}²` : errorText(sigma, units);
    details.push(["Error", `± ${error}`]);
  }
  return { figure, caveats: remarks, details };
}

export function totalTexts({ total }: FeatureClass, units: string): string[] {
  if (!total) return ["none on this image"];
  const sum = (value: number, text: typeof areaText) => (value ? `, ${text(value, units)}` : "");
  const parts = [
    total.areas > 0 && counted(total.areas, "area") + sum(total.area, areaText),
    total.lines > 0 && counted(total.lines, "line") + sum(total.length, lengthText),
    total.pins > 0 && counted(total.pins, "pin"),
    total.overlap > 0 && `${areaText(total.overlap, units)} counted twice`,
    ...remarksOn(total),
  ];
  return parts.filter((part) => part !== false);
}
