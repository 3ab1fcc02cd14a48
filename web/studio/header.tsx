import { Check, Keyboard, Play, Redo2, Square, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../shared/parts";
import { useKeys } from "./hooks";
import { Dialog, IconButton } from "./parts";
import {
  job,
  jobFile,
  startRun,
  status,
  step,
  stopRun,
  type Tab,
  tab,
  unsavedEdits,
} from "./store";

const tabs: [Tab, string][] = [
  ["mark", "Mark"],
  ["setup", "Surfaces"],
  ["results", "Results"],
];

const photoShortcuts: [string, string][] = [
  ["N P", "Next or previous point"],
  ["Enter", "Mark the point where it is predicted, or else in the middle of the view"],
  ["← ↑ → ↓", "Move the mark by a pixel; with Shift, by a tenth"],
  ["C", "Switch the point between control and check"],
  ["T", "Snap clicks to the centres of chequers, discs and crosses"],
  ["Delete", "Remove the mark"],
  ["Z F", "Zoom to the point, or show all"],
  ["+ - W A S D", "Zoom and pan"],
  ["[ ]", "Previous or next photo"],
  ["1 2 3 4 5", "Choose a tool"],
  ["Enter Backspace Esc", "While drawing: finish, take back a corner, cancel"],
];

const takeShortcuts: [string, string][] = [
  ["Space", "Play or pause a take"],
  ["← →", "Go a frame back or on; with Shift, ten"],
  ["Home End", "Go to the start or the end of the track"],
  ["↑ ↓", "Previous or next track"],
  ["N P", "Next or previous unnamed track"],
  ["Enter", "Type the track's name, or the track to join or swap with"],
  ["J S", "Join to another track, or swap with one from this frame on"],
  ["C X", "Cut before this frame, or cut out the piece that it is in"],
  ["U Delete", "Take the track's name away, or delete the track"],
  ["L Z F", "Show all names, zoom in, or show all"],
];

const commonShortcuts: [string, string][] = [
  ["Ctrl+Z Ctrl+Y", "Undo, redo"],
  ["Ctrl+Enter", "Run the job"],
];

export function Header(): JSX.Element {
  const [showsKeys, setShowsKeys] = useState(false);
  const { undo, redo, run } = status.value;
  useKeys({
    "Ctrl+z": (event) => step(event.shiftKey ? "redo" : "undo"),
    "Ctrl+y": () => step("redo"),
    "Ctrl+Enter": startRun,
    "?": () => setShowsKeys(true),
  });
  const shortcuts = [
    ...(job.value.photos.length > 0 ? photoShortcuts : []),
    ...(tab.value === "results" && jobFile.value.take ? takeShortcuts : []),
    ...commonShortcuts,
  ];
  const isSaved = unsavedEdits.value === 0;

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
      <div role="tablist">
        {tabs.map(([name, label]) => (
          <Button
            key={name}
            role="tab"
            aria-selected={tab.value === name}
            disabled={name !== "results" && job.value.photos.length === 0}
            onClick={() => {
              tab.value = name;
            }}
          >
            {label}
          </Button>
        ))}
      </div>
      <div class="actions row">
        <span class="saved row" data-saved={isSaved}>
          <Check size={14} /> {isSaved ? "Saved" : "Saving"}
        </span>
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
          <dl class="keys stack">
            {shortcuts.map(([keys, meaning]) => (
              <div key={meaning}>
                <dt>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </header>
  );
}
