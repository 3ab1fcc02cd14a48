// Drawing and reshaping features on one image. The mouse and the keys both end here.
import { computed, signal } from "@preact/signals";
import type { Picture } from "../picture";
import { saveNow, saveSoon } from "../steps";
import { inform } from "../store";
import type { Vec2 } from "../types";
import { distance, nearest } from "../vectors";
import { type Drag, Viewport } from "../viewport";
import { OpenMapping } from "./open_mapping";
import {
  type Corner,
  cornersOf,
  covers,
  featuresAt,
  featuresNear,
  holesFit,
  leastCorners,
  middleOf,
  middlesOf,
  shifted,
  spliced,
} from "./rings";
import { titleOf } from "./texts";
import type { Feature, Rings, Shape } from "./types";

export type Tool = "distance" | "area" | "pin" | "line" | "hole" | "select";

export const tool = signal<Tool>("distance");

export class Board {
  readonly viewport: Viewport;
  readonly mapping: OpenMapping;
  readonly draft = signal<Vec2[]>([]);
  private readonly moved = signal<Feature | undefined>(undefined);
  private readonly cornerPlace = signal<(Corner & { key: string }) | undefined>(undefined);

  /** Where it is at this moment of a drag. */
  readonly chosen = computed(() => this.moved.value ?? this.mapping.chosen.value);
  readonly corner = computed(() => {
    const [place, chosen] = [this.cornerPlace.value, this.chosen.value];
    const at = place && place.key === chosen?.key && chosen.rings[place.ring]?.[place.index];
    return at && tool.value === "select" ? { ...place, at } : undefined;
  });

  constructor(image: string, element: string, picture: Picture) {
    this.mapping = new OpenMapping({ image, element, version: picture.info.version });
    this.viewport = new Viewport(picture);
    this.viewport.gestures = { click: (at) => this.click(at), grab: (at) => this.grab(at) };
  }

  /** What the tool in hand makes. */
  get drawn(): { shape: Shape; class_name: string } {
    const name = tool.value;
    const shape = name === "pin" ? name : name === "area" || name === "hole" ? "area" : "line";
    return { shape, class_name: name === "distance" ? "" : this.mapping.className.value };
  }

  /** Where the chosen feature can get another corner. */
  get middles(): Corner[] {
    return this.chosen.value ? middlesOf(this.chosen.value, 3 * this.viewport.reach) : [];
  }

  take(name: Tool): void {
    tool.value = name;
    this.draft.value = [];
  }

  /** A distance has no class, so it gives way to a tool that has. */
  drawIn(className: string): void {
    this.mapping.drawIn(className);
    if (className && ["distance", "hole", "select"].includes(tool.value)) this.take("area");
  }

  /** For one that is chosen from the list or by a key, and may be out of sight. */
  goTo(feature: Feature | undefined): void {
    this.take("select");
    this.mapping.choose(feature);
    this.chooseCorner(undefined);
    if (feature) this.viewport.reveal(middleOf(feature));
  }

  chooseCorner(corner: Corner | undefined): void {
    this.cornerPlace.value = corner && { ...corner, key: this.chosen.value?.key ?? "" };
  }

  /** Neighbours of a mapping can share their corners. A measurement stays where it is put. */
  snapped(at: Vec2): Vec2 {
    if (!this.drawn.class_name || !["area", "line"].includes(tool.value)) return at;
    const reach = this.viewport.reach / 2;
    const near = featuresNear(this.mapping.visible.value, at, reach);
    const corners = near.flatMap((own) => (own.class_name ? cornersOf(own.rings) : []));
    return nearest(corners, at, reach)?.at ?? at;
  }

  click(at: Vec2): void {
    const draft = this.draft.value;
    const { shape } = this.drawn;
    const isAt = (end: Vec2 | undefined, share: number): boolean =>
      end !== undefined && distance(end, at) <= share * this.viewport.reach;
    const closes = shape === "area" && draft.length > 2 && isAt(draft[0], 0.7);
    if (tool.value === "select") this.pick(at);
    else if (closes || isAt(draft.at(-1), 0.3)) this.finish();
    else if (tool.value === "hole" && !this.areaAround(draft[0] ?? at)) {
      inform("A hole lies inside an area. Draw the area first.");
    } else if (this.viewport.contains(at)) {
      this.draft.value = [...draft, this.snapped(at)];
      if (tool.value === "distance" || shape === "pin") this.finish();
    }
  }

  finish(): void {
    const corners = this.draft.value;
    const { shape, class_name } = this.drawn;
    if (!corners[0] || corners.length < leastCorners[shape]) return;
    if (tool.value === "hole") {
      const area = this.areaAround(corners[0]);
      if (!area || !this.reshape(area, [...area.rings, corners], "cut a hole in")) return;
      this.mapping.choose(area);
    } else {
      const what = shape === "area" ? "an area" : `a ${tool.value}`;
      const label = class_name ? `draw ${what} of ${class_name}` : `measure ${what}`;
      this.mapping.add(label, { shape, class_name, rings: [corners] });
    }
    this.draft.value = [];
  }

