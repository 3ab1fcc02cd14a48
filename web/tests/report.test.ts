// report.html of real runs, opened from disk in Chromium.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import type { BlockFields, PhotoFields, TakeFields } from "../report/types";
import { launch, recto, scratchFolder, screenshot } from "./browser";
import { printed, ReportFile } from "./report_file";
import { JobFolder } from "./studio_process";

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

async function open(file: string): Promise<Page> {
  const page = await tab;
  await page.goto(pathToFileURL(file).href);
  return page;
}

/** The output folders of the runs so far. */
const outputs: string[] = [];

function example(name: string, prepare?: (folder: string) => void, status = 0): string {
  const folder = join(scratch, name);
  recto(["example", name, folder]);
  prepare?.(folder);
  recto(["run", join(folder, "job.toml")], status);
  outputs.push(join(folder, "out"));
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
  assert.equal(await page.locator(".headline").innerText(), "2 of 6 items failed.");
  const causes = await page.locator("#failures .cause").allInnerTexts();
  assert.equal(causes.length, 1);
  assert.match(causes[0] ?? "", /^2 items.*truncated.*cut-1\.jpg.*cut-2\.jpg/s);
  assert.equal(await page.locator("#failures .remedy").count(), 1);
  assert.deepEqual(await page.locator("#not-used .files span").allInnerTexts(), ["unmarked.jpg"]);
  await screenshot(page, "report-overview");
});

