// The points, with a search and filters. Only the rows in view are drawn, as there may be thousands.
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { isLeftOut } from "../../shared/report";
import { coordinateTexts, errorText, pixelText } from "../format";
import { useKeys } from "../hooks";
import { job } from "../store";
import { colourClass, figures, type ShownPoint, shownPoints } from "./points";
import {
  changeListing,
  choose,
  chosen,
  filters,
  focusPhoto,
  type Listing,
  listedPoints,
  listing,
  placeOfChosen,
  removeMark,
  switchRoleOf,
  viewport,
} from "./state";

const rowHeight = 28; // As in panels.css.
const drawnRows = 60;

const filterTitles: Record<Listing["filter"], string> = {
  All: "Every point",
  Unmarked: "The points that have no mark in this photo",
  Check: "The check points",
  Worst: "The marks by their residuals, the largest first",
};

const rowSteps: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 };

/** In the list and its search, the arrow keys choose a row, and Enter goes to the photo. */
function walkRows(event: KeyboardEvent, steps: Record<string, number>): void {
  const [step, listed] = [steps[event.key], listedPoints.value];
  if (event.ctrlKey || event.metaKey || (step === undefined && event.key !== "Enter")) return;
  event.preventDefault();
  event.stopPropagation();
  const point = listed[Math.max(0, Math.min(placeOfChosen() + (step ?? 0), listed.length - 1))];
  if (point) choose(point.id);
  if (step === undefined) focusPhoto();
}

function Finder(): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.select() }, [["/", "Search the points"]]);
  const { search, filter } = listing.value;
  return (
    <search class="finder row">
      <input
        ref={field}
        type="search"
        placeholder="Search"
        aria-label="Search points"
        title="Search points (/)"
        value={search}
        onInput={({ currentTarget }) => changeListing({ search: currentTarget.value })}
        onKeyDown={(event) =>
          event.key === "Escape" && !search ? focusPhoto() : walkRows(event, rowSteps)
        }
      />
      {(Object.keys(filters) as Listing["filter"][]).map((name) => (
        <Button
          key={name}
          class="quiet"
          title={filterTitles[name]}
          aria-pressed={name === filter}
          onClick={() => changeListing({ filter: name })}
        >
          {name}
        </Button>
      ))}
    </search>
  );
}

function tally(): string {
  const [all, listed] = [shownPoints.value, listedPoints.value];
  if (listed.length < all.length) return `${listed.length} of ${all.length} found`;
  const members = all.filter(({ role, isTie }) => role || isTie);
  return `${members.filter(({ mark }) => mark).length} of ${members.length} marked`;
}

export function PointList(): JSX.Element {
  const [topRow, setTopRow] = useState(0);
  const scroller = useRef<HTMLDivElement>(null);
  const grid = useRef<HTMLTableElement>(null);
  const [listed, place, chosenId] = [listedPoints.value, placeOfChosen(), chosen.value?.id];
  const follow = (): void => setTopRow(Math.floor((scroller.current?.scrollTop ?? 0) / rowHeight));
  // A new fit may change the room that the table has.
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || place < 0) return;
    const [top, bottom] = [(place - 1) * rowHeight, (place + 3) * rowHeight - box.clientHeight];
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, bottom));
    follow();
    // The focus must not stay behind on a button of another row.
    if (document.activeElement?.matches('.points [aria-selected="false"] *')) grid.current?.focus();
  }, [place, chosenId, figures.value, listing.value]);
  const start = Math.max(0, Math.min(topRow - 15, listed.length - drawnRows));
  const drawn = listed.slice(start, start + drawnRows);
  const worst = listed.reduce(
    (most, { residual }) => Math.max(most, residual?.residual_px ?? 0),
    1,
  );

  return (
    <>
      <Finder />
      <div class="scrolls point-list" ref={scroller} tabIndex={-1} onScroll={follow}>
        <table
          class="points"
          ref={grid}
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's pattern for a table whose rows are chosen.
          role="grid"
          tabIndex={0}
          aria-label="Points"
          aria-rowcount={listed.length + 1}
          aria-activedescendant={place < 0 ? undefined : `point-row-${place}`}
          style={{
            "--above": `${start * rowHeight}px`,
            "--below": `${(listed.length - start - drawn.length) * rowHeight}px`,
          }}
          onKeyDown={(event) => walkRows(event, { ...rowSteps, Home: -Infinity, End: Infinity })}
        >
          <thead>
            <tr>
              <th colSpan={2}>{tally()}</th>
              <th colSpan={3}>Residual</th>
            </tr>
          </thead>
          <tbody>
            {drawn.map((point, i) => (
              <PointRow
                key={point.id}
                point={point}
                place={start + i}
                worst={worst}
                isChosen={point.id === chosenId}
              />
            ))}
          </tbody>
        </table>
        {listed.length === 0 && <p class="faint">No point is like that.</p>}
      </div>
    </>
  );
}

// Its buttons have the keys C and Delete, so the Tab key passes thousands of rows in one step.
function PointRow(props: {
  point: ShownPoint;
  place: number;
  worst: number;
  isChosen: boolean;
}): JSX.Element {
  const { point, place, worst, isChosen } = props;
  const { id, role, mark, predicted, residual, position } = point;
  const at = mark ?? predicted;
  const pick = (): void => {
    choose(id);
    focusPhoto();
  };
  return (
    <tr
      id={`point-row-${place}`}
      class={colourClass(point)}
      aria-rowindex={place + 2}
      aria-selected={isChosen}
      onFocusIn={({ target }) => (target as Element).matches(":focus-visible") && choose(id)}
      onClick={pick}
      onDblClick={() => at && viewport.value?.zoomTo(at, 3)}
    >
      <th
        class="clipped"
        title={[id, ...(position ? coordinateTexts(position, job.value.units) : [])].join("  ")}
      >
        <i class={mark ? "dot marked" : "dot"} />
        {id}
      </th>
      <td>
        <Button
          class={`chip ${role ?? "other"}`}
          tabIndex={-1}
          disabled={!position}
          title={role ? "Switch between control and check (C)" : "Add it to this surface"}
          onClick={() => switchRoleOf(point)}
        >
          {role ?? (point.isTie ? "tie" : "add")}
        </Button>
      </td>
      <td
        class="residual"
        style={{ "--share": `${(100 * (residual?.residual_px ?? 0)) / worst}%` }}
      >
        {residual ? (
          pixelText(residual.residual_px)
        ) : (
          <small>{mark ? "marked" : predicted ? "predicted" : point.ray && "on a line"}</small>
        )}
      </td>
      <td class="length">
        {isLeftOut(residual) ? "left out" : errorText(residual?.residual_units, job.value.units)}
      </td>
      <td>
        {mark && (
          <Button
            class="quiet"
            tabIndex={-1}
            aria-label={`Remove the mark of ${id}`}
            title="Remove the mark (Delete)"
            onClick={() => removeMark(id)}
          >
            <X size={13} />
          </Button>
        )}
      </td>
    </tr>
  );
}
