// Fields that show one key of the job, and save it when they are changed.
import type { JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Children, Select, type SelectProps } from "../../shared/parts";
import { messageOf } from "../api";
import { editJob } from "../edits";
import { type Names, namesIn, takenNames } from "../job_file";
import { Field, Tick } from "../parts";
import { job, jobFile, surfaces } from "../store";
import type { Path, Setting, Value } from "../toml_edit";
import { type Entry, textOf, valueTyped } from "./typed";

export { type Entry, valueTyped };

export function setKey(path: Path, value: Value | undefined): Promise<boolean> {
  return editJob(`set ${path.at(-1)}`, () => [[path, value]]);
}

/** What `onSave` throws is shown under the field, which keeps what was typed. */
export function TextField(
  props: {
    label: string;
    text: string;
    name?: string;
    placeholder?: string;
    required?: boolean;
    hasLines?: boolean;
    onSave: (typed: string) => void;
  } & Children,
): JSX.Element {
  const input = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  const [problem, setProblem] = useState("");
  const problemId = useId();
  const show = (text: string): void => {
    setProblem(text);
    input.current?.setCustomValidity(text);
  };
  useLayoutEffect(() => {
    if (input.current) input.current.value = props.text;
    show("");
  }, [props.text]);
  const save = (): void => {
    const typed = input.current?.value ?? "";
    try {
      if (props.required && typed.trim() === "") throw new Error("This cannot be left empty.");
      props.onSave(typed);
      show("");
    } catch (error) {
      show(messageOf(error));
    }
  };
  const shared = {
    ref: input,
    name: props.name,
    placeholder: props.placeholder,
    required: props.required,
    autocomplete: "off",
    spellcheck: false,
    "aria-invalid": problem !== "",
    "aria-describedby": problem ? problemId : undefined,
    onChange: save,
  };
  return (
    <div class="setting">
      <Field label={props.label}>
        {props.hasLines ? <textarea rows={1} {...shared} /> : <input {...shared} />}
      </Field>
      {props.children}
      {problem && (
        <small id={problemId} role="alert">
          {problem}
        </small>
      )}
    </div>
  );
}

export function TypedSetting(props: {
  label: string;
  path: Path;
  value?: unknown;
  entry: Entry;
  placeholder?: string;
  required?: boolean;
}): JSX.Element {
  const save = (typed: string) =>
    setKey(props.path, valueTyped(typed, props.entry, job.value.units));
  return <TextField {...props} text={textOf(props.value)} onSave={save} />;
}

export function PixelSize(props: { home: Path; value?: number; placeholder: string }): JSX.Element {
  const label = `Pixel size (${job.value.units})`;
  return (
    <TypedSetting {...props} label={label} path={[...props.home, "pixel_size"]} entry="length" />
  );
}

/** A value that is not among the options, as one written by hand may be, is added to them. */
export function Choice<T extends string>({
  label,
  ...props
}: SelectProps<T> & { label: string }): JSX.Element {
  const values = props.options.map((option) => (Array.isArray(option) ? option[0] : option));
  const known = values.includes(props.value as T)
    ? props.value
    : values.find((own) => own.toLowerCase() === `${props.value}`.toLowerCase());
  const more = known === undefined && props.value !== undefined ? [props.value] : [];
  return (
    <Field label={label}>
      <Select {...props} value={known ?? props.value} options={[...props.options, ...more]} />
    </Field>
  );
}

/** The option "" leaves the key out. */
export function ChosenSetting(props: {
  label: string;
  path: Path;
  value?: string;
  options: SelectProps<string>["options"];
}): JSX.Element {
  const save = (value: string) => setKey(props.path, value || undefined);
  return <Choice {...props} value={`${props.value ?? ""}`} onChoose={save} />;
}

/** It changes at once, and springs back if the change is refused. */
export function SavedTick(props: {
  label: string;
  checked: boolean;
  onChange: (isOn: boolean) => Promise<boolean>;
}): JSX.Element {
  const [wanted, setWanted] = useState<{ isOn: boolean }>();
  const save = async (isOn: boolean): Promise<void> => {
    const own = { isOn };
    setWanted(own);
    await props.onChange(isOn);
    setWanted((last) => (last === own ? undefined : last));
  };
  return <Tick label={props.label} checked={wanted?.isOn ?? props.checked} onChange={save} />;
}

export function TickedSetting(props: { label: string; path: Path; checked: boolean }): JSX.Element {
  return <SavedTick {...props} onChange={(isOn) => setKey(props.path, isOn)} />;
}

function valueAt(path: Path): Names | undefined {
  type Table = Record<string | number, unknown> | undefined;
  return path.reduce((table, step) => table?.[step] as Table, jobFile.value as Table) as never;
}

/** A key that lists some of the options. The job takes no empty list, so the last one stays. */
export function TickList(props: {
  label: string;
  path: Path;
  options: (string | [value: string, text: string])[];
  /** What the job means if it lacks the key. If that is nothing, all may be turned off. */
  usual: string[];
  isKeywords?: boolean;
  excludes?: (one: string, other: string) => boolean;
  /** What else must change for the new list. */
  along?: (listed: string[]) => Setting[];
}): JSX.Element {
  const { path, usual } = props;
  const read = (): string[] =>
    namesIn(valueAt(path) ?? usual).map((name) => (props.isKeywords ? name.toLowerCase() : name));
  const toggle = (name: string, isOn: boolean): Promise<boolean> =>
    editJob(`set ${path.at(-1)}`, () => {
      const others = read().filter((own) => own !== name && !props.excludes?.(own, name));
      const next = isOn ? [...others, name] : others;
      if (next.length === 0 && usual.length > 0) throw new Error("At least one must stay ticked.");
      return [[path, next.length > 0 ? next : undefined], ...(props.along?.(next) ?? [])];
    });
  const listed = read();
  const texts = new Map([...props.options, ...listed].reverse().map(asPair));
  const names = new Set([...props.options.map((option) => asPair(option)[0]), ...listed]);
  return (
    <fieldset>
      <legend>{props.label}</legend>
      <div class="ticks">
        {[...names].map((name) => (
          <SavedTick
            key={name}
            label={texts.get(name) ?? name}
            checked={listed.includes(name)}
            onChange={(isOn) => toggle(name, isOn)}
          />
        ))}
      </div>
    </fieldset>
  );
}

function asPair(option: string | [string, string]): [string, string] {
  return Array.isArray(option) ? option : [option, option];
}

/** `old` is the name that is being changed. */
export function NameField(props: { old?: string; placeholder?: string }): JSX.Element {
  const taken = takenNames(jobFile.value, surfaces.value);
  const judge = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const name = currentTarget.value.trim().toLowerCase();
    const isTaken = taken.includes(name) && name !== props.old?.toLowerCase();
    const isUnusable = /^\.|[/\\]/.test(name) || (name === "" && !props.placeholder);
    const problem = isUnusable ? "This cannot be a file's name." : "";
    currentTarget.setCustomValidity(isTaken ? "This name is taken." : problem);
  };
  return (
    <Field label="Name">
      <input
        name="name"
        required={!props.placeholder}
        placeholder={props.placeholder}
        defaultValue={props.old}
        maxLength={80}
        autocomplete="off"
        onInput={judge}
      />
    </Field>
  );
}

export const nameIn = (form: FormData): string => `${form.get("name")}`.trim().normalize();
