// The heights of a relief under a result's pixels, and the points in space that they give.
import { signal } from "@preact/signals";
import { get, outputAddress } from "../api";
import { coordinateTexts, errorText, lengthText } from "../format";
import type { Element, Vec2, Vec3 } from "../types";
import { type Chart, chartOf } from "./geometry";

interface Height {
  height: number | null;
  sigma: number | null;
  basis: "none" | "guessed" | "filled" | "measured";
}

const mostKept = 4096;

export class Heights {
  private readonly known = new Map<string, Height>();
  private readonly arrivals = signal(0);
  private isAsking = false;

  private constructor(
    private readonly surface: string,
    private readonly units: string,
    /** Of the picture that is shown. */
    private readonly chart: Chart,
    /** From that picture to the surface's own image, which a layer or an unrolled view is not. */
    private readonly onSurface: (at: Vec2) => Vec2,
  ) {}

  /** Nothing unless the element is painted on a relief. */
  static async of(element: Element, chart: Chart): Promise<Heights | undefined> {
    const { relief_of: surface, units } = element;
    if (!surface) return undefined;
    if (element.relief_files) return new Heights(surface, units, chart, (at) => at);
    const own = chartOf(await get<Element>(outputAddress(`${surface}.json`))) ?? chart;
    return new Heights(surface, units, chart, (at) => own.toPicture(chart.toWorld(at)).at);
  }

  /** Null where there is no height. */
  async locate(at: Vec2): Promise<Vec3 | null> {
    const { height } = await this.load(this.pixelOf(at));
    return height === null ? null : this.chart.toWorld(at, height);
  }

  /** Blank until the server has answered, after which the caller is drawn again. */
  captionAt(at: Vec2): string {
    const found = this.soFar(this.pixelOf(at));
    if (!found) return "\n\n\n\n ";
    const { height, sigma, basis } = found;
    if (height === null) return basis === "guessed" ? "no height: only guessed" : "no height";
    return [
      ...coordinateTexts(this.chart.toWorld(at, height), this.units),
      `height ${lengthText(height, this.units)}`,
      `± ${errorText(sigma, this.units)}, ${basis}`,
    ].join("\n");
  }

  private pixelOf(at: Vec2): Vec2 {
    const [x, y] = this.onSurface(at);
    return [Math.floor(x), Math.floor(y)];
  }

  // One request at a time, so that a moving pointer leaves no queue behind it.
  private soFar(pixel: Vec2): Height | undefined {
    void this.arrivals.value;
    const found = this.known.get(`${pixel}`);
    if (found || this.isAsking) return found;
    this.isAsking = true;
    this.load(pixel)
      .finally(() => {
        this.isAsking = false;
      })
      .then(
        () => this.arrivals.value++,
        () => {},
      );
    return undefined;
  }

  private async load(pixel: Vec2): Promise<Height> {
    const [column, row] = pixel;
    const found =
      this.known.get(`${pixel}`) ??
      (await get<Height>("height", { surface: this.surface, column, row }));
    if (this.known.size >= mostKept) this.known.clear();
    this.known.set(`${pixel}`, found);
    return found;
  }
}
