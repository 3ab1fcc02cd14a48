import { useEffect, useState } from "preact/hooks";
import { useListener } from "../shared/hooks";
import { report } from "./data";
import type { Item } from "./types";

/** Whether the item's previews are there. If not, the component is drawn again once they are. */
export function usePreviews(item: Item): boolean {
  const hasLoaded = report.hasLoaded(item);
  const [, setLoaded] = useState<Item>();
  useEffect(() => {
    if (!hasLoaded) void report.load([item]).then(() => setLoaded(item));
  }, [item]);
  return hasLoaded;
}

/** For the keys that no control, no dialog and no shortcut of the browser takes. */
export function usePageKeys(listener: (event: KeyboardEvent) => void): void {
  useListener("keydown", (event) => {
    const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented;
    if (!isTaken && !document.querySelector("dialog[open]")) listener(event);
  });
}
