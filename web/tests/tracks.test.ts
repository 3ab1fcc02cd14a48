// Editing an unlabelled take in the studio, from the first click to the files of the next run.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { screenshot } from "./browser";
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
