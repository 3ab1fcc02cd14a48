// The classes, with their totals on this image. New features go into the one that is pressed.
import { Eye, EyeOff, Pencil, Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { IconButton } from "../parts";
import { Phrases } from "../results/phrases";
import { job } from "../store";
import type { Board } from "./board";
import { ClassDialog, RemovalDialog } from "./class_dialogs";
import { focusStage } from "./focus";
import { hiddenClasses } from "./open_mapping";
import { totalTexts } from "./texts";
import type { FeatureClass } from "./types";

export function Legend({ board }: { board: Board }): JSX.Element {
  const { mapping } = board;
  const { classes, features, has_depth } = mapping.content.value;
  const [asked, setAsked] = useState<{ edited?: FeatureClass; removed?: FeatureClass }>();
  const close = (): void => setAsked(undefined);
  const closeRemoval = (): void => {
    close();
    // The button that the focus returns to may have gone with its class.
    requestAnimationFrame(() => document.activeElement === document.body && focusStage());
  };
  const measurements = features.filter(({ class_name }) => !class_name).length;
  // By place, so that a class keeps the focus when it is renamed.
  const row = (own: FeatureClass | undefined, place: number): JSX.Element => {
    const [name, title] = [own?.name ?? "", own?.name ?? "Measurements"];
    const isHidden = hiddenClasses.value.includes(name);
    return (
      <li key={place} class={isHidden ? "row hidden" : "row"}>
        <Button
          class="entry"
          title={own ? `Draw in ${name}` : "Measure, without a class"}
          aria-pressed={mapping.className.value === name}
          onClick={() => board.drawIn(name)}
        >
          <i class="swatch" style={{ color: mapping.colourOf(name) }} />
          <b class="clipped">{title}</b>
          <small>
            {own ? (
              <Phrases texts={totalTexts(own, job.value.units)} between=" · " />
            ) : (
              measurements || ""
            )}
          </small>
        </Button>
        {own && (
          <IconButton
            icon={Pencil}
            label={`Change ${name}`}
            onClick={() => setAsked({ edited: own })}
          />
        )}
        {own && (
          <IconButton
            icon={Trash2}
            label={`Delete the class ${name}`}
            onClick={() => setAsked({ removed: own })}
          />
        )}
        <IconButton
          icon={isHidden ? EyeOff : Eye}
          label={`${isHidden ? "Show" : "Hide"} ${title}`}
          onClick={() => mapping.show(name, isHidden)}
        />
      </li>
    );
  };
  return (
    <section class="legend" aria-label="Legend" aria-busy={!mapping.isCurrent}>
      <header class="row">
        <h3>Legend</h3>
        <small>{has_depth && classes.some(({ total }) => total) && "totals in projection"}</small>
        <Button onClick={() => setAsked({})}>
          <Plus size={14} /> Add a class
        </Button>
      </header>
      <ul class="entries">{[undefined, ...classes].map(row)}</ul>
      {asked?.removed && (
        <RemovalDialog mapping={mapping} removed={asked.removed} onClose={closeRemoval} />
      )}
      {asked && !asked.removed && (
        <ClassDialog board={board} edited={asked.edited} onClose={close} />
      )}
    </section>
  );
}
