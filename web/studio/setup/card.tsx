// The frame of one table's settings.
import { signal } from "@preact/signals";
import { type LucideIcon, Pencil, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Children } from "../../shared/parts";
import { Dialog, IconButton } from "../parts";
import { NameField, nameIn } from "./settings";
import { type NamedTable, removeTable, renameTable } from "./tables";

const cardToShow = signal("");

/** The keyboard goes on from the card that an edit has made. */
export async function thenShow(name: string, step: Promise<boolean>): Promise<boolean> {
  const isDone = await step;
  if (isDone) cardToShow.value = name;
  return isDone;
}

export function Card(
  props: {
    icon: LucideIcon;
    name: string;
    note: string;
    /** Without it, the card can be neither renamed nor removed. */
    table?: Omit<NamedTable, "name">;
    keepsName?: boolean;
  } & Children,
): JSX.Element {
  const { name } = props;
  const table = props.table && { ...props.table, name };
  const card = useRef<HTMLElement>(null);
  const [isRenaming, setRenaming] = useState(false);
  const isWanted = cardToShow.value === name;
  useEffect(() => {
    if (!isWanted) return;
    cardToShow.value = "";
    card.current?.focus();
  }, [isWanted]);
  const remove = (own: NamedTable): void => {
    card.current?.closest("section")?.querySelector("h2")?.focus({ preventScroll: true });
    removeTable(own);
  };
  return (
    <article class="card" aria-label={name} tabIndex={-1} ref={card}>
      <header class="row">
        <props.icon size={17} />
        <h3>{name}</h3>
        <small>{props.note}</small>
        {table && !props.keepsName && (
          <IconButton icon={Pencil} label={`Rename ${name}`} onClick={() => setRenaming(true)} />
        )}
        {table && (
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => remove(table)} />
        )}
      </header>
      {props.children}
      {table && isRenaming && (
        <Dialog
          title={`Rename ${name}`}
          action="Rename"
          onSubmit={(form) => thenShow(nameIn(form), renameTable(table, nameIn(form)))}
          onClose={() => setRenaming(false)}
        >
          <NameField old={name} />
        </Dialog>
      )}
    </article>
  );
}

/** Settings that most jobs leave alone. */
export function More(props: { label: string; isOpen?: boolean } & Children): JSX.Element {
  const [startsOpen] = useState(props.isOpen);
  return (
    <details class="more-settings" open={startsOpen}>
      <summary>{props.label}</summary>
      <div>{props.children}</div>
    </details>
  );
}
