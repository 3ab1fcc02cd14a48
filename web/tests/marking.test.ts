// The Mark screen in Chromium: by tape, by survey and in a block, with the pointer and with keys.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { discCentre } from "../studio/marking/disc_centre";
import { lengthTyped } from "../studio/marking/lengths";
import type { Vec2 } from "../studio/types";
import { distance } from "../studio/vectors";
import { recto, screenshot } from "./browser";
import { greyPng } from "./grey_png";
import { placeIn, StudioPage } from "./studio_page";
import { JobFolder } from "./studio_process";

/** Where the photo shows the job's marks, from its corner. */
function marksIn(job: JobFolder, photo: string): Record<string, Vec2> {
  const rows = job.rows("marks.csv").filter(([own]) => own === photo);
  return Object.fromEntries(rows.map(([, id, x, y]) => [id, [Number(x) + 0.5, Number(y) + 0.5]]));
}

const placesOf = (marks: Record<string, Vec2>, ids: string): Vec2[] =>
  ids.split(" ").map((id) => marks[id] ?? assert.fail(`there is no mark of ${id}`));

const chosenRow = (studio: StudioPage): Locator =>
  studio.page.locator('.points [aria-selected="true"] th');

async function isChosen(studio: StudioPage, id: string): Promise<void> {
  await chosenRow(studio).getByText(id, { exact: true }).waitFor();
}

async function drawLine(studio: StudioPage, name: string, ...places: Vec2[]): Promise<void> {
  await studio.click(...places);
  await studio.page.getByRole("listitem", { name, exact: true }).waitFor();
}

async function tape(studio: StudioPage, ends: Vec2[], typed: string): Promise<void> {
  await studio.click(...ends);
  await studio.page.getByRole("dialog").getByLabel("Taped length").fill(typed);
  await studio.press("Enter");
}

test("a length is read as people type it, or refused", () => {
  const cases: [string, string, number][] = [
    ["2,35", "m", 2.35],
    [" 2.35 m ", "m", 2.35],
    ["235 cm", "m", 2.35],
    ["2m35", "m", 2.35],
    ["2 m 35 cm", "mm", 2350],
    ["1 235,5 MM", "cm", 123.55],
    ["1,235.5", "mm", 1235.5],
    ["2,350", "m", 2.35],
    [`7' 8 1/2"`, "in", 92.5],
    ["5e-3 m", "mm", 5],
    ["10 ft", "m", 3.048],
    ["3.5", "units", 3.5],
  ];
  for (const [typed, units, length] of cases)
    assert.equal(lengthTyped(typed, units), length, typed);
  for (const typed of ["", "-2", "0", "two", "2 x", "2.3.5", "2 35", "2 m 5", "3 cm 2 m", "1e3"]) {
    assert.throws(() => lengthTyped(typed, "m"), /length/, typed);
  }
  assert.throws(() => lengthTyped("2,350 mm", "m"), /two ways/);
  assert.throws(() => lengthTyped("2 m", "units"), /no unit/);
});

test("a slanted disc with a number on it gives its centre, and a square none", () => {
  const [side, centre] = [300, [141.3, 158.8] as Vec2];
  const centreOf = (isDark: (u: number, v: number) => boolean): Vec2 | undefined => {
    const levels = Float32Array.from({ length: side * side }, (_, i) => {
      const [dx, dy] = [(i % side) + 0.5 - centre[0], Math.floor(i / side) + 0.5 - centre[1]];
      const isNumber = Math.abs(dx - 20) < 4 && Math.abs(dy) < 15;
      return (isDark(1.3 * dx + 0.5 * dy, dy) && !isNumber ? 30 : 200) + dx / 20;
    });
    return discCentre({ side, levels }, [110, 190]);
  };
  assert.ok(distance(centreOf((u, v) => Math.hypot(u, v) < 90) ?? [0, 0], centre) < 0.1);
  assert.equal(
    centreOf((u, v) => Math.max(Math.abs(u), Math.abs(v)) < 80),
    undefined,
  );
});

