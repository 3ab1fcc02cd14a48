// Setting a job up in the studio, on the generated examples.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { type JobFile, readJobFile, surfacesOf } from "../studio/job_file";
import { followNames, type Succession } from "../studio/setup/references";
import { type Entry, valueTyped } from "../studio/setup/typed";
import { withValue } from "../studio/toml_edit";
import type { Item, Job } from "../studio/types";
import { recto, screenshot } from "./browser";
import { StudioPage } from "./studio_page";
import { JobFolder } from "./studio_process";

const tablesOf = (job: JobFolder): JobFile => readJobFile(job.read("job.toml"));
const card = ({ page }: StudioPage, name: string): Locator =>
  page.getByRole("article", { name, exact: true });

function itemOf(job: JobFolder, name: string): Item & Record<string, unknown> {
  const { items } = JSON.parse(job.read("out/report.json"));
  return items.find((item: Item) => item.name === name) ?? assert.fail(`there is no ${name}`);
}

function openTab({ page }: StudioPage, name: string | RegExp): Promise<void> {
  return page.getByRole("tab", { name }).click();
}

async function type(studio: StudioPage, field: Locator, text: string): Promise<void> {
  await field.fill(text);
  await studio.press("Tab");
}

async function clickAndSave(studio: StudioPage, control: Locator): Promise<void> {
  await control.click();
  await studio.saved();
}

async function browse(studio: StudioPage, within: Locator, kind: string, file: string) {
  await within
    .getByRole("button", { name: `Browse for the ${kind}` })
    .first()
    .click();
  await studio.page.locator(".file-list").getByLabel(file, { exact: true }).check();
  await clickAndSave(studio, studio.button("Choose"));
}

async function submit(studio: StudioPage, action: string, made: string): Promise<void> {
  await studio.button(action).click();
  await card(studio, made).and(studio.page.locator(":focus")).waitFor();
}

async function runFromSetup({ page }: StudioPage): Promise<void> {
  const isOver = page.waitForResponse(/output\/report\.json$/);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await isOver;
  await page.getByRole("button", { name: "Run", exact: true }).waitFor();
}

test("numbers are read as people type them", () => {
  const cases: [string, Entry, unknown][] = [
    ["0,005", "length", 0.005],
    ["1,5 cm", "length", 0.015],
    ["1e-3", "positive", 0.001],
    ["-2,1", "range", [-2, 1]],
    ["−2,5 1,5", "range", [-2.5, 1.5]],
    ["1,5; 3", "sections", [1.5, 3]],
    ["1.5,3", "sections", [1.5, 3]],
    ["None", "sections", []],
    ["0,1,0", "direction", [0, 1, 0]],
  ];
  for (const [text, entry, value] of cases) assert.deepEqual(valueTyped(text, entry, "m"), value);
  for (const text of ["0", "0x10", "1 2", "5 yards", "1,,5"]) {
    assert.throws(() => valueTyped(text, "positive"), /is not a number/, text);
  }
  assert.throws(() => valueTyped("2 1", "range"), /lower first/);
});

test("what names a surface follows it, or goes with it", () => {
  const text = `surface = [{ name = "a" }, { name = "b" }]
    layer = [{ name = "rust", surface = "a" }]
    view = [{ name = "v", surfaces = "rust" }, { name = "w", surfaces = ["rust", "b"] }]
    scene = [{ name = "s", surfaces = ["a/1.jpg", "v"] }, { name = "all" }]
    sheet = [{ name = "p", image = "v" }, { name = "q", image = "a/1.jpg" }]`;
  const after = (succession: Succession): JobFile => {
    const file = readJobFile(text);
    const surfaces = surfacesOf({ members: [], photos: [] } as unknown as Job, file);
    const { settings } = followNames(file, surfaces, [succession]);
    return readJobFile(settings.reduce((old, [path, value]) => withValue(old, path, value), text));
  };
  const [removed, renamed, merged] = [after(["a"]), after(["a", "c"]), after(["a", "b"])];
  assert.deepEqual(
    [removed.layer, removed.view, removed.scene, removed.sheet],
    [[], [{ name: "w", surfaces: ["b"] }], [{ name: "all" }], []],
  );
  assert.deepEqual(
    [renamed.layer?.[0]?.surface, renamed.scene?.[0]?.surfaces, renamed.sheet?.[1]?.image],
    ["c", ["c/1.jpg", "v"], "c/1.jpg"],
  );
  assert.deepEqual(
    [merged.view?.[1]?.surfaces, merged.scene?.[0]?.surfaces],
    [["rust"], ["b", "v"]],
  );
});

