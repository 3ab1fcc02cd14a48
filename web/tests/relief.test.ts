// A relief in the studio and in the report, on the generated front of examples/portal_front.hpp.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import type { Vec2 } from "../studio/types";
import { screenshot } from "./browser";
import { placeIn, StudioPage } from "./studio_page";
import { JobFolder } from "./studio_process";

const [door, column, sky] = [
  [6.1, 1.2, 1.5],
  [3.6, -0.3, 2.5],
  [0.5, 0, 8],
];

// A pixel of the screen spans 17 mm of the wall, and one of a photo about as much.
function assertNear(found: string | undefined, expected: number): void {
  assert.ok(Math.abs(Number.parseFloat(`${found}`) - expected) < 0.05, `${found}, not ${expected}`);
}

test("a relief is turned on, measured in space, and shown in the report", async (context) => {
  const job = new JobFolder("relief");
  job.replace("job.toml", /^relief = .*\n/m, "");
  appendFileSync(job.file("job.toml"), '[[view]]\nname = "south"\ndirection = [0, 1, 0]\n');
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  await page.getByRole("tab", { name: "Set-up" }).click();
  await page.getByLabel("Relief: a height for every pixel").click();
  await page.getByLabel("Horizontal sections at").fill("1.5, 3");
  await studio.press("Tab");
  await screenshot(page, "studio-relief-settings");
  await studio.run();
  assert.deepEqual(
    [...new Set(job.read("out/front.maps/sections.dxf").match(/horizontal .* m/g))],
    ["horizontal 3 m", "horizontal 1.5 m"],
  );

  const at = (position: number[] = [], result = "front"): Vec2 =>
    placeIn(JSON.parse(job.read(`out/${result}.json`)), position);
  const captionAt = async (place: Vec2, hasText = "height"): Promise<string[]> => {
    await page.mouse.move(...(await studio.onScreen(place)));
    await studio.onScreen(place);
    return (await page.locator(".loupe figcaption", { hasText }).innerText()).split("\n");
  };
  await studio.pick("front");
  assert.deepEqual(await captionAt(at(sky), "nothing"), ["nothing is shown here"]);
  const [, y, , height, sigma] = await captionAt(at(door));
  assertNear(y?.replace("Y ", ""), 1.2);
  assertNear(height?.replace("height", ""), -1.2);
  assert.match(`${sigma}`, /^± [\d.]+ mm, (measured|filled)$/);

  await studio.click(at(door), at(column), at(door), at(sky));
  const distances = page.locator(".measures .distance");
  assertNear(await distances.getByText(/m in space/).innerText(), Math.hypot(2.5, 1.5, 1));
  await distances
    .nth(1)
    .getByText(/In space\s*not known/)
    .waitFor();
  await captionAt(at(door));
  await screenshot(page, "studio-relief");

  await studio.pick("south");
  await page.locator(".summary h2", { hasText: "south" }).waitFor();
  await studio.onScreen([0, 0]);
  await studio.press("3");
  await studio.click(at(door, "south"));
  assertNear(await page.locator('.measures [data-axis="Y"]').innerText(), 1.2);

  await studio.pick("front");
  await page.locator(".summary h2", { hasText: "front" }).waitFor();
  await studio.button("Make a sheet").click();
  await page.getByRole("article", { name: "front-sheet" }).waitFor();
  await studio.run();
  const sheet = execFileSync("pdftotext", ["-raw", job.file("out/front-sheet.pdf"), "-"]);
  assertNear(/Distance 1\s+(\S+) ± \S+ m in space/.exec(`${sheet}`)?.[1], Math.hypot(2.5, 1.5, 1));
  assert.match(`${sheet}`, /Distance 2\s+\S+ ± \S+ m in projection/);
  assert.match(job.read("out/mapping.features.csv"), /^1,,,line,front,in projection,/m);

  await page.goto(new URL("output/report.html#front", page.url()).href);
  const picture = page.locator("figure", { hasText: "Relief, from the photos" }).first();
  await picture.locator("img").scrollIntoViewIfNeeded();
  const keys = await picture.locator(".key").allInnerTexts();
  assert.ok(Number.parseFloat(`${keys[0]}`) < -1.15, `the door is deeper than ${keys[0]}`);
  assert.deepEqual(keys.slice(-2), ["filled", "guessed"]);
  await page.getByText("by photos that agree").first().waitFor();
  await screenshot(page, "report-relief");
});
