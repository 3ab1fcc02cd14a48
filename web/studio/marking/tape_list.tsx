// The lines and distances, each with its points, and each distance as taped and as measured.
import { MoveHorizontal, MoveVertical, Ruler, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../../shared/parts";
import { errorText, lengthDecimals, lengthText } from "../format";
import { IconButton } from "../parts";
import { fit, job } from "../store";
import { converted } from "./lengths";
import { shownPoint, shownPoints } from "./points";
import { tool } from "./shapes";
import { choose, chosen, focusPhoto } from "./state";
import { nameOf, type TapeEntry, tapeEntries } from "./tape";
import { judgeLength } from "./tape_dialogs";
import { dropEnds, endsOf } from "./tape_drawing";
import { changeEntry, removeEntry } from "./tape_edits";

const mostLooseShown = 100;
const farShare = 0.005; // Of a length. A tape does better than that.

export function TapeList(): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  // This photo's come first, and the distances, which show the error, before the lines.
  const rank = ({ kind, ids }: TapeEntry): number =>
    (endsOf(ids).length > 0 ? 0 : 2) + (kind === "distance" ? 0 : 1);
  const entries = tapeEntries.value.toSorted((a, b) => rank(a) - rank(b));
  const onTape = new Set(entries.flatMap(({ ids }) => ids));
  const loose = shownPoints.value.map(({ id }) => id).filter((id) => !onTape.has(id));
  const chosenId = chosen.value?.id;
  useLayoutEffect(() => {
    if (list.current?.contains(document.activeElement)) return;
    list.current?.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  }, [chosenId]);
  return (
    <div class="scrolls" ref={list}>
      <ul class="tape-list" aria-label="Lines and distances">
        {entries[0]?.kind === "distance" && (
          <li class="heads" aria-hidden="true">
            <small>Taped</small>
            <small>Measured</small>
          </li>
        )}
        {entries.map((entry) => (
          <EntryRow key={entry.path.join()} entry={entry} />
        ))}
        {loose.length > 0 && (
          <li>
            <small>Others</small>
            <PointChips ids={loose.filter((id, i) => i < mostLooseShown || id === chosenId)} />
          </li>
        )}
      </ul>
    </div>
  );
}

// N and P go through them, so the Tab key need not.
function PointChips({ ids }: { ids: string[] }): JSX.Element {
  return (
    <span class="point-chips">
      {ids.map((id) => (
        <Button
          key={id}
          class={shownPoint(id)?.mark ? "marked clipped" : "clipped"}
          tabIndex={-1}
          title={shownPoint(id)?.mark ? `Choose ${id}` : `Mark ${id} in this photo`}
          aria-current={id === chosen.value?.id}
          onClick={() => {
            tool.value = "mark";
            choose(id);
            focusPhoto();
          }}
        >
          {id}
        </Button>
      ))}
    </span>
  );
}

function EntryRow({ entry }: { entry: TapeEntry }): JSX.Element {
  const { kind, ids } = entry;
  const other = kind === "vertical" ? "horizontal" : "vertical";
  const remove = (): void => {
    dropEnds();
    removeEntry(entry);
    focusPhoto();
  };
  // On one of its buttons, the key means this row and not the chosen point.
  const removeByKey = (event: KeyboardEvent): void => {
    if (!["Delete", "Backspace"].includes(event.key) || event.target instanceof HTMLInputElement)
      return;
    event.stopPropagation();
    remove();
  };
  return (
    <li class={kind} aria-label={nameOf(entry)} onKeyDown={removeByKey}>
      {kind === "distance" ? (
        <Ruler size={16} />
      ) : (
        <IconButton
          icon={kind === "vertical" ? MoveVertical : MoveHorizontal}
          label={`Make the ${nameOf(entry)} ${other}`}
          onClick={() => changeEntry(entry, "direction", () => other)}
        />
      )}
      <PointChips ids={ids} />
      {kind === "distance" ? <Lengths entry={entry} /> : <small>{kind}</small>}
      <IconButton icon={Trash2} label={`Remove the ${nameOf(entry)}`} onClick={remove} />
    </li>
  );
}

function Lengths({ entry }: { entry: TapeEntry }): JSX.Element {
  const { units } = job.value;
  const text =
    `${Number(Number(entry.length).toPrecision(7))} ${units === "units" ? "" : units}`.trim();
  const field = useRef<HTMLInputElement>(null);
  const show = (): void => {
    field.current?.setCustomValidity("");
    if (field.current) field.current.value = text;
  };
  useLayoutEffect(show, [text]);
  const save = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const length = currentTarget.value === text ? entry.length : judgeLength(currentTarget);
    if (length === undefined) currentTarget.reportValidity();
    else if (length === entry.length) show();
    else changeEntry(entry, "length", () => converted(length, units, job.value.units));
  };
  return (
    <>
      <input
        ref={field}
        aria-label={`Taped length of ${entry.ids.join("–")}`}
        autocomplete="off"
        onChange={save}
        onKeyDown={({ key }) => key === "Escape" && show()}
      />
      <Measured entry={entry} />
    </>
  );
}

function Measured({ entry: { ids, length = 0 } }: { entry: TapeEntry }): JSX.Element {
  const { units } = job.value;
  const distances = fit.value?.tape?.distances ?? [];
  const found = distances.find(({ from, to }) => from === ids[0] && to === ids[1]);
  if (!found?.is_spare) return <small class="measured">{found && "sets the scale"}</small>;
  const decimals = lengthDecimals(units) + 1;
  const off = Number((found.measured - length).toFixed(decimals));
  const isFar = !found.is_used || Math.abs(off) > farShare * length;
  return (
    <small class={isFar ? "measured far" : "measured"} title="As measured, and that less the tape">
      <span>{found.is_used ? lengthText(found.measured, units) : "left out"}</span>
      <b>{(off < 0 ? "−" : off > 0 ? "+" : "") + errorText(Math.abs(off), units)}</b>
    </small>
  );
}
