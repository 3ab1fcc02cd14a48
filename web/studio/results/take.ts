// A take's trajectories, and their picture in space.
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
  SphereGeometry,
  Vector3,
} from "three";
import { getPacked } from "../api";
import type { Vec3 } from "../types";
import type { Space } from "./space";

interface Sample {
  marker: number;
  at: Vector3;
  rms_px: number;
}

interface Header {
  markers: string[];
  first_frame: number;
  step: number;
  offset: Vec3;
}

const floatsPerRow = 6;
const trailFrames = 15;

/** Frames are counted from the first. */
export class Take {
  readonly box = new Box3();
  readonly frames: number[] = [];
  private readonly rows = new Map<number, number[]>();

  private constructor(
    readonly header: Header,
    private readonly numbers: Float32Array,
  ) {
    const at = new Vector3();
    for (let row = 0; row < numbers.length; row += floatsPerRow) {
      const frame = numbers[row] ?? 0;
      if (!this.rows.has(frame)) {
        this.rows.set(frame, []);
        this.frames.push(frame);
      }
      this.rows.get(frame)?.push(row);
      this.box.expandByPoint(at.fromArray(numbers, row + 2));
    }
  }

  static async load(output: string): Promise<Take> {
    return new Take(...(await getPacked<Header>("take", { output })));
  }

  get lastFrame(): number {
    return this.frames.at(-1) ?? 0;
  }

  samplesAt(frame: number): Sample[] {
    const { numbers } = this;
    return (this.rows.get(frame) ?? []).map((row) => ({
      marker: numbers[row + 1] ?? 0,
      at: new Vector3().fromArray(numbers, row + 2),
      rms_px: numbers[row + 5] ?? 0,
    }));
  }
}

export function colourOf(marker: number): Color {
  return new Color().setStyle(`hsl(${Math.round(marker * 137.5 + 200) % 360}, 80%, 66%)`);
}

/** Returns the function that shows a frame, with one marker enlarged. */
export function furnishTake(
  space: Space,
  take: Take,
  up: Vec3,
  onPick: (marker: number) => void,
): (frame: number, chosen: number) => void {
  const upward = new Vector3(...up);
  const size = take.box.getSize(new Vector3());
  const extent = size.length() || 1;
  const cell = 10 ** Math.round(Math.log10(extent / 15));
  const cells = 2 * Math.ceil((0.7 * extent) / cell);
  const floor = new GridHelper(cells * cell, cells, 0x4a5160, 0x2e333d);
  floor.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), upward);
  take.box.getCenter(floor.position).addScaledVector(upward, -Math.abs(size.dot(upward)) / 2);
  const sky = new HemisphereLight(0xffffff, 0x666666, 3);
  sky.position.copy(upward);

  const balls = new InstancedMesh(
    new SphereGeometry(extent / 130, 14, 10),
    new MeshLambertMaterial(),
    take.header.markers.length,
  );
  const trails = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ color: 0x9aa4b8, transparent: true, opacity: 0.55 }),
  );
  space.scene.add(floor, sky, balls, trails);
  space.show(take.box, new Vector3());

  let shown: Sample[] = [];
  space.onPick = ({ ray }) => {
    const [picked] = shown.toSorted(
      (a, b) => ray.distanceToPoint(a.at) - ray.distanceToPoint(b.at),
    );
    if (picked && ray.distanceToPoint(picked.at) < extent / 30) onPick(picked.marker);
  };
  return (frame, chosen) => {
    shown = take.samplesAt(frame);
    balls.count = shown.length;
    for (const [i, { marker, at }] of shown.entries()) {
      const scale = marker === chosen ? 1.7 : 1;
      balls.setMatrixAt(i, new Matrix4().makeScale(scale, scale, scale).setPosition(at));
      balls.setColorAt(i, colourOf(marker));
    }
    for (const changed of [balls.instanceMatrix, balls.instanceColor])
      if (changed) changed.needsUpdate = true;
    balls.computeBoundingSphere();

    // A trail breaks where its marker has a gap.
    const ends: Vector3[] = [];
    for (let back = 1, later = shown; back <= trailFrames; back++) {
      const earlier = take.samplesAt(frame - back * take.header.step);
      const places = new Map(earlier.map(({ marker, at }) => [marker, at]));
      for (const { marker, at } of later) {
        const before = places.get(marker);
        if (before) ends.push(at, before);
      }
      later = earlier;
    }
    trails.geometry.dispose();
    trails.geometry = new BufferGeometry().setFromPoints(ends);
    space.redraw();
  };
}
