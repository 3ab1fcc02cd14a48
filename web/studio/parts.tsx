// Small pieces of the interface that every view uses.
import {
  CircleAlert,
  Copy,
  Download,
  Info,
  type LucideIcon,
  TriangleAlert,
  X,
} from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, type Children, WithCode } from "../shared/parts";
import { coordinateTexts, errorText, fileName, pixelText, sentenceText } from "./format";
import type { Figures, Vec3 } from "./types";

export function IconButton(
  props: {
    icon: LucideIcon;
    label: string;
    hint?: string;
    pressed?: boolean;
    disabled?: boolean;
    onClick: () => void;
  } & Children,
): JSX.Element {
  return (
    <Button
      class="quiet"
      aria-label={props.label}
      title={props.hint ? `${props.label} (${props.hint})` : props.label}
      aria-pressed={props.pressed}
      disabled={props.disabled}
      onClick={props.onClick}
    >
      <props.icon size={16} />
      {props.children}
    </Button>
  );
}

/** Saves what is at `href` under the last part of `name`. */
export function SaveLink(props: { href: string; name: string } & Children): JSX.Element {
  return (
    <a class="button" href={props.href} download={fileName(props.name)}>
      <Download size={14} /> {props.children}
    </a>
  );
}

export function Message({
  kind,
  text,
  children,
}: { kind: "info" | "warning" | "error"; text: string } & Children): JSX.Element {
  const Icon = { info: Info, warning: TriangleAlert, error: CircleAlert }[kind];
  return (
    <div class={`message ${kind}`} role={kind === "error" ? "alert" : "status"}>
      <Icon size={15} />
      <p>
        <WithCode text={sentenceText(text)} />
      </p>
      {children}
    </div>
  );
}

export function Warnings({ texts }: { texts: string[] }): JSX.Element[] {
  return texts.map((text) => <Message key={text} kind="warning" text={text} />);
}

export function Empty(
  props: { icon: LucideIcon; title: string; text: string } & Children,
): JSX.Element {
  return (
    <div class="empty">
      <props.icon size={36} strokeWidth={1.25} />
      <h2>{props.title}</h2>
      <p>{props.text}</p>
      {props.children}
    </div>
  );
}

export function Figure(props: { label: string; value: string; note?: string }): JSX.Element {
  return (
    <div class="figure">
      <dt>{props.label}</dt>
      <dd>
        {props.value} <small>{props.note}</small>
      </dd>
    </div>
  );
}

export function ErrorFigures({ figures, units }: { figures: Figures; units: string }): JSX.Element {
  const isExact = figures.fit === "unchecked";
  // Lines have no control points, and those of their fit are met exactly.
  if (figures.placed_by === "lines") return <Figure label="By tape" value={figures.fit ?? ""} />;
  return (
    <>
      {figures.control_rms_px !== undefined && (
        <Figure
          label="Control RMS"
          value={isExact ? "unchecked" : pixelText(figures.control_rms_px)}
          note={isExact ? "" : errorText(figures.control_rms_units, units)}
        />
      )}
      {figures.check_rms_px !== undefined && (
        <Figure
          label="Check RMS"
          value={pixelText(figures.check_rms_px)}
          note={errorText(figures.check_rms_units, units)}
        />
      )}
    </>
  );
}

export function Coordinates({ position, units }: { position: Vec3; units: string }): JSX.Element {
  const texts = coordinateTexts(position, units);
  return (
    <div class="coordinates row">
      {texts.map((text, i) => (
        <span key={i} data-axis={"XYZ"[i]}>
          {text}
        </span>
      ))}
      <IconButton
        icon={Copy}
        label="Copy the coordinates"
        onClick={() => navigator.clipboard.writeText(texts.join("\t"))}
      />
    </div>
  );
}

/** With `onSubmit`, it closes once that has succeeded. */
export function Dialog(
  props: {
    title: string;
    action?: string;
    onSubmit?: (form: FormData) => Promise<boolean>;
    onClose: () => void;
  } & Children,
): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const isSubmitting = useRef(false);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, select")?.focus();
    // Nothing outside takes the focus until the dialog has left the page.
    return () => queueMicrotask(() => document.activeElement === document.body && opener?.focus());
  }, []);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isSubmitting.current) return;
    isSubmitting.current = true;
    try {
      if (await props.onSubmit?.(new FormData(event.target as HTMLFormElement))) props.onClose();
    } finally {
      isSubmitting.current = false;
    }
  };
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <form onSubmit={submit}>
        <header class="row">
          <h2>{props.title}</h2>
          <IconButton icon={X} label="Close" onClick={props.onClose} />
        </header>
        {props.children}
        {props.action && (
          <footer class="row">
            <Button onClick={props.onClose}>Cancel</Button>
            <button type="submit" class="primary">
              {props.action}
            </button>
          </footer>
        )}
      </form>
    </dialog>
  );
}

export function Field({ label, children }: { label: string } & Children): JSX.Element {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children.
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function SearchField({
  label,
  onSearch,
  ...rest
}: {
  label: string;
  onSearch: (text: string) => void;
  value?: string;
  placeholder?: string;
  onKeyDown?: (event: KeyboardEvent) => void;
}): JSX.Element {
  return (
    <input
      type="search"
      placeholder="Search"
      aria-label={label}
      onInput={({ currentTarget }) => onSearch(currentTarget.value)}
      {...rest}
    />
  );
}

export function Tick(props: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}): JSX.Element {
  return (
    <label class="tick row">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}
