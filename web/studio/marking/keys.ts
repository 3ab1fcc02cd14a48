// The keys of the photo, by the tool in hand. They can do all that the pointer can.
import { type KeyHelp, type KeyMap, useKeys } from "../hooks";
import { fit, inform } from "../store";
import type { Vec2 } from "../types";
import type { Viewport } from "../viewport";
import { afterSnapping, drawAt, onTarget } from "./gestures";
import { corners, finishPolygon, tool } from "./shapes";
import { snapsToTargets } from "./snapping";
import * as marking from "./state";
import { dropEnds, ends, tapeTool } from "./tape_drawing";
import { isDangling, removePoint } from "./tape_edits";

const help: KeyHelp[] = [
  ["N P", "Next or previous point"],
  ["← ↑ → ↓", "Move the mark between the arrows, or else the cursor; with Shift, a tenth as far"],
  ["Enter", "Mark the point at the cursor or where it is predicted; once marked, go on"],
  ["Space", "Click at the cursor"],
  ["C", "Switch the point between control and check"],
  ["Delete", "Remove the point's mark"],
  ["T", "Snap to the centres of chequers, discs and crosses"],
  ["Z", "Zoom to the point or the cursor"],
  ["Enter Backspace Esc", "While drawing: finish, take back a corner, cancel"],
];

const directions: Record<string, Vec2> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function arrowKeys(move: (right: number, down: number) => void): KeyMap {
  const keys: KeyMap = {};
  for (const [name, [right, down]] of Object.entries(directions)) {
    keys[name] = ({ shiftKey }) =>
      move(...((shiftKey ? [right / 10, down / 10] : [right, down]) as Vec2));
    keys[`Ctrl+${name}`] = () => move(10 * right, 10 * down);
  }
  return keys;
}

// A key that is held down must not run through the list.
const once = (action: () => void) => (event: KeyboardEvent) => !event.repeat && action();

function cursorOf(viewport: Viewport): Vec2 {
  const point = tool.value === "mark" ? marking.chosen.value : undefined;
  return viewport.aim.value ?? point?.mark ?? point?.predicted ?? viewport.centre;
}

function moveCursor(viewport: Viewport, right: number, down: number): void {
  const [x, y] = cursorOf(viewport);
  viewport.aimAt([x + right * viewport.reach, y + down * viewport.reach]);
}

export function switchSnapping(): void {
  snapsToTargets.value = !snapsToTargets.value;
}

export function beginTie(): void {
  tool.value = "mark";
  marking.startTie();
  marking.focusPhoto();
}

function removeChosen(): void {
  const point = marking.chosen.value;
  if (point?.mark) marking.removeMark(point.id);
  else if (point && isDangling(point.id)) removePoint(point.id);
}

function markKeys(viewport: Viewport): KeyMap {
  const { chosen } = marking;
  const mark = once(() => {
    const [point, at] = [chosen.value, cursorOf(viewport)];
    marking.leaveClicked();
    if (!point || point.mark) return marking.goOn();
    // The middle of the view is only where the cursor starts, and nobody's choice.
    if (!viewport.aim.value && !point.predicted) {
      viewport.aimAt(at);
      return inform(`Move the cursor to ${point.id} with the arrow keys, and press Enter again.`);
    }
    viewport.reveal(at);
    if (viewport.contains(at)) onTarget(at, viewport, (own) => marking.place(point.id, own, true));
  });
  return {
    ...arrowKeys((right, down) =>
      marking.nudged.value ? marking.nudge(right, down) : moveCursor(viewport, right, down),
    ),
    n: () => marking.chooseNeighbour(1),
    p: () => marking.chooseNeighbour(-1),
    Enter: mark,
    " ": mark,
    Delete: once(removeChosen),
    Backspace: once(removeChosen),
    c: once(() => chosen.value && marking.switchRoleOf(chosen.value)),
    Escape: () => {
      marking.leaveClicked();
      viewport.aimAt(undefined);
    },
  };
}

function drawingKeys(viewport: Viewport): KeyMap {
  const aimAtNeighbour = (step: 1 | -1) => () => {
    marking.chooseNeighbour(step);
    const point = marking.chosen.value;
    viewport.aimAt(point?.mark ?? point?.predicted ?? viewport.aim.value);
  };
  const click = (): void => {
    const at = cursorOf(viewport);
    viewport.aimAt(at);
    drawAt(at, viewport);
  };
  return {
    ...arrowKeys((right, down) => moveCursor(viewport, right, down)),
    n: aimAtNeighbour(1),
    p: aimAtNeighbour(-1),
    " ": once(click),
    Enter: once(() => {
      const isWhole = tapeTool.value ? ends.value.length >= 2 : corners.value.length >= 3;
      if (!isWhole || tool.value === "outline") viewport.aim.value && click();
      else if (tapeTool.value) dropEnds();
      else finishPolygon();
    }),
    Backspace: () => {
      corners.value = corners.value.slice(0, -1);
      dropEnds();
    },
    Escape: () => {
      if (corners.value.length + ends.value.length === 0) tool.value = "mark";
      corners.value = [];
      dropEnds();
    },
  };
}

export function useMarkingKeys(viewport: Viewport): void {
  // A key that follows another before the page is drawn again must meet the tool that it took.
  const names = Object.keys({ ...markKeys(viewport), ...drawingKeys(viewport) });
  const byTool = (name: string) => (event: KeyboardEvent) =>
    afterSnapping(() => (tool.value === "mark" ? markKeys : drawingKeys)(viewport)[name]?.(event));
  const isBlock = fit.value?.block !== undefined;
  useKeys(
    {
      ...Object.fromEntries(names.map((name) => [name, byTool(name)])),
      ...(isBlock && { i: beginTie }),
      t: switchSnapping,
      z: () => viewport.zoomTo(cursorOf(viewport), 3),
    },
    isBlock ? [...help, ["I", "Start a new tie"]] : help,
  );
}