test("a mesh joins a job's planes, keeps its own roles, and replaces them", async (context) => {
  const job = new JobFolder("mesh", ["photos", "points.csv", "marks.csv", "walls.obj"]);
  // The chapel's south wall has T01 to T12.
  const south = job.rows("points.csv").slice(0, 12);
  const rows = south.map(([id]) => `south,${id},${id === "T06" ? "check" : "control"}\n`);
  job.write("groups.csv", `group,id,role\n${rows.join("")}`);
  job.write("job.toml", '[photos]\nfiles = "photos"\n[control]\ngroups = "groups.csv"\n');
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const dialog = page.getByRole("dialog");
  const roles = (id: string): string[] =>
    job.rows("groups.csv").flatMap(([group, own, role]) => (own === id ? `${group} ${role}` : []));

  await openTab(studio, "Set-up");
  await type(studio, card(studio, "south").getByLabel("Pixel size"), "3 yards");
  await card(studio, "south").getByRole("alert").getByText("is not a length").waitFor();
  await type(studio, card(studio, "south").getByLabel("Pixel size"), "0,04");
  await clickAndSave(studio, card(studio, "south").getByLabel("Mosaic"));
  await studio.button("Add a sheet").click();
  await submit(studio, "Add", "south-sheet");
  await type(studio, card(studio, "south-sheet").getByLabel("Scale"), "1 : 50");
  await card(studio, "south-sheet").getByText("Title block").click();
  await type(studio, card(studio, "south-sheet").getByLabel("Client"), '<b>"Ünal"');
  // A tick does not wait for the server.
  await page.getByLabel("A world file").check();
  await studio.saved();
  await page.getByLabel("Format", { exact: false }).first().selectOption("png");

  await studio.button("Add a surface").click();
  await dialog.getByLabel("Name", { exact: true }).fill("walls");
  await dialog.getByLabel("Kind").selectOption("mesh");
  await browse(studio, dialog, "mesh", "walls.obj");
  await submit(studio, "Add", "walls");
  await type(studio, card(studio, "walls").getByLabel("Pixel size"), "4 cm");
  await studio.sees("The plane south competes with walls");
  await screenshot(page, "studio-competing");

  await openTab(studio, /^Mark/);
  await page.getByRole("combobox", { name: "Surface" }).selectOption("walls");
  await studio.choose("T03");
  await studio.press("c");
  assert.deepEqual(roles("T03"), ["south control", "walls check"]);
  assert.deepEqual(roles("T06"), ["south check", "walls check"]);

  await openTab(studio, "Set-up");
  await studio.button("Add a view").click();
  await dialog.getByLabel("Name").fill("east");
  await dialog.getByLabel("The viewer looks").selectOption({ label: "Along −X (from the east)" });
  await submit(studio, "Add", "east");
  await openTab(studio, /^Mark/);
  await studio.button("Keep it").press("Enter");
  await page.locator("main :focus").waitFor();
  await openTab(studio, "Set-up");
  const files = (): string[] => ["job.toml", "groups.csv"].map((name) => job.read(name));
  const before = files();
  await clickAndSave(studio, studio.button("Drop the plane"));
  await studio.press("Control+z");
  assert.deepEqual(files(), before);
  await studio.press("Control+y");
  await card(studio, "south").getByText("Square on to").waitFor({ state: "attached" });
  assert.deepEqual(
    tablesOf(job).surface?.map(({ name }) => name),
    ["walls"],
  );

  // The sheet's plane has become a view of the mesh, without the pier that stands before it.
  await runFromSetup(studio);
  const view = itemOf(job, "south");
  assert.deepEqual([view.kind, view.direction, view.surfaces], ["ortho", [0, 1, 0], ["walls"]]);
  assert.ok(Number(view.coverage) > 0.97, `${view.coverage} of it is textured`);
  assert.ok(view.outputs?.includes("south.pgw"));
  assert.deepEqual(itemOf(job, "south-sheet").outputs?.[0], "south-sheet.pdf");
  await openTab(studio, "Set-up");
  await studio.button("Rename south").click();
  await dialog.getByLabel("Name").fill("front");
  await submit(studio, "Rename", "front");
  assert.deepEqual(tablesOf(job).sheet, [
    { name: "south-sheet", image: "front", scale: 50, client: '<b>"Ünal"' },
  ]);

  await clickAndSave(studio, studio.button("Remove walls"));
  await studio.sees("The job has no surface.");
  const { surface, view: views, sheet } = tablesOf(job);
  assert.deepEqual([surface, views, sheet], [[], undefined, undefined]);
  assert.match(recto(["run", job.file("job.toml")], 2), /nothing to do/);
  await openTab(studio, /^Mark/);
  await studio.button("Open the set-up").click();
  await studio.button("Add a surface").click();
  await dialog.getByLabel("Name", { exact: true }).fill("again");
  await submit(studio, "Add", "again");
  assert.match(job.read("job.toml"), /^\[\[surface\]\]\nname = "again"/m);
});

