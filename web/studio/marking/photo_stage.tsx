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
import { switchRole } from "../edits";
import { type KeyMap, useKeys, useLoaded } from "../hooks";
import { Dialog, Field, IconButton } from "../parts";
import type { Picture } from "../picture";
import { inConvention, markConvention, pictureFrom, serverConvention } from "../pixels";
import { type Focus, type Lines, Stage, Tools } from "../stage";
import { fit, job, jobFile, surface } from "../store";
import type { Photo } from "../types";
import { Viewport } from "../viewport";
import { markingGestures, meaningOfClick, snapsToTargets } from "./gestures";
import { MarkingOverlay } from "./overlay";
import { corners, finishOutline, finishPolygon, type Tool, tool, whyNot } from "./shapes";
import * as marking from "./state";

const tools: [Tool, string, LucideIcon][] = [
  ["mark", "Mark", Crosshair],
  ["perimeter", "Perimeter", Pentagon],
  ["hole", "Hole", SquareDashed],
  ["mask", "Mask", EyeOff],
  ["outline", "Outline", Cylinder],
];

const outlineSteps = [
  "left end of the lower",
  "right end of the lower",
  "left end of the upper",
  "right end of the upper",
];

function hint(): string {
  if (tool.value === "outline") {
    return `Click where the outline meets the ${outlineSteps[Math.min(corners.value.length, 3)]} level.`;
  }
  if (tool.value !== "mark") {
    return corners.value.length < 3
      ? `Click the corners of the ${tool.value}.`
      : "Enter closes it, Backspace takes a corner back.";
  }
  const point = marking.chosen.value;
  if (!point) return marking.shownPoints.value.length > 0 ? "Every point in sight is marked." : "";
  if (point.mark) return `Drag ${point.id}, or move it with the arrow keys.`;
  return `Click ${point.id} in the photo. N skips it.`;
}

function takeTool(wanted: Tool): void {
  tool.value = wanted;
}

function switchSnapping(): void {
  snapsToTargets.value = !snapsToTargets.value;
}

function drawingKeys(): KeyMap {
  return {
    Enter: finishPolygon,
    Backspace: () => {
      corners.value = corners.value.slice(0, -1);
    },
    Escape: () => {
      if (corners.value.length > 0) corners.value = [];
      else tool.value = "mark";
    },
  };
}

function markKeys(viewport: Viewport): KeyMap {
  const { active, chosen } = marking;
  const nudge = (right: number, down: number) => (event: KeyboardEvent) => {
    const step = event.shiftKey ? 0.1 : 1;
    marking.nudge(right * step, down * step);
  };
  const remove = (): void => active.value && marking.removeMark(active.value.id);
  return {
    n: () => marking.chooseNeighbour(1),
    p: () => marking.chooseNeighbour(-1),
    ArrowLeft: nudge(-1, 0),
    ArrowRight: nudge(1, 0),
    ArrowUp: nudge(0, -1),
    ArrowDown: nudge(0, 1),
    t: switchSnapping,
    Delete: remove,
    Backspace: remove,
    c: () => {
      const point = active.value ?? chosen.value;
      if (point?.position && surface.value) switchRole(point.id, surface.value);
    },
    z: () => {
      const at = chosen.value?.mark ?? chosen.value?.predicted;
      if (at) viewport.zoomTo(at, 3);
    },
    Enter: () => {
      const point = chosen.value;
      if (!point || point.mark) return;
      const at = point.predicted ?? viewport.centre;
      viewport.reveal(at);
      if (viewport.contains(at)) marking.place(point.id, at, true);
    },
  };
}

function useMeshLines(photo: Photo, isWanted: boolean): Lines | undefined {
  const shown = marking.surfaceInPhoto.value;
  const name = isWanted && shown?.has_camera ? shown.name : undefined;
  const load = async (surfaceName: string): Promise<Lines> => {
    const [, pieces] = await getPacked("lines", { photo: photo.name, surface: surfaceName });
    return { pieces, toPicture: (at) => pictureFrom(serverConvention, photo, at) };
  };
  return useLoaded(`${name} ${fit.value?.revision}`, () => (name ? load(name) : undefined), true)
    .value;
}

export function PhotoStage({ photo, picture }: { photo: Photo; picture: Picture }): JSX.Element {
  const viewport = useMemo(() => new Viewport(picture), [picture]);
  const [showsMesh, setShowsMesh] = useState(true);
  const lines = useMeshLines(photo, showsMesh);
  useLayoutEffect(() => {
    viewport.gestures = markingGestures(viewport);
    marking.viewport.value = viewport;
  }, [viewport]);
  useKeys(tool.value === "mark" ? markKeys(viewport) : drawingKeys());

  // The loupe follows the pointer, but stays on a mark while that is being moved.
  const focus: Focus = (pointer) => {
    const point = marking.active.value;
    const meaning =
      pointer && tool.value === "mark" ? meaningOfClick(pointer, viewport.reach) : undefined;
    const isOnMark =
      point?.mark && (!pointer || marking.isMoving.value || marking.isUnderKeys.value);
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
      lines={lines}
      focus={focus}
      overlay={<MarkingOverlay frame={photo} />}
    >
      <Tools tools={tools} chosen={tool.value} hint={hint()} whyNot={whyNot} onChoose={takeTool}>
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
        {marking.surfaceInPhoto.value?.has_camera && (
          <IconButton
            icon={Box}
            label="Show the mesh"
            pressed={showsMesh}
            onClick={() => setShowsMesh(!showsMesh)}
          />
        )}
      </Tools>
      {tool.value === "outline" && corners.value.length === 4 && <OutlineDialog />}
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
