// Editing an unlabelled take in the studio, from the first click to the files of the next run.
import assert from "node:assert/strict";
import { appendFileSync, existsSync } from "node:fs";
import { test } from "node:test";
import { recto, screenshot } from "./browser";
import { StudioPage } from "./studio_page";
import { JobFolder } from "./studio_process";

test("tracks are named, cut, joined and swapped, and a run writes what was shown", async (context) => {
  const job = new JobFolder("mocap");
  const dots = job.rows("walk.csv").filter((row) => /Head|LHip|RShoulder/.test(row[2] ?? ""));
  const rows = dots.map(([frame, camera, , x, y]) => [frame, camera, x, y].join());
  job.write("walk.csv", ["frame,camera,x,y", ...rows].join("\n"));
  job.replace("job.toml", /formats = .*/, 'formats = ["trc"]\naxes = ["X", "Z", "-Y"]');
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const isChosen = (name: string) => page.locator(".marker h3").getByText(name).waitFor();
  const hasEdits = (count: number) => studio.sees(new RegExp(`^${count} edits?$`));
  const enter = async (label: string, text: string): Promise<void> => {
    await page.getByLabel(label, { exact: true }).fill(text);
    await studio.press("Enter");
  };
  await studio.run();

  // From the top of the picture down, the points are the head, the shoulder and the hip.
  await page.locator(".space[data-triangles]").waitFor();
  await studio.press("l");
  await page.locator(".tags span").nth(2).waitFor();
  const tags = await page
    .locator(".tags span")
    .evaluateAll((all) => all.map((tag) => tag.getBoundingClientRect().toJSON()));
  const places = tags.sort((a, b) => a.y - b.y);
  const click = (index: number) =>
    page.mouse.click(places[index].x, places[index].y + places[index].height / 2);
  for (const [index, name] of ["Head", "=Shoulder"].entries()) {
    await click(index);
    await isChosen("track");
    await enter("Name", name);
    await isChosen(name);
  }
  assert.match(job.read("walk.edits.csv"), /^name,track\d+,0,49,'=Shoulder,/m);

  await studio.press("n");
  await isChosen("track");
  await enter("Name", "head");
  await studio.sees(/and Head are both seen in frames 0 to 49/);
  await page.getByLabel("Dismiss").click();
  await enter("Frame", "30");
  await studio.press("c");
  await hasEdits(3);
  await enter("Name", "Hip");
  await hasEdits(4);
  await studio.press("j");
  await page.locator(".markers button", { hasText: "0–29" }).click();
  await hasEdits(5);
  await studio.sees("3 named, 0 unnamed");
  await studio.press("s", "Enter");
  await enter("Swap with", "Head");
  await hasEdits(6);
  await screenshot(page, "studio-tracks");

  const heightOf = (frame: number, name: string): number =>
    Number(job.rows("out/walk.csv").find((row) => row[0] === `${frame}` && row[1] === name)?.[3]);
  job.replace("job.toml", '["trc"]', '["csv"]');
  await studio.sees("changed outside");
  await studio.run();
  assert.ok(heightOf(29, "Head") > 1.6 && heightOf(30, "Head") < 1);
  // An edit can be undone after a run has applied it.
  await studio.press("Control+z");
  await hasEdits(5);
  await studio.run();
  const truth = new Map(job.rows("true-walk.csv").map((row) => [`${row[0]}${row[1]}`, row[4]]));
  const markers: Record<string, string> = { Head: "Head", Hip: "LHip", "'=Shoulder": "RShoulder" };
  assert.ok(job.rows("out/walk.csv").length > 145);
  for (const [frame, name = "", , height] of job.rows("out/walk.csv")) {
    const error = Number(height) - Number(truth.get(`${frame}${markers[name]}`));
    assert.ok(Math.abs(error) < 0.005, `${name} in frame ${frame}`);
  }
  assert.deepEqual(JSON.parse(job.read("out/report.json")).items[0].warnings, []);

  await studio.press(...Array<string>(5).fill("Control+z"));
  await studio.sees("0 named, 3 unnamed");
  assert.ok(!existsSync(job.file("walk.edits.csv")));
  job.write("walk.edits.csv", "edit;track\r\ndelete;Toe\r\n");
  await studio.sees(/Not applied: the take has no track "Toe"/);
  await studio.press("n");
  await enter("Name", "Any");
  await isChosen("Any");
  assert.match(job.read("walk.edits.csv"), /^edit;track;.*\r\ndelete;Toe;+\r\nname;track/);
});

test("the worst point is one key away under its edited name, and a take labels the others", async (context) => {
  const job = new JobFolder("mocap");
  // With all its markers the walker is its own mirror image, which no trial can label.
  for (const table of ["walk.csv", "true-walk.csv"])
    job.replace(table, /^.*R(Wrist|Ankle).*\n/gm, "");
  // The true stride as another system would leave it: unnamed, and with one point filled in.
  const truth = job.rows("true-walk.csv");
  const names = [...new Set(truth.map((row) => row[1]))];
  const unnamed = truth.map(([frame, marker, ...at]) =>
    [frame, `*${names.indexOf(marker) + 1}`, ...at, frame === "9" ? "spline" : "no"].join(),
  );
  job.write("other.csv", ["frame,marker,X,Y,Z,filled", ...unnamed].join("\n"));
  job.replace("walk.csv", /^2[01],[^,]*,Head,.*\n/gm, "");
  job.replace("job.toml", /formats = .*/, 'output_units = "mm"\nfill = "spline"');
  appendFileSync(job.file("job.toml"), '[[take]]\ntracks = "o*.csv"\nrate = 50\n');
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const frame = page.getByLabel("Frame", { exact: true });
  const isAt = async (marker: string, number: string): Promise<void> => {
    await page.locator(".marker h3").getByText(marker, { exact: true }).waitFor();
    assert.equal(await frame.inputValue(), number);
    assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|null|Infinity/);
  };
  const goTo = async (number: string): Promise<void> => {
    await frame.fill(number);
    await studio.press("Enter");
  };
  await studio.run();
  await studio.pick("walk");
  const ranked = job
    .rows("out/walk.csv")
    .filter((row) => row[6])
    .sort((a, b) => Number(b[6]) - Number(a[6]));
  const [worstFrame = "", worst = "", , , , , error] = ranked[0] ?? [];
  const [nextFrame = "", next = ""] = ranked.find((row) => row[1] !== worst) ?? [];
  await studio.button(new RegExp(`${Number(error).toFixed(2)} px ${worst} in frame`)).click();
  await isAt(worst, worstFrame);
  await studio.press("w");
  await isAt(next, nextFrame);
  await screenshot(page, "studio-worst");
  // The keyboard's focus is never dropped.
  await page.locator(".markers [aria-pressed=true]").press("Enter");
  await page.getByLabel("Name", { exact: true }).and(page.locator(":focus")).press("Escape");
  await page.locator(".marker:focus").waitFor();

  await page.locator(".markers").getByText("Head", { exact: true }).click();
  await goTo("20");
  await studio.sees(/^filled in$/);
  await page.locator(".tags .chosen").waitFor();
  const filled = job.rows("out/walk.csv").find((row) => row[0] === "20" && row[1] === "Head");
  assert.deepEqual(
    await page.locator(".marker [data-axis]").allInnerTexts(),
    filled?.slice(2, 5).map((value) => Number(value).toFixed(1)),
  );

  // Without its worst frame, a marker has the worst of the others in the same stretch.
  const [at = "", marker = ""] = ranked[1] ?? [];
  const edits = `delete,${worst},${worstFrame},${worstFrame},\nname,${marker},,,Second\n`;
  job.write("walk.edits.csv", `edit,track,first,last,to\n${edits}`);
  await studio.sees(`Second in frame ${at}`);
  const [ownFrame] = ranked.slice(1).find((row) => row[1] === worst) ?? [];
  await page
    .locator(".markers")
    .getByTitle(worst === marker ? "Second" : worst, { exact: true })
    .locator("b")
    .click();
  await studio.sees(`worst in frame ${ownFrame},`);
  job.write("walk.edits.csv", "edit,track,to\nname,Head,=Top\n");
  await page.locator(".markers").getByText("=Top").click();
  await goTo("20");
  await studio.sees("Not seen in this frame.");

  await studio.pick("other");
  await studio.sees("These points were read from 3D tracks");
  await studio.press("n");
  await studio.sees(/^from tracks$/);
  await goTo("9");
  await studio.sees(/^filled in$/);
  await isAt("*1", "9");

  await studio.pick("walk");
  const before = job.read("job.toml");
  await studio.button(/Label other takes/).click();
  await studio.button("Save the trial").click();
  await studio.sees("The trial is saved as walk.trial.csv");
  assert.equal(job.read("job.toml"), `${before}label_from = "walk.trial.csv"\n`);
  // A glob passes over the tables that the studio saves.
  job.replace("job.toml", '"o*.csv"', '["other.csv", "*.*.csv"]');
  assert.match(recto(["check", job.file("job.toml")], 2), /no file matches "\*\.\*\.csv"/);
  job.write("job.toml", `${before}label_from = "walk.trial.csv"\n`);
  recto(["run", job.file("job.toml")]);
  const placeOf = (row: string[]): string => `${row[0]} ${row.slice(2, 5).map(Number)}`;
  const labels = new Map(job.rows("out/other.csv").map((row) => [placeOf(row), row[1]]));
  for (const row of truth)
    assert.equal(labels.get(placeOf(row)), row[1] === "Head" ? "'=Top" : row[1]);
  await page.reload();
  await page.getByLabel("Undo").click();
  await studio.sees("Undone: use walk as the trial");
  assert.equal(job.read("job.toml"), before);
  assert.ok(!existsSync(job.file("walk.trial.csv")));
});
