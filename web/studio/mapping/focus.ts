// Where the keyboard's focus goes while features are drawn and named.

/** Space and Enter then go to the picture, and to no button. */
export function focusStage(): void {
  document.querySelector<HTMLElement>(".stage [role=application]")?.focus();
}

export function focusName(): void {
  const field = document.querySelector<HTMLInputElement>(".feature-card input");
  field?.focus();
  field?.select();
}
