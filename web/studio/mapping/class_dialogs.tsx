// Adding, changing and deleting a class.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Select } from "../../shared/parts";
import { counted } from "../format";
import { Dialog, Field } from "../parts";
import type { Board } from "./board";
import type { OpenMapping } from "./open_mapping";
import type { FeatureClass } from "./types";

const comparable = (name: string): string => name.trim().normalize().toLowerCase();

/** Without `edited` it adds one. */
export function ClassDialog(props: {
  board: Board;
  edited?: FeatureClass;
  onClose: () => void;
}): JSX.Element {
  const { board, edited } = props;
  const { mapping } = board;
  const { classes, palette } = mapping.content.value;
  const unused = palette.find((own) => classes.every(({ colour }) => colour !== own));
  const [colour, setColour] = useState(edited?.colour ?? unused ?? palette[0] ?? "#d62728");
  const [place, setPlace] = useState(classes.findIndex(({ name }) => name === edited?.name));
  const others = classes.filter(({ name }) => name !== edited?.name);
  const places = ["First", ...others.map(({ name }) => `After ${name}`)];
  const judge = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const name = comparable(currentTarget.value);
    const isTaken = others.some((own) => comparable(own.name) === name);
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
        place,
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
      {edited && others.length > 0 && (
        <Field label="Place in the legend">
          <Select value={place} options={[...places.entries()]} onChoose={setPlace} />
        </Field>
      )}
    </Dialog>
  );
}

export function RemovalDialog(props: {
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
