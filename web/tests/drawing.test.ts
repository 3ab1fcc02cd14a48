// Drawing and measuring on finished images in the studio, on the generated examples.
import assert from "node:assert/strict";
import { appendFileSync, existsSync } from "node:fs";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import type { Vec2 } from "../studio/types";
import { recto, screenshot } from "./browser";
import { placeIn, StudioPage } from "./studio_page";
import { JobFolder } from "./studio_process";

interface StoredFeature {
  properties: Record<string, string>;
  geometry: { type: string; coordinates: number[][][] };
}

function assertNear(found: unknown, expected: number, tolerance: number): void {
  const miss = Math.abs(Number.parseFloat(`${found}`) - expected);
  assert.ok(miss <= tolerance, `${found} is not ${expected}`);
}

const run = (job: JobFolder): string => recto(["run", job.file("job.toml"), "--device", "cpu"]);
const stored = (job: JobFolder): StoredFeature[] =>
  JSON.parse(job.read("mapping.geojson")).features;
const elementOf = (job: JobFolder, name: string) => JSON.parse(job.read(`out/${name}.json`));

async function show(studio: StudioPage, name: string): Promise<void> {
  await studio.page.getByRole("tab", { name: /^Results/ }).click();
  await studio.pick(name);
  await studio.page.locator(".summary h2").getByText(name, { exact: true }).waitFor();
  await rowOf(studio);
}

/** Once all is saved and measured. By default the last of the list. */
async function rowOf(studio: StudioPage, index = -1): Promise<Locator> {
  await studio.saved();
  await studio.page.locator('.features[aria-busy="false"]').waitFor();
  return studio.page.locator(".features li").nth(index);
}

async function addClass(studio: StudioPage, name: string): Promise<void> {
  await studio.button("Add a class").click();
  await studio.page.keyboard.type(name);
  await studio.press("Enter");
}

async function figureOf(studio: StudioPage, index?: number): Promise<string> {
  return (await rowOf(studio, index)).locator(".entry b").innerText();
}

