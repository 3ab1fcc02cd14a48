// Changes one value in the text of a TOML file. Comments and all other lines stay as they are.
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";

export type Path = (string | number)[];
export type Value = string | number | boolean | Value[] | { [key: string]: Value | undefined };
/** `undefined` removes the value. */
export type Setting = [Path, Value | undefined];
type Container = Record<string | number, Value | undefined>;
type Table = { path: Path; header?: AST.TOMLTable; entries: AST.TOMLKeyValue[] };

// A space takes the place of a byte-order mark, so that positions hold.
const syntaxOf = (text: string): AST.TOMLProgram => parseTOML(text.replace(/^\uFEFF/, " "));

export function parseToml(text: string): unknown {
  return getStaticTOMLValue(syntaxOf(text));
}

/**
 * `undefined` removes the value. A path that ends in the length of an array of tables adds one;
 * to change such a table, set its keys.
 */
export function withValue(text: string, path: Path, value: Value | undefined): string {
  const tables = tablesOf(text);
  for (const table of tables) {
    for (const entry of table.entries) {
      const own = pathOf(table, entry);
      if (!startsWith(path, own)) continue;
      const old = getStaticTOMLValue(entry.value) as Value;
      // The first table of an empty list gets a header, as people write it.
      if (isEmptyList(old) && isTable(value) && path.length === own.length + 1) {
        return inserted(without(text, [entry.range]), path, value);
      }
      const changed = assigned(old, path.slice(own.length), value);
      return changed === undefined
        ? without(text, [entry.range])
        : spliced(text, entry.value.range, inline(changed));
    }
  }
  const below = tables.flatMap((table) => [
    ...(table.header && startsWith(table.path, path) ? [headerRange(text, table.header)] : []),
    ...table.entries
      .filter((entry) => startsWith(pathOf(table, entry), path))
      .map(({ range }) => range),
  ]);
  const cleared = without(text, below);
  return value === undefined ? cleared : inserted(cleared, path, value);
}

const isEmptyList = (value: Value): boolean => Array.isArray(value) && value.length === 0;
const isTable = (value?: Value): value is Record<string, Value> =>
  typeof value === "object" && !Array.isArray(value);

function inserted(text: string, path: Path, value: Value): string {
  const tables = tablesOf(text);
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const addLines = (after: number, lines: string[]): string => {
    const at = endOfLine(text, after);
    return spliced(text, [at, at], lines.map((line) => lineEnd + line).join(""));
  };
  const parent = path.slice(0, -1);
  const endOfFile = text.trimEnd().length;

  if (typeof path.at(-1) === "number") {
    // A table inside an array's element must follow that element.
    const owner = parent.slice(0, parent.findLastIndex((step) => typeof step === "number") + 1);
    const last = tables.findLast((table) => startsWith(table.path, owner));
    const isLast = last === tables.at(-1) || !last?.header;
    const header = `[[${dotted(parent.filter((step) => typeof step === "string"))}]]`;
    return addLines(isLast ? endOfFile : (last.header?.range[1] ?? 0), [
      "",
      header,
      ...assignments(value),
    ]);
  }
  const home = tables
    .filter((table) => startsWith(parent, table.path))
    .reduce((best, table) => (table.path.length > best.path.length ? table : best));
  const hasDottedKeys = home.entries.some((entry) => pathOf(home, entry)[0] === path[0]);
  if (!home.header && parent.length > 0 && !hasDottedKeys) {
    return addLines(endOfFile, [
      "",
      `[${dotted(parent)}]`,
      `${dotted(path.slice(-1))} = ${inline(value)}`,
    ]);
  }
  const line = `${dotted(path.slice(home.path.length))} = ${inline(value)}`;
  const previous = home.entries.at(-1) ?? home.header;
  if (previous) return addLines(previous.range[1], [line]);
  const start = text.startsWith("\uFEFF") ? 1 : 0;
  return spliced(text, [start, start], line + lineEnd);
}

function tablesOf(text: string): Table[] {
  const nodes = syntaxOf(text).body[0].body;
  return [
    { path: [], entries: nodes.filter((node) => node.type === "TOMLKeyValue") },
    ...nodes
      .filter((node) => node.type === "TOMLTable")
      .map((header) => ({ path: header.resolvedKey, header, entries: header.body })),
  ];
}

function pathOf(table: Table, entry: AST.TOMLKeyValue): Path {
  return [...table.path, ...getStaticTOMLValue(entry.key)];
}

function startsWith(path: Path, start: Path): boolean {
  return start.every((step, i) => step === path[i]);
}

function headerRange(text: string, header: AST.TOMLTable): AST.Range {
  return [
    header.range[0],
    text.indexOf("]", header.key.range[1]) + (header.kind === "array" ? 2 : 1),
  ];
}

function endOfLine(text: string, from: number): number {
  return from + text.slice(from).search(/\r?\n|$/);
}

function spliced(text: string, [start, end]: AST.Range, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

// A line goes with its content, unless a comment is left on it.
function without(text: string, ranges: AST.Range[]): string {
  return ranges.reduceRight((rest, [start, end]) => {
    const blank = /^[ \t]*(\r?\n)?/.exec(rest.slice(end))?.[0] ?? "";
    return spliced(rest, [start, end + blank.length], "");
  }, text);
}

function assigned(old: Value | undefined, path: Path, value: Value | undefined): Value | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  const container = (old ?? (typeof step === "number" ? [] : {})) as Container;
  container[step] = assigned(container[step], rest, value);
  return Array.isArray(container) ? container.filter((item) => item !== undefined) : container;
}

function dotted(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(`${key}`) ? key : inline(`${key}`))).join(".");
}

function assignments(table: Value): string[] {
  return Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${dotted([key])} = ${inline(value)}`);
}

function inline(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (typeof value === "object") return `{ ${assignments(value).join(", ")} }`;
  return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}
