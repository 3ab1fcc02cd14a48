import { type PlotOptions, plot } from "@observablehq/plot";
import type { ButtonHTMLAttributes, ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export type Children = { children?: ComponentChildren };

/** Unlike a bare button, it submits no form. */
export function Button(props: ButtonHTMLAttributes<HTMLButtonElement>): JSX.Element {
  return <button type="button" {...props} />;
}

export interface SelectProps<T> {
  label?: string;
  value: T | undefined;
  options: (T | [value: T, text: string])[];
  onChoose: (value: T) => void;
}

export function Select<T extends string | number>(props: SelectProps<T>): JSX.Element {
  const options = props.options.map((own): [T, string] =>
    Array.isArray(own) ? own : [own, `${own}`],
  );
  const choose = ({ currentTarget }: { currentTarget: HTMLSelectElement }): void =>
    props.onChoose(options[currentTarget.selectedIndex]?.[0] as T);
  return (
    <select aria-label={props.label} value={props.value} onChange={choose}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Chart({ options }: { options: PlotOptions }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.replaceChildren(plot(options)), [options]);
  return <div class="chart" ref={holder} />;
}

/** A message of the program, with what it has between backticks set as code. */
export function WithCode({ text }: { text: string }): (JSX.Element | string)[] {
  return text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part));
}
