// Where the keyboard's focus goes while features are drawn and named.
import type { JSX } from "preact";

/** Stands for the picture, so that Space and Enter go to it and to no button. */
export function StageFocus({ label }: { label: string }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes keys of its own.
  return <div class="stage-focus" role="application" aria-label={label} tabIndex={0} />;
}

export function focusStage(): void {
  document.querySelector<HTMLElement>(".stage-focus")?.focus();
}

export function focusName(): void {
  const field = document.querySelector<HTMLInputElement>(".feature-card input");
  field?.focus();
  field?.select();
}
