// Each track with the frames that it has. Only the rows in view are drawn, as there may be thousands.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { pixelText } from "../format";
import { useKeys } from "../hooks";
import { SearchField, Tick } from "../parts";
import type { Playhead } from "./player";
import { byWorstPoint, colourOf, type Track, wholeSpan } from "./tracks";

const rowHeight = 22; // As in take.css.
const drawnRows = 40;
const barWidth = 1000;
const byNumber = new Intl.Collator("en", { numeric: true }).compare;

function Bar({ track, playhead }: { track: Track; playhead: Playhead }): JSX.Element {
  const scale = barWidth / (playhead.last - playhead.first + 1);
  // No piece and no gap is drawn so narrow that it cannot be seen.
  let [path, drawnTo, lastFrame] = ["", -Infinity, Number.NaN];
  for (const [first, last] of track.pieces) {
    const gap = first === lastFrame + 1 ? 0 : 2;
    const from = Math.max(scale * (first - playhead.first), drawnTo + gap);
    const to = scale * (last + 1 - playhead.first);
    lastFrame = last;
    if (to <= from) continue;
    drawnTo = Math.max(to, from + 2);
    path += `M${from.toFixed(1)},0H${drawnTo.toFixed(1)}`;
  }
  return (
    <svg viewBox={`0 -1 ${barWidth} 2`} preserveAspectRatio="none" aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

function Now({ playhead: { first, last, frame } }: { playhead: Playhead }): JSX.Element {
  const share = (frame.value + 0.5 - first) / (last - first + 1);
  return (
    <div class="now">
      <i style={{ left: `${100 * share}%` }} />
    </div>
  );
}

export function TrackList(props: {
  tracks: Track[];
  chosen?: Track;
  playhead: Playhead;
  /** By a click, with the frame if it was on the bar. */
  onPick: (track: Track, frame?: number) => void;
  onChoose: (track: Track) => void;
}): JSX.Element {
  const { tracks, chosen, playhead } = props;
  const [search, setSearch] = useState("");
  const [onlyUnnamed, setOnlyUnnamed] = useState(false);
  const [isWorstFirst, setWorstFirst] = useState(false);
  const [topRow, setTopRow] = useState(0);
  const scroller = useRef<HTMLDivElement>(null);
  const found = tracks.filter(
    (track) =>
      track.name.toLowerCase().includes(search.toLowerCase()) && !(onlyUnnamed && track.is_named),
  );
  if (isWorstFirst) found.sort(byWorstPoint);
  const hasErrors = tracks.some((track) => track.worst);
  const place = chosen ? found.indexOf(chosen) : -1;
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || place < 0) return;
    const top = place * rowHeight;
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + rowHeight - box.clientHeight));
  }, [place]);
  // The focus follows the choice, as soon as that row is drawn.
  useLayoutEffect(() => {
    if (!scroller.current?.contains(document.activeElement)) return;
    scroller.current
      .querySelector<HTMLElement>("[aria-pressed=true]")
      ?.focus({ preventScroll: true });
  }, [chosen?.name]);

  const choose = (track?: Track): void => track && props.onChoose(track);
  const stepInList = (sign: number) => () => {
    const onward = [...found.slice(place + 1), ...found.slice(0, Math.max(place, 0))];
    choose((sign > 0 ? onward : onward.reverse()).find(({ pieces }) => pieces.length > 0));
  };
  // It goes on from the last one, also when that has just been named or deleted.
  const lastUnnamed = useRef("");
  if (chosen && !chosen.is_named) lastUnnamed.current = chosen.name;
  const stepToUnnamed = (sign: number) => () => {
    const unnamed = found.filter((track) => !track.is_named && track.pieces.length > 0);
    unnamed.sort((a, b) => byNumber(a.name, b.name));
    if (sign < 0) unnamed.reverse();
    const isOnward = ({ name }: Track) => sign * byNumber(name, lastUnnamed.current) > 0;
    choose(unnamed.find(isOnward) ?? unnamed[0]);
  };
  useKeys(
    {
      ArrowDown: stepInList(1),
      ArrowUp: stepInList(-1),
      n: stepToUnnamed(1),
      p: stepToUnnamed(-1),
    },
    [
      ["↑ ↓", "Previous or next track"],
      ["N P", "Next or previous unnamed track"],
    ],
  );
  const pick = (track: Track, event: MouseEvent): void => {
    const bar = (event.target as Element).closest("svg")?.getBoundingClientRect();
    const count = playhead.last - playhead.first + 1;
    const share = bar && (event.clientX - bar.left) / bar.width;
    props.onPick(track, share && playhead.first + Math.floor(share * count));
  };
  const seen = tracks.filter(({ pieces }) => pieces.length > 0);
  const named = seen.filter((track) => track.is_named).length;
  const missing = tracks.length - seen.length;
  const start = Math.max(0, Math.min(topRow - 10, found.length - drawnRows));
  const drawn = found.slice(start, start + drawnRows);
  // Tab passes the list in one step, and the arrow keys move within it.
  const tabStop = chosen && drawn.includes(chosen) ? chosen : drawn[0];

  return (
    <section class="tracks" aria-label="Tracks">
      <header class="row">
        <h3>Tracks</h3>
        <small>
          {named} named, {seen.length - named} unnamed{missing > 0 && `, ${missing} missing`}
        </small>
        {hasErrors && <Tick label="Worst first" checked={isWorstFirst} onChange={setWorstFirst} />}
        <Tick label="Only unnamed" checked={onlyUnnamed} onChange={setOnlyUnnamed} />
        <SearchField label="Search tracks" value={search} onSearch={setSearch} />
      </header>
      <div
        class={hasErrors ? "scrolls markers with-errors" : "scrolls markers"}
        ref={scroller}
        onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / rowHeight))}
      >
        <div
          style={{ height: `${found.length * rowHeight}px`, paddingTop: `${start * rowHeight}px` }}
        >
          {drawn.map((track) => (
            <Button
              key={track.name}
              class={track.is_named ? "quiet" : "quiet unnamed"}
              style={{ "--colour": colourOf(track) }}
              title={track.name}
              aria-pressed={track === chosen}
              tabIndex={track === tabStop ? 0 : -1}
              onClick={(event) => pick(track, event)}
            >
              <i class={track.pieces.length > 0 ? "dot marked" : "dot"} />
              <b class="clipped">{track.name}</b>
              <small class="clipped">
                {track.pieces.length > 0 ? wholeSpan(track.pieces).join("–") : "missing"}
              </small>
              <small title="Its worst point">{track.worst && pixelText(track.worst.rms_px)}</small>
              <Bar track={track} playhead={playhead} />
            </Button>
          ))}
          <Now playhead={playhead} />
        </div>
      </div>
    </section>
  );
}
