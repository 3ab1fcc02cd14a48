// Plays a take, and edits its tracks.
import { effect } from "@preact/signals";
import { Maximize, ScanSearch, Tag } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useCallback, useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Chart } from "../../shared/parts";
import { get } from "../api";
import { pixelText } from "../format";
import { useKeys, useLoaded } from "../hooks";
import { Coordinates, IconButton, Message } from "../parts";
import type { Space } from "../results/space";
import { SpaceStage } from "../results/space_stage";
import { job } from "../store";
import type { Item } from "../types";
import { plus } from "../vectors";
import { EditControls, EditList, editingKeys } from "./edit_panel";
import { useEditing } from "./editing";
import { Frames } from "./frames";
import { movementChart, movementOf } from "./movement";
import { Player, type Playhead, usePlayhead } from "./player";
import { TakeScene } from "./take_scene";
import { TrackList } from "./track_list";
import {
  type Hold,
  holdOf,
  ownersAmong,
  spanAt,
  type TakeTracks,
  type Track,
  wholeSpan,
  withMissing,
} from "./tracks";
import { UseAsTrial } from "./trial";
import { OwnWorstPoint, WorstPoint } from "./worst_points";

const overviewFrames = 100;

interface Props {
  item: Item;
  summary: ComponentChildren;
}

function Place(props: {
  track: Track;
  frames: Frames;
  playhead: Playhead;
  units: string;
}): JSX.Element {
  const { track, frames } = props;
  const frame = props.playhead.frame.value;
  const source = spanAt(track.pieces, frame)?.[2];
  frames.arrivals.value;
  const point = frames.at(frame)?.find((own) => own.source === source);
  const filled = frames.filledAt(frame).find((own) => own.track === track.name);
  const at = source === undefined ? filled?.at : point?.at;
  if (!at) return <p class="faint">{source === undefined && "Not seen in this frame."}</p>;
  const origin = !point || point.isFilled ? "filled in" : "from tracks";
  return (
    <div class="row">
      <Coordinates position={plus(frames.offset, at.toArray())} units={props.units} />
      <small>{point?.rms_px === undefined ? origin : pixelText(point.rms_px)}</small>
    </div>
  );
}

