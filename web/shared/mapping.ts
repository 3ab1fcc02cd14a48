// The item `mapping` of a report, and what must be said beside the sums of a class.
import type { Figure } from "./report";

/** How many of a class's lines and areas each remark applies to. */
export interface RemarkCounts {
  in_projection?: number;
  across_a_step: number;
  partly_empty: number;
  unmeasured: number;
}

export interface MappedClass extends RemarkCounts {
  name: string;
  colour: string;
  pins: number;
  lines: number;
  areas: number;
  length_units: Figure;
  area_units2: Figure;
  length_sigma_units: Figure;
  area_sigma_units2: Figure;
}

export interface MappingFields {
  mapping: string;
  units: string;
  features: number;
  measurements: number;
  images: string[];
  classes: MappedClass[];
}

export function remarksOn(counts: RemarkCounts): string[] {
  const remarks = [
    [counts.in_projection, "in projection"],
    [counts.across_a_step, "across a step"],
    [counts.partly_empty, "partly empty"],
    [counts.unmeasured, "not measured"],
  ] as const;
  return remarks.flatMap(([count, remark]) => (count ? [`${count} ${remark}`] : []));
}

export const remarksExplained =
  "A figure in projection is that of a view or a relief, in which faces that turn away are " +
  "foreshortened. Parts where the image is empty are included. What is not measured is counted, " +
  "but adds nothing to an area or a length.";
