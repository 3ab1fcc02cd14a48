import { Keyboard, Play, Redo2, Square, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../shared/parts";
import { startRun, stopRun } from "./connection";
import { type KeyHelp, shownKeys, useKeys } from "./hooks";
import { Dialog, IconButton } from "./parts";
import { SavedState } from "./saving";
import { step, stepLabel } from "./steps";
import { isOffered, job, status, type Tab, tab, tabs } from "./store";

const commonKeys: KeyHelp[] = [
  ["< >", "Previous or next screen"],
  ["Ctrl+Z Ctrl+Y", "Undo, redo"],
  ["Ctrl+Enter", "Run the job"],
  ["?", "List the keys of this screen"],
];

/** The screen that is left takes the focus with it, so a key brings that to the tab. */
export function showTab(name: Tab, takesFocus: boolean): void {
  tab.value = name;
  if (takesFocus) document.getElementById(`tab-${name}`)?.focus();
}

function showNeighbour(offset: number, takesFocus: boolean): void {
  const offered = tabs.filter(isOffered);
  const next = offered.at((offered.indexOf(tab.value) + offset) % offered.length);
  if (next) showTab(next, takesFocus);
}

function Tabs(): JSX.Element {
  const labels = { mark: "Mark", setup: "Set-up", results: "Results" };
  const onKeyDown = (event: KeyboardEvent): void => {
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!offset) return;
    event.stopPropagation();
    showNeighbour(offset, true);
  };
  return (
    <div role="tablist" aria-label="Screens" onKeyDown={onKeyDown}>
      {tabs.filter(isOffered).map((name) => (
        <Button
          key={name}
          id={`tab-${name}`}
          role="tab"
          aria-selected={tab.value === name}
          onClick={() => showTab(name, false)}
        >
          {labels[name]}
        </Button>
      ))}
    </div>
  );
}

function KeyList({ title, rows }: { title: string; rows: KeyHelp[] }): JSX.Element {
  return (
    <section class="stack">
      <h3>{title}</h3>
      <dl class="keys">
        {[...new Map(rows.map((row) => [row.join(), row]))].map(([id, [keys, meaning]]) => (
          <div key={id}>
            <dt>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function Header(): JSX.Element {
  const [showsKeys, setShowsKeys] = useState(false);
  const { run } = status.value;
  const [undo, redo] = [stepLabel("undo"), stepLabel("redo")];
  useKeys({
    "Ctrl+z": (event) => step(event.shiftKey ? "redo" : "undo"),
    "Ctrl+y": () => step("redo"),
    "Ctrl+Enter": startRun,
    "<": () => showNeighbour(-1, false),
    ">": () => showNeighbour(1, false),
    "?": () => setShowsKeys(true),
  });

  return (
    <header class="top">
      <h1 class="row">
        <svg viewBox="0 0 20 20" aria-hidden="true">
          <path d="M2 5 17 2 15 18 4 14Z" class="skewed" />
          <path d="M6 6h12v12H6Z" />
        </svg>
        recto <span>studio</span>
        <small class="clipped" title={job.value.file}>
          {job.value.file.split("/").slice(-2).join("/")}
        </small>
      </h1>
      <Tabs />
      <div class="actions row">
        <SavedState />
        <IconButton
          icon={Undo2}
          label="Undo"
          hint={undo}
          disabled={!undo}
          onClick={() => step("undo")}
        />
        <IconButton
          icon={Redo2}
          label="Redo"
          hint={redo}
          disabled={!redo}
          onClick={() => step("redo")}
        />
        <IconButton icon={Keyboard} label="Keys" hint="?" onClick={() => setShowsKeys(true)} />
        {run.is_running ? (
          <Button class="run" onClick={stopRun}>
            <Square size={13} /> Stop{" "}
            <small>
              {run.total > 0 ? `${run.finished} of ${run.total}` : run.doing || "planning"}
            </small>
          </Button>
        ) : (
          <Button class="run primary" title="Ctrl+Enter" onClick={startRun}>
            <Play size={14} /> Run
          </Button>
        )}
      </div>
      {run.is_running && <progress aria-label="Progress of the run" value={run.share} />}
      {showsKeys && (
        <Dialog title="Keys" onClose={() => setShowsKeys(false)}>
          {shownKeys().length > 0 && <KeyList title="On this screen" rows={shownKeys()} />}
          <KeyList title="Everywhere" rows={commonKeys} />
        </Dialog>
      )}
    </header>
  );
}
