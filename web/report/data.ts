// Reads what pipeline/report/report_page.cpp put into the page, and previews from beside it.
import type { Head, Item, Picture, Preview, Summary } from "./types";

const previewFormat = 1;
const mostBatchesKept = 8;

function textsOf(selector: string): string[] {
  return Array.from(document.querySelectorAll(selector), (element) => element.textContent ?? "");
}

const previews = new Map<string, Preview>();

Object.assign(window, {
  recto_preview(key: string, preview: Preview): void {
    if (preview.format === previewFormat) previews.set(key, preview);
  },
});

/** Undefined where the item has none, or the page was copied without its folder. */
async function loadPreview(key: string | undefined): Promise<Preview | undefined> {
  if (!key || previews.has(key)) return previews.get(key ?? "");
  const script = document.createElement("script");
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    script.src = `.recto/previews/${key}.js`;
    document.head.append(script);
  });
  script.remove();
  return previews.get(key);
}

async function unpack(base64: string): Promise<object[]> {
  const bytes = Uint8Array.from(atob(base64), (digit) => digit.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

class Report {
  readonly summary: Summary = JSON.parse(textsOf("#summary").join(""));
  readonly units: string = this.summary.job?.units ?? "units";
  readonly items: Item[] = [];
  /** Mosaics, views, scenes, calibrations and takes: all but the items of single photos. */
  readonly products: Item[];
  private readonly byName = new Map<string, Item>();
  private readonly batchSize: number;
  private readonly packed = document.querySelectorAll(".fields");
  private readonly unpacked = new Map<number, Promise<object[]>>();

  constructor() {
    const batches = textsOf(".heads").map((text): [string, Head][] => JSON.parse(text));
    this.batchSize = batches[0]?.length ?? 1;
    for (const [previewKey, head] of batches.flat()) {
      const item = Object.assign(head, { previewKey, index: this.items.length });
      this.items.push(item);
      this.byName.set(item.name, item);
    }
    this.products = this.items.filter(
      (item) => item.outputs.length > 0 && !item.name.includes("/"),
    );
  }

  find(name: string): Item | undefined {
    return this.byName.get(name);
  }

  async fields(item: Item): Promise<object> {
    const number = Math.floor(item.index / this.batchSize);
    const batch = this.unpacked.get(number) ?? unpack(this.packed[number]?.textContent ?? "");
    if (this.unpacked.size >= mostBatchesKept) this.unpacked.clear();
    this.unpacked.set(number, batch);
    return (await batch)[item.index % this.batchSize] ?? {};
  }

  /** A photo of a model has no file of its own, and its thumbnail is with the model's. */
  async preview(item: Item): Promise<Preview | undefined> {
    const own = await loadPreview(item.previewKey);
    const [surface = "", ...path] = item.name.split("/");
    if (own?.pictures.photo || path.length === 0) return own;
    const model = await loadPreview(this.find(surface)?.previewKey);
    const photo = model?.pictures[`photo/${path.join("/")}`];
    return photo ? { format: previewFormat, pictures: { ...own?.pictures, photo } } : own;
  }
}

/** A page holds one report. */
export let report: Report;

/** The script comes before the data, so this must wait until the page is parsed. */
export function readReport(): void {
  report = new Report();
}

export function urlOf(picture: Picture): string {
  return `data:image/jpeg;base64,${picture.jpeg}`;
}

export function linkTo(name: string): string {
  return `#${encodeURIComponent(name)}`;
}
