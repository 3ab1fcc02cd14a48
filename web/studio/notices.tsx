// Passing notices. None takes the focus or moves anything.
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../shared/parts";
import { countsText } from "./format";
import { showTab } from "./header";
import { IconButton, Message } from "./parts";
import { endedRuns, inform, notice, report, status, tab } from "./store";

export function Notice(): JSX.Element | null {
  const shown = notice.value;
  const element = useRef<HTMLDivElement>(null);
  const dismiss = (): void => {
    notice.value = undefined;
  };
  // As a popover it lies above an open dialog.
  useLayoutEffect(() => {
    if (shown) element.current?.togglePopover(true);
  }, [shown]);
  useEffect(() => {
    if (!shown) return;
    const timer = setInterval(
      () => element.current?.matches(":hover, :focus-within") || dismiss(),
      shown.kind === "error" ? 15_000 : 3500,
    );
    return () => clearInterval(timer);
  }, [shown]);
  if (!shown) return null;
  return (
    <div class="notice" popover="manual" ref={element}>
      <Message {...shown}>
        <IconButton icon={X} label="Dismiss" onClick={dismiss} />
      </Message>
    </div>
  );
}

/** It waits in a corner where nobody draws, until the results have been looked at. */
export function RunNotice(): JSX.Element | null {
  const [seenRuns, setSeenRuns] = useState(0);
  const [runs, ended] = [endedRuns.value, report.value];
  const text = ended && `The run has ended: ${countsText(ended)}.`;
  const isLooking = tab.value === "results";
  useEffect(() => {
    if (isLooking && text && runs > seenRuns) inform(text);
  }, [runs]);
  useEffect(() => {
    if (isLooking) setSeenRuns(runs);
  }, [runs, isLooking]);
  if (!text || runs === seenRuns || isLooking || status.value.run.is_running) return null;
  return (
    <aside class="run-notice stack" aria-label="The last run">
      <Message kind={ended.counts.failed > 0 ? "warning" : "info"} text={text} />
      <div class="row">
        <Button class="primary" onClick={(event) => showTab("results", event.detail === 0)}>
          Show the results
        </Button>
        <IconButton icon={X} label="Not now" onClick={() => setSeenRuns(runs)} />
      </div>
    </aside>
  );
}
