// Fields that show one key of the job, and save it when they are changed.
import { type LucideIcon, Trash2 } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { Select, type SelectProps } from "../../shared/parts";
import { editJob } from "../edits";
import { takenNames } from "../job_file";
import { Field, IconButton } from "../parts";
import { complain, job, jobFile, surfaces } from "../store";
import type { Path, Value } from "../toml_edit";

export type Entry = "text" | "number" | "numbers";

/** Nothing for an empty field. Throws for what is not a number. */
export function valueTyped(text: string, entry: Entry): Value | undefined {
  if (text.trim() === "") return undefined;
  if (entry === "text") return text.trim();
  const numbers = text
    .split(/,\s+|[\s;]+/)
    .filter(Boolean)
    .map(Number);
  if (!numbers.every(Number.isFinite) || (entry === "number" && numbers.length !== 1)) {
    const wanted = entry === "number" ? "a number like 0.005" : "numbers like 1.5, 0, 2";
    throw new Error(`"${text}" is not ${wanted}.`);
  }
  return entry === "number" ? numbers[0] : numbers;
}

export function setKey(path: Path, value: Value | undefined): Promise<boolean> {
  return editJob(`set ${path.at(-1)}`, () => [[path, value]]);
}

export function TypedSetting(props: {
  label: string;
  path: Path;
  value?: unknown;
  entry: Entry;
  placeholder?: string;
}): JSX.Element {
  const text = [props.value ?? []].flat().join(", ");
  const save = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    try {
      setKey(props.path, valueTyped(currentTarget.value, props.entry));
    } catch (error) {
      complain(error);
      currentTarget.value = text;
    }
  };
  return (
    <Field label={props.label}>
      <input key={text} defaultValue={text} placeholder={props.placeholder} onChange={save} />
    </Field>
  );
}

export function PixelSize(props: { home: Path; value?: number; placeholder: string }): JSX.Element {
  const label = `Pixel size (${job.value.units})`;
  return (
    <TypedSetting {...props} label={label} path={[...props.home, "pixel_size"]} entry="number" />
  );
}

export function Choice<T extends string>({
  label,
  ...props
}: SelectProps<T> & { label: string }): JSX.Element {
  return (
    <Field label={label}>
      <Select {...props} />
    </Field>
  );
}

export function NameField(): JSX.Element {
  const taken = takenNames(jobFile.value, surfaces.value);
  const judge = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const name = currentTarget.value.trim().toLowerCase();
    const problem = /^$|^\.|[/\\]/.test(name) ? "This cannot be a file's name." : "";
    currentTarget.setCustomValidity(taken.includes(name) ? "This name is taken." : problem);
  };
  return (
    <Field label="Name">
      <input name="name" required autocomplete="off" onInput={judge} />
    </Field>
  );
}

export function Card(props: {
  icon: LucideIcon;
  name: string;
  kind: string;
  onRemove?: () => void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <article class="card" aria-label={props.name}>
      <header class="row">
        <props.icon size={17} />
        <h3>{props.name}</h3>
        <small>{props.kind}</small>
        {props.onRemove && (
          <IconButton icon={Trash2} label={`Remove ${props.name}`} onClick={props.onRemove} />
        )}
      </header>
      {props.children}
    </article>
  );
}
