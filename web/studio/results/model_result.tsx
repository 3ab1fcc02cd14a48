// A textured model, to be turned and measured.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import {
  Box3,
  BufferGeometry,
  DirectionalLight,
  Group,
  HemisphereLight,
  LineBasicMaterial,
  LineSegments,
  Points,
  PointsMaterial,
  Vector3,
} from "three";
import { Button } from "../../shared/parts";
import { type KeyHelp, useKeys, useLoaded } from "../hooks";
import { FeatureList } from "../mapping/feature_list";
import { focusStage } from "../mapping/focus";
import { OpenMapping } from "../mapping/open_mapping";
import { titleOf } from "../mapping/texts";
import { Coordinates } from "../parts";
import { Cross } from "../stage";
import { job } from "../store";
import type { Vec3 } from "../types";
import { minus, pairs, plus } from "../vectors";
import { frontOf, type Model } from "./model";
import type { Space } from "./space";
import { SpaceStage } from "./space_stage";

const modelKeys: KeyHelp[] = [
  ["← ↑ → ↓", "Turn the model"],
  ["+ - W A S D", "Zoom and pan; with Shift, finely"],
  ["Space", "Click the model in the middle of the view"],
  ["Enter Esc", "Keep the point that was clicked, or drop it"],
  ["Delete", "Delete the selected measurement"],
];

function furnish(space: Space, { object }: Model): void {
  const sky = new HemisphereLight(0xffffff, 0x505560, 1.8);
  const sun = new DirectionalLight(0xffffff, 1.2);
  sky.position.set(...job.value.up);
  sun.position.set(...plus([0.5, -0.7, 0], job.value.up));
  space.scene.add(object, sky, sun);
  space.show(new Box3().setFromObject(object), frontOf(object));
}

/** Over the model, even where that hides them. Returns the function that takes them away. */
function drawLines(space: Space, lines: Vector3[][], color: string): () => void {
  const onTop = { color, depthTest: false, transparent: true };
  const geometryOf = (points: Vector3[]) => new BufferGeometry().setFromPoints(points);
  const parts = [
    new Points(geometryOf(lines.flat()), new PointsMaterial({ ...onTop, size: 9, sizeAttenuation: false })),
    new LineSegments(geometryOf(lines.flatMap(pairs).flat()), new LineBasicMaterial(onTop)),
  ];
  const group = new Group().add(...parts);
  space.scene.add(group);
  space.redraw();
  return () => {
    group.removeFromParent();
    for (const { geometry, material } of parts) {
      geometry.dispose();
      material.dispose();
    }
  };
}

function useTurningKeys(space: Space | undefined): void {
  const controls = space?.controls;
  const key = (move: (step: number) => void) => (event: KeyboardEvent) => {
    focusStage();
    move(event.shiftKey ? 0.1 : 1);
  };
  useKeys({
    ArrowLeft: key((step) => controls?.rotateLeft(-0.1 * step)),
    ArrowRight: key((step) => controls?.rotateLeft(0.1 * step)),
    ArrowUp: key((step) => controls?.rotateUp(-0.1 * step)),
    ArrowDown: key((step) => controls?.rotateUp(0.1 * step)),
    a: key((step) => controls?.pan(20 * step, 0)),
    d: key((step) => controls?.pan(-20 * step, 0)),
    w: key((step) => controls?.pan(0, 20 * step)),
    s: key((step) => controls?.pan(0, -20 * step)),
    "+": key(() => controls?.dollyIn(0.8)),
    "=": key(() => controls?.dollyIn(0.8)),
    "-": key(() => controls?.dollyOut(0.8)),
    " ": key(() => space?.pick(0, 0)),
  });
}

export function ModelResult(props: { load: () => Promise<Model>; summary: ComponentChildren }): JSX.Element {
  const { value: model, error } = useLoaded("", props.load);
  const [space, setSpace] = useState<Space>();
  const [picked, setPicked] = useState<Vec3>();
  const mapping = useMemo(() => new OpenMapping({ image: "", element: "", version: "" }), []);
  useEffect(() => mapping.watch(), []);
  const { units, up } = job.value;
  const chosen = mapping.chosen.value;
  const inModel = (position: Vec3) => new Vector3(...minus(position, model?.offset ?? position));

  const fill = useMemo(
    () =>
      model &&
      ((own: Space) => {
        furnish(own, model);
        setSpace(own);
      }),
    [model],
  );
  const all = mapping.visible.value;
  // Those of other models lie outside this one's box.
  const features = useMemo(() => {
    const box = model ? new Box3().setFromObject(model.object) : new Box3();
    box.expandByScalar(0.01 * box.getSize(new Vector3()).length());
    return all.filter(({ positions }) => positions?.every((own) => box.containsPoint(inModel(own))));
  }, [all, model]);
  useEffect(() => {
    if (!space) return;
    const linesOf = (lines: (Vec3[] | undefined)[]) => lines.map((line) => line?.map(inModel) ?? []);
    const others = features.filter((own) => own !== chosen).map(({ positions }) => positions);
    const removals = [
      drawLines(space, linesOf(others), mapping.colourOf("")),
      drawLines(space, linesOf([chosen?.positions, picked && [picked]]), "#ffd23f"),
    ];
    return () => {
      for (const remove of removals) remove();
    };
  }, [space, features, chosen, picked]);

  const keep = (...further: Vec3[]): void => {
    if (!picked) return;
    const [shape, what] = further.length > 0 ? (["line", "distance"] as const) : (["pin", "point"] as const);
    mapping.add(`measure a ${what}`, { shape, class_name: "", rings: [], positions: [picked, ...further] });
    setPicked(undefined);
    focusStage();
  };
  if (space && model) {
    space.onPick = (ray) => {
      const [hit] = ray.intersectObject(model.object);
      const position = hit && plus(model.offset, hit.point.toArray());
      if (position && picked) keep(...(`${position}` === `${picked}` ? [] : [position]));
      else setPicked(position);
    };
  }
  useTurningKeys(space);
  useKeys({
    Enter: () => keep(),
    Escape: () => (picked ? setPicked(undefined) : mapping.choose(undefined)),
    Delete: () => chosen && mapping.save(`delete ${titleOf(chosen)}`, { action: "remove", key: chosen.key }),
  }, modelKeys);

  return (
    <>
      <SpaceStage up={up} fill={fill} error={error}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: keys work on it, as its role says. */}
        <div class="space-keys" role="application" aria-label="The model. Arrows turn it, and Space clicks its middle." tabIndex={0}>
          <svg class="overlay" viewBox="-12 -12 24 24" aria-hidden="true">
            <Cross />
          </svg>
        </div>
        <p class="hint">Drag to turn, right-drag to move, scroll to zoom.</p>
      </SpaceStage>
      <aside class="panel scrolls">
        {props.summary}
        <FeatureList title="Measurements" mapping={mapping} features={features} onChoose={(feature) => mapping.choose(feature)}>
          <p class="faint">
            {picked ? "Click a second point for a distance." : "Click the model for coordinates, and again for a distance."}
          </p>
          {picked && (
            <>
              <Coordinates position={picked} units={units} />
              <Button onClick={() => keep()}>Keep this point</Button>
            </>
          )}
        </FeatureList>
      </aside>
    </>
  );
}
