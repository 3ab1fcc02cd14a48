// A real report.html with other items in it, and what a page gives on paper.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import type { Page } from "playwright-core";
import type { Head } from "../report/types";
import { scratchFolder } from "./browser";

interface Entry {
  key: string;
  head: Head;
  fields: object;
}

const heads = /(?<=class="heads">).*?(?=<\/script>)/s;
const fields = /(?<=class="fields">).*?(?=<\/script>)/s;
const embeddedPreviews = /<script>recto_preview\(.*?<\/script>/gs;

export class ReportFile {
  entries: Entry[];
  private readonly text: string;

  constructor(private readonly output: string) {
    this.text = readFileSync(join(output, "report.html"), "utf8").replace(embeddedPreviews, "");
    const packed = Buffer.from(this.text.match(fields)?.[0] ?? "", "base64");
    const all = JSON.parse(`${inflateSync(packed)}`);
    this.entries = JSON.parse(this.text.match(heads)?.[0] ?? "").map(
      ([key, head]: [string, Head], index: number) => ({ key, head, fields: all[index] }),
    );
  }

  entry(name: string): Entry | undefined {
    return this.entries.find(({ head }) => head.name === name);
  }

  /** Returns the copy's key. */
  copyPreview(key: string, copy: string): string {
    const fileOf = (name: string): string => join(this.output, `.recto/previews/${name}.js`);
    writeFileSync(fileOf(copy), readFileSync(fileOf(key), "utf8").replace(key, copy));
    return copy;
  }

  /** In the output folder, and with no preview inside. Returns its path. */
  saveAs(name: string): string {
    const listed = JSON.stringify(this.entries.map(({ key, head }) => [key, head]));
    const packed = deflateSync(JSON.stringify(this.entries.map((entry) => entry.fields)));
    const text = this.text
      .replace(heads, () => listed.replaceAll("<", "\\u003c"))
      .replace(fields, packed.toString("base64"));
    writeFileSync(join(this.output, name), text);
    return join(this.output, name);
  }
}

const pdf = join(scratchFolder(), "printed.pdf");

/** As the browser's own Print does it, and as Poppler reads it. Pages count from 1. */
export async function printed(
  page: Page,
): Promise<{ text: string; picturesOnPage: Map<number, number> }> {
  await page.pdf({ path: pdf, format: "A4" });
  const read = (program: string, ...words: string[]): string =>
    execFileSync(program, words, { encoding: "utf8", maxBuffer: 1e8 });
  const picturesOnPage = new Map<number, number>();
  for (const [number] of read("pdfimages", "-list", pdf).matchAll(/^ *\d+/gm))
    picturesOnPage.set(Number(number), (picturesOnPage.get(Number(number)) ?? 0) + 1);
  return { text: read("pdftotext", "-layout", pdf, "-"), picturesOnPage };
}
