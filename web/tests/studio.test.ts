// `recto studio` in Chromium, on the generated examples.
import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync } from "node:fs";
import { test } from "node:test";
import type { Item, Vec2 } from "../studio/types";
import { recto, screenshot } from "./browser";
import { placeIn, StudioPage } from "./studio_page";
import { JobFolder, withOrientation } from "./studio_process";

const photo = "from-front.jpg";

function assertNear(found: number | string, expected: number, tolerance: number): void {
  assert.ok(
    Math.abs(Number.parseFloat(`${found}`) - expected) <= tolerance,
    `${found} is not ${expected}`,
  );
}

/** Where the photo shows the example's targets, from its corner. */
function targetsIn(job: JobFolder, name: string): Map<string, Vec2> {
  const rows = job.rows("marks.csv").filter(([own]) => own === name);
  return new Map(rows.map(([, id = "", x, y]) => [id, [Number(x) + 0.5, Number(y) + 0.5]]));
}

function surveyOf(job: JobFolder): Map<string, number[]> {
  return new Map(
    job.rows("points.csv").map(([id = "", ...position]) => [id, position.map(Number)]),
  );
}

function itemsOf(job: JobFolder): Item[] {
  return JSON.parse(job.read("out/report.json")).items;
}

function valueAt<Value>(map: Map<string, Value>, key: string): Value {
  return map.get(key) ?? assert.fail(`there is no ${key}`);
}

async function assertTargetsInPlace(
  studio: StudioPage,
  job: JobFolder,
  result: string,
  tolerance: number,
): Promise<void> {
  const element = JSON.parse(job.read(`out/${result}.json`));
  const targets = [...surveyOf(job)].filter(([id]) => id.startsWith("T"));
  const pixelSize = Math.hypot(...element.x_step);
  const places = targets.map(([, position]) => placeIn(element, position));
  const offsets = await studio.targetOffsets(`${result}.png`, places, Math.floor(0.06 / pixelSize));
  const rms = (pixelSize * Math.hypot(...offsets)) / Math.sqrt(offsets.length);
  console.log(`${result}: the targets are ${(1000 * rms).toFixed(1)} mm RMS from their places`);
  assert.ok(rms < tolerance, `the targets are ${rms} m from their surveyed places`);
}

