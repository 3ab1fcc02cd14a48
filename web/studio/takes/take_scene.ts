// A take's picture in space: a ball for each named track, a grey diamond for each unnamed one, and
// a cage for a point that the last run filled in.
import {
  Box3,
  BufferGeometry,
  Color,
  GridHelper,
  HemisphereLight,
  InstancedMesh,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  MeshLambertMaterial,
  OctahedronGeometry,
  SphereGeometry,
  Vector3,
} from "three";
import type { Space } from "../results/space";
import type { Vec3 } from "../types";
import { type Frames, type Point, pointsIn, type SomeFrames } from "./frames";
import { colourOf, type OwnerOf, spanAt, type Track } from "./tracks";

export interface Shown {
  frame: number;
  ownerOf: OwnerOf;
  byName: Map<string, Track>;
  chosen?: Track;
  showsNames: boolean;
}

interface Drawn {
  track: Track;
  at: Vector3;
  /** Its place in `shapes`. */
  form: number;
}

const [ball, diamond, cage] = [0, 1, 2];
const trailFrames = 15;
const pickAngle = 0.016;

function quantile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.round(share * (values.length - 1))] ?? 0;
}

/** Without the outermost points, since a far ghost would make the subject small. */
function boxAround(points: { at: Vector3 }[]): Box3 {
  const corner = (share: number): Vector3 =>
    new Vector3().fromArray(
      [0, 1, 2].map((axis) =>
        quantile(
          points.map(({ at }) => at.getComponent(axis)),
          share,
        ),
      ),
    );
  return new Box3(corner(0.005), corner(0.995));
}

/** The usual distance from a point to its nearest neighbour. */
function spacingOf(points: Point[]): number {
  const nearest = (own: Point): number =>
    points.reduce(
      (least, other) => (other === own ? least : Math.min(least, own.at.distanceTo(other.at))),
      Infinity,
    );
  return quantile(points.slice(0, 200).map(nearest), 0.5) || Infinity;
}

function lines(color: number, opacity: number): LineSegments {
  const material = new LineBasicMaterial({ color, transparent: true, opacity });
  return new LineSegments(new BufferGeometry(), material);
}

function setEnds(segments: LineSegments, ends: Vector3[]): void {
  segments.geometry.dispose();
  segments.geometry = new BufferGeometry().setFromPoints(ends);
}

export class TakeScene {
  onPick?: (track: Track) => void;
  private readonly box: Box3;
  private readonly radius: number;
  private readonly trails = lines(0x9aa4b8, 0.5);
  private readonly path = lines(0x5b9dff, 0.8);
  private readonly tags = document.createElement("div");
  private shapes: InstancedMesh[] = [];
  private points: Drawn[] = [];
  private shown?: Shown;

