import type { JSX } from "preact";

/** A line breaks between them, so that no count is parted from its noun. */
export function Phrases({ texts, between }: { texts: string[]; between: string }): JSX.Element[] {
  return texts.map((text, i) => (
    <span key={text} class="phrase">
      {i + 1 < texts.length ? `${text}${between}` : text}
    </span>
  ));
}
