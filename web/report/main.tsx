// report.html. The address's fragment names the item that is open; without one, it is the overview.
import { type JSX, render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useListener } from "../shared/hooks";
import { Cards } from "./cards";
import { Causes, NotUsed } from "./causes";
import { linkTo, readReport, report } from "./data";
import { usePageKeys } from "./hooks";
import { ItemView } from "./item";
import { PrintedExtent, PrintedItems, PrintedSheet, type Printout } from "./paper";
import { PrintButton } from "./print_dialog";
import { choiceFor, type PrintChoice, printChoice, printedItems } from "./printing";
import * as selection from "./selection";
import { Sheet } from "./sheet";
import { Terms } from "./terms";
import type { Item } from "./types";
import { JobFacts, Verdict } from "./verdict";
import "../shared/base.css";
import "./styles/base.css";
import "./styles/overview.css";
import "./styles/figures.css";
import "./styles/media.css";

/** What a client asked for would be lost among many photos, so it is also shown apart. */
function featured(): Item[] {
  const { products, items } = report;
  const most = 12;
  return products.length < items.length ? products.slice(0, most) : [];
}

function Overview({ printed = [] }: { printed?: Item[] }): JSX.Element {
  return (
    <>
      <Verdict />
      <Causes kind="failures" />
      <Causes kind="warnings" />
      {featured().length > 0 && (
        <section id="results">
          <h2>Results</h2>
          <Cards items={featured()} />
        </section>
      )}
      <Sheet />
      <PrintedSheet items={printed} />
      <NotUsed />
      <JobFacts />
      <PrintedItems items={printed} />
    </>
  );
}

function OpenItem({ item }: { item: Item }): JSX.Element {
  const found = selection.items.value;
  const items = found.includes(item) ? found : selection.sorted.value;
  const place = items.indexOf(item);
  const links: [key: string, label: string, name: string | undefined][] = [
    ["Escape", "Overview", ""],
    ["ArrowLeft", "← Previous", items[place - 1]?.name],
    ["ArrowRight", "Next →", items[place + 1]?.name],
  ];
  usePageKeys((event) => {
    const name = links.find(([key]) => key === event.key)?.[2];
    if (name !== undefined) location.hash = linkTo(name);
  });
  return (
    <>
      <nav class="screen">
        {links.map(
          ([key, label, name]) =>
            name !== undefined && (
              <a key={key} href={linkTo(name)} aria-keyshortcuts={key}>
                {label}
              </a>
            ),
        )}
      </nav>
      <ItemView key={item.index} item={item} />
    </>
  );
}

/** The overview is found again as it was left, and the keyboard goes on from where the eye is. */
function useKeptPlace(item: Item | undefined): void {
  const overviewScroll = useRef(0);
  const left = useRef<Item>(undefined);
  useLayoutEffect(() => {
    scrollTo(0, item ? 0 : overviewScroll.current);
    const card = left.current && `.card[href="${linkTo(left.current.name)}"]`;
    const wanted = item ? "main > .item > h2" : card;
    const isInNav = document.activeElement?.closest("nav");
    if (wanted && !isInNav)
      document.querySelector<HTMLElement>(wanted)?.focus({ preventScroll: true });
    left.current = item;
  }, [item]);
  useListener("scroll", () => {
    if (!item && !openItem()) overviewScroll.current = scrollY;
  });
}

function App({ item, printout }: { item?: Item; printout?: Printout }): JSX.Element {
  useKeptPlace(item);
  const finished = new Date(report.summary.finished).toLocaleString("en-GB", {
    dateStyle: "long",
    timeStyle: "short",
  });
  const printsOverview = printout && printout.choice.scope !== "item";
  return (
    <>
      <header>
        <div>
          <p class="note">Report of {finished}</p>
          <h1>{document.title}</h1>
        </div>
        <PrintButton open={item} prepare={prepare} />
      </header>
      {printout && <PrintedExtent {...printout} />}
      <main class={item && printsOverview ? "screen" : undefined}>
        {item ? <OpenItem item={item} /> : <Overview printed={printout?.items} />}
      </main>
      {item && printsOverview && (
        <div class="paper">
          <Overview printed={printout.items} />
        </div>
      )}
      <Terms />
    </>
  );
}

function openItem(): Item | undefined {
  try {
    return report.find(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return undefined; // The address was cut short.
  }
}

const root = document.createElement("div");
const onPaper = matchMedia("print");

/** The pages exist only while they are printed. This draws them at once, as printing demands. */
function draw(prints = onPaper.matches): void {
  const item = openItem();
  const choice = choiceFor(item);
  const items = prints ? printedItems(choice) : [];
  report.unpackFields(items);
  render(<App item={item} printout={prints ? { choice, items } : undefined} />, root);
}

async function prepare(choice: PrintChoice): Promise<void> {
  printChoice.value = choice;
  await report.load(printedItems(choice));
  draw(true);
  await Promise.allSettled(
    Array.from(document.images, (image) => image.complete || image.decode()),
  );
}

addEventListener("DOMContentLoaded", () => {
  readReport();
  const { job } = report.summary;
  if (job) document.title = job.file === "job.toml" ? job.folder : job.file.replace(/\.toml$/, "");
  document.body.append(root);
  draw();
  const forgetChoice = (): void => {
    printChoice.value = undefined;
  };
  selection.items.subscribe(forgetChoice);
  addEventListener("hashchange", () => {
    forgetChoice();
    draw();
  });
  addEventListener("beforeprint", () => draw(true));
  addEventListener("afterprint", () => draw(false));
  onPaper.addEventListener("change", () => onPaper.matches && draw());
  // The browser's own Print waits for nothing, so its pictures are fetched ahead.
  selection.sorted.subscribe(() => report.load(printedItems({ scope: "all", part: 0 })));
});
