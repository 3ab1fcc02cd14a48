// What can be done to the chosen track, and the edits that do it.
import { useState } from "preact/hooks";
import { edit } from "../steps";
import { complain } from "../store";
import type { TrackChange, TrackEdit } from "../types";
import type { Playhead } from "./player";
import { holdOf, overlap, spanAt, type TakeTracks, type Track, wholeSpan } from "./tracks";

/** What the field for a name is asking for. */
export type Asking = "name" | "join" | "swap";

export interface Editing {
  asking: Asking;
  ask: (asking: Asking) => void;
  /** The tracks that could be the answer, the likeliest first. */
  offers: () => Track[];
  answer: (name: string) => Promise<boolean>;
  cut: () => void;
  cutOut: () => void;
  unname: () => void;
  remove: () => void;
  discard: (line: number) => void;
}

function framesText({ first, last }: TrackEdit): string {
  if (first === undefined) return last === undefined ? "" : ` up to ${last}`;
  return last === undefined ? ` from ${first} on` : `, ${first}–${last}`;
}

export function editText(change: TrackEdit): string {
  const { edit, track, to } = change;
  const link = edit === "join" ? "to" : edit === "swap" ? "with" : "as";
  return `${edit} ${track}${to ? ` ${link} ${to}` : ""}${framesText(change)}`;
}

function framesApart(one: Track, other: Track): number {
  const toOther = (frame: number): number =>
    Math.abs((holdOf(other, frame)?.frame ?? Infinity) - frame);
  return Math.min(...wholeSpan(one.pieces).map(toOther), Number.MAX_VALUE);
}

export function useEditing(
  take: string,
  { version, tracks }: TakeTracks,
  chosen: Track | undefined,
  playhead: Playhead,
  choose: (track: Track) => void,
): Editing {
  const [asking, ask] = useState<Asking>("name");
  const save = (label: string, change: TrackChange): Promise<boolean> =>
    edit(() => ({ label, tracks: { take, version, ...change } }));
  const send = async (change: Omit<TrackEdit, "track"> & { track?: string }): Promise<boolean> => {
    if (!chosen) return complain("Choose a track first.");
    const whole = { track: chosen.name, ...change };
    // The choice follows the part that is in view.
    choose(chosen);
    const isDone = await save(editText(whole), whole);
    if (isDone) ask("name");
    return isDone;
  };
  const pieceInView = (): [first: number, last: number] | undefined => {
    const piece = chosen && spanAt(chosen.pieces, playhead.frame.value);
    if (!piece) complain("Go to a frame in which the chosen track is seen.");
    return piece && [piece[0], piece[1]];
  };

  const offers = (): Track[] => {
    if (!chosen) return [];
    const others = tracks.filter((track) => track !== chosen);
    if (asking === "swap") return others.filter(({ pieces }) => pieces.length > 0);
    const fitting = others.filter((track) => !overlap(chosen, track));
    return fitting
      .filter((track) => asking === "join" || track.is_named)
      .map((track) => ({ track, apart: framesApart(chosen, track) }))
      .sort((a, b) => a.apart - b.apart)
      .map(({ track }) => track);
  };
  const answer = async (typed: string): Promise<boolean> => {
    const text = typed.trim();
    const other =
      tracks.find(({ name }) => name === text) ??
      tracks.find((track) => track !== chosen && track.name.toLowerCase() === text.toLowerCase());
    const to = other?.name ?? text;
    if (!to || to === chosen?.name) return asking === "name";
    if (asking === "swap") return send({ edit: "swap", to, first: playhead.frame.value });
    const isMissing = other?.pieces.length === 0;
    if (isMissing || (asking === "name" && other?.is_named !== false))
      return send({ edit: "name", to });
    // Of a name and a number, the name is kept.
    const isReversed = chosen?.is_named && other?.is_named === false;
    return send(isReversed ? { edit: "join", track: to, to: chosen.name } : { edit: "join", to });
  };

  return {
    asking,
    ask,
    offers,
    answer,
    cut: () => {
      const first = playhead.frame.value;
      if (chosen && first <= wholeSpan(chosen.pieces)[0]) {
        complain(`${chosen.name} has nothing before this frame. Go to where it goes wrong.`);
      } else send({ edit: "cut", first });
    },
    cutOut: () => {
      const [first, last] = pieceInView() ?? [];
      if (first !== undefined) send({ edit: "cut", first, last });
    },
    unname: () => chosen?.is_named && send({ edit: "unname" }),
    remove: () => send({ edit: "delete" }),
    discard: (line) => save(`remove the edit of line ${line}`, { line }),
  };
}
