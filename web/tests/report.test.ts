// report.html of real runs, opened from disk in Chromium.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import type { BlockFields } from "../report/types";
import { launch, recto, scratchFolder, screenshot } from "./browser";

const scratch = scratchFolder();
const browser = launch();
const faults: string[] = [];
after(async () => {
  await (await browser).close();
  assert.deepEqual(faults, []);
});

const tab = browser.then(async (started) => {
  const page = await started.newPage({ viewport: { width: 1280, height: 1100 } });
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("request", (sent) => /^(file|data):/.test(sent.url()) || faults.push(sent.url()));
  return page;
});

async function open(file: string, media: "screen" | "print" = "screen"): Promise<Page> {
  const page = await tab;
  await page.emulateMedia({ media });
  await page.goto(pathToFileURL(file).href);
  return page;
}

function example(name: string, prepare?: (folder: string) => void, status = 0): string {
  const folder = join(scratch, name);
  recto(["example", name, folder]);
  prepare?.(folder);
  recto(["run", join(folder, "job.toml")], status);
  return join(folder, "out");
}

function itemsOf<Item>(output: string): Item[] {
  return JSON.parse(readFileSync(join(output, "report.json"), "utf8")).items;
}

async function openCard(page: Page, name: string): Promise<string[]> {
  await page
    .locator(".card", { has: page.getByTitle(name, { exact: true }) })
    .first()
    .click();
  await page.locator("main > .item[aria-busy=false]").waitFor();
  return page.locator("figcaption, caption").allInnerTexts();
}

async function expectCards(page: Page, range: string): Promise<void> {
  await page.locator("output").getByText(range, { exact: true }).waitFor();
}

const markup = "<!--<script><img src=x onerror=alert(1)>&amp;.jpg";

/** Adds a photo with markup in its name, two truncated photos, and one without marks. */
function addTroubles(folder: string): void {
  const photo = readFileSync(join(folder, "photos/from-left.jpg"));
  const marks = readFileSync(join(folder, "marks.csv"), "utf8").match(/^from-left.*\n/gm) ?? [];
  for (const name of [markup, "cut-1.jpg", "cut-2.jpg"]) {
    writeFileSync(join(folder, "photos", name), name === markup ? photo : photo.subarray(0, 9000));
    appendFileSync(join(folder, "marks.csv"), marks.join("").replaceAll("from-left.jpg", name));
  }
  writeFileSync(join(folder, "photos/unmarked.jpg"), photo);
}

const facade = example("facade", addTroubles, 1);

test("the verdict comes first, then failures by cause with their remedies", async () => {
  const page = await open(join(facade, "report.html"));
  assert.equal(await page.locator(".headline").innerText(), "3 of 7 items failed.");
  const causes = await page.locator("#failures .cause").allInnerTexts();
  assert.equal(causes.length, 2);
  assert.match(causes[0] ?? "", /^2 items.*truncated.*cut-1\.jpg.*cut-2\.jpg/s);
  assert.equal(await page.locator("#failures .remedy").count(), 2);
  await screenshot(page, "report-overview");
});

test("the sheet is worst first, can be searched, and keeps names as text", async () => {
  const page = await open(join(facade, "report.html"));
  const shown = await page.locator(".card > b").allTextContents();
  const items = itemsOf<{ name: string; status: string; error_units: number }>(facade);
  const worst = items.filter((item) => item.status === "done");
  worst.sort((a, b) => b.error_units - a.error_units);
  assert.deepEqual(
    shown.slice(3),
    worst.map((item) => item.name),
  );
  assert.ok(shown.includes(`front/${markup}`));
  assert.equal(await page.locator("img[onerror]").count(), 0);

  await page.getByLabel("Search").fill("TRUNCATED cut-2");
  await expectCards(page, "1 to 1 of 1");
});

test("a page that is copied alone shows a photo, its result and its points", async () => {
  copyFileSync(join(facade, "report.html"), join(scratch, "alone.html"));
  const page = await open(join(scratch, "alone.html"));
  const name = "front/from-right.jpg";
  await openCard(page, name);
  const photos = itemsOf<{ name: string; points: object[] }>(facade);
  const points = photos.find((item) => item.name === name)?.points ?? [];
  assert.ok(points.length > 4);
  assert.equal(await page.locator(".residuals .mark").count(), points.length);
  assert.equal(await page.locator("tbody tr").count(), points.length);
  assert.equal(await page.locator(".residuals image").count(), 1);
  await page.getByAltText("Result").evaluate((image: HTMLImageElement) => image.decode());
  await screenshot(page, "report-photo");
});

test("on paper, every result on the sheet follows the overview", async () => {
  const page = await open(join(facade, "report.html"), "print");
  await page.locator("#pages .item[aria-busy=false]").nth(3).waitFor();
  assert.equal(await page.getByLabel("Search").isVisible(), false);
});

