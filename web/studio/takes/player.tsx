// The playhead, and the bar that moves it.
import { type ReadonlySignal, type Signal, useComputed, useSignal } from "@preact/signals";
import { Pause, Play } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Select } from "../../shared/parts";
import { useKeys } from "../hooks";
import { IconButton } from "../parts";

const usualRate = 30;
const speeds = [0.1, 0.25, 0.5, 1, 2].map((times): [number, string] => [times, `${times}×`]);

export interface Playhead {
  first: number;
  last: number;
  frame: ReadonlySignal<number>;
  /** In frames, with fractions. */
  time: Signal<number>;
  isPlaying: Signal<boolean>;
  goTo: (frame: number) => void;
}

// A run draws the take anew, and must not lose the place.
const lastFrames = new Map<string, number>();

export function usePlayhead(take: string, [first, last]: [number, number]): Playhead {
  const within = (frame: number): number => Math.min(Math.max(Math.round(frame), first), last);
  const time = useSignal(within(lastFrames.get(take) ?? first));
  const frame = useComputed(() => Math.floor(time.value));
  const isPlaying = useSignal(false);
  useEffect(() => frame.subscribe((now) => lastFrames.set(take, now)), []);
  const goTo = (wanted: number): void => {
    time.value = within(wanted);
  };
  return { first, last, frame, time, isPlaying, goTo };
}

export function Player({ playhead, rate }: { playhead: Playhead; rate?: number }): JSX.Element {
  const { first, last, time, goTo } = playhead;
  const [frame, isPlaying] = [playhead.frame.value, playhead.isPlaying.value];
  const [speed, setSpeed] = useState(1);
  const setPlaying = (plays: boolean): void => {
    playhead.isPlaying.value = plays;
  };
  useEffect(() => {
    if (!isPlaying) return;
    let before: number | undefined;
    let request = requestAnimationFrame(function advance(now) {
      const passed = ((now - (before ?? now)) / 1000) * (rate ?? usualRate) * speed;
      before = now;
      time.value = first + ((time.value - first + passed) % (last - first + 1));
      request = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(request);
  }, [isPlaying, speed]);
  const stepper = (sign: number) => (event: KeyboardEvent) => {
    setPlaying(false);
    goTo(playhead.frame.value + sign * (event.shiftKey ? 10 : 1));
  };
  useKeys({ " ": () => setPlaying(!isPlaying), ArrowLeft: stepper(-1), ArrowRight: stepper(1) }, [
    ["Space", "Play or pause"],
    ["← →", "Go a frame back or on; with Shift, ten"],
  ]);

  return (
    <div class="toolbar player row" tabIndex={-1}>
      <IconButton
        icon={isPlaying ? Pause : Play}
        label={isPlaying ? "Pause" : "Play"}
        hint="Space"
        onClick={() => setPlaying(!isPlaying)}
      />
      <input
        type="range"
        aria-label="Time"
        min={first}
        max={last}
        value={frame}
        onInput={({ currentTarget }) => goTo(Number(currentTarget.value))}
        onPointerUp={({ currentTarget }) => currentTarget.blur()}
      />
      <input
        type="number"
        aria-label="Frame"
        value={frame}
        onFocus={() => setPlaying(false)}
        onChange={({ currentTarget }) => {
          if (currentTarget.value) goTo(Number(currentTarget.value));
          currentTarget.value = `${playhead.frame.value}`;
        }}
        // The field would keep the keys to itself.
        onKeyDown={({ key, currentTarget }) =>
          key === "Enter" && currentTarget.parentElement?.focus()
        }
      />
      {rate && <output>{((frame - first) / rate).toFixed(2)} s</output>}
      <Select label="Speed" options={speeds} value={speed} onChoose={setSpeed} />
    </div>
  );
}
