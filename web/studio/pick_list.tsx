// The list on the left of a screen.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, type Children } from "../shared/parts";
import { SearchField } from "./parts";

/**
 * A searchable list that draws only a window of its entries, since an archive has very many. It is
 * one stop for Tab, and the arrow keys move within it.
 */
export function PickList<Entry extends { name: string }>(
  props: {
    noun: string;
    entries: Entry[];
    chosen: string;
    describe: (entry: Entry) => { state: string; note: string };
    onChoose: (name: string) => void;
  } & Children,
): JSX.Element {
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(200);
  const current = useRef<HTMLButtonElement>(null);
  const takesFocus = useRef(false);
  useLayoutEffect(() => {
    current.current?.scrollIntoView({ block: "nearest" });
    if (takesFocus.current) current.current?.focus();
    takesFocus.current = false;
  }, [props.chosen]);
  const found = props.entries.filter(({ name }) =>
    name.toLowerCase().includes(search.toLowerCase()),
  );
  const place = found.findIndex(({ name }) => name === props.chosen);
  const goTo = (index: number | undefined, event: KeyboardEvent): void => {
    if (index === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    const entry = found[index];
    if (index === place) current.current?.focus();
    else if (entry) {
      takesFocus.current = true;
      props.onChoose(entry.name);
    }
  };
  const moves = { ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: found.length - 1 };
  return (
    <nav class="picks" aria-label={props.noun}>
      <h2>
        {props.noun} <small>{props.entries.length}</small>
      </h2>
      {props.entries.length > 8 && (
        <SearchField
          label={`Search ${props.noun}`}
          value={search}
          onSearch={setSearch}
          onKeyDown={(event) => goTo({ Enter: 0, ArrowDown: 0 }[event.key], event)}
        />
      )}
      <div>
        {found
          .filter(({ name }, i) => i < limit || name === props.chosen)
          .map((entry) => {
            const { state, note } = props.describe(entry);
            const isChosen = entry.name === props.chosen;
            return (
              <Button
                key={entry.name}
                ref={isChosen ? current : undefined}
                title={entry.name}
                aria-current={isChosen}
                tabIndex={entry === found[Math.max(place, 0)] ? 0 : -1}
                onKeyDown={(event) => goTo(moves[event.key as keyof typeof moves], event)}
                onClick={() => props.onChoose(entry.name)}
              >
                <i class={`dot ${state}`} />
                <b>{entry.name}</b>
                <small class="clipped" title={`${entry.name}: ${note}`}>
                  {note}
                </small>
              </Button>
            );
          })}
        {search && found.length === 0 && <p class="faint">No name has that in it.</p>}
        {found.length > limit && (
          <Button class="more" onClick={() => setLimit(limit * 4)}>
            Show more of {found.length}
          </Button>
        )}
      </div>
      {props.children && <footer class="stack">{props.children}</footer>}
    </nav>
  );
}
