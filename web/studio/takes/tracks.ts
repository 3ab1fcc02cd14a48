// A take's tracks with its edits applied. The server applies them, with the code that a run uses.
import type { EditKind, Vec3 } from "../types";

/** A source is a marker of the unedited take. It has a point in each of these frames. */
export type Piece = [first: number, last: number, source: number];

export interface Track {
  name: string;
  is_named: boolean;
  pieces: Piece[];
  /** Absent if none of its points has an error in pixels. */
  worst?: { frame: number; rms_px: number };
}

export function byWorstPoint(a: Track, b: Track): number {
  return (b.worst?.rms_px ?? -1) - (a.worst?.rms_px ?? -1);
}

export interface SavedEdit {
  line: number;
  edit: EditKind;
  track: string;
  to: string;
  first?: number;
  last?: number;
  is_applied: boolean;
  remark: string;
}

export interface TakeTracks {
  version: string;
  file: string;
  /** The file that it would be saved in as a labelled trial. */
  trial: string;
  /** Why it cannot be edited. */
  error?: string;
  up?: Vec3;
  rate?: number;
  windows: [first: number, last: number][];
  tracks: Track[];
  edits: SavedEdit[];
}

export type Span = readonly [first: number, last: number, ...unknown[]];

/** The index of the first span that ends at `frame` or later. */
export function spanFrom(spans: Span[], frame: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.[1] ?? 0) < frame) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function spanAt<Own extends Span>(spans: Own[], frame: number): Own | undefined {
  const span = spans[spanFrom(spans, frame)];
  return span && span[0] <= frame ? span : undefined;
}

export function wholeSpan(spans: Span[]): [first: number, last: number] {
  return [spans[0]?.[0] ?? 0, spans.at(-1)?.[1] ?? 0];
}

/** One point, which stands for its track whatever that is called after an edit or an undo. */
export interface Hold {
  source: number;
  frame: number;
}

/** The track's point that is nearest in time. */
export function holdOf({ pieces }: Track, frame: number): Hold | undefined {
  const later = spanFrom(pieces, frame);
  return pieces
    .slice(Math.max(0, later - 1), later + 1)
    .map(([first, last, source]) => ({ source, frame: Math.min(Math.max(frame, first), last) }))
    .sort((a, b) => Math.abs(a.frame - frame) - Math.abs(b.frame - frame))[0];
}

export function overlap(one: Track, other: Track): boolean {
  return one.pieces.some(
    ([first, last]) => (other.pieces[spanFrom(other.pieces, first)]?.[0] ?? Infinity) <= last,
  );
}

/** The names of the marker set that no track has follow the named tracks. */
export function withMissing(tracks: Track[], markerSet: string[]): Track[] {
  const used = new Set(tracks.map(({ name }) => name));
  return [
    ...tracks.filter((track) => track.is_named),
    ...markerSet
      .filter((name) => !used.has(name))
      .map((name) => ({ name, is_named: true, pieces: [] })),
    ...tracks.filter((track) => !track.is_named),
  ];
}

export type OwnerOf = (source: number, frame: number) => Track | undefined;

/** A deleted point has no owner. */
export function ownersAmong(tracks: Track[]): OwnerOf {
  const bySource: [first: number, last: number, Track][][] = [];
  for (const track of tracks) {
    for (const [first, last, source] of track.pieces) {
      bySource[source] ??= [];
      bySource[source].push([first, last, track]);
    }
  }
  for (const spans of bySource) spans?.sort((a, b) => a[0] - b[0]);
  return (source, frame) => spanAt(bySource[source] ?? [], frame)?.[2];
}

/** A name keeps its colour through edits and from take to take. */
export function colourOf({ name, is_named }: Track): string {
  if (!is_named) return "#aab2c0";
  const hash = [...name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 9973, 7);
  return `hsl(${Math.round(hash * 137.5) % 360}, 80%, 66%)`;
}