  /** Moves the chosen corner, or else the whole feature. */
  nudge(by: Vec2): void {
    const [feature, corner] = [this.chosen.value, this.corner.value];
    if (!feature) return;
    const to: Vec2 | undefined = corner && [corner.at[0] + by[0], corner.at[1] + by[1]];
    this.move(
      feature,
      corner && to ? spliced(feature.rings, corner, 1, to) : shifted(feature.rings, by),
    );
    saveSoon(() => this.drop(corner ? "move a corner of" : "move"));
  }

  /** In the middle of the edge that follows the chosen corner, or of a line's last. */
  addCorner(): void {
    saveNow();
    const [feature, corner] = [this.chosen.value, this.corner.value];
    if (!feature || !corner) return;
    const added = middlesOf(feature).findLast(
      ({ ring, index }) => ring === corner.ring && index <= corner.index + 1,
    );
    if (
      added &&
      this.reshape(feature, spliced(feature.rings, added, 0, added.at), "add a corner to")
    ) {
      this.chooseCorner(added);
    }
  }

  /** The chosen corner, or else the whole feature. A hole goes with its third corner. */
  remove(): void {
    saveNow();
    const [feature, corner] = [this.chosen.value, this.corner.value];
    if (!feature) return;
    const { rings, shape, key } = feature;
    const count = rings[corner?.ring ?? 0]?.length ?? 0;
    if (!corner) {
      this.mapping.save(`delete ${titleOf(feature)}`, { action: "remove", key });
    } else if (count > leastCorners[shape]) {
      this.reshape(feature, spliced(rings, corner, 1), "remove a corner of");
      this.chooseCorner({ ...corner, index: Math.max(0, corner.index - 1) });
    } else if (corner.ring > 0) {
      this.reshape(feature, rings.toSpliced(corner.ring, 1), "close a hole in");
      this.chooseCorner({ ...corner, ring: 0, index: 0 });
    } else {
      inform("It needs all these corners. To delete it whole, press Esc and then Delete.");
    }
  }

  private areaAround(at: Vec2): Feature | undefined {
    const areas = featuresAt(this.mapping.visible.value, at, 0).filter(
      ({ shape, rings }) => shape === "area" && covers(rings, at),
    );
    return areas.find((area) => area === this.chosen.value) ?? areas[0];
  }

  private cornerAt(at: Vec2): Corner | undefined {
    const chosen = this.chosen.value;
    if (!chosen || chosen.shape === "pin") return undefined;
    return nearest(cornersOf(chosen.rings), at, this.viewport.reach);
  }

  // Further clicks go through the features that lie over one another.
  private pick(at: Vec2): void {
    const corner = this.cornerAt(at);
    this.chooseCorner(corner);
    if (corner) return;
    const found = featuresAt(this.mapping.visible.value, at, 0.7 * this.viewport.reach);
    const present = found.findIndex(({ key }) => key === this.chosen.value?.key);
    this.mapping.choose(found[(present + 1) % found.length]);
  }

  // Only the chosen feature can be dragged, so that panning moves nothing by mistake.
  private grab(at: Vec2): Drag | undefined {
    saveNow();
    const feature = this.chosen.value;
    if (tool.value !== "select" || !feature) return undefined;
    const { reach } = this.viewport;
    const corner = this.cornerAt(at);
    const handle = corner ?? nearest(this.middles, at, reach);
    if (!handle && featuresAt([feature], at, reach).length === 0) return undefined;
    return {
      move: (to) => {
        const by: Vec2 = [to[0] - at[0], to[1] - at[1]];
        const rings = handle
          ? spliced(feature.rings, handle, corner ? 1 : 0, [
              handle.at[0] + by[0],
              handle.at[1] + by[1],
            ])
          : shifted(feature.rings, by);
        this.move(feature, rings);
        this.chooseCorner(handle);
      },
      drop: () => this.drop(corner ? "move a corner of" : handle ? "add a corner to" : "move"),
    };
  }

  // No corner may leave the image, though some of another image's feature may lie outside already.
  private move(feature: Feature, rings: Rings): void {
    const outside = (own: Rings): number =>
      own.flat().filter((at) => !this.viewport.contains(at)).length;
    if (rings.length === 0 || outside(rings) > outside(feature.rings)) return;
    this.moved.value = { ...feature, rings, figures: undefined, label_at: undefined };
  }

  private drop(doing: string): void {
    const feature = this.moved.value;
    if (feature) this.reshape(feature, feature.rings, doing);
    this.moved.value = undefined;
  }

  private reshape(feature: Feature, rings: Rings, doing: string): boolean {
    const fits = holesFit(rings);
    if (fits)
      this.mapping.save(`${doing} ${titleOf(feature)}`, {
        action: "change",
        key: feature.key,
        rings,
      });
    else inform("A hole must lie inside its area, and clear of the other holes.");
    return fits;
  }
}