test("photos and a tape become images that are true to scale", async (context) => {
  const example = new JobFolder("facade");
  const [front, left] = [marksIn(example, "from-front.jpg"), marksIn(example, "from-left.jpg")];
  const job = new JobFolder("facade", ["photos/from-front.jpg", "photos/from-left.jpg"]);
  recto(["init", job.path]);
  job.replace("job.toml", 'format = "tiff"', 'format = "png"');
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const guide = (text: string) => page.locator(".next-step", { hasText: text }).waitFor();
  const row = (name: string): Locator => page.getByRole("listitem", { name, exact: true });
  const isNothingRed = async () => assert.equal(await page.getByRole("alert").count(), 0);

  await page.locator('.stage[data-state="shown"]').waitFor();
  await studio.press("t", "6");
  await page.getByRole("radio", { name: "Each on its own" }).check();
  await studio.button("Go on").click();
  await guide("Draw two vertical lines");
  await drawLine(studio, "vertical line A–B", ...placesOf(front, "T01 T13"));
  await guide("a second vertical line");
  assert.match(job.read("job.toml"), /^origin = "foot"/m);
  await drawLine(studio, "vertical line C–D", ...placesOf(front, "T08 T17"));
  await studio.click(...placesOf(front, "T15"));
  await row("vertical line C–D").getByText("E").and(page.getByRole("button")).waitFor();
  await page.reload();
  await guide("two horizontal lines");
  await page.locator(".overlay .tape.vertical").nth(1).waitFor({ state: "attached" });
  await isNothingRed();

  await studio.press("t", "7");
  await drawLine(studio, "horizontal line A–F", ...placesOf(front, "T01 T05"));
  await studio.click(...placesOf(front, "T03"));
  await row("horizontal line A–F").getByText("G").and(page.getByRole("button")).waitFor();
  await drawLine(studio, "horizontal line B–H", ...placesOf(front, "T13 T16"));
  await page.getByLabel("Rectified preview").waitFor();
  await studio.sees("Not to scale yet");
  await isNothingRed();

  // T05 is 8.4 m to the right of T01, and T13 3.95 m above it.
  await studio.press("8");
  await tape(studio, placesOf(front, "T01 T05"), "8,4");
  await guide("across the first");
  await isNothingRed();
  await tape(studio, placesOf(front, "T01 T13"), "395 cm");
  await guide("a spare distance");
  await row("distance A–F").getByText("sets the scale").waitFor();
  await tape(studio, placesOf(front, "T05 T13"), "9.38 m");
  await studio.sees(/distances disagree/i);
  const diagonal = row("distance F–B");
  await diagonal.getByRole("textbox").fill("9282 mm");
  await studio.press("Enter");
  await diagonal.getByText(/^9\.2[78]\d m$/).waitFor();
  await diagonal.getByText(/^[+−]\d(\.\d+)? mm$/).waitFor();
  await guide("check each other");
  await page.locator(".figure", { hasText: /Stated error.* mm/ }).waitFor();
  await screenshot(page, "marking-tape");

  await page.getByLabel("Units").selectOption("cm");
  await studio.sees("Converted 3 lengths from m to cm");
  assert.deepEqual(job.read("job.toml").match(/^(units|length) = \S+/gm), [
    'units = "cm"',
    ...[840, 395, 928.2].map((length) => `length = ${length}`),
  ]);

  // The next photo shares four points, which predict the others, and has a distance of its own.
  await studio.pick("from-left.jpg");
  for (const [id, target] of Object.entries({ A: "T01", B: "T13", F: "T05", H: "T16" })) {
    await page.getByTitle(`Mark ${id} in this photo`).first().click();
    await studio.click(...placesOf(left, target));
    await page.getByTitle(`Choose ${id}`).first().waitFor();
  }
  await page.locator(".overlay .predicted", { hasText: "G" }).waitFor();
  await guide("a second vertical line");
  await isNothingRed();
  await studio.button("Remove the vertical line C–D").click();
  await studio.saved();
  assert.deepEqual(Object.keys(marksIn(job, "from-front.jpg")).sort(), [..."ABFGH"]);
  await studio.press("Control+z", "6");
  await page.locator(".overlay .predicted", { hasText: "C" }).waitFor();
  await drawLine(studio, "vertical line C–D", ...placesOf(left, "T08 T17"));
  await studio.press("1");
  await studio.click(...placesOf(left, "T15 T03"));
  await studio.press("8");
  await tape(studio, placesOf(left, "T07 T09"), "190,3");
  await row("distance I–J")
    .getByText(/^1(89|90)\.\d+ cm$/)
    .waitFor();

  // A perimeter belongs to the photo that it is drawn in.
  await studio.press("2");
  await studio.click([220, 940], [260, 20], [1260, 220], [1260, 860], [220, 940]);

  // The key that runs the job first saves the field that it is pressed in.
  await page.getByLabel("Taped length of I–J").fill("190,4");
  await page.keyboard.press("Control+Enter");
  await studio.button("Show the results").click();
  assert.match(job.read("out/report.json"), /"length":190\.4,/);
  // On the wall, in centimetres from T01.
  const targets = [840, 370, 0].map((x) => [x, 0, 0]).concat([[540, 395, 0]], [[270, 550, 0]]);
  for (const photo of ["from-front", "from-left"]) {
    const element = JSON.parse(job.read(`out/wall/${photo}.json`));
    const [size, places] = [element.x_step[0], targets.map((at) => placeIn(element, at))];
    const offsets = await studio.targetOffsets(`wall/${photo}.png`, places, Math.floor(6 / size));
    const rms = (size * Math.hypot(...offsets)) / Math.sqrt(offsets.length);
    console.log(`${photo}: the targets are ${rms} cm off, and ${element.error_units} are stated`);
    // A pixel of the photo spans 0.7 cm of the wall.
    assert.ok(rms < element.error_units && rms < 0.7, `${photo} is ${rms} cm off`);
  }

  // Neither the results nor the report pass the fit's own corners off as control points.
  await page.locator(".summary .figure", { hasText: /By tape\s*checked/ }).waitFor();
  const paper = await page.context().browser()?.newPage();
  assert.ok(paper);
  await paper.goto(`file://${job.file("out/report.html")}`);
  await paper.getByRole("link", { name: "wall/from-front.jpg" }).first().click();
  await paper.getByRole("row", { name: /^F and B 928.2 cm \S+ \w+$/ }).waitFor();
  assert.doesNotMatch(await paper.locator("body").innerText(), /box-|0\.00 px/);
  await paper.close();
});

