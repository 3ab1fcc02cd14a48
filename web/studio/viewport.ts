// Zoom and pan over a picture, by OpenSeadragon, in the picture's own pixels.
import { signal } from "@preact/signals";
import OpenSeadragon from "openseadragon";
import type { Picture } from "./picture";
import type { Vec2 } from "./types";
import { distance } from "./vectors";

/** A point of the picture is at `offset + scale * point` on the screen. */
export interface Placement {
  scale: number;
  offset: Vec2;
  size: Vec2;
}

export interface Drag {
  move(at: Vec2): void;
  drop(): void;
}

export interface Gestures {
  click?(at: Vec2): void;
  /** Returns nothing where a drag should pan. */
  grab?(at: Vec2): Drag | undefined;
}

export function onScreen({ scale, offset }: Placement, [x, y]: Vec2): Vec2 {
  return [offset[0] + scale * x, offset[1] + scale * y];
}

export class Viewport {
  readonly placement = signal<Placement | undefined>(undefined);
  /** On the screen. */
  readonly pointer = signal<Vec2 | undefined>(undefined);
  readonly state = signal<"loading" | "shown" | "failed">("loading");
  gestures: Gestures = {};
  private viewer?: OpenSeadragon.Viewer;

  constructor(readonly picture: Picture) {}

  /** Returns the function that takes it down again. */
  mount(element: HTMLElement): () => void {
    const [width, height] = this.picture.size;
    const maxLevel = Math.ceil(Math.log2(Math.max(width, height)));
    const tileSize = this.picture.info.tile_side;
    const isCalm = matchMedia("(prefers-reduced-motion)").matches;
    const viewer = OpenSeadragon({
      element,
      drawer: "canvas",
      showNavigationControl: false,
      keyboardNavEnabled: false,
      tabIndex: -1,
      // Clear of the toolbars.
      viewportMargins: { top: 58, bottom: 56, left: 12, right: 12 },
      animationTime: isCalm ? 0 : 0.45,
      zoomPerScroll: 1.35,
      maxZoomPixelRatio: 24,
      minZoomImageRatio: 0.7,
      minPixelRatio: 0.7,
      smoothTileEdgesMinZoom: Infinity,
      visibilityRatio: 0.3,
      clickTimeThreshold: 1500,
      timeout: 300_000,
      gestureSettingsMouse: { clickToZoom: false },
      tileSources: {
        width,
        height,
        tileSize,
        maxLevel,
        minLevel: Math.min(maxLevel, Math.log2(tileSize)),
        getTileUrl: (level: number, column: number, row: number) =>
          this.picture.tileAddress(maxLevel - level, column, row),
        hasTransparency: () => this.picture.info.has_alpha,
      } as OpenSeadragon.Options["tileSources"],
    });
    this.viewer = viewer;
    for (const name of ["open", "viewport-change", "after-resize"] as const) {
      viewer.addHandler(name, () => this.measure(viewer));
    }
    viewer.addHandler("tile-loaded", () => {
      this.state.value = "shown";
    });
    viewer.addHandler("tile-load-failed", () => {
      if (this.state.value === "loading") this.state.value = "failed";
    });
    this.listen(viewer, element);
    return () => viewer.destroy();
  }

  inPicture([x, y]: Vec2): Vec2 {
    const { scale = 1, offset = [0, 0] } = this.placement.value ?? {};
    return [(x - offset[0]) / scale, (y - offset[1]) / scale];
  }

  /** The pointer, in the picture. */
  get pointed(): Vec2 | undefined {
    return this.pointer.value && this.inPicture(this.pointer.value);
  }

  contains([x, y]: Vec2): boolean {
    return x >= 0 && y >= 0 && x <= this.picture.size[0] && y <= this.picture.size[1];
  }

  /** In the picture's pixels: how near the pointer must come to pick something. */
  get reach(): number {
    return 10 / (this.placement.value?.scale ?? 1);
  }

  get centre(): Vec2 {
    const [width, height] = this.placement.value?.size ?? [0, 0];
    return this.inPicture([width / 2, height / 2]);
  }

  showAll(): void {
    this.viewer?.viewport.goHome();
  }

  zoomBy(factor: number): void {
    this.viewer?.viewport.zoomBy(factor).applyConstraints();
  }

  /** By shares of what is in view. */
  panBy(right: number, down: number): void {
    const viewport = this.viewer?.viewport;
    const { width = 0, height = 0 } = viewport?.getBounds() ?? {};
    viewport?.panBy(new OpenSeadragon.Point(right * width, down * height)).applyConstraints();
  }

  zoomTo(at: Vec2, scale: number): void {
    const viewport = this.viewer?.viewport;
    viewport
      ?.zoomTo(viewport.imageToViewportZoom(scale))
      .panTo(viewport.imageToViewportCoordinates(...at));
  }

  /** Pans only if the point is out of sight. */
  reveal(at: Vec2): void {
    const placement = this.placement.value;
    const viewport = this.viewer?.viewport;
    if (!placement || !viewport) return;
    const [x, y] = onScreen(placement, at);
    const [width, height] = placement.size;
    if (x < 0 || y < 0 || x > width || y > height)
      viewport.panTo(viewport.imageToViewportCoordinates(...at));
  }

  private measure({ viewport }: OpenSeadragon.Viewer): void {
    const bounds = viewport.getBoundsWithMargins(true);
    const { x: width, y: height } = viewport.getContainerSize();
    const perUnit = width / bounds.width;
    this.placement.value = {
      scale: perUnit / this.picture.size[0],
      offset: [-bounds.x * perUnit, -bounds.y * perUnit],
      size: [width, height],
    };
  }

  private listen(viewer: OpenSeadragon.Viewer, element: HTMLElement): void {
    const place = (event: Event): Vec2 => {
      const { clientX, clientY } = event as PointerEvent;
      const { left, top } = element.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    let drag: Drag | undefined;
    let pressedAt: Vec2 = [0, 0];
    let hasMoved = false;

    element.addEventListener("pointermove", (event) => {
      this.pointer.value = place(event);
    });
    element.addEventListener("pointerleave", () => {
      this.pointer.value = undefined;
    });
    viewer.addHandler("canvas-press", (event) => {
      pressedAt = place(event.originalEvent);
      hasMoved = false;
      drag = this.gestures.grab?.(this.inPicture(pressedAt));
    });
    viewer.addHandler("canvas-drag", (event) => {
      const at = place(event.originalEvent);
      this.pointer.value = at;
      // A hand shakes a little while it clicks, which must neither pan nor drag.
      hasMoved ||= distance(at, pressedAt) > 3;
      event.preventDefaultAction = drag !== undefined || !hasMoved;
      if (hasMoved) drag?.move(this.inPicture(at));
    });
    viewer.addHandler("canvas-release", (event) => {
      if (!event.insideElementPressed) return;
      if (hasMoved) drag?.drop();
      else this.gestures.click?.(this.inPicture(pressedAt));
      drag = undefined;
    });
  }
}
