// The line under the photo that says what a click would do.
import { isAway } from "./attention";
import { shownPoints } from "./points";
import { corners, tool } from "./shapes";
import { chosen, nudged } from "./state";
import { canTape, isBlock, type TapeKind } from "./tape";
import { ends, tapeTool } from "./tape_drawing";
import { isDangling } from "./tape_edits";

const outlineSteps = [
  "left end of the lower",
  "right end of the lower",
  "left end of the upper",
  "right end of the upper",
];

function tapeHint(kind: TapeKind): string {
  const count = ends.value.length;
  if (count === 1) return "Click the other end. Esc cancels.";
  if (kind === "distance") return "Click one end of a length that you taped, or a mark there.";
  if (count > 1) return "Click along the line to add marks to it, or elsewhere to start the next.";
  return `Click one end of an edge that is ${kind === "vertical" ? "plumb" : "level"} on the wall.`;
}

function markHint(): string {
  const point = chosen.value;
  if (!point && canTape.value) return "Draw lines with 6 and 7, and give taped distances with 8.";
  if (!point) return shownPoints.value.length > 0 ? "Every point in sight is marked." : "";
  const { id } = point;
  if (point.mark) return `Drag ${id}, or move it with the arrow keys. Enter goes on.`;
  if (isDangling(id)) return `Click ${id} in the photo. Delete removes it for good.`;
  if (point.ray) return `Click ${id}, which lies along the dotted line. N skips it.`;
  if (canTape.value && !isBlock.value)
    return `Click ${id} in the photo, or draw lines with 6 and 7.`;
  return `Click ${id} in the photo. N skips it.`;
}

function nudgeHint(): string {
  const point = nudged.value;
  return point && point !== chosen.value ? ` The arrow keys move ${point.id}.` : "";
}

function toolHint(): string {
  const count = corners.value.length;
  if (tool.value === "mark") return markHint() + nudgeHint();
  if (tapeTool.value) return tapeHint(tapeTool.value);
  if (tool.value === "outline") {
    return `Click where the outline meets the ${outlineSteps[Math.min(count, 3)]} level.`;
  }
  return count < 3
    ? `Click the corners of the ${tool.value}.`
    : "Enter closes it, Backspace takes a corner back.";
}

export function hint(): string {
  const text = toolHint();
  return isAway.value && text.startsWith("Click")
    ? "Click the photo once, to give it the focus."
    : text;
}
