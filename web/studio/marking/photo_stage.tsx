// The photo, with its tools and keys.
import {
  Box,
  Crosshair,
  Cylinder,
  EyeOff,
  type LucideIcon,
  Magnet,
  Pentagon,
  SquareDashed,
} from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { getPacked } from "../api";
import { useLoaded } from "../hooks";
import { Dialog, Field, IconButton } from "../parts";
import type { Picture } from "../picture";
import { inConvention, markConvention, pictureFrom, serverConvention } from "../pixels";
import { type Focus, type Lines, Stage, Tools } from "../stage";
import { fit, job, jobFile, surface } from "../store";
import type { Photo } from "../types";
import { Viewport } from "../viewport";
import { markingGestures, meaningOfClick } from "./gestures";
import { hint } from "./hints";
import { switchSnapping, useMarkingKeys } from "./keys";
import { MarkingOverlay } from "./overlay";
import { surfaceInPhoto } from "./points";
import { corners, finishOutline, type Tool, tool, whyNot } from "./shapes";
import { snapsToTargets } from "./snapping";
import * as marking from "./state";
import { canTape } from "./tape";
import { isTapeAsking, TapeDialogs } from "./tape_dialogs";
import { tapeTools } from "./tape_guide";

const tools: [Tool, string, LucideIcon][] = [
  ["mark", "Mark", Crosshair],
  ["perimeter", "Perimeter", Pentagon],
  ["hole", "Hole", SquareDashed],
  ["mask", "Mask", EyeOff],
  ["outline", "Outline", Cylinder],
];

function takeTool(wanted: Tool): void {
  tool.value = wanted;
  marking.focusPhoto();
}

// Each photo has a stage of its own, and the focus goes on from one to the next.
let hadFocus = false;

function useOpenViewport(picture: Picture): Viewport {
  const viewport = useMemo(() => new Viewport(picture), [picture]);
  useLayoutEffect(() => {
    viewport.gestures = markingGestures(viewport);
    marking.viewport.value = viewport;
    if (hadFocus && document.activeElement === document.body) viewport.focus();
    return () => {
      hadFocus = document.activeElement?.closest(".stage") != null;
    };
  }, [viewport]);
  return viewport;
}

function useMeshLines(photo: Photo, isWanted: boolean): Lines | undefined {
  const shown = surfaceInPhoto.value;
  const name = isWanted && shown?.has_camera ? shown.name : undefined;
  const load = async (surfaceName: string): Promise<Lines> => {
    const [, pieces] = await getPacked("lines", { photo: photo.name, surface: surfaceName });
    return { pieces, toPicture: (at) => pictureFrom(serverConvention, photo, at) };
  };
  return useLoaded(`${name} ${fit.value?.revision}`, () => (name ? load(name) : undefined), true)
    .value;
}

export function PhotoStage({ photo, picture }: { photo: Photo; picture: Picture }): JSX.Element {
  const viewport = useOpenViewport(picture);
  const [showsMesh, setShowsMesh] = useState(true);
  const lines = useMeshLines(photo, showsMesh);
  useMarkingKeys(viewport);
  const asksOutline = tool.value === "outline" && corners.value.length === 4;
  const isAsking = asksOutline || isTapeAsking.value;
  // These dialogs are steps of a drawing, which goes on after them.
  useLayoutEffect(() => (isAsking ? marking.focusPhoto : undefined), [isAsking]);

  // The loupe follows the pointer, but stays on a mark while that is being moved.
  const focus: Focus = (pointer) => {
    const point = marking.nudged.value;
    const meaning =
      pointer && tool.value === "mark" ? meaningOfClick(pointer, viewport.reach) : undefined;
    const isOnMark =
      point?.mark &&
      !viewport.aim.value &&
      (!pointer || marking.isMoving.value || marking.isUnderKeys.value);
    const at = isOnMark ? point.mark : pointer;
    if (!at) return undefined;
    const [x, y] = inConvention(markConvention(job.value, jobFile.value), photo, at);
    return {
      at,
      caption: `${(isOnMark ? point.id : meaning?.id) ?? ""}  ${x.toFixed(1)}, ${y.toFixed(1)}`,
    };
  };

  return (
    <Stage
      viewport={viewport}
      label={`Photo ${photo.name}`}
      lines={lines}
      focus={focus}
      overlay={<MarkingOverlay frame={photo} />}
    >
      <Tools
        tools={canTape.value ? [...tools, ...tapeTools] : tools}
        chosen={tool.value}
        hint={hint()}
        whyNot={whyNot}
        onChoose={takeTool}
      >
        <hr />
        <IconButton
          icon={Magnet}
          label="Snap to the centres of targets"
          hint="T"
          pressed={snapsToTargets.value}
          onClick={switchSnapping}
        >
          <span>Snap</span>
        </IconButton>
        {surfaceInPhoto.value?.has_camera && (
          <IconButton
            icon={Box}
            label="Show the mesh"
            pressed={showsMesh}
            onClick={() => setShowsMesh(!showsMesh)}
          />
        )}
      </Tools>
      {asksOutline && <OutlineDialog />}
      <TapeDialogs />
    </Stage>
  );
}

function OutlineDialog(): JSX.Element {
  const [low, high] = surface.value?.table.heights ?? [];
  const submit = (form: FormData): Promise<boolean> =>
    finishOutline([Number(form.get("low")), Number(form.get("high"))], Number(form.get("angle")));
  return (
    <Dialog
      title="Outline"
      action="Orient the photo"
      onSubmit={submit}
      onClose={() => takeTool("mark")}
    >
      <Field label={`Height of the lower level (${job.value.units})`}>
        <input name="low" type="number" step="any" defaultValue={low} required />
      </Field>
      <Field label={`Height of the upper level (${job.value.units})`}>
        <input name="high" type="number" step="any" defaultValue={high} required />
      </Field>
      <Field label="The camera's angle about the axis (degrees, anticlockwise from +X)">
        <input name="angle" type="number" step="any" required />
      </Field>
    </Dialog>
  );
}
