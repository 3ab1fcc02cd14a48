// Planes that compete with a mesh, and the offer to drop them.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Button } from "../../shared/parts";
import { counted } from "../format";
import { choosing, type Roles, rolesOf } from "../groups";
import { listOf, namesIn, type Surface } from "../job_file";
import { Message } from "../parts";
import { edit } from "../steps";
import { inform, job, jobFile, surfaces, tab } from "../store";
import type { Setting, Value } from "../toml_edit";
import type { Edit } from "../types";
import { dot, minus, norm } from "../vectors";
import { rounded, type SurfaceGeometry, squareOn, useGeometry } from "./geometry";
import { followNames, type Succession } from "./references";
import { inWords } from "./tables";

// The same part of the object as the plane's own image showed.
function viewInPlaceOf(plane: SurfaceGeometry, pixel_size?: number): Value | undefined {
  const depthShare = 0.15;
  if (!plane.direction || plane.corners.length === 0) return undefined;
  const direction = squareOn(plane.direction);
  const [low, high] = [Math.min, Math.max].map((bound) =>
    [0, 1, 2].map((axis) => bound(...plane.corners.map((corner) => corner[axis] ?? 0))),
  ) as [[number, number, number], [number, number, number]];
  const depths = plane.corners.map((corner) => dot(corner, direction));
  const reach = depthShare * norm(minus(high, low));
  return {
    name: plane.name,
    direction,
    bounds: rounded([...low, ...high]),
    depth: rounded([Math.min(...depths) - reach, Math.max(...depths) + reach]),
    pixel_size,
  };
}

// Four marks place a photo on a plane. A mesh takes six in depth, or else ties.
function needsBlock(planes: SurfaceGeometry[]): boolean {
  const { block, align, target, photos } = jobFile.value;
  const isFree = !(block ?? align ?? target ?? photos?.cameras);
  return isFree && planes.some((plane) => plane.photos_only_here > 0);
}

function dropping(planes: SurfaceGeometry[]): Edit {
  const file = jobFile.value;
  const planeOf = (surface: Surface) => planes.find(({ name }) => name === surface.name);
  const dropped = surfaces.value.filter(planeOf);

  // A surface without a group has the planes' points already, since their groups stay.
  const heirs = surfaces.value.flatMap((heir): [Surface, Roles][] => {
    const own = dropped.filter((surface) => planeOf(surface)?.yields_to === heir.name);
    if (own.length === 0 || !heir.table.group) return [];
    const roles = rolesOf(heir);
    for (const [id, role] of own.flatMap((surface) => [...rolesOf(surface)])) {
      if (roles.get(id) !== "check") roles.set(id, role);
    }
    return [[heir, roles]];
  });

  const printed = listOf(file.sheet).map(({ image }) => `${image}`.split("/")[0]);
  const views = dropped.flatMap((surface) => {
    const plane = printed.includes(surface.name) ? planeOf(surface) : undefined;
    const view = plane && viewInPlaceOf(plane, surface.table.pixel_size);
    return view ? [{ name: surface.name, view }] : [];
  });
  const successions = planes.map(({ name, yields_to }): Succession => [name, yields_to]);
  const kept = views.map(({ name }) => name);
  return choosing(
    `drop ${counted(dropped.length, "plane")}`,
    heirs,
    [],
    [
      ...followNames(file, surfaces.value, successions, kept).settings,
      ...views.map(({ view }, i): Setting => [["view", listOf(file.view).length + i], view]),
      ...dropped.map(({ index }): Setting => [["surface", index], undefined]).reverse(),
      ...(needsBlock(planes) ? [[["block", "ties"], "auto"] as Setting] : []),
    ],
  );
}

const keptPlanes = signal("");

// Its buttons go with it.
function leaveBanner(): void {
  const next = document.querySelector<HTMLElement>('main :is(h2[tabindex], [aria-current="true"])');
  next?.focus({ preventScroll: true });
}

function CompetingPlanes(): JSX.Element | null {
  const planes = useGeometry().filter(({ yields_to }) => yields_to);
  const names = inWords(planes.map(({ name }) => name));
  if (planes.length === 0 || (tab.value !== "setup" && keptPlanes.value === names)) return null;
  const models = inWords([...new Set(planes.map(({ yields_to }) => `${yields_to}`))]);
  const [subject, them] =
    planes.length === 1 ? [`plane ${names} competes`, "it"] : [`planes ${names} compete`, "them"];
  const text = [
    `The ${subject} with ${models}, which models the same part of the object.`,
    `Views and scenes leave ${them} out. The points and marks stay if you drop ${them}.`,
    needsBlock(planes) ? "A block then orients the photos that have too few marks for that." : "",
  ];
  const drop = async (): Promise<void> => {
    leaveBanner();
    if (await edit(() => dropping(planes))) inform(`Dropped ${names}. Undo brings ${them} back.`);
  };
  const keep = (): void => {
    leaveBanner();
    keptPlanes.value = names;
  };
  return (
    <Message kind="warning" text={text.join(" ").trim()}>
      <Button onClick={drop}>Drop the {planes.length === 1 ? "plane" : "planes"}</Button>
      {tab.value !== "setup" && <Button onClick={keep}>Keep {them}</Button>}
    </Message>
  );
}

/** What is amiss with the job's surfaces, on whichever screen it matters. */
export function SurfaceBanners(): JSX.Element | null {
  const { view, scene, block } = jobFile.value;
  if (job.value.photos.length === 0) return null;
  if (surfaces.value.length === 0 && !block && tab.value !== "setup") {
    const open = (): void => {
      tab.value = "setup";
    };
    return (
      <Message kind="info" text="The job has no surface, so its photos give no image.">
        <Button onClick={open}>Open the set-up</Button>
      </Message>
    );
  }
  const planes = surfaces.value.filter(({ kind }) => kind === "plane").map(({ name }) => name);
  const showsPlanes = [...listOf(view), ...listOf(scene)].some((table) =>
    namesIn(table.surfaces ?? planes).some((name) => planes.includes(name)),
  );
  const mayCompete = planes.length > 0 && planes.length < surfaces.value.length;
  return mayCompete && (showsPlanes || tab.value === "setup") ? <CompetingPlanes /> : null;
}