test("only a steady click in a focused photo marks, and keys act on the row shown", async (context) => {
  const job = new JobFolder("facade");
  const targets = marksIn(job, "from-front.jpg");
  job.replace("marks.csv", /^from-front.*\n/gm, "");
  const marked = (): string[] => Object.keys(marksIn(job, "from-front.jpg"));
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const [first = [0, 0], second = [0, 0]] = placesOf(targets, "T01 T02");
  const search = page.getByLabel("Search points");

  await studio.click(first);
  await studio.choose("T01");
  for (const leave of [
    () => search.focus(),
    () => studio.pick("from-front.jpg"),
    () => page.getByRole("tab", { name: "Mark" }).click(),
    () => page.evaluate(() => dispatchEvent(new FocusEvent("blur"))),
    async () => {
      await studio.press("?");
      await studio.button("Close").click();
    },
  ]) {
    await leave();
    await studio.click(first);
  }
  for (const path of [[2], [2, 0], [40, 0]]) {
    const [x, y] = await studio.onScreen(first);
    await page.mouse.move(x, y);
    await page.mouse.down();
    for (const right of path) await page.mouse.move(x + right, y);
    await page.mouse.up();
  }
  await studio.saved();
  assert.deepEqual(marked(), []);
  await studio.click(first);
  assert.deepEqual(marked(), ["T01"]);

  // The list has gone on to T02. Only the arrows still move T01, until Esc.
  const roles = (): string =>
    job
      .read("groups.csv")
      .match(/T0\d,check/g)
      ?.join(" ") ?? "";
  const [[clickedX = 0] = []] = placesOf(marksIn(job, "from-front.jpg"), "T01");
  await studio.sees("The arrow keys move T01.");
  await page.locator(".overlay .mark:has(.nudged)", { hasText: "T01" }).waitFor();
  await studio.press("ArrowRight", "ArrowRight");
  const [[nudgedX = 0] = []] = placesOf(marksIn(job, "from-front.jpg"), "T01");
  assert.equal((nudgedX - clickedX).toFixed(2), "2.00");
  const [before, placed] = [roles(), job.read("marks.csv")];
  await isChosen(studio, "T02");
  await studio.press("Delete", "c", "Escape", "ArrowLeft", "Escape");
  assert.equal(job.read("marks.csv"), placed);
  assert.equal(roles(), "T07,check");
  await studio.press("n", "c", "p", "c", "n", "c");
  assert.equal(roles(), before);

  // By keys alone: a filter, the list's arrows, the search, and a cursor on the photo.
  await studio.button("Check").focus();
  await studio.press("Enter", "Tab", "Tab", "Home");
  const id = (await chosenRow(studio).innerText()).trim();
  assert.ok(before.startsWith(id), `${id} is not the first of ${before}`);
  await studio.press("c");
  await isChosen(studio, id);
  assert.doesNotMatch(roles(), new RegExp(id));
  await studio.button("All").focus();
  await studio.press("Enter", "/", "t", "0", "2", "Enter", "ArrowDown", "Escape");
  await isChosen(studio, "T02");
  const aim = page.locator(".overlay .aim");
  const goal = await studio.onScreen(second);
  await studio.press("ArrowDown");
  const { x = 0, y = 0, width = 0, height = 0 } = (await aim.boundingBox()) ?? {};
  const steps = (pixels: number, back: string, on: string): string[] => {
    const [key, count] = [pixels < 0 ? back : on, Math.abs(Math.round(pixels))];
    const digits = [Math.floor(count / 100), Math.floor(count / 10) % 10, count % 10];
    return ["Control+", "", "Shift+"].flatMap((held, i) => Array(digits[i]).fill(held + key));
  };
  await studio.press(
    ...steps(goal[0] - x - width / 2, "ArrowLeft", "ArrowRight"),
    ...steps(goal[1] - y - height / 2, "ArrowUp", "ArrowDown"),
    "t",
    "Enter",
  );
  await page.getByLabel("Remove the mark of T02").waitFor();
  await studio.press("ArrowRight");
  const [made = [0, 0]] = placesOf(marksIn(job, "from-front.jpg"), "T02");
  assert.ok(distance(made, [second[0] + 1, second[1]]) < 0.6, `${made} is not beside ${second}`);
  await studio.press("]");
  await page
    .getByRole("application", { name: "Photo from-left.jpg" })
    .and(page.locator(":focus"))
    .waitFor();
});

