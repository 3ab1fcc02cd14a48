// Whether the user's attention is on the photo. A click that only brings it back marks nothing.
import { signal } from "@preact/signals";

/** On arrival, and since a field, a dialog or another window had the focus. */
export const isAway = signal(true);
let wasAwayAtPress = true;

export const pressOnlyFocused = (): boolean => wasAwayAtPress;

function isElsewhere({ target }: Event): boolean {
  return target instanceof Element && target.closest("input, select, textarea, dialog") !== null;
}

function follow(event: Event): void {
  isAway.value = isElsewhere(event);
}

addEventListener("blur", () => {
  isAway.value = true;
});
addEventListener("focusin", (event) => isElsewhere(event) && follow(event));
addEventListener("keydown", (event) => !event.altKey && !event.metaKey && follow(event), true);
addEventListener(
  "pointerdown",
  (event) => {
    wasAwayAtPress = isAway.value || !document.hasFocus();
    follow(event);
  },
  true,
);