test("photos and a survey become a checked orthophoto by clicking", async (context) => {
  const targets = targetsIn(new JobFolder("facade"), photo);
  const job = new JobFolder("facade", [`photos/${photo}`, "points.csv"]);
  const survey = job.read("points.csv");
  assert.match(recto(["init", job.path]), /recto studio/);
  const studio = await StudioPage.open(context, job);
  await screenshot(studio.page, "studio-start");

  const first = ["T01", "T05", "T16", "T13"];
  for (const id of first) {
    await studio.choose(id);
    await studio.click(valueAt(targets, id));
  }
  await studio.page.getByLabel("Rectified preview").waitFor();
  assert.equal(await studio.page.locator(".overlay .predicted").count(), 21);
  // A click near a prediction marks that point, so no more need be chosen.
  for (const [id, at] of targets) if (!first.includes(id)) await studio.click(at);
  await studio.button("Check with 5 points").click();
  await studio.page.locator(".figure", { hasText: /Check RMS.*px/ }).waitFor();
  await screenshot(studio.page, "studio-marked");

  job.replace("job.toml", 'format = "tiff"', 'format = "png"');
  await studio.sees("changed outside");
  await studio.run();
  const [item] = itemsOf(job);
  assert.equal(item?.points?.filter(({ role }) => role === "check").length, 5);
  assert.ok((item?.check_rms_px ?? 9) < 1.2, `check RMS ${item?.check_rms_px} px`);
  // A click is up to half a pixel of the screen off, which is 7 mm of the wall.
  await assertTargetsInPlace(studio, job, "plane/from-front", 0.005);
  assert.equal(job.read("points.csv"), survey);
  assert.match(job.read("job.toml"), /^# Written by `recto init`/);

  // The wall is 9 m wide, and 3 m high at its right end. A pixel of the screen spans 13 mm.
  const element = JSON.parse(job.read("out/plane/from-front.json"));
  const places = (...ids: string[]): Vec2[] =>
    ids.map((id) => placeIn(element, valueAt(surveyOf(job), id)));
  const measures = studio.page.locator(".measures");
  await studio.click(...places("P1", "P2"));
  assertNear(await measures.locator(".distance b").innerText(), 9, 0.015);
  await studio.press("2");
  await studio.click(...places("P1", "P2", "P3", "P1"));
  assertNear(await measures.locator(".area b").innerText(), 13.5, 0.1);
  await studio.press("3");
  await studio.click(...places("T08"));
  for (const [i, expected] of valueAt(surveyOf(job), "T08").entries()) {
    assertNear(await measures.locator("[data-axis]").nth(i).innerText(), expected, 0.008);
  }
  await screenshot(studio.page, "studio-measured");
});

test("a turned photo is shown as the browser shows it, and marked as it is seen", async (context) => {
  const job = new JobFolder("facade");
  const targets = targetsIn(job, photo);
  const jpeg = withOrientation(readFileSync(job.file(`photos/${photo}`)), 6);
  job.write(`photos/${photo}`, jpeg);
  job.replace("job.toml", '"photos"', `"photos/${photo}"`);
  job.replace("job.toml", '# file = "true-cameras.json"', 'file = "true-cameras.json"');
  rmSync(job.file("marks.csv"));
  const studio = await StudioPage.open(context, job);

  await studio.button(/^Snap/).click();
  for (const id of ["T01", "T05", "T11", "T16", "T13"]) {
    const [x, y] = valueAt(targets, id);
    await studio.choose(id);
    await studio.click([1000 - y, x]);
    await studio.page.getByLabel(`Remove the mark of ${id}`).waitFor();
  }
  await screenshot(studio.page, "studio-turned");
  await studio.run();
  assert.match(job.read("job.toml"), /^pixel_grid = "upright"/m);
  // Half a pixel of the photo, along each axis, would be 5 mm.
  await assertTargetsInPlace(studio, job, "front/from-front", 0.0025);

  for (const orientation of [2, 3, 4, 5, 6, 7, 8]) {
    const turned = withOrientation(jpeg, orientation);
    job.write(`photos/${photo}`, turned);
    // Compression leaves about one level, and a shift by one pixel several.
    assert.ok((await studio.tileDifference(photo, turned)) < 2, `orientation ${orientation}`);
  }
});

test("a survey of several walls becomes a surface for each", async (context) => {
  const job = new JobFolder("mesh", ["photos", "points.csv"]);
  recto(["init", job.path]);
  const studio = await StudioPage.open(context, job);
  await studio.button("Make a surface of each").click();
  await studio.saved();

  // The chapel's walls follow the axes.
  const [survey, members] = [surveyOf(job), job.rows("groups.csv")];
  const walls = ["wall-1", "wall-2", "wall-3"].map((wall) => {
    const own = members
      .filter(([group]) => group === wall)
      .map(([, id = ""]) => valueAt(survey, id));
    return [own.length, ...[0, 1].map((axis) => new Set(own.map((at) => at[axis])).size === 1)];
  });
  assert.deepEqual(walls, [
    [12, false, true],
    [8, true, false],
    [8, true, false],
  ]);
  assert.equal(job.read("job.toml").match(/^group = "wall-\d"/gm)?.length, 3);
});

test("marks are moved, shapes are drawn, and undo restores every byte", async (context) => {
  const job = new JobFolder("facade");
  const files = (): string[] =>
    ["job.toml", "marks.csv", "groups.csv"].map((name) => job.read(name));
  const [before, targets] = [files(), targetsIn(job, photo)];
  const studio = await StudioPage.open(context, job);

  await studio.choose("T08");
  await studio.press("ArrowRight", "Shift+ArrowUp", "Shift+ArrowUp", "c");
  const [[x, y], [oldX, oldY]] = [valueAt(targetsIn(job, photo), "T08"), valueAt(targets, "T08")];
  assertNear(x - oldX, 1, 1e-6);
  assertNear(y - oldY, -0.2, 1e-6);
  assert.match(job.read("groups.csv"), /front,T08,check/);
  await studio.drag([x, y], [x + 40, y]);
  assertNear(valueAt(targetsIn(job, photo), "T08")[0], x + 40, 2);
  await studio.press("n", "Delete");
  assert.ok(!targetsIn(job, photo).has("T09"));

  await studio.press("2");
  await studio.click(...["T01", "T05", "T16", "T13", "T01"].map((id) => valueAt(targets, id)));
  assert.match(
    job.read("job.toml"),
    /perimeter = \["T01", "T05", "T16", "T13"\] +# points in order/,
  );
  for (const [key, left] of [
    ["3", 420],
    ["4", 700],
  ] as const) {
    await studio.press(key);
    await studio.click([left, 560], [left + 90, 560], [left + 90, 660]);
    await studio.press("Enter");
  }
  assert.match(
    job.read("job.toml"),
    /\[\[surface\.hole\]\]\ndrawn_perimeter.*\n\n\[\[texture\.mask\]\]/,
  );
  await screenshot(studio.page, "studio-shapes");
  recto(["check", job.file("job.toml")]);

  await studio.press(...Array(7).fill("Control+z"));
  assert.deepEqual(files(), before);
});

test("a mesh is shown over its photo, measured in a view, and turned", async (context) => {
  const job = new JobFolder("mesh");
  job.replace("job.toml", /\[\[layer\]\][^[]*/, "");
  job.replace("job.toml", /\[\[view\]\]\nname = "south-wall"[\s\S]*/, "");
  job.replace("job.toml", /pixel_size = [\d.]+/g, "pixel_size = 0.03");
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  await page.locator('.lines:not([data-pieces="0"])').waitFor();
  // The far wall is hidden.
  assert.doesNotMatch(
    await page.locator(".points tr", { hasText: "T21" }).innerText(),
    /predicted/,
  );
  await screenshot(page, "studio-mesh");

  await page.getByRole("tab", { name: "Set-up" }).click();
  await studio.button("Add a scene").click();
  await page.getByLabel("Name", { exact: true }).fill("model");
  await studio.button("Add").click();
  await page.getByRole("article", { name: "model" }).getByLabel("vrml").click();
  await studio.saved();
  assert.match(
    job.read("job.toml"),
    /\[\[scene\]\]\nname = "model"\nformats = \["glb", "obj", "dxf"\]/,
  );
  await screenshot(page, "studio-surfaces");

  await studio.run();
  await studio.pick("south-elevation");
  await page.getByLabel("The vector model").check();
  await page.locator('.lines:not([data-pieces="0"])').waitFor();
  const line = "0 SECTION 2 ENTITIES 0 LINE 10 0 20 0 30 0 11 1 21 0 31 1 0 ENDSEC 0 EOF ";
  job.write("elsewhere.dxf", line.replaceAll(" ", "\n"));
  await page.getByLabel("Choose a DXF drawing").setInputFiles(job.file("elsewhere.dxf"));
  await studio.sees("No line lies on this image");
  await page.getByLabel("Choose a DXF drawing").setInputFiles(job.file("lines.dxf"));
  await page.locator('.lines:not([data-pieces="0"])').waitFor();
  const [nearest = []] = [...surveyOf(job).values()].sort((a, b) => (a[1] ?? 0) - (b[1] ?? 0));
  await studio.press("3");
  await studio.click(placeIn(JSON.parse(job.read("out/south-elevation.json")), nearest));
  assertNear(await page.locator('[data-axis="Y"]').innerText(), nearest[1] ?? 0, 0.01);
  await screenshot(page, "studio-view");

  await studio.pick("model");
  const southWallY = 5_412_300;
  await page.locator('.space[data-triangles]:not([data-triangles="0"])').click();
  assertNear(await page.locator('[data-axis="Y"]').innerText(), southWallY, 0.001);
  await screenshot(page, "studio-model");
});

test("a column is added, and a photo oriented by four points of its outline", async (context) => {
  const job = new JobFolder("column");
  job.replace("job.toml", /\[\[scene\]\][\s\S]*/, "");
  job.replace("job.toml", '"photos"', '"photos/east.jpg"');
  rmSync(job.file("points.csv"));
  rmSync(job.file("marks.csv"));
  job.replace("job.toml", /\[control\][^[]*/, "");
  const studio = await StudioPage.open(context, job);
  const { page } = studio;

  await page.getByRole("tab", { name: "Set-up" }).click();
  await studio.button("Add a surface").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Kind").selectOption("revolution");
  for (const [label, text] of Object.entries({
    Name: "shaft",
    "A point of the axis": "0 0 0",
    Radius: "0.45",
    Heights: "0 2.4",
  })) {
    await dialog.getByLabel(label).fill(text);
  }
  await studio.button("Add").click();
  await page.getByRole("article", { name: "shaft" }).waitFor();
  await page.getByRole("tab", { name: "Mark" }).click();
  await studio.button("Outline").click();
  await studio.click([173.5, 921.5], [462.5, 918.5], [159.5, 120.5], [470.5, 121.5]);
  await page.getByLabel("angle").fill("0");
  await studio.button("Orient the photo").click();
  await page.locator('.lines:not([data-pieces="0"])').waitFor();
  await screenshot(page, "studio-outline");

  await studio.run();
  assert.ok(itemsOf(job).some(({ name, status }) => name === "shaft" && status === "done"));
  await screenshot(page, "studio-unrolled");
});

const markup = "<img src=x onerror=alert(1)>";

test("a take is played, and its marker names stay text here and in the CSV", async (context) => {
  const job = new JobFolder("mocap");
  const [first, second] = new Set(job.rows("walk.csv").map((row) => row[2]));
  job.replace("walk.csv", new RegExp(`,${first},`, "g"), `,${markup},`);
  job.replace("walk.csv", new RegExp(`,${second},`, "g"), ",=1+1,");
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  await studio.run();

  assert.match(job.read("out/walk.csv"), /^\d+,'=1\+1,/m);
  await page.locator(".markers button b", { hasText: markup }).click();
  await page.locator('.space[data-triangles]:not([data-triangles="0"])').waitFor();
  const rows = job.rows("out/walk.csv").filter((row) => row[1] === markup);
  assertNear(await page.locator('[data-axis="Z"]').innerText(), Number(rows[0]?.[4]), 0.001);
  await studio.press("Space");
  await page.locator(".player output", { hasText: /^0\.[2-9]\d s/ }).waitFor();
  await studio.press("Space");
  assert.equal(await page.locator("img").count(), 0);
  await screenshot(page, "studio-take");
});

test("names of photos, points and groups stay text", async (context) => {
  const job = new JobFolder("facade");
  renameSync(job.file(`photos/${photo}`), job.file(`photos/${markup}&#%+.jpg`));
  job.replace("marks.csv", /from-front/g, `${markup}&#%+`);
  for (const name of ["points.csv", "marks.csv", "groups.csv"]) job.replace(name, /T01/g, markup);
  job.replace("job.toml", 'name = "front"', `name = "${markup}"`);
  const studio = await StudioPage.open(context, job);

  await studio.page.locator(".overlay text", { hasText: markup }).waitFor();
  assert.equal(await studio.page.locator("img").count(), 0);
  await studio.run();
  await studio.pick(`${markup}/${markup}&#%+.jpg`);
  await studio.page.locator('.stage[data-state="shown"]').waitFor();
  assert.equal(await studio.page.locator("img").count(), 0);
});

test("once a block is solved, a photo without marks predicts its points, and a click marks one", async (context) => {
  const job = new JobFolder("facade", []);
  recto(["example", "block", job.path]);
  const targets = targetsIn(job, "0004.jpg");
  job.replace("marks.csv", /^0004.*\n/gm, "");
  const studio = await StudioPage.open(context, job);
  await studio.pick("0004.jpg");
  await studio.sees("Run the job once");

  await studio.run();
  await studio.page.getByRole("tab", { name: /^Mark/ }).click();
  await studio.sees("8 of 8 photos oriented");
  const predicted = studio.page.locator(".overlay .predicted");
  await predicted.nth(targets.size - 1).waitFor({ state: "attached" });
  await screenshot(studio.page, "studio-block");
  await studio.click(valueAt(targets, "P6"));
  assert.deepEqual([...targetsIn(job, "0004.jpg").keys()], ["P6"]);

  await studio.button("New tie").click();
  await studio.click([320, 240]);
  await studio.pick("0005.jpg");
  await studio.choose("tie");
  await studio.click([200, 240]);
  assert.equal(job.rows("marks.csv").filter(([, id]) => id === "tie").length, 2);
});
