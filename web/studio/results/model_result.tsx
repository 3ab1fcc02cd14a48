// A textured model, to be turned and to have its coordinates read.
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import {
  Box3,
  BufferGeometry,
  DirectionalLight,
  Group,
  HemisphereLight,
  Line,
  LineBasicMaterial,
  Points,
  PointsMaterial,
  type Vector3,
} from "three";
import { lengthText } from "../format";
import { useLoaded } from "../hooks";
import { Coordinates, Figure } from "../parts";
import { job } from "../store";
import type { Vec3 } from "../types";
import { minus, norm, plus } from "../vectors";
import { frontOf, type Model } from "./model";
import type { Space } from "./space";
import { SpaceStage } from "./space_stage";

function furnish(
  space: Space,
  { object, offset }: Model,
  onPicked: (positions: Vec3[]) => void,
): void {
  const sky = new HemisphereLight(0xffffff, 0x505560, 1.8);
  const sun = new DirectionalLight(0xffffff, 1.2);
  sky.position.set(...job.value.up);
  sun.position.set(...plus([0.5, -0.7, 0], job.value.up));
  const pins = new Group();
  space.scene.add(object, sky, sun, pins);
  space.show(new Box3().setFromObject(object), frontOf(object));

  let picked: Vector3[] = [];
  const onTop = { color: 0xffd23f, depthTest: false, transparent: true };
  space.onPick = (ray) => {
    const [hit] = ray.intersectObject(object);
    picked = hit ? [...(picked.length === 1 ? picked : []), hit.point] : [];
    const geometry = new BufferGeometry().setFromPoints(picked);
    pins
      .clear()
      .add(
        new Points(geometry, new PointsMaterial({ ...onTop, size: 9, sizeAttenuation: false })),
        new Line(geometry, new LineBasicMaterial(onTop)),
      );
    space.redraw();
    onPicked(picked.map((point) => plus(offset, point.toArray())));
  };
}

export function ModelResult({
  load,
  summary,
}: {
  load: () => Promise<Model>;
  summary: ComponentChildren;
}): JSX.Element {
  const { value: model, error } = useLoaded("", load);
  const [picked, setPicked] = useState<Vec3[]>([]);
  const fill = useMemo(
    () => model && ((space: Space) => furnish(space, model, setPicked)),
    [model],
  );
  const { units, up } = job.value;
  const [from, to] = picked;
  return (
    <>
      <SpaceStage up={up} fill={fill} error={error}>
        <p class="hint">Drag to turn, right-drag to move, scroll to zoom.</p>
      </SpaceStage>
      <aside class="panel scrolls">
        {summary}
        <section>
          <h3>Measurements</h3>
          {!to && <p class="faint">Click the model for coordinates, and again for a distance.</p>}
          <ol class="rows measures">
            {picked.map((position, i) => (
              <li key={i} class="row point">
                <span class="number">{i + 1}</span>
                <Coordinates position={position} units={units} />
              </li>
            ))}
          </ol>
          {from && to && (
            <dl class="figures stack">
              <Figure label="Distance" value={lengthText(norm(minus(to, from)), units)} />
            </dl>
          )}
        </section>
      </aside>
    </>
  );
}
