// report.html. The address's fragment names the item that is open; without one, it is the overview.
import { Printer } from "lucide-preact";
import { type JSX, render } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useListener } from "../shared/hooks";
import { Button } from "../shared/parts";
import { Cards } from "./cards";
import { Causes } from "./causes";
import { linkTo, readReport, report } from "./data";
import { ItemView } from "./item";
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

/** On paper each result on the sheet has its page. They are drawn a few at a time, in the background. */
function PrintedItems(): JSX.Element {
  const shown = selection.shown.value;
  const items = useMemo(
    () => [...new Set([...featured(), ...shown])].filter((item) => !item.reason),
    [shown],
  );
  const [[of, ready], setReady] = useState<[Item[], number]>([items, 4]);
  const drawn = of === items ? ready : 0;
  useEffect(() => {
    if (drawn >= items.length) return;
    const timer = setTimeout(() => setReady([items, drawn + 4]), drawn === 0 ? 500 : 30);
    return () => clearTimeout(timer);
  }, [items, drawn]);
  return (
    <div class="paper" id="pages">
      {items.slice(0, drawn).map((item) => (
        <ItemView key={item.index} item={item} />
      ))}
    </div>
  );
}

function Overview(): JSX.Element {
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
      <JobFacts />
      <PrintedItems />
    </>
  );
}

function OpenItem({ item }: { item: Item }): JSX.Element {
  const items = selection.items.value;
  const place = items.indexOf(item);
  const links: [key: string, label: string, name: string | undefined][] = [
    ["Escape", "Overview", ""],
    ["ArrowLeft", "← Previous", items[place - 1]?.name],
    ["ArrowRight", "Next →", items[place + 1]?.name],
  ];
  useListener("keydown", (event) => {
    const name = links.find(([key]) => key === event.key && !event.altKey)?.[2];
    if (name !== undefined) location.hash = linkTo(name);
  });
  return (
    <>
      <nav class="screen">
        {links.map(
          ([key, label, name]) =>
            name !== undefined && (
              <a key={key} href={linkTo(name)}>
                {label}
              </a>
            ),
        )}
      </nav>
      <ItemView item={item} />
    </>
  );
}

function App(): JSX.Element {
  const [fragment, setFragment] = useState(location.hash);
  const item = report.find(decodeURIComponent(fragment.slice(1)));
  const overviewScroll = useRef(0);
  useLayoutEffect(() => {
    scrollTo(0, item ? 0 : overviewScroll.current);
  }, [fragment]);
  useListener("hashchange", () => setFragment(location.hash));
  useListener("scroll", () => {
    if (!item && location.hash === fragment) overviewScroll.current = scrollY;
  });
  const finished = new Date(report.summary.finished).toLocaleString("en-GB", {
    dateStyle: "long",
    timeStyle: "short",
  });
  return (
    <>
      <header>
        <div>
          <p class="note">Report of {finished}</p>
          <h1>{document.title}</h1>
        </div>
        <Button onClick={() => print()}>
          <Printer size={16} /> Print
        </Button>
      </header>
      <main>{item ? <OpenItem item={item} /> : <Overview />}</main>
      <Terms />
    </>
  );
}

addEventListener("DOMContentLoaded", () => {
  readReport();
  const { job } = report.summary;
  if (job) document.title = job.file === "job.toml" ? job.folder : job.file.replace(/\.toml$/, "");
  const root = document.body.appendChild(document.createElement("div"));
  render(<App />, root);
});
