// Edits of the table of groups: which points a surface has, and their roles.
import { jobWith } from "./edits";
import { counted } from "./format";
import {
  groupNames,
  namesIn,
  pointsOf,
  type Surface,
  takenNames,
  takesPhotos,
  unusedName,
} from "./job_file";
import type { FoundPlane } from "./planes";
import { followNames, pinSoleSurface } from "./setup/references";
import { edit } from "./steps";
import { job, jobFile, points, surfaces } from "./store";
import { type Setting, type Value, withValue } from "./toml_edit";
import type { Edit, Role } from "./types";

export type Roles = Map<string, Role>;

export function rolesOf(surface: Surface | undefined): Roles {
  const all = pointsOf(job.value, jobFile.value, surface);
  return new Map(all.flatMap(({ id, role, position }) => (role && position ? [[id, role]] : [])));
}

/** Each keeps its role on the surface. One that joins it checks it if it checks any other. */
function rolesFor(ids: Iterable<string>, surface?: Surface): Roles {
  const [own, usual] = [rolesOf(surface), rolesOf(undefined)];
  return new Map([...ids].map((id) => [id, own.get(id) ?? usual.get(id) ?? "control"]));
}

// Not one that it shares, since that would change the other surface too.
function ownGroup({ table, index }: Surface): string | undefined {
  const [group] = namesIn(table.group);
  const isShared = surfaces.value.some(
    (other) => other.index !== index && namesIn(other.table.group)[0] === group,
  );
  return isShared ? undefined : group;
}

function groupsFileSettings(): Setting[] {
  const isNamed = jobFile.value.control?.groups;
  return isNamed ? [] : [[["control", "groups"], job.value.unused_groups_file]];
}

/**
 * The edit that gives each of these surfaces, which may be new ones, its points. `before` adds such
 * surfaces, and `after` may remove others.
 */
export function choosing(
  label: string,
  choices: [Surface, Roles][],
  before: Setting[] = [],
  after: Setting[] = [],
): Edit {
  const surveyed = new Set(job.value.points.map(({ id }) => id));
  const groups = groupNames(job.value);
  const settings = [...before, ...(choices.length > 0 ? groupsFileSettings() : [])];
  const members = choices.flatMap(([surface, roles]) => {
    const own = ownGroup(surface);
    const group = own ?? unusedName(surface.name.normalize(), groups);
    const set = (key: string, value: string) =>
      settings.push([["surface", surface.index, key], value]);
    groups.push(group);
    // A surface without a name is called after its group.
    if (own === undefined && surface.table.name === undefined) set("name", surface.name);
    if (own === undefined) set("group", group);
    const rows = job.value.members.filter((member) => member.group === group);
    const present: Roles = new Map(rows.map(({ id, role }) => [id, role]));
    return [
      ...rows
        .filter(({ id }) => surveyed.has(id) && !roles.has(id))
        .map(({ id }) => ({ group, id })),
      ...[...roles]
        .filter(([id, role]) => present.get(id) !== role)
        .map(([id, role]) => ({ group, id, role })),
    ];
  });
  settings.push(...after);
  return {
    label,
    job: settings.length > 0 ? jobWith(settings, true) : undefined,
    members: choices.length > 0 ? members : undefined,
  };
}

// In a job without surfaces, a point checks the block if it checks any group.
function withRoleInBlock(label: string, ids: string[], role: Role): Edit {
  const listed = job.value.members.filter(({ id }) => ids.includes(id));
  const all = [...rolesOf(undefined)].map(([id, own]) => ({ group: "all", id, role: own }));
  const isListed = ids.every((id) => listed.some((member) => member.id === id));
  const rows = isListed ? listed : [...listed.filter(({ group }) => group !== "all"), ...all];
  const members = rows.map((row) => (ids.includes(row.id) ? { ...row, role } : row));
  return { label, job: jobWith(groupsFileSettings()), members };
}

/**
 * Roles are kept in the groups, never in the survey. A point that is not on the surface joins it.
 * A surface without a group would follow the change, so it gets one with the roles that it has.
 */
function withRole(label: string, surface: Surface | undefined, ids: string[], role: Role): Edit {
  if (!surface) return withRoleInBlock(label, ids, role);
  const roles = rolesOf(surface);
  for (const id of ids) roles.set(id, role);
  const swayed = surfaces.value
    .filter((other) => other.index !== surface.index && !other.table.group && takesPhotos(other))
    .map((other): [Surface, Roles] => [other, rolesOf(other)])
    .filter(([, own]) => ids.some((id) => own.get(id) !== role));
  return choosing(label, [[surface, roles], ...swayed]);
}

// An edit that waited its turn must see what those before it did to the surface.
function current(surface: Surface | undefined): Surface | undefined {
  const found = surfaces.value.find(({ name }) => name === surface?.name);
  if (surface && !found) throw new Error(`The job no longer has the surface ${surface.name}.`);
  return found;
}

/** `surface` is absent in a job that has none. */
export function switchRole(id: string, surface: Surface | undefined): void {
  edit(() => {
    const role = rolesOf(current(surface)).get(id) === "control" ? "check" : "control";
    return withRole(`make ${id} a ${role} point`, current(surface), [id], role);
  });
}

export function makeCheckPoints(ids: string[], surface: Surface): void {
  edit(() =>
    withRole(`make ${counted(ids.length, "check point")}`, current(surface), ids, "check"),
  );
}

export function choosePoints(surface: Surface, ids: Set<string>): Promise<boolean> {
  return edit(() =>
    choosing(`choose the points of ${surface.name}`, [[surface, rolesFor(ids, surface)]]),
  );
}

/** The surface becomes the first of the planes, and the others are added. */
export function splitSurface(surface: Surface, planes: FoundPlane[]): void {
  edit(() => {
    const taken = takenNames(jobFile.value, surfaces.value);
    const settings: Setting[] = [];
    const choices = planes.map((plane, i): [Surface, Roles] => {
      const name = unusedName(plane.name, taken);
      const index = i === 0 ? surface.index : surfaces.value.length + i - 1;
      taken.push(name);
      if (i === 0) {
        const renamed = followNames(jobFile.value, surfaces.value, [[surface.name, name]]);
        settings.push([["surface", index, "name"], name], ...renamed.settings);
      } else {
        settings.push([["surface", index], { name, kind: "plane", mosaic: surface.table.mosaic }]);
      }
      return [{ name, kind: "plane", index, table: { name } }, rolesFor(plane.ids)];
    });
    return choosing(`split ${surface.name} into planes`, choices, settings);
  });
}

/** Without `ids` it has all the points. */
export function addSurface(
  table: { name: string; [key: string]: Value | undefined },
  ids?: Set<string>,
): Promise<boolean> {
  return edit(() => {
    const { name } = table;
    const label = `add the surface ${name}`;
    // Without points, the implied plane is of no use and gives way.
    const isAlone = !jobFile.value.surface && points.value.length === 0 && !jobFile.value.target;
    if (isAlone) return { label, job: withValue(job.value.text, ["surface", 0], table) };
    const added: Surface = { name, kind: "plane", index: surfaces.value.length, table: { name } };
    return choosing(label, ids ? [[added, rolesFor(ids)]] : [], [
      ...pinSoleSurface(jobFile.value, surfaces.value),
      [["surface", added.index], table],
    ]);
  });
}