function LoadedTake({ item, summary, take }: Props & { take: TakeTracks }): JSX.Element {
  const { tracks, windows, up = job.value.up } = take;
  const units = item.units ?? job.value.units;
  const playhead = usePlayhead(item.name, wholeSpan(windows));
  const hasFilled = "filled" in item && item.outputs.includes(`${item.name}.csv`);
  const frames = useMemo(() => new Frames(item.name, windows, hasFilled), []);
  const overview = useLoaded("", () => frames.some(...wholeSpan(windows), overviewFrames));
  const [scene, setScene] = useState<TakeScene>();
  const fill = useCallback(
    (space: Space) => overview.value && setScene(new TakeScene(space, frames, overview.value, up)),
    [overview.value],
  );
  const [showsNames, setShowsNames] = useState(false);
  const [hold, setHold] = useState<Hold>();
  const ownerOf = useMemo(() => ownersAmong(tracks), [tracks]);
  const byName = useMemo(() => new Map(tracks.map((track) => [track.name, track])), [tracks]);
  const chosen = hold && ownerOf(hold.source, hold.frame);

  const choose = (track: Track): void => setHold(holdOf(track, playhead.frame.value));
  const editing = useEditing(item.name, take, chosen, playhead, choose);
  const isAsking = chosen && editing.asking !== "name";
  const visit = (track: Track): void => {
    const nearest = holdOf(track, playhead.frame.value);
    if (nearest) playhead.goTo(nearest.frame);
    editing.ask("name");
    choose(track);
  };
  const visitFrame = (track: Track, frame: number): void => {
    playhead.isPlaying.value = false;
    playhead.goTo(frame);
    visit(track);
  };
  const pick = (track: Track, frame?: number): void => {
    if (isAsking && track !== chosen) return void editing.answer(track.name);
    if (frame !== undefined) playhead.goTo(frame);
    if (track.pieces.length === 0 || isAsking) return;
    frame === undefined ? visit(track) : choose(track);
  };
  if (scene) scene.onPick = pick;

  useLayoutEffect(
    () =>
      effect(() => {
        const frame = playhead.frame.value;
        frames.loadAround(frame);
        if (frames.arrivals.value) scene?.show({ frame, ownerOf, byName, chosen, showsNames });
      }),
    [scene, ownerOf, chosen, showsNames],
  );
  const { value: movement } = useLoaded(
    `${take.version} ${chosen?.name}`,
    () => chosen && movementOf(chosen, frames),
  );
  useEffect(() => scene?.showPath(movement?.places ?? []), [scene, movement]);
  const chart = useMemo(() => movement && movementChart(movement, units), [movement]);
  const [start, end] = wholeSpan(chosen?.pieces ?? windows);
  useKeys(
    {
      Home: () => playhead.goTo(start),
      End: () => playhead.goTo(end),
      l: () => setShowsNames(!showsNames),
      z: () => scene?.closeIn(),
      f: () => scene?.showAll(),
      a: () => scene?.turn(-0.15),
      d: () => scene?.turn(0.15),
    },
    [
      ["Home End", "Go to the start or the end of the track"],
      ["L Z F", "Show all names, zoom in, or show all"],
      ["A D", "Turn the view"],
      ...editingKeys,
    ],
  );

  return (
    <>
      <div class="take">
        <SpaceStage up={up} fill={overview.value && fill} error={overview.error}>
          <div class="toolbar tools row">
            <IconButton
              icon={Tag}
              label="Show all names"
              hint="L"
              pressed={showsNames}
              onClick={() => setShowsNames(!showsNames)}
            />
            <IconButton
              icon={ScanSearch}
              label="Zoom in"
              hint="Z"
              onClick={() => scene?.closeIn()}
            />
            <IconButton
              icon={Maximize}
              label="Show all"
              hint="F"
              onClick={() => scene?.showAll()}
            />
          </div>
          {isAsking && (
            <p class="hint">
              Click the track to {editing.asking} {chosen.name}{" "}
              {editing.asking === "join" ? "to" : "with from this frame on"}, or press Enter and
              type it. Esc cancels.
            </p>
          )}
          <Player playhead={playhead} rate={take.rate} />
        </SpaceStage>
        <TrackList
          tracks={tracks}
          chosen={chosen}
          playhead={playhead}
          onPick={pick}
          onChoose={visit}
        />
      </div>
      <aside class="panel scrolls">
        {summary}
        <WorstPoint tracks={tracks} chosen={chosen} playhead={playhead} onVisit={visitFrame} />
        <section class="marker" aria-label="The chosen track" tabIndex={-1}>
          {take.error && <Message kind="error" text={take.error} />}
          {chosen ? (
            <>
              <header class="row">
                <h3 class="clipped">{chosen.name}</h3>
                <OwnWorstPoint chosen={chosen} onVisit={visitFrame} />
              </header>
              <Place track={chosen} frames={frames} playhead={playhead} units={units} />
              {!take.error && <EditControls chosen={chosen} editing={editing} />}
              {chart ? <Chart options={chart} /> : <p class="chart" />}
            </>
          ) : (
            <p class="faint">
              Click a point or a track to name, join or cut it. Grey diamonds have no name yet.
              Points are shown as they were measured, before any filtering.
              {hasFilled && " Cages are points that the last run filled in."}
            </p>
          )}
        </section>
        {!take.error && <UseAsTrial name={item.name} take={take} />}
        {take.edits.length > 0 && <EditList take={take} editing={editing} />}
      </aside>
    </>
  );
}

export function TakeView({ item, summary }: Props): JSX.Element {
  const load = async (): Promise<TakeTracks> => {
    const loaded = await get<TakeTracks>("tracks", { take: item.name });
    return { ...loaded, tracks: withMissing(loaded.tracks, item.labels?.names ?? []) };
  };
  const { value: take, error } = useLoaded(job.value.revision, load, true);
  if (take) return <LoadedTake item={item} summary={summary} take={take} />;
  return (
    <>
      <SpaceStage up={job.value.up} error={error} />
      <aside class="panel scrolls">{summary}</aside>
    </>
  );
}