test("5,000 points are searched and filtered in few rows, and a large disc is snapped to", async (context) => {
  const job = new JobFolder("facade", []);
  // A grid of 100 by 50, which the photo shows square on at 100 px a metre.
  const grid = Array.from({ length: 5000 }, (_, i) => ({
    id: `P${i}`,
    x: 105 + 10 * (i % 100),
    y: 105 + 12 * Math.floor(i / 100),
  }));
  const role = (i: number): string => (i % 1000 === 550 ? "check" : "control");
  const points = grid.map(({ id, x, y }, i) => `${id},${x / 100},0,${-y / 100},${role(i)}\n`);
  job.write("points.csv", `id,X,Y,Z,role\n${points.join("")}`);
  const marks = grid
    .filter((_, i) => i % 7 === 0)
    .map(({ id, x, y }) => `wall.png,${id},${x + (id === "P4200" ? 2 : 0)},${y}\n`);
  job.write("marks.csv", `photo,id,x,y\n${marks.join("")}`);
  const discs: [...Vec2, number][] = [
    [200.4, 300.7, 70],
    [800.2, 400.5, 280],
  ];
  job.write(
    "wall.png",
    greyPng(1200, 800, (x, y) => {
      const inside = Math.max(...discs.map(([cx, cy, r]) => r - Math.hypot(x - cx, y - cy)));
      return 210 - 180 * Math.max(0, Math.min(inside + 0.5, 1));
    }),
  );
  job.write(
    "job.toml",
    'format = 1\nunits = "m"\n[photos]\nfiles = "wall.png"\n[control]\npoints = "points.csv"\n',
  );
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const rows = page.locator(".points tbody th");
  const isFew = async (selector: string, most: number): Promise<void> => {
    const count = await page.locator(selector).count();
    assert.ok(count > 0 && count <= most, `${selector} is drawn ${count} times`);
  };

  await page.locator(".overlay .predicted").first().waitFor();
  await studio.button("Sketch").click();
  await isFew(".points tbody tr", 60);
  await isFew(".overlay *", 1000);
  await isFew(".point-map *", 20);
  await page.locator(".point-list").evaluate((list) => list.scrollTo(0, 28 * 2500));
  await rows.getByText("P2500", { exact: true }).waitFor();
  await screenshot(page, "marking-crowd");

  await studio.button("Worst").click();
  await isChosen(studio, "P4200");
  await studio.sees("715 of 5000 found");
  await studio.button("Check").click();
  await studio.sees("5 of 5000 found");
  assert.deepEqual(await rows.allInnerTexts(), ["P550", "P1550", "P2550", "P3550", "P4550"]);
  await studio.button("Unmarked").click();
  await page.getByLabel("Search points").fill("p499");
  await studio.sees("9 of 5000 found"); // P499 and P4990 to P4999, less P4991 and P4998.

  await studio.press("Enter", "t");
  for (const [i, [x, y, radius]] of discs.entries()) {
    const id = `P499${i + 2}`;
    await studio.choose(id);
    await studio.click([x - 0.6 * radius, y + 0.4 * radius]);
    await page
      .locator(".overlay .mark", { hasText: id })
      .or(page.getByLabel(`mark of ${id}`))
      .first()
      .waitFor({ state: "attached" });
    await studio.saved();
    const [made = [0, 0]] = placesOf(marksIn(job, "wall.png"), id);
    assert.ok(distance(made, [x, y]) < 0.15, `${made} is not the centre of the disc`);
  }
});

