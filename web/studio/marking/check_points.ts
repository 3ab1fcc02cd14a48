// Which marks to keep out of the fit, so that they measure its error.
import type { Vec2 } from "../types";
import { distance } from "../vectors";

type Marked = { id: string; at: Vec2 };

const fewestControl = 5; // One more than fits exactly.

/** Those on the convex hull, by Andrew's monotone chain. */
function rimOf(marks: Marked[]): Set<Marked> {
  const sorted = marks.toSorted((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1]);
  const chain = (inOrder: Marked[]): Marked[] => {
    const kept: Marked[] = [];
    const turnsBack = ([x, y]: Vec2): boolean => {
      const [a, b] = [kept.at(-2)?.at, kept.at(-1)?.at];
      return !!a && !!b && (b[0] - a[0]) * (y - a[1]) < (b[1] - a[1]) * (x - a[0]);
    };
    for (const mark of inOrder) {
      while (turnsBack(mark.at)) kept.pop();
      kept.push(mark);
    }
    return kept;
  };
  return new Set([...chain(sorted), ...chain(sorted.toReversed())]);
}

export function checkPointsAmong(marks: number): number {
  return Math.max(0, Math.min(Math.round(marks / 4), marks - fewestControl));
}

/** A quarter of the marks, far apart. Those on the rim hold the fit, so inner ones come first. */
export function suggestCheckPoints(marks: Marked[]): string[] {
  const rim = rimOf(marks);
  let free = marks.map((mark) => ({ ...mark, isInner: !rim.has(mark), room: Infinity }));
  const picked: string[] = [];
  while (picked.length < checkPointsAmong(marks.length)) {
    const next = free.reduce((best, mark) =>
      (mark.isInner === best.isInner ? mark.room > best.room : mark.isInner) ? mark : best,
    );
    picked.push(next.id);
    free = free.filter((mark) => mark !== next);
    for (const mark of free) mark.room = Math.min(mark.room, distance(mark.at, next.at));
  }
  return picked;
}
