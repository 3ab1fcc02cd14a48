// Choosing the points of a surface: by the planes that they lie on, on a map, or by name.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { choosePoints } from "../groups";
import type { Surface } from "../job_file";
import { PointMap } from "../marking/point_map";
import { Dialog, SearchField, Tick } from "../parts";
import { complain, job, planes } from "../store";

const mostListed = 200;

export function PointPicker({
  ids,
  onChange,
}: {
  ids: Set<string>;
  onChange: (ids: Set<string>) => void;
}): JSX.Element {
  const { points } = job.value;
  const [search, setSearch] = useState("");
  const found = points.filter(({ id }) => id.toLowerCase().includes(search.toLowerCase()));
  const toggle = (id: string): void =>
    onChange(new Set(ids.has(id) ? [...ids].filter((other) => other !== id) : [...ids, id]));
  return (
    <fieldset class="picker stack" aria-label="Points">
      <div class="line row">
        <span>
          {ids.size} of {points.length} points
        </span>
        <Button onClick={() => onChange(new Set(points.map(({ id }) => id)))}>All</Button>
        <Button onClick={() => onChange(new Set())}>None</Button>
      </div>
      <div class="ticks">
        {planes.value.map((plane, i) => (
          <Button
            key={i}
            title="The points that lie on this plane"
            aria-pressed={plane.ids.length === ids.size && plane.ids.every((id) => ids.has(id))}
            onClick={() => onChange(new Set(plane.ids))}
          >
            {plane.name} <small>{plane.ids.length}</small>
          </Button>
        ))}
      </div>
      <PointMap
        points={points}
        classOf={({ id }) => (ids.has(id) ? "control marked" : "other")}
        onPick={toggle}
      />
      <details class="more-settings">
        <summary>By name</summary>
        <div>
          <SearchField label="Search the points" onSearch={setSearch} />
          <div class="ticks">
            {found.slice(0, mostListed).map(({ id }) => (
              <Tick key={id} label={id} checked={ids.has(id)} onChange={() => toggle(id)} />
            ))}
            {found.length > mostListed && (
              <small>Search to see the other {found.length - mostListed}.</small>
            )}
          </div>
        </div>
      </details>
    </fieldset>
  );
}

export function PointsDialog(props: {
  surface: Surface;
  ids: string[];
  onClose: () => void;
}): JSX.Element {
  const [ids, setIds] = useState(new Set(props.ids));
  const submit = async (): Promise<boolean> =>
    ids.size > 0 ? choosePoints(props.surface, ids) : complain("Choose some points.");
  return (
    <Dialog
      title={`Points of ${props.surface.name}`}
      action="Save"
      onSubmit={submit}
      onClose={props.onClose}
    >
      <PointPicker ids={ids} onChange={setIds} />
    </Dialog>
  );
}