test("100,000 items are shown a page at a time, with thumbnails from beside the page", async () => {
  const text = readFileSync(join(facade, "report.html"), "utf8");
  const heads = /(?<=class="heads">).*?(?=<\/script>)/s;
  const [key, head] = JSON.parse(text.match(heads)?.[0] ?? "").find(([own]: string[]) => own);
  const many = Array.from({ length: 100_000 }, (_, i) => [
    key,
    { ...head, name: `wall/${i}.jpg`, outputs: [], error_units: i === 77_777 ? 9 : 1 },
  ]);
  const embedded = /<script>recto_preview\(.*?<\/script>/gs;
  const file = join(facade, "many.html");
  writeFileSync(file, text.replace(embedded, "").replace(heads, JSON.stringify(many)));

  const page = await open(file);
  await expectCards(page, "1 to 48 of 100,000");
  assert.equal(await page.locator(".card > b").first().textContent(), "wall/77777.jpg");
  await page.locator(".card img").nth(47).waitFor();
  await page.getByLabel("Search").fill("wall/9999");
  await expectCards(page, "1 to 11 of 11");
});

test("a take has its trajectories, gaps and errors", async () => {
  const output = example("mocap");
  const page = await open(join(output, "report.html"));
  const titles = ["Trajectories", "Error over time", "Gaps", "Error per camera", "Cameras"];
  assert.deepEqual(await openCard(page, "walk"), titles);
  const paths = page.locator(".space g path");
  assert.equal(await paths.count(), itemsOf<{ markers: number }>(output)[0]?.markers);
  await screenshot(page, "report-take");

  const before = await paths.first().getAttribute("d");
  await page.locator(".space").hover();
  await page.mouse.down();
  await page.mouse.move(100, 400, { steps: 2 });
  await page.mouse.up();
  assert.notEqual(await paths.first().getAttribute("d"), before);
});

test("a calibration has its rig and the wand's error", async () => {
  const output = example("wand");
  const page = await open(join(output, "report.html"));
  const titles = await openCard(page, "cameras");
  assert.deepEqual(titles.slice(0, 2), ["The rig", "The wand's error"]);
  const [rig] = itemsOf<{ cameras: { name: string }[] }>(output);
  assert.deepEqual(
    await page.locator(".space g text").allTextContents(),
    rig?.cameras.map((camera) => camera.name),
  );
  await screenshot(page, "report-calibration");
});

test("a block shows its cameras and ties, its links, its lens, and its points worst first", async () => {
  const output = example("block");
  const page = await open(join(output, "report.html"));
  const titles = await openCard(page, "block");
  assert.deepEqual(titles.slice(0, 2), ["Cameras and ties", "Which photos are tied to which"]);
  const block = itemsOf<BlockFields & { name: string }>(output).find(
    ({ name }) => name === "block",
  );
  assert.ok(block);
  const item = page.locator("main > .item");
  assert.deepEqual(await item.locator(".space g text").allTextContents(), ["0001.jpg", "0008.jpg"]);
  assert.equal(await item.locator('[aria-label="cell"] rect').count(), 2 * block.links.length);
  const cells = item
    .locator("table", { hasText: "check points, worst first" })
    .locator("tbody tr td:nth-child(7)");
  const errors = (await cells.allInnerTexts()).map((text) => Number(text.replace(/ mm$/, "")));
  assert.equal(errors.length, 12);
  assert.deepEqual(
    errors,
    errors.toSorted((a, b) => b - a),
  );
  const row = await item.locator("tr", { hasText: "fx, px" }).innerText();
  const [focal = 0, sigma = 0] = (row.match(/[\d.]+/g) ?? []).map(Number);
  assert.ok(Math.abs(focal - 620) < 2 * sigma && sigma < 6, row);
  await screenshot(page, "report-block");
});

/** The lower part of the facade example's wall, as a mesh that the true cameras texture. */
function meshJob(): string {
  const folder = join(facade, "..");
  const corners = ["431250 5412300", "431258.2895 5412303.5048"];
  const vertices = [212, 215].flatMap((z) => corners.map((corner) => `v ${corner} ${z}\n`));
  writeFileSync(join(folder, "wall.obj"), `${vertices.join("")}f 1 2 4 3\n`);
  writeFileSync(
    join(folder, "mesh.toml"),
    `output = "mesh"
     photos = { files = "photos/from-*.jpg", cameras = "true-cameras.json" }
     surface = [{ name = "wall", kind = "mesh", mesh = "wall.obj", pixel_size = 0.02 }]`,
  );
  return join(folder, "mesh.toml");
}

/** The middle of the green pixels, as shares of the picture's size. It runs in the page. */
async function findDoor(image: HTMLImageElement): Promise<number[]> {
  await image.decode();
  const side = 100;
  const canvas = new OffscreenCanvas(side, side).getContext("2d");
  canvas?.drawImage(image, 0, 0, side, side);
  const bytes = canvas?.getImageData(0, 0, side, side).data ?? [];
  const places = [...Array(side * side).keys()];
  const green = places.filter((i) => (bytes[4 * i + 1] ?? 0) > 1.4 * (bytes[4 * i] ?? 0));
  const mean = (of: (i: number) => number): number =>
    green.reduce((sum, i) => sum + of(i), 0) / green.length / side;
  return [mean((i) => i % side), mean((i) => Math.floor(i / side))];
}

test("a mesh is drawn upright and unmirrored, with its maps, and lends its photos their pictures", async () => {
  recto(["run", meshJob()]);
  const page = await open(join(facade, "../mesh/report.html"));
  const titles = await openCard(page, "wall");
  assert.deepEqual(titles.slice(0, 4), ["Result", "Coverage", "Source", "Resolution"]);
  await screenshot(page, "report-model");

  // The door's middle is 3 m along the 9 m wall, and 1 m up its 3 m. The view is a little oblique.
  const [across = 0, down = 0] = await page.getByAltText("Result").evaluate(findDoor);
  assert.ok(Math.abs(across - 1 / 3) < 0.05 && Math.abs(down - 2 / 3) < 0.07, `${across} ${down}`);

  await page.locator("table a").first().click();
  await page.locator(".residuals image").waitFor();
});