  constructor(
    private readonly space: Space,
    private readonly frames: Frames,
    overview: SomeFrames,
    up: Vec3,
  ) {
    const sampled = [...overview.values()].map((numbers) => pointsIn(numbers));
    this.box = boxAround(sampled.flat());
    const upward = new Vector3(...up);
    const size = this.box.getSize(new Vector3());
    const extent = size.length() || 1;
    const fullest = sampled.reduce((most, own) => (own.length > most.length ? own : most));
    this.radius = Math.min(extent / 130, spacingOf(fullest) / 4);

    const cell = 10 ** Math.round(Math.log10(extent / 15));
    const cells = 2 * Math.ceil((0.7 * extent) / cell);
    const floor = new GridHelper(cells * cell, cells, 0x4a5160, 0x2e333d);
    floor.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), upward);
    this.box.getCenter(floor.position).addScaledVector(upward, -Math.abs(size.dot(upward)) / 2);
    const sky = new HemisphereLight(0xffffff, 0x666666, 3);
    sky.position.copy(upward);
    space.scene.add(floor, sky, this.trails, this.path);
    this.tags.className = "tags";
    space.overlay(this.tags, () => this.placeTags());
    space.onPick = ({ ray }) => {
      const angle = ({ at }: Drawn): number => ray.distanceToPoint(at) / ray.origin.distanceTo(at);
      const [picked] = this.points.toSorted((a, b) => angle(a) - angle(b));
      if (picked && (angle(picked) < pickAngle || ray.distanceToPoint(picked.at) < this.radius))
        this.onPick?.(picked.track);
    };
    this.showAll();
  }

  showAll(): void {
    this.space.show(this.box, new Vector3());
  }

  /** Turns about the chosen point from now on, and shows this frame's points large. */
  closeIn(): void {
    if (this.points.length === 0) return;
    const box = boxAround(this.points);
    const chosen = this.points.find(({ track }) => track === this.shown?.chosen);
    const radius = Math.max(box.getSize(new Vector3()).length() / 2, 20 * this.radius);
    this.space.closeIn(chosen?.at ?? box.getCenter(new Vector3()), chosen ? radius / 2 : radius);
  }

  /** About the vertical, in radians. */
  turn(angle: number): void {
    this.space.controls.rotateLeft(angle);
  }

  /** The line breaks where a place is missing. */
  showPath(places: (Vector3 | undefined)[]): void {
    const ends = places.flatMap((at, index) => {
      const next = places[index + 1];
      return at && next ? [at, next] : [];
    });
    setEnds(this.path, ends);
    this.space.redraw();
  }

  show(shown: Shown): void {
    const { frame, ownerOf, byName } = shown;
    const ownedAt = (own: number): Drawn[] => [
      ...(this.frames.at(own) ?? []).flatMap(({ source, at }) => {
        const track = ownerOf(source, own);
        return track ? [{ track, at, form: track.is_named ? ball : diamond }] : [];
      }),
      // An edit since the run may have closed the gap.
      ...this.frames.filledAt(own).flatMap(({ track: name, at }) => {
        const track = byName.get(name);
        return track?.pieces.length && !spanAt(track.pieces, own)
          ? [{ track, at, form: cage }]
          : [];
      }),
    ];
    this.shown = shown;
    this.points = ownedAt(frame);
    this.placeShapes();

    const ends: Vector3[] = [];
    for (let back = 1, later = this.points; back <= trailFrames; back++) {
      const earlier = ownedAt(frame - back);
      const places = new Map(earlier.map(({ track, at }) => [track, at]));
      for (const { track, at } of later) {
        const before = places.get(track);
        if (before) ends.push(at, before);
      }
      later = earlier;
    }
    setEnds(this.trails, ends);
    this.space.redraw();
  }

  private placeShapes(): void {
    if (this.points.length > (this.shapes[0]?.instanceMatrix.count ?? 0)) this.makeShapes();
    for (const [index, mesh] of this.shapes.entries()) {
      const own = this.points.filter(({ form }) => form === index);
      mesh.count = own.length;
      for (const [place, { track, at }] of own.entries()) {
        mesh.setMatrixAt(place, new Matrix4().setPosition(at));
        mesh.setColorAt(place, new Color(colourOf(track)));
      }
      for (const changed of [mesh.instanceMatrix, mesh.instanceColor])
        if (changed) changed.needsUpdate = true;
    }
  }

  private makeShapes(): void {
    for (const mesh of this.shapes) mesh.removeFromParent().dispose();
    const forms = [
      new SphereGeometry(this.radius, 14, 10),
      new OctahedronGeometry(1.2 * this.radius),
      new OctahedronGeometry(1.8 * this.radius),
    ];
    this.shapes = forms.map((form, index) => {
      const material = new MeshLambertMaterial({ wireframe: index === cage });
      const mesh = new InstancedMesh(form, material, 2 * this.points.length);
      mesh.setColorAt(0, new Color());
      mesh.frustumCulled = false;
      this.space.scene.add(mesh);
      return mesh;
    });
  }

  private placeTags(): void {
    const { chosen, showsNames } = this.shown ?? {};
    const tags = this.points.flatMap(({ track, at }) => {
      const place = (showsNames || track === chosen) && this.space.onScreen(at);
      if (!place) return [];
      const tag = document.createElement("span");
      // Bare numbers crowd the picture less.
      tag.textContent =
        track.is_named || track === chosen ? track.name : track.name.replace("track", "");
      tag.className = track === chosen ? "chosen" : "";
      tag.style.cssText = `left:${place.x}px;top:${place.y}px;color:${colourOf(track)}`;
      return [tag];
    });
    this.tags.replaceChildren(...tags);
  }
}
