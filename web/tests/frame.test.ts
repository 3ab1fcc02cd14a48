// The studio's frame in Chromium: saving, runs, the list of results, and the keyboard.
import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { type TestContext, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import type { Report, Vec2 } from "../studio/types";
import { program, recto, screenshot } from "./browser";
import { placeIn, StudioPage } from "./studio_page";
import { JobFolder } from "./studio_process";

/** Its studio can be stopped, and kept from writing. */
class FragileJob extends JobFolder {
  private studio?: ChildProcess;

  override async startStudio(context: TestContext, port = "0"): Promise<string> {
    const words = ["studio", this.file("job.toml"), "--device", "cpu", "--port", port];
    const studio = spawn(program, words);
    this.studio = studio;
    context.after(() => studio.kill());
    for await (const line of createInterface(studio.stdout)) return line;
    throw new Error(`recto studio ended: ${studio.stderr.read()}`);
  }

  async stopStudio(): Promise<void> {
    if (this.studio?.kill()) await once(this.studio, "exit");
  }

  /** A write past the limit fails as on a full disk, also for root. */
  limitFiles(bytes: number | "unlimited"): void {
    execFileSync("prlimit", [`--pid=${this.studio?.pid}`, `--fsize=${bytes}:`]);
  }

  markX(id: string, photo = "from-front.jpg"): number {
    return Number(this.rows("marks.csv").find((row) => row[0] === photo && row[1] === id)?.[2]);
  }

  run(status = 0): string {
    return recto(["run", this.file("job.toml"), "--device", "cpu"], status);
  }

  report(): Report {
    return JSON.parse(this.read("out/report.json"));
  }
}

/** Each photo has its own known lens, so that its marks change no other's result. */
function coarseFacade(): FragileJob {
  const job = new FragileJob("facade");
  job.replace("job.toml", '# file = "true-cameras.json"', 'file = "true-cameras.json"');
  job.replace("job.toml", /pixel_size = [\d.]+/, "pixel_size = 0.02");
  return job;
}

const savedState = (page: Page, text: string): Promise<void> =>
  page.locator(".saved").getByText(text, { exact: true }).waitFor();

const isFocused = (control: Locator): Promise<void> =>
  control.and(control.page().locator(":focus")).waitFor();

async function download(link: Locator): Promise<[name: string, file: string]> {
  const [saved] = await Promise.all([link.page().waitForEvent("download"), link.click()]);
  return [saved.suggestedFilename(), (await saved.path()) ?? ""];
}

/** By Python's reader, which also checks the sums. */
function unzip(file: string): Record<string, string> {
  const script = `import json, sys, zipfile
archive = zipfile.ZipFile(sys.argv[1])
print(json.dumps({name: archive.read(name).hex() for name in archive.namelist()}))`;
  return JSON.parse(`${execFileSync("python3", ["-c", script, file], { maxBuffer: 1e8 })}`);
}

test("edits that cannot be saved are kept, and saved when that is possible", async (context) => {
  const job = coarseFacade();
  const [x, groups] = [job.markX("T08"), job.read("groups.csv")];
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const assertMoved = (pixels: number): void =>
    assert.ok(Math.abs(job.markX("T08") - x - pixels) < 0.006, `${job.markX("T08")} from ${x}`);
  await studio.choose("T08");

  await page.route(/\/edit$/, (route) => route.fulfill({ status: 400, json: { error: "No." } }), {
    times: 1,
  });
  await studio.press("ArrowRight");
  await savedState(page, "Not saved");

  job.limitFiles(10);
  await page.keyboard.press("ArrowRight");
  await savedState(page, "Not saved");
  await studio.sees(/1 step is kept.*keeps trying/);
  assertMoved(0);
  job.limitFiles("unlimited");
  await savedState(page, "Saved");
  assertMoved(1);

  await job.stopStudio();
  for (const key of ["ArrowRight", "c", "Delete"]) await page.keyboard.press(key);
  await studio.sees("3 steps are kept");
  await savedState(page, "Not saved");
  await page.keyboard.press("Control+z");
  await studio.sees("2 steps are kept");
  await page.locator(".overlay .mark.check", { hasText: "T08" }).waitFor({ state: "attached" });
  await screenshot(page, "frame-not-saved");
  assert.equal(job.read("groups.csv"), groups);

  const handTo = async (address: string): Promise<Page> => {
    await page.getByLabel("The studio's new address").fill(`  ${address}\n`);
    return (await Promise.all([page.waitForEvent("popup"), page.keyboard.press("Enter")]))[0];
  };
  const stranger = coarseFacade();
  await (
    await Promise.all([handTo(await stranger.startStudio(context)), studio.sees("another job")])
  )[0].close();
  assert.equal(stranger.markX("T08"), x);

  const address = await job.startStudio(context);
  const next = await handTo(address);
  await studio.sees("The work goes on in another tab");
  await next.getByText("All 2 steps are saved now").waitFor();
  assertMoved(2);
  assert.match(job.read("groups.csv"), /front,T08,check/);

  // The page is left in spite of its warning, for a studio at the same port.
  await next.locator(".points").getByText("T08", { exact: true }).click();
  await job.stopStudio();
  await next.keyboard.press("ArrowRight");
  await savedState(next, "Not saved");
  const warnings: string[] = [];
  next.on("dialog", (dialog) => warnings.push(dialog.type()) && dialog.accept());
  await next.goto(await job.startStudio(context, new URL(address).port));
  await next.getByText("The step is saved now").waitFor();
  assert.deepEqual(warnings, ["beforeunload"]);
  assertMoved(3);

  // A kept step never overwrites what was changed meanwhile.
  await next.locator(".points").getByText("T08", { exact: true }).click();
  job.limitFiles(10);
  await next.keyboard.press("ArrowRight");
  await savedState(next, "Not saved");
  appendFileSync(job.file("job.toml"), "# edited elsewhere\n");
  await next.getByText("changed elsewhere meanwhile").waitFor();
  job.limitFiles("unlimited");
  await next.getByRole("button", { name: "Discard" }).click();
  await savedState(next, "Saved");
  assertMoved(3);
});

test("unmarked photos are not used, while marks that will not do are a failure", () => {
  const job = coarseFacade();
  const check = (status: number): string => recto(["check", job.file("job.toml")], status);
  job.replace("marks.csv", /^from-(left|right).*\n/gm, "");
  const listed =
    /2 photos without marks on a surface are not used: from-left.jpg and from-right.jpg/;
  assert.match(check(0), listed);
  assert.match(job.run(), listed);
  assert.deepEqual(job.report().not_used, ["from-left.jpg", "from-right.jpg"]);
  assert.deepEqual(job.report().counts, { done: 1, skipped: 0, failed: 0 });

  const marks = job.read("marks.csv");
  for (const row of ["from-left.jpg,T01", "from-left.jpg,nowhere", "form-left.jpg,T01"]) {
    job.write("marks.csv", `${marks}${row},300,870\n`);
    assert.match(check(1), /a surface is not used: from-right.jpg.*1 would fail/s);
  }
  assert.match(check(1), /"form-left.jpg" may be meant for this photo/);
  // Marks of another photo, and of a point that is on no surface of the job.
  job.write("points.csv", `${job.read("points.csv")}tower,431250,5412390,230\n`);
  job.write("marks.csv", `${marks}from-left-2.jpg,T01,300,870\nfrom-left.jpg,tower,300,870\n`);
  assert.match(check(0), listed);
  job.write("marks.csv", marks.replaceAll("from-front", "elsewhere"));
  assert.match(check(1), /3 would fail/);
});

test("a run, its results and their files", async (context) => {
  const job = coarseFacade();
  copyFileSync(job.file("photos/from-left.jpg"), job.file("photos/spare.jpg"));
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  await page.setViewportSize({ width: 1280, height: 720 });
  const tab = (name: string): Locator => page.getByRole("tab", { name });
  const stage = page.locator('.stage[data-state="shown"]');
  const outlook = (text: string): Promise<void> =>
    page.locator(".outlook", { hasText: text }).waitFor();
  const outdated = (): Promise<string[]> =>
    page.locator(".picks button:has(.outdated) b").allInnerTexts();
  const zoomIn = async (): Promise<string | null> => {
    await studio.onScreen([0, 0]);
    await studio.press("+");
    await studio.onScreen([0, 0]);
    return stage.getAttribute("data-scale");
  };

  await context.test("its end moves nothing, and a notice leads to the results", async () => {
    const scale = await zoomIn();
    await studio.press("4");
    await studio.click([700, 450], [790, 450]);
    await studio.press("Control+Enter");
    await studio.sees("The run has ended: 3 done, 0 up to date, 0 failed, 1 photo not used.");
    await screenshot(page, "frame-run-ended");
    assert.equal(await tab("Mark").getAttribute("aria-selected"), "true");
    assert.equal(await stage.getAttribute("data-scale"), scale);
    await studio.click([790, 550]);
    await studio.press("Enter");
    assert.match(job.read("job.toml"), /\[\[texture\.mask\]\]/);
    await studio.press("Control+z", "1");
    await studio.button("Show the results").click();
    await outlook("Nothing has changed");
  });

  await context.test("an unmarked photo is listed, and one click away", async () => {
    await studio.pick("Photos not used");
    await page.locator(".tables").getByRole("button", { name: "spare.jpg" }).click();
    await page.locator('.picks [aria-current="true"]', { hasText: "spare.jpg" }).waitFor();
  });

  await context.test(
    "a changed mark outdates its own result until it is undone or run",
    async () => {
      await studio.pick("from-left.jpg");
      await studio.choose("T08");
      await studio.press("ArrowRight", ">", ">");
      await studio.pick("front/from-left.jpg");
      await page.reload();
      await studio.sees("Out of date: a run would make it again.");
      await screenshot(page, "frame-outdated");
      assert.deepEqual(await outdated(), ["front/from-left.jpg"]);
      await studio.press("Control+z");
      await outlook("Nothing has changed");
      await studio.press("Control+y");
      await outlook("1 result out of date");

      await studio.pick("front/from-front.jpg");
      const scale = await zoomIn();
      job.run();
      await studio.sees("The run has ended: 1 done, 2 up to date");
      await outlook("Nothing has changed");
      assert.equal(await stage.getAttribute("data-scale"), scale);
    },
  );

  await context.test("every output is saved under its own name", async () => {
    const hexOf = (name: string): string => readFileSync(job.file(`out/${name}`), "hex");
    const contents = (names: string[]) =>
      Object.fromEntries(names.map((name) => [name, hexOf(name)]));
    const { items } = job.report();
    const outputs = items.find(({ name }) => name === "front/from-front.jpg")?.outputs ?? [];
    assert.ok(outputs.length > 1);
    await page.getByText(`Save its ${outputs.length} files`).click();
    for (const output of outputs) {
      const [name, file] = await download(page.getByRole("link", { name: output }));
      assert.deepEqual([name, readFileSync(file, "hex")], [basename(output), hexOf(output)]);
    }
    const [name, own] = await download(page.getByRole("link", { name: "All as one ZIP file" }));
    assert.equal(name, "front-from-front.jpg.zip");
    assert.deepEqual(unzip(own), contents(outputs));
    const [, all] = await download(page.getByRole("link", { name: "Save all results" }));
    const listed = [...items.flatMap((item) => item.outputs), "report.json", "report.html"];
    assert.deepEqual(unzip(all), contents(listed));
  });

  await context.test(
    "a drawing and the zoom outlast a run that makes the image again",
    async () => {
      const corners = ["P1", "P2", "P3"].map((id) =>
        job.rows("points.csv").find(([own]) => own === id),
      );
      const places = (): Vec2[] => {
        const element = JSON.parse(job.read("out/front/from-front.json"));
        return corners.map((row = []) => placeIn(element, row.slice(1).map(Number)));
      };
      // Half way from each corner to their middle, which leaves a quarter of the 13.5 m².
      const inner = (): Vec2[] =>
        places().map(
          (at, _, all) =>
            at.map(
              (own, i) => own / 2 + all.reduce((sum, other) => sum + (other[i] ?? 0), 0) / 6,
            ) as Vec2,
        );
      await studio.press("f", "-", "2");
      await studio.click(...inner().slice(0, 2));
      const scale = Number(await stage.getAttribute("data-scale"));
      job.replace("job.toml", "pixel_size = 0.02", "pixel_size = 0.04");
      await outlook("3 results out of date");
      await studio.press("Control+Enter");
      await outlook("Nothing has changed");
      await page.waitForFunction(
        (old) =>
          Number(document.querySelector<HTMLElement>("[data-state=shown]")?.dataset.scale) >
          1.5 * old,
        scale,
      );
      assert.ok(Math.abs(Number(await stage.getAttribute("data-scale")) / scale - 2) < 0.03);
      await studio.click(...inner().slice(2));
      await studio.press("Enter");
      const area = page
        .locator(".panel")
        .getByText(/^[\d.]+ m²/)
        .first();
      assert.ok(Math.abs(Number.parseFloat(await area.innerText()) - 13.5 / 4) < 0.1);
      await outlook("1 not made yet");
      assert.deepEqual(await outdated(), []);
    },
  );

  await context.test("a sheet is made of an image, and the mapping shows its table", async () => {
    await studio.button("Make a sheet").click();
    await page.locator("main.setup").waitFor();
    await studio.run();
    await studio.pick("mapping");
    await studio.sees("0 features in classes, and 1 measurement.");
    await page
      .getByRole("link", { name: /\.csv$/ })
      .first()
      .waitFor();
    await studio.pick("front-from-front-sheet");
    const [name, file] = await download(page.getByRole("link", { name: /^Save .*pdf$/ }));
    assert.equal(name, "front-from-front-sheet.pdf");
    assert.match(readFileSync(file, "latin1"), /^%PDF-/);
    const href = await page.getByRole("link", { name: "Open the PDF" }).getAttribute("href");
    const opened = await page.request.get(`${new URL(`${href}`, page.url())}`);
    assert.equal(opened.headers()["content-type"], "application/pdf");
    await screenshot(page, "frame-sheet");
    await studio.pick("front/from-front.jpg");
  });

  await context.test("lists, tabs and dialogs are worked by keys", async () => {
    const entry = (name: string): Locator => page.locator(".picks").getByTitle(name);
    await page.getByRole("button", { name: "Run", exact: true }).focus();
    await studio.press("Tab", "ArrowDown");
    await isFocused(entry("front/from-left.jpg"));
    await studio.press("Tab");
    await isFocused(page.getByRole("link", { name: "Open the report" }));

    const keysOfScreen = async (name: string): Promise<string> => {
      await isFocused(tab(name));
      await page.locator(name === "Set-up" ? "main.setup" : '[data-state="shown"]').waitFor();
      await studio.press("?");
      const text = await page.getByRole("dialog").innerText();
      await screenshot(page, `frame-keys-${name}`);
      await studio.press("Enter");
      await isFocused(tab(name));
      return text;
    };
    await tab("Results").focus();
    assert.doesNotMatch(await keysOfScreen("Results"), /next photo/i);
    await studio.press("ArrowLeft");
    assert.doesNotMatch(await keysOfScreen("Set-up"), /zoom/i);
    await studio.press("ArrowLeft");
    assert.match(await keysOfScreen("Mark"), /next photo/i);
  });
});

test("a block shows its worst point and the photo that it lacks, each a click away", async (context) => {
  const job = new FragileJob("facade", []);
  recto(["example", "block", job.path]);
  // One photo is of something else, so nothing ties it to the rest.
  copyFileSync(coarseFacade().file("photos/from-left.jpg"), job.file("photos/other.jpg"));
  job.replace("job.toml", /\[\[surface\]\][\s\S]*/, "");
  job.run(1);
  const studio = await StudioPage.open(context, job);
  const { page } = studio;
  const follow = async (table: string, name: string): Promise<void> => {
    await page.getByRole("tab", { name: "Results" }).click();
    await studio.pick("block");
    await screenshot(page, "frame-block");
    await page.getByRole("table", { name: table }).getByRole("button", { name }).first().click();
  };
  await follow("not oriented", "other.jpg");
  await page.locator('.picks [aria-current="true"]', { hasText: "other.jpg" }).waitFor();
  const worst = job.report().items.find(({ name }) => name === "block")?.points?.[0]?.id ?? "";
  await follow("worst first", worst);
  await page.locator('.points [aria-selected="true"]', { hasText: worst }).waitFor();
  await page.getByLabel(`Remove the mark of ${worst}`, { exact: true }).waitFor();
});

test("a job without photos can be set up, and its calibration shows each camera", async (context) => {
  const job = new FragileJob("wand");
  job.replace("job.toml", /\[\[body\]\][\s\S]*/, "");
  job.run();
  const { page } = await StudioPage.open(context, job);
  const [{ cameras }] = JSON.parse(job.read("out/report.json")).items;
  const rows = page.getByRole("table", { name: "Cameras, from a wand" }).locator("tbody tr");
  await rows.first().waitFor();
  await screenshot(page, "frame-calibration");
  assert.equal(await rows.count(), cameras.length);
  assert.ok((await rows.first().innerText()).includes(cameras[0].focal_px.toFixed(1)));
  await page.getByRole("tab", { name: "Set-up" }).click();
  await page.reload();
  await page.locator("main.setup").waitFor();
});
