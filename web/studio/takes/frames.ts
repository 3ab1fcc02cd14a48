// A take's points, which are loaded a window at a time, so that its length does not matter.
import { signal } from "@preact/signals";
import { Vector3 } from "three";
import { getPacked } from "../api";
import { complain } from "../store";
import type { Vec3 } from "../types";
import { spanFrom, type TakeTracks, wholeSpan } from "./tracks";

export interface Point {
  source: number;
  at: Vector3;
  /** A point of another system has none. */
  rms_px?: number;
  /** That system did not measure it. */
  isFilled: boolean;
}

/** A point that the last run filled in. */
export interface Filled {
  track: string;
  at: Vector3;
}

/** The numbers of each frame's points. */
export type SomeFrames = Map<number, Float32Array>;

const floatsPerPoint = 5;
const mostWindows = 48;

export function pointsIn(numbers: Float32Array = new Float32Array()): Point[] {
  return Array.from({ length: numbers.length / floatsPerPoint }, (_, index) => {
    const start = index * floatsPerPoint;
    const rms_px = numbers[start + 4] ?? Number.NaN;
    return {
      source: numbers[start] ?? 0,
      at: new Vector3().fromArray(numbers, start + 1),
      rms_px: rms_px >= 0 ? rms_px : undefined,
      isFilled: rms_px < 0,
    };
  });
}

export class Frames {
  /** Points are measured from here. */
  offset: Vec3 = [0, 0, 0];
  readonly arrivals = signal(0);
  private readonly loaded = new Map<number, SomeFrames | undefined>();
  private readonly filled = new Map<number, Map<number, Filled[]>>();

  constructor(
    private readonly take: string,
    private readonly windows: TakeTracks["windows"],
    private readonly hasFilled: boolean,
  ) {}

  /** At most `most` of those frames, evenly spread. */
  async some(first: number, last: number, most: number): Promise<SomeFrames> {
    const [start] = wholeSpan(this.windows);
    const query = { take: this.take, first: first - start, last: last - start, most };
    type Header = { frames: number[]; counts: number[]; offset: Vec3 };
    const [{ frames, counts, offset }, numbers] = await getPacked<Header>("frames", query);
    this.offset = offset;
    let end = 0;
    return new Map(
      frames.map((frame, index) => {
        const begin = end;
        end += floatsPerPoint * (counts[index] ?? 0);
        return [frame, numbers.subarray(begin, end)];
      }),
    );
  }

  /** Undefined while the frame is on its way. */
  at(frame: number): Point[] | undefined {
    const frames = this.loaded.get(spanFrom(this.windows, frame));
    return frames && pointsIn(frames.get(frame));
  }

  filledAt(frame: number): Filled[] {
    return this.filled.get(spanFrom(this.windows, frame))?.get(frame) ?? [];
  }

  // With the frames before the window, in which nothing was measured.
  private async loadFilled(index: number): Promise<void> {
    const [start] = wholeSpan(this.windows);
    const [before = start - 1, last = 0] = [this.windows[index - 1]?.[1], this.windows[index]?.[1]];
    const query = { take: this.take, first: before + 1 - start, last: last - start };
    const [{ points }] = await getPacked<{ points: [number, string, Vec3][] }>("filled", query);
    const [frames, offset] = [new Map<number, Filled[]>(), new Vector3(...this.offset)];
    for (const [frame, track, at] of points) {
      if (!frames.has(frame)) frames.set(frame, []);
      frames.get(frame)?.push({ track, at: new Vector3(...at).sub(offset) });
    }
    this.filled.set(index, frames);
    this.arrivals.value++;
  }

  loadAround(frame: number): void {
    const own = spanFrom(this.windows, frame);
    for (const index of [own, own + 1, own - 1]) {
      const window = this.windows[index];
      if (!window || this.loaded.has(index)) continue;
      this.loaded.set(index, undefined);
      this.some(...window, window[1] - window[0] + 1)
        .then((frames) => {
          this.loaded.set(index, frames);
          this.arrivals.value++;
          return this.hasFilled ? this.loadFilled(index) : undefined;
        })
        .catch(complain);
    }
    if (this.loaded.size <= mostWindows) return;
    for (const index of this.loaded.keys()) {
      if (Math.abs(index - own) <= mostWindows / 4) continue;
      this.loaded.delete(index);
      this.filled.delete(index);
    }
  }
}
