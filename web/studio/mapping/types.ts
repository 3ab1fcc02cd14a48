// What studio/images sends and takes. Pixels count from the picture's corner.
import type { RemarkCounts } from "../../shared/mapping";
import type { Vec2, Vec3 } from "../types";

export type Shape = "pin" | "line" | "area";

/** A pin's one point, a line's corners, or an area's outline followed by its holes. */
export type Rings = Vec2[][];

/** What one pixel shows. It has a position only where its depth is known. */
export interface Spot {
  basis: "empty" | "guessed" | "filled" | "measured";
  position?: Vec3;
  height?: number;
  sigma?: number;
}

/** As FinishedImage measures them. A pin has only its `spot`. */
export interface Figures {
  spot?: Spot;
  length?: number;
  area?: number;
  length_sigma?: number;
  area_sigma?: number;
  length_in_space?: number;
  area_in_space?: number;
  /** The largest jump in depth that it crosses, or 0. */
  step?: number;
  /** The length and the area are of the picture, and not of the surface. */
  is_projected?: boolean;
  /** What a reader must know of them, or why there are none. */
  remarks?: string[];
}

export interface Feature {
  /** It stays the same when a new feature is saved, and so gets its `id`. */
  key: string;
  id?: string;
  shape: Shape;
  name: string;
  /** Empty for a measurement. */
  class_name: string;
  /** None where it crosses the seam of an unrolled image. */
  rings: Rings;
  /** In place of the rings, for a measurement in the 3D view. */
  positions?: Vec3[];
  /** The other image that it was drawn on. */
  drawn_on?: string;
  label_at?: Vec2;
  /** Absent until the server has measured it. */
  figures?: Figures;
}

interface Total extends RemarkCounts {
  pins: number;
  lines: number;
  areas: number;
  length: number;
  area: number;
  overlap: number;
}

export interface FeatureClass {
  name: string;
  colour: string;
  /** Of its features on all images. */
  count: number;
  /** Of those on this image. */
  total?: Total;
}

export interface Mapping {
  classes: FeatureClass[];
  features: Feature[];
  measurement_colour: string;
  palette: string[];
  has_depth: boolean;
}

export type Change =
  | ({ action: "add" } & Feature)
  | { action: "change"; key: string; name?: string; class_name?: string; rings?: Rings }
  | { action: "remove"; key: string }
  | { action: "add_class"; name: string; colour: string }
  | { action: "change_class"; class_name: string; name: string; colour: string; place: number }
  /** Its features go with it, unless they are given `to` another class. */
  | { action: "remove_class"; class_name: string; to?: string };
