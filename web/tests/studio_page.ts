// The studio's page in Chromium, worked as a user would.
import assert from "node:assert/strict";
import { after, type TestContext } from "node:test";
import type { Locator, Page } from "playwright-core";
import type { Element, Vec2 } from "../studio/types";
import { launch } from "./browser";
import type { JobFolder } from "./studio_process";

const browser = launch();
after(async () => (await browser).close());

export class StudioPage {
  private constructor(readonly page: Page) {}

  /** The test fails if a script does, or if the page asks anybody but the studio for anything. */
  static async open(context: TestContext, job: JobFolder): Promise<StudioPage> {
    const url = await job.startStudio(context);
    const page = await (await browser).newPage({
      viewport: { width: 1360, height: 820 },
      reducedMotion: "reduce",
    });
    const faults: string[] = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(`${error.stack}`));
    page.on(
      "request",
      (sent) =>
        sent.url().startsWith(url) ||
        /^(blob|data|chrome.*?):/.test(sent.url()) ||
        faults.push(sent.url()),
    );
    context.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(url);
    await page.locator("main").waitFor();
    return new StudioPage(page);
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async sees(text: string | RegExp): Promise<string> {
    return this.page.getByText(text).first().innerText();
  }

  async saved(): Promise<void> {
    await this.page.locator('[data-saved="true"]').waitFor();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.saved();
  }

  /** From the list on the left. */
  async pick(name: string): Promise<void> {
    const entry = this.page.locator(".picks").getByTitle(name, { exact: true });
    await entry.click();
    await entry.and(this.page.locator('[aria-current="true"]')).waitFor();
  }

  async choose(id: string): Promise<void> {
    await this.page.locator(".points tbody th").getByText(id, { exact: true }).click();
  }

  /** `at` is in the upright picture, from its corner. A mouse knows only whole pixels. */
  async onScreen(at: Vec2): Promise<Vec2> {
    const place = await this.page
      .locator('.stage[data-state="shown"]')
      .evaluate(async (stage, at) => {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        const { x, y } = stage.getBoundingClientRect();
        const { scale, offset = "" } = stage.dataset;
        return offset
          .split(",")
          .map((start, i) => (i ? y : x) + Number(start) + Number(scale) * (at[i] ?? 0));
      }, at);
    return place.map(Math.round) as Vec2;
  }

  async click(...places: Vec2[]): Promise<void> {
    for (const at of places) await this.page.mouse.click(...(await this.onScreen(at)));
    await this.saved();
  }

  async drag(from: Vec2, to: Vec2): Promise<void> {
    await this.page.mouse.move(...(await this.onScreen(from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.onScreen(to)), { steps: 2 });
    await this.page.mouse.up();
    await this.saved();
  }

  /** In levels, between a tile of a photo and the browser's own picture of the file. */
  tileDifference(photo: string, jpeg: Buffer): Promise<number> {
    const compare = async ([name, base64]: string[]): Promise<number> => {
      const pixelsOf = async (url: string, shift: number): Promise<Uint8ClampedArray> => {
        const context = new OffscreenCanvas(99, 99).getContext(
          "2d",
        ) as OffscreenCanvasRenderingContext2D;
        const file = await (await fetch(url, { cache: "no-store" })).blob();
        context.drawImage(await createImageBitmap(file), shift, shift);
        return context.getImageData(0, 0, 99, 99).data;
      };
      const own = await pixelsOf(`data:image/jpeg;base64,${base64}`, -512);
      const tile = await pixelsOf(`tile?photo=${name}&level=0&column=1&row=1`, 0);
      return own.reduce((sum, value, i) => sum + Math.abs(value - (tile[i] ?? 0)), 0) / own.length;
    };
    return this.page.evaluate(compare, [photo, jpeg.toString("base64")]);
  }

  async run(): Promise<void> {
    const isOver = this.page.waitForResponse(/output\/report\.json$/);
    await this.button("Run").click();
    await isOver;
    await this.page.getByRole("tab", { name: "Results" }).click();
    await this.page.locator(".summary").waitFor();
  }

  /** How far each chequered target lies from its place in a PNG result, in pixels. */
  targetOffsets(image: string, places: Vec2[], reach: number): Promise<number[]> {
    return this.page.evaluate(
      async ({ image, places, reach }) => {
        const picture = await createImageBitmap(await (await fetch(`output/${image}`)).blob());
        const side = 2 * reach;
        const context = new OffscreenCanvas(side, side).getContext(
          "2d",
        ) as OffscreenCanvasRenderingContext2D;
        return places.map(([x, y]) => {
          context.drawImage(picture, reach - x, reach - y);
          const { data } = context.getImageData(0, 0, side, side);
          // The difference between two opposite rims is a step, whose mean tells where it lies.
          const offset = (along: number, across: number): number => {
            const step = Array.from(
              { length: side },
              (_, i) =>
                (data[4 * i * along] ?? 0) - (data[4 * (i * along + (side - 1) * across)] ?? 0),
            );
            const [first = 0, last = 0] = [step[0], step.at(-1)];
            if (Math.abs(first - last) < 300) return Infinity;
            return step.reduce((sum, value) => sum + (value - last) / (first - last), -reach);
          };
          return Math.hypot(offset(1, side), offset(side, 1));
        });
      },
      { image, places, reach },
    );
  }
}

/** Where a flat result shows a point, from the image's corner. */
export function placeIn(element: Element, position: number[]): Vec2 {
  const { origin = [], x_step = [], y_step = [] } = element;
  const along = (step: number[]): number =>
    step.reduce((sum, part, i) => sum + part * ((position[i] ?? 0) - (origin[i] ?? 0)), 0) /
    Math.hypot(...step) ** 2;
  return [along(x_step) + 0.5, along(y_step) + 0.5];
}
