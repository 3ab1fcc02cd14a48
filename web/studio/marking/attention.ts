// Whether the user's attention is on the photo. A click that only brings it back marks nothing.
import { effect, signal } from "@preact/signals";
import { photoName, tab } from "../store";

/** Since the photo was opened, or since a field, a dialog or another window had the focus. */
export const isAway = signal(true);
let wasAwayAtPress = true;

export const pressOnlyFocused = (): boolean => wasAwayAtPress;

function isElsewhere({ target }: Event): boolean {
  const others = "input, select, textarea, dialog, nav, [role=tablist]";
  return target instanceof Element && target.closest(others) !== null;
}

function follow(event: Event): void {
  isAway.value = isElsewhere(event);
}

// A photo that is opened from within another takes over its focus.
effect(() => {
  photoName.value;
  tab.value;
  if (!document.activeElement?.closest(".zoomer")) isAway.value = true;
});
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
