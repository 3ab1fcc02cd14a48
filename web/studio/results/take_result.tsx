// Plays a take.
import { lineY, type PlotOptions, ruleY } from "@observablehq/plot";
import { Pause, Play } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Button, Chart, Select } from "../../shared/parts";
import { pixelText } from "../format";
import { useKeys, useLoaded } from "../hooks";
import { listOf } from "../job_file";
import { Coordinates, IconButton, Message } from "../parts";
import { job, jobFile } from "../store";
import type { Item, Vec3 } from "../types";
import { plus } from "../vectors";
import type { Space } from "./space";
import { SpaceStage } from "./space_stage";
import { colourOf, furnishTake, Take } from "./take";

const usualRate = 30;
const speeds = [0.1, 0.25, 0.5, 1, 2].map((times): [number, string] => [times, `${times}×`]);
const mostChartFrames = 600;

function settingsOf(item: Item): { rate: number; up: Vec3 } {
  const takes = listOf(jobFile.value.take);
  const { rate = usualRate, axes = ["X", "Y", "Z"] } =
    takes.find(({ name }) => name === item.name) ?? takes.find(({ name }) => !name) ?? {};
  const up = axes.map(
    (axis) =>
      (axis.startsWith("-") ? -1 : 1) *
      (job.value.up["XYZ".indexOf(axis.slice(-1).toUpperCase())] ?? 0),
  );
  return { rate: item.rate ?? rate, up: up as Vec3 };
}

/** The marker's movement from where it starts, along each axis. */
function movementChart(take: Take, marker: number, units: string): PlotOptions {
  const { step, first_frame } = take.header;
  const stride = step * Math.ceil((take.lastFrame + 1) / step / mostChartFrames);
  const frames = Array.from(
    { length: Math.floor(take.lastFrame / stride) + 1 },
    (_, i) => i * stride,
  );
  const places = frames.map(
    (frame) => take.samplesAt(frame).find((sample) => sample.marker === marker)?.at,
  );
  const start = places.find(Boolean);
  const line = (axis: "x" | "y" | "z") =>
    lineY(places, {
      x: frames.map((frame) => frame + first_frame),
      y: (at) => at && start && at[axis] - start[axis],
      stroke: `var(--axis-${axis})`,
    });
  return {
    width: 316,
    height: 150,
    marginTop: 24,
    x: { label: "frame", ticks: 5, tickFormat: "d" },
    y: { label: `moved (${units})`, grid: true, ticks: 4 },
    marks: [ruleY([0], { strokeOpacity: 0.3 }), line("x"), line("y"), line("z")],
  };
}

export function TakeResult({
  item,
  csv,
  summary,
}: {
  item: Item;
  csv: string;
  summary: ComponentChildren;
}): JSX.Element {
  const { value: take, error } = useLoaded(csv, () => Take.load(csv));
  const { rate, up } = useMemo(() => settingsOf(item), [item]);
  const [time, setTime] = useState(0); // In frames.
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const [chosen, setChosen] = useState(0);
  const [show, setShow] = useState<ReturnType<typeof furnishTake> | undefined>(undefined);
  const fill = useMemo(
    () =>
      take &&
      ((space: Space) => {
        const showFrame = furnishTake(space, take, up, setChosen);
        setShow(() => showFrame);
      }),
    [take, up],
  );
  const {
    step = 1,
    first_frame = 0,
    markers = [],
    offset = [0, 0, 0] as Vec3,
  } = take?.header ?? {};
  const last = take?.lastFrame ?? 0;
  const frame = step * Math.floor(time / step);
  const units = item.units ?? job.value.units;
  const chart = useMemo(() => take && movementChart(take, chosen, units), [take, chosen, units]);

  useEffect(() => show?.(frame, chosen), [show, frame, chosen]);
  useEffect(() => {
    if (!isPlaying) return;
    let before: number | undefined;
    let request = requestAnimationFrame(function advance(now) {
      const passed = (now - (before ?? now)) / 1000;
      before = now;
      setTime((old) => (old + passed * rate * speed) % (last + step));
      request = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(request);
  }, [isPlaying, rate, speed, last, step]);
  useKeys({
    " ": () => setPlaying(!isPlaying),
    ArrowLeft: () => setTime(Math.max(0, frame - step)),
    ArrowRight: () => setTime(Math.min(last, frame + step)),
  });
  const samples = new Map(take?.samplesAt(frame).map((sample) => [sample.marker, sample]));
  const sample = samples.get(chosen);

  return (
    <>
      <SpaceStage up={up} fill={fill} error={error}>
        <div class="toolbar player row">
          <IconButton
            icon={isPlaying ? Pause : Play}
            label={isPlaying ? "Pause" : "Play"}
            hint="Space"
            onClick={() => setPlaying(!isPlaying)}
          />
          <input
            type="range"
            aria-label="Frame"
            max={last}
            step={step}
            value={frame}
            onInput={({ currentTarget }) => setTime(Number(currentTarget.value))}
          />
          <output>
            {first_frame + frame} <small>{(frame / rate).toFixed(2)} s</small>
          </output>
          <Select label="Speed" options={speeds} value={speed} onChoose={setSpeed} />
        </div>
      </SpaceStage>
      <aside class="panel">
        {summary}
        {chart && (
          <section class="marker">
            {step > 1 && (
              <Message kind="info" text={`This take is long, so one frame in ${step} is shown.`} />
            )}
            <h3>{markers[chosen]}</h3>
            {sample ? (
              <Coordinates position={plus(offset, sample.at.toArray())} units={units} />
            ) : (
              <p class="faint">Not solved in this frame.</p>
            )}
            <Chart options={chart} />
          </section>
        )}
        <div class="scrolls markers">
          {markers.map((name, marker) => (
            <Button
              key={name}
              class="quiet"
              aria-pressed={marker === chosen}
              onClick={() => setChosen(marker)}
            >
              <i class="dot marked" style={{ color: colourOf(marker).getStyle() }} />
              <b class="clipped">{name}</b>
              <small>{samples.has(marker) ? pixelText(samples.get(marker)?.rms_px) : "gap"}</small>
            </Button>
          ))}
        </div>
      </aside>
    </>
  );
}
