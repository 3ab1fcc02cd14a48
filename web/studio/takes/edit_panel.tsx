// The controls that edit the chosen track, and the list of the edits so far.
import { ArrowLeftRight, Eraser, Link, Scissors, Slice, Trash2, X } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useListener } from "../../shared/hooks";
import { Button } from "../../shared/parts";
import { counted } from "../format";
import { type KeyHelp, useKeys } from "../hooks";
import { IconButton, Message } from "../parts";
import { type Asking, type Editing, editText } from "./editing";
import { type TakeTracks, type Track, wholeSpan } from "./tracks";

const mostOffers = 300;
const mostListed = 200;

const questions: Record<Asking, [label: string, action: string]> = {
  name: ["Name", "Name"],
  join: ["Join to", "Join"],
  swap: ["Swap with", "Swap"],
};

/** For a control that is done or about to go. From the track's panel, every key works. */
function focusPanel(): void {
  document.querySelector<HTMLElement>("section.marker")?.focus({ preventScroll: true });
}

function thenToPanel(action: () => void): () => void {
  return () => {
    action();
    focusPanel();
  };
}

/** They are listed also before a track is chosen. */
export const editingKeys: KeyHelp[] = [
  ["Enter", "Type the chosen track's name, or the track to join or swap with"],
  ["J S", "Join to another track, or swap with one from this frame on"],
  ["C X", "Cut before this frame, or cut out the piece that it is in"],
  ["U Delete", "Take the track's name away, or delete the track"],
];

export function EditControls(props: { chosen: Track; editing: Editing }): JSX.Element {
  const { chosen, editing } = props;
  const { asking, ask } = editing;
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  useLayoutEffect(() => setText(""), [chosen.name, asking]);
  const focus = (): void => field.current?.focus();
  const toggle = (wanted: Asking) => () => ask(asking === wanted ? "name" : wanted);
  useKeys({
    Enter: focus,
    Escape: () => ask("name"),
    j: toggle("join"),
    s: toggle("swap"),
    c: editing.cut,
    x: editing.cutOut,
    u: editing.unname,
    Delete: editing.remove,
  });
  // The chosen row of the list has no use of its own for Enter.
  useListener("keydown", (event) => {
    const isOnRow = (event.target as Element).matches(".markers [aria-pressed=true]");
    if (!isOnRow || event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    focus();
  });
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (!(await editing.answer(text))) return;
    setText("");
    focusPanel();
  };
  const leave = (event: KeyboardEvent): void => {
    if (event.key !== "Escape") return;
    ask("name");
    focusPanel();
  };
  const [label, action] = questions[asking];

  return (
    <>
      <form class="row" onSubmit={submit}>
        <input
          ref={field}
          aria-label={label}
          placeholder={`${label}… (Enter)`}
          list="offers"
          autocomplete="off"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={leave}
        />
        <datalist id="offers">
          {editing
            .offers()
            .slice(0, mostOffers)
            .map(({ name, pieces }) => (
              <option key={name} value={name}>
                {pieces.length > 0 ? wholeSpan(pieces).join("–") : "missing"}
              </option>
            ))}
        </datalist>
        <button type="submit" disabled={!text.trim()}>
          {action}
        </button>
      </form>
      <div class="edit-buttons">
        <Button
          title="Join to another track (J)"
          aria-pressed={asking === "join"}
          onClick={toggle("join")}
        >
          <Link size={14} /> Join
        </Button>
        <Button title="Cut before this frame (C)" onClick={editing.cut}>
          <Scissors size={14} /> Cut
        </Button>
        <Button title="Cut out the piece that this frame is in (X)" onClick={editing.cutOut}>
          <Slice size={14} /> Cut out
        </Button>
        <Button
          title="Swap with another track from this frame on (S)"
          aria-pressed={asking === "swap"}
          onClick={toggle("swap")}
        >
          <ArrowLeftRight size={14} /> Swap
        </Button>
        <Button
          title="Take its name away (U)"
          disabled={!chosen.is_named}
          onClick={thenToPanel(editing.unname)}
        >
          <Eraser size={14} /> Unname
        </Button>
        <Button title="Delete the whole track (Delete)" onClick={thenToPanel(editing.remove)}>
          <Trash2 size={14} /> Delete
        </Button>
      </div>
    </>
  );
}

export function EditList({ take, editing }: { take: TakeTracks; editing: Editing }): JSX.Element {
  const { edits, file } = take;
  const listed = edits
    .toReversed()
    .sort((a, b) => Number(!a.remark) - Number(!b.remark))
    .slice(0, mostListed);
  return (
    <section class="edits">
      <h3>{counted(edits.length, "edit")}</h3>
      <small>Each is saved at once in {file}. A run applies them to the take's files.</small>
      <ul class="rows">
        {listed.map((saved) => (
          <li key={saved.line}>
            <div class="row">
              <span class="number">{saved.line}</span>
              <b class="clipped" title={editText(saved)}>
                {editText(saved)}
              </b>
              <IconButton
                icon={X}
                label={`Remove the edit of line ${saved.line}`}
                onClick={thenToPanel(() => editing.discard(saved.line))}
              />
            </div>
            {saved.remark && (
              <Message
                kind="warning"
                text={`${saved.is_applied ? "Applied, but" : "Not applied:"} ${saved.remark}`}
              />
            )}
          </li>
        ))}
      </ul>
      {edits.length > mostListed && <small>The file has the earlier ones.</small>}
    </section>
  );
}
