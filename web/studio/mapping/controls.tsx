// The tools of a board, and the keys that do all that the mouse does.
import {
  LandPlot,
  type LucideIcon,
  MapPin,
  MousePointer2,
  Ruler,
  Spline,
  SquareSquare,
} from "lucide-preact";
import type { JSX } from "preact";
import { type KeyHelp, useKeys } from "../hooks";
import { Tools } from "../stage";
import type { Vec2 } from "../types";
import { distance } from "../vectors";
import { type Board, type Tool, tool } from "./board";
import { focusName, focusStage } from "./focus";
import { boxOf, cornersOf, middleOf } from "./rings";

const tools: [Tool, string, LucideIcon, string][] = [
  ["distance", "Distance", Ruler, "Click its two ends."],
  ["area", "Area", LandPlot, "Click its corners. Enter closes it."],
  ["pin", "Pin", MapPin, "Click a point."],
  ["line", "Line", Spline, "Click along it. Enter ends it."],
  ["hole", "Hole", SquareSquare, "Click its corners, inside an area. Enter closes it."],
  ["select", "Select", MousePointer2, "Click a feature, or press N."],
];

const drawingKeys: KeyHelp[] = [
  ["← ↑ → ↓", "Move the cursor, or what is selected; with Shift, finely"],
  ["Space", "Click at the cursor"],
  ["Enter Backspace Esc", "While drawing: finish, take back a corner, cancel"],
  ["C", "Draw in the next class"],
  ["N P", "Select the next or previous feature"],
  ["[ ]", "Select its previous or next corner"],
  ["I Delete", "Insert a corner; delete the corner or the feature"],
  ["Enter Z", "Name the feature, or zoom to it"],
];

function hintOf(board: Board): string | undefined {
  const hint = tools.find(([name]) => name === tool.value)?.[3] ?? "";
  const chosen = board.mapping.chosen.value;
  if (tool.value === "select" && chosen) {
    if (board.corner.value) return "Drag the corner, or use the arrows. Delete removes it.";
    return chosen.shape === "pin" ? "Drag it, or use the arrows." : "Drag it or its corners. A dot adds a corner.";
  }
  return board.viewport.aim.value ? `${hint} Space clicks.` : hint;
}

/** From before the first, or after the last, if there is none at present. */
function following<Entry>(entries: Entry[], present: number, step: number): Entry | undefined {
  return entries.at((present < 0 ? Math.min(step, 0) : present + step) % entries.length);
}

function moveCursor({ viewport }: Board, [right, down]: Vec2): void {
  const [x, y] = viewport.pointed ?? viewport.centre;
  viewport.aimAt([x + right, y + down]);
}

function useBoardKeys(board: Board): void {
  const { viewport, mapping, draft } = board;
  const leaveLoupeToCorner = (): void => {
    viewport.aimAt(undefined).pointer.value = undefined;
  };
  const arrow = (right: number, down: number) => (event: KeyboardEvent) => {
    const step = viewport.reach * (event.shiftKey ? 0.1 : 1);
    const by: Vec2 = [right * step, down * step];
    focusStage();
    if (tool.value !== "select" || !board.chosen.value) return moveCursor(board, by);
    leaveLoupeToCorner();
    board.nudge(by);
  };
  const toFeature = (step: number) => () => {
    const all = mapping.visible.value;
    const present = all.findIndex((feature) => feature === mapping.chosen.value);
    board.goTo(following(all, present, step));
    focusStage();
  };
  const toCorner = (step: number) => () => {
    const chosen = board.chosen.value;
    if (!chosen || chosen.shape === "pin" || draft.value.length > 0) return;
    board.take("select");
    const all = cornersOf(chosen.rings);
    const present = all.findIndex(({ at }) => at === board.corner.value?.at);
    const corner = following(all, present, step);
    board.chooseCorner(corner);
    leaveLoupeToCorner();
    if (corner) viewport.reveal(corner.at);
  };
  const takeBack = (): void => {
    draft.value = draft.value.slice(0, -1);
  };
  useKeys({
    ArrowLeft: arrow(-1, 0),
    ArrowRight: arrow(1, 0),
    ArrowUp: arrow(0, -1),
    ArrowDown: arrow(0, 1),
    " ": ({ repeat }) => {
      if (repeat) return;
      if (viewport.pointed) board.click(viewport.pointed);
      else moveCursor(board, [0, 0]);
    },
    Enter: ({ repeat }) => repeat || (draft.value.length > 0 ? board.finish() : focusName()),
    // One Backspace too many must not delete the feature that was drawn before.
    Backspace: () => (tool.value === "select" ? board.remove() : takeBack()),
    Delete: () => (draft.value.length > 0 ? takeBack() : board.remove()),
    Escape() {
      if (draft.value.length > 0) draft.value = [];
      else if (tool.value !== "select") board.take("select");
      else if (board.corner.value) board.chooseCorner(undefined);
      else mapping.choose(undefined);
    },
    n: toFeature(1),
    p: toFeature(-1),
    "]": toCorner(1),
    "[": toCorner(-1),
    i: () => board.addCorner(),
    c() {
      const names = ["", ...mapping.content.value.classes.map(({ name }) => name)];
      board.drawIn(following(names, names.indexOf(mapping.className.value), 1) ?? "");
    },
    z() {
      const [chosen, placement] = [board.chosen.value, viewport.placement.value];
      if (!chosen || !placement) return;
      const fitting = (0.7 * Math.min(...placement.size)) / distance(...boxOf(chosen.rings));
      viewport.zoomTo(board.corner.value?.at ?? middleOf(chosen), Math.min(4, fitting));
    },
  }, drawingKeys);
}

export function BoardControls({ board }: { board: Board }): JSX.Element {
  useBoardKeys(board);
  const { class_name } = board.drawn;
  return (
      <Tools tools={tools} chosen={tool.value} hint={hintOf(board)} onChoose={(name) => board.take(name)}>
        {!["select", "hole"].includes(tool.value) && (
          <output class="drawn-class row" aria-label="Drawing in">
            <i class="swatch" style={{ color: board.mapping.colourOf(class_name) }} />
            <b class="clipped">{class_name || "Measurement"}</b>
          </output>
        )}
      </Tools>
  );
}