test("damage is mapped on a wall", async (context) => {
  const job = new JobFolder("facade");
  job.replace("job.toml", "pixel_size = 0.006", "pixel_size = 0.02");
  run(job);
  const jobText = job.read("job.toml");
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const [front, markup] = ["front/from-front.jpg", '<b>Salz "Ä"'];
  // The wall runs for 9 m from its first point. A pixel of the screen spans 12 mm of it.
  const onWall = (along: number, up: number): number[] => [
    431_250 + (8.2895 * along) / 9,
    5_412_300 + (3.5048 * along) / 9,
    212 + up,
  ];
  const at = (along: number, up: number): Vec2 =>
    placeIn(elementOf(job, "front/from-front"), onWall(along, up));
  const clickAt = (...places: Vec2[]) => studio.click(...places.map((place) => at(...place)));
  await show(studio, front);

  await context.test(
    "areas, holes, lines and pins are kept in the world, with totals",
    async () => {
      await addClass(studio, markup);
      assert.match(job.read("job.toml"), /\[mapping\]\nfile = "mapping.geojson"/);
      await studio.press("Control+z");
      assert.equal(job.read("job.toml"), jobText);
      assert.ok(!existsSync(job.file("mapping.geojson")));
      await studio.press("Control+y");

      await page.locator(".drawn-class", { hasText: markup }).waitFor();
      await clickAt([1, 1], [4, 1], [4, 3], [1, 3], [1, 1]);
      assertNear(await figureOf(studio), 6, 0.07);
      await studio.press("5");
      await clickAt([2, 1.5], [3, 1.5], [3, 2.5], [2, 2.5], [2, 1.5]);
      assertNear(await figureOf(studio), 5, 0.1);
      await addClass(studio, "Crack");
      await studio.press("4");
      await clickAt([5, 0.5], [5, 2.5], [8, 2.5]);
      await studio.press("Enter", "3");
      await clickAt([7, 1]);
      assertNear(await figureOf(studio, 1), 5, 0.03);
      assert.match(
        await page.locator(".legend").innerText(),
        /1 area, [45]\.\d+ m²[\s\S]*1 line, [45]\.\d+ m · 1 pin/,
      );

      const [area, line, pin] = stored(job);
      assert.deepEqual(
        [area, line, pin].map((own) => `${own?.geometry.type} ${own?.properties.class}`),
        [`Polygon ${markup}`, "LineString Crack", "Point Crack"],
      );
      assert.equal(area?.geometry.coordinates.length, 2);
      for (const [i, part] of onWall(7, 1).entries())
        assertNear(pin?.geometry.coordinates[i], part, 0.01);
      const opacities = await page.locator(".feature-layer").evaluate(
        (canvas: HTMLCanvasElement, places) => {
          const { x: left, y: top } = canvas.getBoundingClientRect();
          return places.map(
            ([x, y]) => canvas.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data[3],
          );
        },
        [await studio.onScreen(at(1.5, 2)), await studio.onScreen(at(2.5, 2))],
      );
      assert.deepEqual(
        opacities.map(Boolean),
        [true, false],
        "the area is filled, and its hole is not",
      );
      await screenshot(page, "studio-mapping");
    },
  );

  await context.test("a feature is reshaped, and its other corners stay as they are", async () => {
    const before = job.read("mapping.geojson");
    const cornersOf = (): string[] => stored(job)[0]?.geometry.coordinates.flat().map(String) ?? [];
    const old = cornersOf();
    await studio.press("6");
    await clickAt([1.5, 2]);
    await studio.drag(at(4, 3), at(4, 4));
    assertNear(await figureOf(studio, 0), 6.5, 0.15);
    assert.equal(cornersOf().filter((corner) => !old.includes(corner)).length, 1);
    await studio.drag(at(2.5, 1), at(2.5, 0.5));
    assertNear(await figureOf(studio, 0), 7.25, 0.15);
    await studio.press("Delete");
    assertNear(await figureOf(studio, 0), 6.5, 0.15);
    await studio.drag(at(2, 1.5), at(0.5, 1.5));
    await studio.sees("A hole must lie inside its area");
    await studio.drag(at(1.5, 2), at(1.5, 2.5));
    assertNear(stored(job)[0]?.geometry.coordinates[0]?.[0]?.[2], 213.5, 0.03);
    await studio.press(...Array(4).fill("Control+z"));
    assert.equal(job.read("mapping.geojson"), before);
  });

  await context.test("the keys alone draw, name, reshape and delete", async () => {
    const scale = Number(await page.locator(".stage").getAttribute("data-scale"));
    const step = (10 * 0.02) / scale;
    const go = (way: string): string[] => Array(3).fill(`Arrow${way}`);
    await page.mouse.move(0, 0);
    await studio.press(
      "2",
      "ArrowUp",
      "Space",
      ...go("Right"),
      "Space",
      ...go("Up"),
      "Space",
      "Enter",
    );
    assertNear(await figureOf(studio), (3 * step) ** 2 / 2, 1e-3);
    await page.keyboard.press("Enter");
    await page.keyboard.type("=spall 1");
    await studio.press("Enter", "[", ...go("Up"));
    assertNear(await figureOf(studio), (3 * step) ** 2, 1e-3);
    await studio.press("i");
    assert.equal(stored(job)[3]?.properties.name, "=spall 1");
    assert.equal(stored(job)[3]?.geometry.coordinates[0]?.length, 5);
    await studio.press("Escape", "Delete");
    assert.equal(stored(job).length, 3);
    await page.locator(".zoomer:focus").waitFor();
  });

  await context.test("what cannot be saved stays on the screen until it is", async () => {
    await page.route("**/*", (route) => route.abort());
    await page.keyboard.press("1");
    for (const along of [1, 8]) await page.mouse.click(...(await studio.onScreen(at(along, 0.3))));
    await page.getByLabel("Name", { exact: true }).fill("plinth");
    await page.keyboard.press("Enter");
    await page.locator(".features li", { hasText: /plinth\s*not saved/ }).waitFor();
    await page.locator('.feature-layer[data-features="4"]').waitFor({ state: "attached" });
    await page.unrouteAll();
    assertNear(await figureOf(studio), 7, 0.03);
    assert.equal(stored(job)[3]?.properties.name, "plinth");
  });

  await context.test(
    "it outlasts a rerun, shows on another photo, and is what the table has",
    async () => {
      const area = await figureOf(studio, 0);
      job.replace("job.toml", "pixel_size = 0.02", "pixel_size = 0.03");
      run(job);
      await page.reload();
      await show(studio, front);
      assert.equal(await figureOf(studio, 0), area);
      const [headings = "", ...rows] = job.read("out/mapping.classes.csv").split(/\r?\n/);
      const column = headings.split(",").findIndex((name) => name.startsWith("area_in_image"));
      assertNear(area, Number(rows[0]?.split(",")[column]), 1e-3);
      await show(studio, "front/from-left.jpg");
      assert.equal(await figureOf(studio, 0), area);
    },
  );

  await context.test("classes are changed, hidden and deleted", async () => {
    await studio.button(`Change ${markup}`).click();
    await page.getByRole("dialog").getByLabel("Name").fill("Salt");
    await page.getByLabel("Any colour").fill("#123456");
    await page.getByLabel("Place in the legend").selectOption("After Crack");
    await studio.button("Change").click();
    await studio.saved();
    assert.match(job.read("mapping.geojson"), /"classes"[^\]]*"Crack"[^\]]*"Salt"/);
    await (await rowOf(studio, 2)).locator(".entry").click();
    await page.locator(".feature-card select").selectOption("Salt");
    await studio.button("Hide Salt").click();
    await page.locator('.feature-layer[data-features="2"]').waitFor({ state: "attached" });
    await studio.button("Delete the class Crack").click();
    await page.getByLabel("Its features").selectOption("Move them to Salt");
    await studio.button("Delete").click();
    await studio.saved();
    assert.deepEqual(JSON.parse(job.read("mapping.geojson")).classes, [
      { name: "Salt", colour: "#123456" },
    ]);
    assert.deepEqual(
      stored(job).map(({ properties }) => properties.class || ""),
      ["Salt", "Salt", "Salt", ""],
    );
    await studio.button("Show Salt").click();
  });

  await context.test("features follow a surface that is renamed", async () => {
    const before = job.read("mapping.geojson");
    await page.getByRole("tab", { name: "Set-up" }).click();
    await studio.button("Rename front").click();
    await page.getByRole("dialog").getByLabel("Name").fill("west");
    await studio.press("Enter");
    await studio.button("Rename west").waitFor();
    assert.equal(job.read("mapping.geojson"), before.replaceAll('"front/', '"west/'));
    await studio.press("Control+z");
    assert.equal(job.read("mapping.geojson"), before);
    await show(studio, "front/from-left.jpg");
  });

  await context.test("thousands of features are one canvas and one page of the list", async () => {
    const features = Array.from({ length: 3000 }, (_, i) => ({
      type: "Feature",
      properties: { name: `stone ${i}`, class: "Stone", image: "front/from-left.jpg" },
      geometry: { type: "Point", coordinates: onWall(1 + (i % 100) / 20, 1 + i / 3000) },
    }));
    job.write("mapping.geojson", JSON.stringify({ type: "FeatureCollection", features }));
    await page.locator('.feature-layer[data-features="3000"]').waitFor({ state: "attached" });
    assert.ok((await page.locator(".overlay *, .features li").count()) < 400);
    await page.getByLabel("Search the features").fill("stone 2999");
    await page.locator(".features li", { hasText: "stone 2999" }).waitFor();
  });
});

