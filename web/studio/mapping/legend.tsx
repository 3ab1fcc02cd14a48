// The classes, with their totals on this image. New features go into the one that is pressed.
import { Eye, EyeOff, Pencil, Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, Select } from "../../shared/parts";
import { counted } from "../format";
import { Dialog, Field, IconButton } from "../parts";
import { job } from "../store";
import type { Board } from "./board";
import { focusStage } from "./focus";
import { hiddenClasses, type OpenMapping } from "./open_mapping";
import { totalText } from "./texts";
import type { FeatureClass } from "./types";

const comparable = (name: string): string => name.trim().normalize().toLowerCase();

/** Without `edited` it adds one. */
function ClassDialog(props: {
  board: Board;
  edited?: FeatureClass;
  onClose: () => void;
}): JSX.Element {
  const { board, edited } = props;
  const { mapping } = board;
  const { classes, palette } = mapping.content.value;
  const unused = palette.find((own) => classes.every(({ colour }) => colour !== own));
  const [colour, setColour] = useState(edited?.colour ?? unused ?? palette[0] ?? "#d62728");
  const judge = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const name = comparable(currentTarget.value);
    const isTaken = classes.some(
      (own) => own.name !== edited?.name && comparable(own.name) === name,
    );
    currentTarget.setCustomValidity(
      isTaken ? "This name is taken." : name ? "" : "Give it a name.",
    );
  };
  const submit = async (form: FormData): Promise<boolean> => {
    const name = `${form.get("name")}`.trim().normalize();
    if (edited) {
      const [class_name, isDrawnIn] = [edited.name, mapping.className.value === edited.name];
      mapping.save(`change the class ${class_name}`, {
        action: "change_class",
        class_name,
        name,
        colour,
      });
      if (isDrawnIn) mapping.drawIn(name);
    } else {
      mapping.save(`add the class ${name}`, { action: "add_class", name, colour });
      board.drawIn(name);
    }
    return true;
  };
  return (
    <Dialog
      title={edited ? "Change the class" : "Add a class"}
      action={edited ? "Change" : "Add"}
      onSubmit={submit}
      onClose={props.onClose}
    >
      <Field label="Name">
        <input
          name="name"
          required
          autocomplete="off"
          placeholder="Cracks, salts, lost render…"
          defaultValue={edited?.name}
          onInput={judge}
        />
      </Field>
      <fieldset>
        <legend>Colour</legend>
        <div class="palette row">
          {palette.map((own) => (
            <input
              key={own}
              type="radio"
              name="colour"
              aria-label={own}
              style={{ color: own }}
              checked={own === colour}
              onChange={() => setColour(own)}
            />
          ))}
          <input
            type="color"
            aria-label="Any colour"
            title="Any colour"
            value={colour}
            onInput={({ currentTarget }) => setColour(currentTarget.value)}
          />
        </div>
      </fieldset>
    </Dialog>
  );
}

function RemovalDialog(props: {
  mapping: OpenMapping;
  removed: FeatureClass;
  onClose: () => void;
}): JSX.Element {
  const { mapping, removed } = props;
  const { classes, features } = mapping.content.value;
  const here = features.filter(({ class_name }) => class_name === removed.name).length;
  const count = Math.max(here, removed.count);
  const heirs = ["", ...classes.map(({ name }) => name).filter((name) => name !== removed.name)];
  const [heir, setHeir] = useState(-1);
  const submit = async (): Promise<boolean> => {
    const change = { action: "remove_class", class_name: removed.name, to: heirs[heir] } as const;
    mapping.save(`delete the class ${removed.name}`, change);
    return true;
  };
  return (
    <Dialog
      title={`Delete the class ${removed.name}`}
      action="Delete"
      onSubmit={submit}
      onClose={props.onClose}
    >
      <p>
        It has {counted(count, "feature")}
        {count > here && `, ${count - here} of them on other images`}.
      </p>
      {count > 0 && (
        <Field label="Its features">
          <Select
            value={heir}
            options={[
              [-1, "Delete them too"],
              ...heirs.map((name, i): [number, string] => [
                i,
                name ? `Move them to ${name}` : "Keep them as measurements",
              ]),
            ]}
            onChoose={setHeir}
          />
        </Field>
      )}
    </Dialog>
  );
}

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
          <small>{own ? totalText(own, features, job.value.units) : measurements || ""}</small>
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