test("a block is turned on, and a relief taken from a scan", async (context) => {
  const job = new JobFolder("block");
  job.replace("job.toml", /\[block\][\s\S]*?(?=\[image\])/, "");
  job.write(
    "groups.csv",
    ["group,id", ...job.rows("points.csv").map(([id]) => `all,${id}`), ""].join("\n"),
  );
  job.replace("job.toml", "[control]", '[control]\ngroups = "groups.csv"');
  job.write("job.toml", `${job.read("job.toml")}group = "all"\npixel_size = 0.04\n`);
  // The wall is y = 0, and the scan has a step of 0.1 m towards the viewer at x = 7.5.
  const cloud = Array.from({ length: 340 * 130 }, (_, i) => {
    const [x, z] = [0.03 * (i % 340) - 0.5, 0.03 * Math.floor(i / 340)];
    return `${x.toFixed(2)} ${x > 7.5 && x < 8.5 ? -0.1 : 0} ${z.toFixed(2)}\n`;
  });
  mkdirSync(job.file("scans"));
  job.write("scans/front.xyz", cloud.join(""));
  const studio = await StudioPage.open(context, job);
  const { page } = studio;

  // A table of groups without roles gets the survey's.
  await studio.choose("P5");
  await studio.press("c");
  assert.deepEqual(
    job.rows("groups.csv").flatMap(([, id, role]) => (role === "check" ? [id] : [])),
    ["P3", "P4", "P5", "P9", "P10"],
  );

  await openTab(studio, "Set-up");
  await clickAndSave(studio, page.getByLabel("Orient all photos together"));
  await type(studio, page.getByLabel("Sigma of a point"), "1 mm");
  await clickAndSave(studio, page.getByLabel("Also write a COLMAP model"));
  await clickAndSave(studio, page.getByLabel("Relief: a height for every pixel"));
  await page.getByLabel("Heights from").selectOption("scans");
  await browse(studio, card(studio, "front"), "scan", "scans/front.xyz");
  await type(studio, page.getByLabel("Lowest and highest height"), "-0,5 0,5");
  await type(studio, page.getByLabel("Vertical sections at"), "none");
  await screenshot(page, "studio-block-settings");
  await runFromSetup(studio);
  assert.equal(itemOf(job, "block").oriented, 8);
  assert.ok(itemOf(job, "block").outputs?.some((name) => name.endsWith("images.txt")));
  assert.match(JSON.stringify(itemOf(job, "front").relief), /scan/);
  assert.doesNotMatch(job.read("out/front.maps/sections.dxf"), /vertical \d/);

  await openTab(studio, "Set-up");
  await studio.sees("8 of 8 photos oriented");
  await clickAndSave(studio, page.getByLabel("Orient all photos together"));
  assert.equal(tablesOf(job).block, undefined);
});