test("the sheet is worst first, can be searched, and keeps names as text", async () => {
  const page = await open(join(facade, "report.html"));
  const shown = await page.locator(".card > b").allTextContents();
  const items = itemsOf<{ name: string; status: string; error_units: number }>(facade);
  const worst = items.filter((item) => item.status === "done");
  worst.sort((a, b) => b.error_units - a.error_units);
  assert.deepEqual(
    shown.slice(2),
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

/** Copies of one of the facade's photos, whose previews are all beside the page. */
function archive(name: string, size: number, hasOwnPreviews: boolean): ReportFile {
  const file = new ReportFile(facade);
  const [photo, failed] = ["front/from-left.jpg", "front/cut-1.jpg"].map((own) => file.entry(own));
  assert.ok(photo && failed);
  // Text is what takes the time on paper.
  for (const { fields } of [photo, failed]) (fields as PhotoFields).points?.splice(1);
  file.entries = Array.from({ length: size }, (_, i) => {
    const { key, head, fields } = i % 30 === 7 ? failed : photo;
    return {
      key: key && hasOwnPreviews ? file.copyPreview(key, `${name}-${i}`) : key,
      head: { ...head, name: `wall/${i}.jpg`, error_units: i === 77_776 ? 9 : 1 },
      fields: hasOwnPreviews ? fields : {},
    };
  });
  return file;
}

test("the browser's own Print gives a page with its pictures for each of 300 photos", async () => {
  const page = await open(archive("printed", 300, true).saveAs("printed.html"));
  await page.getByLabel("Search").fill("wall/29");
  const { text, picturesOnPage } = await printed(page);
  assert.match(text, /This copy is complete, with the pages of 300 items\./);
  assert.equal(new Set(text.match(/wall\/\d+\.jpg\s+done/g)).size, 290);
  assert.equal(text.match(/wall\/\d+\.jpg +failed/g)?.length, 10);
  assert.equal(text.match(/Control and check points, worst first/g)?.length, 300);
  const pages = text.split("\f");
  for (const [index, own] of pages.entries()) {
    if (/Its stated error/.test(own)) assert.ok((picturesOnPage.get(index + 1) ?? 0) >= 2, own);
  }

  await page.getByRole("button", { name: "Print" }).press("Enter");
  await page.keyboard.press("ArrowDown");
  await screenshot(page, "report-print");
  await page.evaluate(() =>
    Object.assign(window, { print: () => document.body.classList.add("asked") }),
  );
  await page.keyboard.press("Enter");
  await page.locator("body.asked header button:focus").waitFor();
  const chosen = (await printed(page)).text;
  assert.match(chosen, /The pages of 289 of the report's 300 items are left out/);
  assert.equal(chosen.match(/Its stated error/g)?.length, 11);
});

test("100,000 items are shown a page at a time, and paper says how many it leaves out", async () => {
  const page = await open(archive("many", 100_000, false).saveAs("many.html"));
  await expectCards(page, "1 to 48 of 100,000");
  await page.getByLabel("Show").selectOption("done");
  await page.locator(".card > b").first().getByText("wall/77776.jpg").waitFor();
  await page.locator(".card img").nth(47).waitFor();
  await page.getByLabel("Search").fill("wall/9999");
  await expectCards(page, "1 to 10 of 10");

  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  assert.equal(await page.locator("#pages .item").count(), 1000);
  assert.match(
    `${await page.locator("#extent").textContent()}`,
    /pages of 99,000 of the report's 100,000 items are left out.*items 1 to 1,000 of 100,000/,
  );
  await page.evaluate(() => dispatchEvent(new Event("afterprint")));
  await page.getByRole("button", { name: "Print" }).click();
  assert.equal(await page.getByLabel("Part to print").locator("option").count(), 100);
});

test("paper says so where a page that is copied alone lacks pictures", async () => {
  copyFileSync(archive("lost", 3, true).saveAs("lost.html"), join(scratch, "lost.html"));
  const { text } = await printed(await open(join(scratch, "lost.html")));
  assert.match(text, /The pictures of 3 items are left out/);
});

test("a take has its trajectories, gaps and errors", async () => {
  const output = example("mocap");
  const page = await open(join(output, "report.html"));
  const titles = [
    "Trajectories",
    "Error over time",
    "The worst markers",
    "Error per camera",
    "Cameras",
    "Gaps",
  ];
  assert.deepEqual(await openCard(page, "walk"), titles);
  const paths = page.locator(".space g:not(:has(text)) path");
  assert.equal(await paths.count(), itemsOf<{ markers: number }>(output)[0]?.markers);
  await screenshot(page, "report-take");

  const before = await paths.first().getAttribute("d");
  await page.locator(".space").hover();
  await page.mouse.down();
  await page.mouse.move(100, 400, { steps: 2 });
  await page.mouse.up();
  const dragged = await paths.first().getAttribute("d");
  assert.notEqual(dragged, before);
  await page.locator(".space").press("ArrowLeft");
  assert.notEqual(await paths.first().getAttribute("d"), dragged);
});

test("a long take names its worst point as its edits do, and a key shows that frame", async () => {
  const job = new JobFolder("mocap");
  // At 1,500 frames the preview has only every other one.
  const stride = job.rows("walk.csv").filter((row) => /Head|LHip|RShoulder/.test(row[2] ?? ""));
  const rows = Array.from({ length: 30 }, (_, turn) =>
    stride.map(([frame, camera, marker, x, ...rest]) => {
      const [number, place] = [50 * turn + Number(frame), Number(x)];
      const slip = number === 777 && marker === "LHip" && /[135]$/.test(camera ?? "") ? 900 : 0;
      return [number, camera, marker, place + slip, ...rest].join();
    }),
  );
  job.write("walk.csv", [job.read("walk.csv").split("\n")[0], ...rows.flat()].join("\n"));
  job.replace("job.toml", '"robust"', '"refined"\nsync = "off"\nfill = "spline"');
  job.write("walk.edits.csv", "edit,track,to\nname,LHip,<b>hip\n");
  recto(["run", job.file("job.toml")]);
  const measured = job.rows("out/walk.csv").filter((row) => row[6]);
  const [frame, marker, , , , , error] =
    measured.sort((a, b) => Number(b[6]) - Number(a[6]))[0] ?? [];
  assert.deepEqual([frame, marker], ["777", "<b>hip"]);
  const [worst, second] = itemsOf<TakeFields>(job.file("out"))[0]?.worst_points ?? [];
  assert.deepEqual([worst?.frame, worst?.marker], [777, marker]);
  assert.ok(Math.abs(Number(worst?.rms_px) / Number(error) - 1) < 1e-5);

  const page = await open(job.file("out/report.html"));
  await page.locator(".card").press("Enter");
  assert.match(await page.locator(".worst").innerText(), /worst point is <b>hip in frame 777,/);
  const caption = page.locator("figure:has(.space) figcaption");
  await page.keyboard.press("w");
  await caption.getByText(`<b>hip in frame 777: ${Number(error).toFixed(2)} px`).waitFor();
  await page.keyboard.press("w");
  await caption.getByText(`${second?.marker} in frame ${second?.frame}:`).waitFor();
  await page.getByRole("button", { name: "Show it" }).click();
  await caption.getByText("<b>hip in frame 777").waitFor();
  await page.keyboard.press("Escape");
  await page.locator(".card:focus").waitFor();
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

test("a long table is folded on the screen, and whole on paper", async () => {
  const file = new ReportFile(facade);
  const fields = file.entry("front/from-left.jpg")?.fields as PhotoFields;
  const [point] = fields.points ?? [];
  assert.ok(point);
  fields.points = Array.from({ length: 80 }, (_, i) => ({ ...point, id: `Q${i}` }));
  const page = await open(file.saveAs("long.html"));
  await openCard(page, "front/from-left.jpg");
  assert.equal(await page.locator("tbody tr:visible").count(), 25);
  const { text } = await printed(page);
  assert.match(text, /This copy holds one of the report's \d items/);
  assert.equal(text.match(/Q\d+ +(control|check)/g)?.length, 80);
  await page.getByText("Show all 80 rows").press("Enter");
  await page.locator("tbody tr").last().waitFor();
});

test("a result that is mostly untextured has no green verdict, even without a warning", async () => {
  const file = new ReportFile(join(facade, "../mesh"));
  for (const { head } of file.entries) head.warnings = [];
  Object.assign(file.entry("wall")?.fields ?? {}, { coverage: 0.17 });
  const page = await open(file.saveAs("empty.html"));
  assert.match(await page.locator(".banner.warn").innerText(), /Only 17\.0% of wall is textured/);
});

/** A mosaic of the facade with a sheet, a scene, and a 2 × 1.5 m area and a 2 m line on it. */
function deliveryJob(): string {
  const job = new JobFolder("facade");
  const at = (along: number, z: number): number[] => [
    431250 + (8.2895 * along) / 9,
    5412300 + (3.5048 * along) / 9,
    z,
  ];
  const feature = (name: string, type: string, coordinates: unknown): object => ({
    type: "Feature",
    properties: { class: name, image: "front" },
    geometry: { type, coordinates },
  });
  const ring = [at(5, 213), at(7, 213), at(7, 214.5), at(5, 214.5), at(5, 213)];
  const features = [
    feature("<i>Damp", "Polygon", [ring]),
    feature("Crack", "LineString", [at(1, 212.5), at(1, 214.5)]),
  ];
  job.write("mapping.geojson", JSON.stringify({ type: "FeatureCollection", features }));
  job.replace("job.toml", "pixel_size = 0.006", "mosaic = true\npixel_size = 0.02");
  appendFileSync(
    job.file("job.toml"),
    `[mapping]
     [[scene]]
     name = "model"
     [[sheet]]
     name = "front-50"
     image = "front"
     scale = 50
     paper = "A3"`,
  );
  recto(["run", job.file("job.toml")]);
  outputs.push(job.file("out"));
  return job.file("out");
}

test("a sheet leads to its PDF, and the mapping has its areas and lengths", async () => {
  const page = await open(join(deliveryJob(), "report.html"));
  assert.deepEqual(await openCard(page, "front-50"), ["Its page"]);
  assert.match(await page.locator(".tiles").innerText(), /Scale\s+1:50.*Paper\s+A3.*Pages\s+1/s);
  assert.equal(await page.getByText("Open the PDF").getAttribute("href"), "front-50.pdf");
  await screenshot(page, "report-sheet");
  await page.keyboard.press("Escape");
  await openCard(page, "mapping");
  const rowOf = (name: string) => page.locator("tr", { hasText: name }).innerText();
  assert.match(await rowOf("<i>Damp"), /^<i>Damp\s1\s3\.00 ± 0\.\d+\s–\s–/);
  assert.match(await rowOf("Crack"), /^Crack\s–\s–\s1\s2\.00 ± /);
  await screenshot(page, "report-mapping");
});

test("no page of any kind of item shows a figure that is no number", async () => {
  const job = new JobFolder("mocap");
  job.write("job.toml", '[[take]]\ntracks = ["true-walk.csv", "calibration.toml"]\nrate = 50\n');
  recto(["run", job.file("job.toml")], 1);
  const kinds = new Set<string>();
  for (const output of [...outputs, join(facade, "../mesh"), job.file("out")]) {
    const file = new ReportFile(output);
    for (const { fields } of file.entries) for (const key of Object.keys(fields)) kinds.add(key);
    const asWritten = file.saveAs("as-written.html");
    // Any figure that could not be computed is written as null.
    file.entries = JSON.parse(JSON.stringify(file.entries), (_, value) =>
      typeof value === "number" && !Number.isInteger(value) ? null : value,
    );
    for (const html of [asWritten, file.saveAs("without-figures.html")]) {
      const page = await open(html);
      await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
      assert.equal(await page.locator("#pages .item").count(), file.entries.length, html);
      const text = `${await page.locator("body > div").textContent()}`;
      assert.deepEqual(
        text.match(/.{0,40}(NaN|\bnan\b|undefined|null|Infinity|∞).{0,20}/g),
        null,
        html,
      );
    }
  }
  const telling = "photo oriented scene sheet mapping target filled matching samples kind";
  assert.deepEqual(
    telling.split(" ").filter((key) => !kinds.has(key)),
    [],
  );
  const page = await open(job.file("out/report.html"));
  await openCard(page, "true-walk");
  await page.getByText("Its points were read from 3D tracks.").waitFor();
});