test("a block takes its scale from a distance, whose ends the second photo shows on lines", async (context) => {
  const job = new JobFolder("facade");
  const [front, left] = [marksIn(job, "from-front.jpg"), marksIn(job, "from-left.jpg")];
  job.replace("marks.csv", /^from-right.*\n/gm, "");
  job.replace("marks.csv", /^.*,T(01|05),.*\n/gm, "");
  job.write(
    "job.toml",
    `format = 1\nunits = "units"\n[photos]\nfiles = ["photos/from-front.jpg", "photos/from-left.jpg"]
[lens]\nfile = "true-cameras.json"\n[block]\nties = "marks"\n[control]\nmarks = "marks.csv"\n`,
  );
  rmSync(job.file("points.csv"));
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  await page.locator(".overlay .mark").first().waitFor();
  await studio.press("8");
  await tape(studio, placesOf(front, "T01 T05"), "840 cm");
  await studio.sees("Mark A, B in a second photo");
  await studio.sees("2 of 2 photos oriented");
  assert.equal(await page.getByRole("alert").count(), 0);

  // The first click in a photo that has just been opened only gives it the focus.
  await studio.pick("from-left.jpg");
  await studio.sees("Click the photo once");
  await studio.click(...placesOf(left, "T01"));
  assert.ok(!("A" in marksIn(job, "from-left.jpg")));
  // Nothing predicts A, so Enter has no place to mark.
  await studio.press("Enter");
  await studio.sees("Move the cursor to A");
  await studio.press("Escape");
  for (const [id, target] of Object.entries({ A: "T01", B: "T05" })) {
    await studio.sees(`Click ${id}, which lies along the dotted line`);
    const [at = [0, 0]] = placesOf(left, target);
    const isOnRay = await page.locator(".overlay .ray").evaluate(
      (ray: SVGPathElement, [x = 0, y = 0]) => {
        const { left, top } = ray.ownerSVGElement?.getBoundingClientRect() ?? { left: 0, top: 0 };
        Object.assign(ray.style, { strokeDasharray: "none", strokeWidth: "5" });
        return ray.isPointInStroke(new DOMPoint(x - left, y - top));
      },
      await studio.onScreen(at),
    );
    assert.ok(isOnRay, `${id} is not on its line`);
    await screenshot(page, "marking-ray");
    await studio.click(at);
  }
  await studio.sees("sets the scale");
  // T16 is 5.4 m from T13.
  await studio.press("8");
  await tape(studio, placesOf(left, "T13 T16"), "5,4");
  const spare = page.getByRole("listitem", { name: "distance T13–T16" }).getByText(/^[\d.]+ m$/);
  // A pixel of the screen spans up to 25 mm at the ends of the first distance.
  assert.ok(Math.abs(Number.parseFloat(await spare.innerText()) - 5.4) < 0.02);
  assert.match(job.read("job.toml"), /^units = "m"/m);

  // By keys: B is chosen, and A and T13 are its neighbours in the list.
  await studio.press("6", "p", "Space", "n", "n", "Space", "Enter");
  await page.getByRole("listitem", { name: "vertical line A–T13" }).waitFor();

  // A lone distance has no error to show.
  await studio.button("Remove the distance T13–T16").click();
  await studio.run();
  await page.getByRole("row", { name: /^A and B .* sets the scale$/ }).waitFor();
});