test("a take is added to a job without photos, and its markers labelled", async (context) => {
  const job = new JobFolder("mocap");
  const walk = job.rows("true-walk.csv");
  const names = [...new Set(walk.map(([, name]) => `${name}`))];
  // The generated figure is so symmetrical that nothing would tell its left from its right.
  const truth = walk.map(([frame = "", name = "", ...at]) => {
    const shift = (axis: number): number => 0.08 * Math.sin((names.indexOf(name) + 1) * (axis + 2));
    return [frame, name, ...at.map((part, axis) => (Number(part) + shift(axis)).toFixed(4))];
  });
  job.write("trial.csv", ["frame,marker,X,Y,Z", ...truth, ""].join("\n"));
  const rows = truth.map(([frame, name, ...at]) => [
    frame,
    `track${names.indexOf(`${name}`) + 1}`,
    at,
  ]);
  const ghost = [...new Set(truth.map(([frame]) => frame))].map((frame) => [
    frame,
    "track99",
    9,
    9,
    9,
  ]);
  job.write("dots.csv", ["frame,marker,X,Y,Z", ...rows, ...ghost, ""].join("\n"));
  symlinkSync(new JobFolder("mocap").path, job.file("elsewhere"));
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const dialog = page.getByRole("dialog");

  await openTab(studio, "Set-up");
  await studio.button("Add a take").click();
  await dialog.getByLabel("From").selectOption("tracks");
  await browse(studio, dialog, "tracks", "dots.csv");
  await dialog.getByLabel("Frames a second").fill("50");
  await submit(studio, "Add", "dots");
  const take = card(studio, "dots");
  await clickAndSave(studio, take.getByLabel("CSV", { exact: true }));
  await studio.sees("At least one must stay ticked");
  await take.getByRole("checkbox", { name: "CSV", checked: true }).waitFor();
  await type(studio, take.getByLabel("after a labelled trial"), '"trial.csv"');
  await type(studio, take.getByLabel("Z", { exact: true }), "-0,5 2,5");
  await take.getByLabel("Tracks that never move").selectOption("false");
  await clickAndSave(studio, take.getByLabel("TRC"));
  await clickAndSave(studio, card(studio, "walk").getByLabel("Put the cameras in step"));
  await clickAndSave(studio, card(studio, "walk").getByLabel("By a spline"));
  await screenshot(page, "studio-take-settings");
  await runFromSetup(studio);

  const head = (table: string[][]): number[] =>
    table.filter(([, name]) => name === "Head").map((row) => Number(row[4]));
  const labelled = job.rows("out/dots.csv");
  assert.deepEqual([...new Set(labelled.map(([, name]) => name))].sort(), names.sort());
  assert.deepEqual(head(labelled), head(truth));
  assert.match(job.read("out/dots.trc"), /Head/);
  const [first] = tablesOf(job).take ?? [];
  assert.deepEqual([first?.sync, first?.fill], ["off", ["spline"]]);

  // Neither the results nor what a link leads to are offered.
  const { files } = await page.evaluate(async () => (await fetch("files")).json());
  assert.deepEqual(
    files.filter((name: string) => name.includes("/")),
    ["elsewhere/"],
  );
});
