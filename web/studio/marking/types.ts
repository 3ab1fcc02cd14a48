// What a fit says of a tape and a block. studio/taping.hpp and tie_rays.hpp have the meanings.
import type { Vec2 } from "../types";

export interface MeasuredDistance {
  from: string;
  to: string;
  measured: number;
  is_spare: boolean;
  is_used: boolean;
}

export interface TapeInPhoto {
  error_units?: number;
  has_proportions: boolean;
  distances: MeasuredDistance[];
  unplaced: string[];
}

export interface TieRay {
  id: string;
  pixels: Vec2[];
}
