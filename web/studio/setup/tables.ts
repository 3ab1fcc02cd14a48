// Adding, renaming and removing the job's named tables, so that the job stays valid.
import { editJob, jobWith } from "../edits";
import { listOf } from "../job_file";
import { edit } from "../steps";
import { inform, jobFile, surfaceName, surfaces } from "../store";
import type { Setting, Value } from "../toml_edit";
import { followNames } from "./references";

export type TableKind = "surface" | "view" | "scene" | "sheet" | "take";

export interface NamedTable {
  kind: TableKind;
  index: number;
  name: string;
}

export const inWords = (names: string[]): string => new Intl.ListFormat("en-GB").format(names);

export function addTable(
  kind: TableKind,
  name: string,
  table: Record<string, Value | undefined>,
  more: Setting[] = [],
): Promise<boolean> {
  return editJob(`add the ${kind} ${name}`, () => [
    ...more,
    [[kind, listOf<object>(jobFile.value[kind]).length], table],
  ]);
}

// An edit waits its turn, and by then an earlier one may have moved the table.
function atItsPlace({ kind }: NamedTable, settings: () => Setting[]): () => Setting[] {
  const count = (): number =>
    (kind === "surface" ? surfaces.value : listOf<object>(jobFile.value[kind])).length;
  const before = count();
  return () => {
    if (count() < before) throw new Error(`The job's ${kind}s changed meanwhile. Try again.`);
    return settings();
  };
}

const isReferredTo = ({ kind }: NamedTable): boolean => kind === "surface" || kind === "view";

export async function renameTable(table: NamedTable, to: string): Promise<boolean> {
  const { kind, index, name } = table;
  const settings = (): Setting[] => [
    [[kind, index, "name"], to],
    ...(isReferredTo(table)
      ? followNames(jobFile.value, surfaces.value, [[name, to]]).settings
      : []),
  ];
  const checkedSettings = atItsPlace(table, settings);
  const isDone = await edit(() => ({
    label: `rename ${name} to ${to}`,
    job: jobWith(checkedSettings()),
    mapping:
      isReferredTo(table) && "mapping" in jobFile.value
        ? { image: name, change: { action: "rename_image", name: to } }
        : undefined,
  }));
  if (isDone && surfaceName.value === name) surfaceName.value = to;
  return isDone;
}

export async function removeTable(table: NamedTable): Promise<boolean> {
  const { kind, index, name } = table;
  let lost: string[] = [];
  const settings = (): Setting[] => {
    if (!isReferredTo(table)) return [[[kind, index], undefined]];
    const followed = followNames(jobFile.value, surfaces.value, [[name]]);
    lost = followed.lost;
    return [...followed.settings, [[kind, index], undefined]];
  };
  const isDone = await editJob(`remove the ${kind} ${name}`, atItsPlace(table, settings));
  if (isDone && lost.length > 0) {
    inform(`Removed ${name}, and with it ${inWords(lost)}. Undo brings them back.`);
  }
  return isDone;
}