test("a view of a chapel with a pier", async (context) => {
  const job = new JobFolder("mesh");
  job.replace("job.toml", /\[\[layer\]\][^[]*/, "");
  job.replace("job.toml", /\[\[view\]\]\nname = "south-wall"[\s\S]*/, "");
  job.replace("job.toml", /pixel_size = [\d.]+/g, "pixel_size = 0.03");
  job.replace("job.toml", "scale_bar = true", "colour = [255, 0, 255], width = 2, behind = 0.5");
  appendFileSync(job.file("job.toml"), "bounds = [431250, 5412298, 212, 431258, 5412305, 218]\n");
  // The south wall starts at this corner. The pier is 2 m before it, from 2.5 to 3 m along.
  const near = (along: number, up: number, back = 0): number[] => [
    431_250 + along,
    5_412_300 + back,
    212 + up,
  ];
  const lines = [
    [1.3, 0],
    [3, 0.4],
    [3.4, 1],
  ] as const;
  const entities = lines.flatMap(([up, back]) => [
    "0 LINE",
    ...[1, 7].flatMap((along, end) =>
      near(along, up, back).map((part, i) => `${10 * (i + 1) + end} ${1000 * part}`),
    ),
  ]);
  const inMillimetres = "0 SECTION 2 HEADER 9 $INSUNITS 70 4 0 ENDSEC";
  job.write(
    "lines.dxf",
    `${inMillimetres} 0 SECTION 2 ENTITIES ${entities.join(" ")} 0 ENDSEC 0 EOF `.replaceAll(
      " ",
      "\n",
    ),
  );
  run(job);
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const at = (along: number, up: number): Vec2 =>
    placeIn(elementOf(job, "south-elevation"), near(along, up));
  const clickAt = (...places: Vec2[]) => studio.click(...places.map((place) => at(...place)));
  await show(studio, "south-elevation");

  await context.test("a drawing has the lines that the view was rendered with", async () => {
    await page.getByLabel("Choose a DXF drawing").setInputFiles(job.file("lines.dxf"));
    await page.locator('.lines:not([data-pieces="0"])').waitFor();
    const places = lines.map(([up]) => Array.from({ length: 80 }, (_, i) => at(0.05 + i / 10, up)));
    await studio.onScreen([0, 0]);
    const [rendered, drawn] = await page
      .locator("canvas.lines")
      .evaluate(async (canvas: HTMLCanvasElement, places) => {
        const picture = await createImageBitmap(
          await (await fetch("output/south-elevation.png")).blob(),
        );
        const view = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
        view?.drawImage(picture, 0, 0);
        const { scale, offset = "" } = canvas.parentElement?.dataset ?? {};
        const [left = 0, top = 0] = offset.split(",").map(Number);
        const isRendered = ([x, y]: Vec2): boolean => {
          const [red = 0, green = 0, blue = 0] = view?.getImageData(x, y, 1, 1).data ?? [];
          return Math.min(red, blue) - green > 150;
        };
        const isDrawn = ([x, y]: Vec2) =>
          canvas
            .getContext("2d")
            ?.getImageData(left + x * Number(scale), top + y * Number(scale) - 1, 1, 3)
            .data.some(Boolean);
        return [isRendered, isDrawn].map((has) =>
          places.map((row) => row.map((at) => (has(at) ? "#" : ".")).join("")),
        );
      }, places);
    assert.deepEqual(drawn, rendered);
    assert.deepEqual(
      drawn?.map((row) => row.match(/#+/g)?.map(({ length }) => length)),
      [[15, 40], [60], undefined],
    );
    job.write("broken.dxf", "0\nSECTION\n2\nENTITIES\n0\nLINE\n10\nwide\n");
    await page.getByLabel("Choose a DXF drawing").setInputFiles(job.file("broken.dxf"));
    assert.match(await page.locator(".panel .message.error").innerText(), /^broken\.dxf:8/i);
  });

  await context.test("a figure across a step, or on nothing, says what it is", async () => {
    await clickAt([1.75, 1], [2.75, 1]);
    assert.match(await figureOf(studio), / in space$/);
    assertNear(await figureOf(studio), Math.hypot(1, 2), 0.02);
    await studio.press("2");
    await clickAt([2, 1.5], [4, 1.5], [4, 2], [2, 2], [2, 1.5]);
    assertNear(await figureOf(studio), 1, 0.04);
    assert.match(
      await (await rowOf(studio)).innerText(),
      /in projection\s+across a step[\s\S]*surface\s+not known/,
    );
    await page.locator(".overlay text", { hasText: "across a step" }).first().waitFor();

    // There is nothing over the wall's 4 m.
    await clickAt([5, 3.5], [6, 3.5], [6, 4.5], [5, 4.5], [5, 3.5]);
    assertNear(await (await rowOf(studio)).locator(".caveat").innerText(), 50, 4);
    await clickAt([1, 4.3], [2, 4.3], [2, 5], [1, 4.3]);
    await studio.press("1");
    await clickAt([3, 4.3], [4, 5]);
    await studio.press("3");
    await clickAt([7, 4.5]);
    for (const index of [3, 4, 5]) {
      const row = await rowOf(studio, index);
      assert.match(await row.innerText(), /nothing is shown/);
      assert.equal(await row.locator("b, [data-axis]").count(), 0);
    }
    await page
      .locator(".loupe figcaption")
      .getByText("nothing is shown here", { exact: true })
      .waitFor();
    await screenshot(page, "studio-steps");
  });

  await context.test("so do the sums of a class, here and in the mapping's table", async () => {
    await addClass(studio, "Loss");
    for (const index of [1, 2, 3]) {
      await (await rowOf(studio, index)).locator(".entry").click();
      await page.locator(".feature-card select").selectOption("Loss");
    }
    await rowOf(studio);
    const remarks = /1 across a step[\s·]+1 partly empty[\s·]+1 not measured/;
    assert.match(await page.locator(".legend").innerText(), remarks);
    await studio.run();
    await studio.pick("mapping");
    const table = await page.locator(".tables").innerText();
    assert.match(table, remarks);
    assert.match(table, /2 in projection/);
  });

  await context.test("a distance in the 3D view is kept", async () => {
    await show(studio, "walls");
    await page.locator('.space[data-triangles]:not([data-triangles="0"])').waitFor();
    await studio.press("Space", "d", "d", "Space");
    const [from = [], to = []] = (stored(job).at(-1)?.geometry.coordinates ??
      []) as unknown as number[][];
    await page.reload();
    await show(studio, "walls");
    assertNear(
      await figureOf(studio),
      Math.hypot(...from.map((part, i) => part - (to[i] ?? 0))),
      1e-3,
    );
  });
});

test("a fan gives coordinates, lengths and areas on its cone", async (context) => {
  const job = new JobFolder("column");
  job.replace("job.toml", /\[control\][^[]*/, "");
  job.replace("job.toml", /\[\[scene\]\][\s\S]*?\n\n/, "");
  job.replace("job.toml", '"cylinder"', '"cone"');
  job.replace("job.toml", "radius = 0.45", "radii = [0.45, 0.3]");
  job.replace("job.toml", "pixel_size = 0.003", "pixel_size = 0.02");
  appendFileSync(
    job.file("job.toml"),
    '[[view]]\nname = "fan"\nkind = "unrolled"\nlayout = "fan"\npixel_size = 0.02\n',
  );
  run(job);
  const studio = await StudioPage.open(context, job);
  await show(studio, "fan");
  const { width, height } = elementOf(job, "fan");
  const corners: Vec2[] = [
    [0.4 * width, 0.3 * height],
    [0.6 * width, 0.3 * height],
    [0.6 * width, 0.7 * height],
  ];
  const [across, down] = [0.2 * width * 0.02, 0.4 * height * 0.02];

  // A fan is true to scale everywhere. A pixel of the screen spans 4 mm.
  await studio.click(...corners.slice(0, 2));
  assertNear(await figureOf(studio), across, 0.006);
  await studio.press("2");
  await studio.click(...corners, ...corners.slice(0, 1));
  assertNear(await figureOf(studio), (across * down) / 2, 0.005);
  await studio.press("3");
  await studio.click(...corners.slice(2));
  const texts = await (await rowOf(studio)).locator("[data-axis]").allInnerTexts();
  const [x = 0, y = 0, z = 0] = texts.map(Number);
  assertNear(Math.hypot(x, y), 0.45 - (0.15 * z) / 2.4, 0.002);
  await studio.page.locator(".loupe figcaption", { hasText: `Z ${texts[2]}` }).waitFor();
  await screenshot(studio.page, "studio-fan");

  // On the rectangle a column's width falls with the radius, which is 0.375 m half-way up.
  await show(studio, "shaft");
  const shaft = elementOf(job, "shaft").unrolled;
  const inShares = (...shares: Vec2[]): Vec2[] =>
    shares.map(([x, y]) => [x * shaft.width, y * shaft.height]);
  await studio.press("2");
  await studio.click(...inShares([0.1, 0.25], [0.9, 0.25], [0.9, 0.75], [0.1, 0.75], [0.1, 0.25]));
  assertNear(await figureOf(studio), 0.8 * 2 * Math.PI * 0.375 * 0.5 * Math.hypot(2.4, 0.15), 0.02);
});
