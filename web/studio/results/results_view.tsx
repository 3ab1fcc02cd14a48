// The items of the last run, each in the view that suits it.
import { signal } from "@preact/signals";
import { CircleAlert, Crosshair, Download, FileCheck, FileText, Play } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, type Children } from "../../shared/parts";
import { get, outputAddress } from "../api";
import { pixelText } from "../format";
import { useLoaded } from "../hooks";
import { Empty, ErrorFigures, Figure, Message, PickList, Warnings } from "../parts";
import { Picture } from "../picture";
import {
  isEditedSinceRun,
  job,
  openPhoto,
  report,
  startRun,
  status,
  surfaceName,
  tab,
} from "../store";
import { TakeView } from "../takes/take_view";
import type { Element, Item } from "../types";
import { FlatResult } from "./flat_result";
import { chartOf } from "./geometry";
import { Heights } from "./heights";
import { imagesOf, loadElements, loadGlb } from "./model";
import { ModelResult } from "./model_result";

const chosenName = signal("");

const outputOf = (item: Item | undefined, ending: string): string | undefined =>
  item?.outputs.find((name) => name.endsWith(ending));

function describe(item: Item): { state: string; note: string } {
  if (item.status === "failed") {
    return {
      state: "failed",
      note: item.photo && item.surface === null ? "on no surface" : "failed",
    };
  }
  const errors = { check: item.check_rms_px, control: item.control_rms_px, RMS: item.rms_px };
  const [name, value] = Object.entries(errors).find(([, error]) => error != null) ?? [];
  const note = [
    item.scene ? "scene" : item.kind,
    item.first_frame !== undefined && !name && "take",
    item.fit === "unchecked" && name !== "check"
      ? "unchecked"
      : name && `${name} ${pixelText(value)}`,
  ];
  return {
    state: item.warnings.length > 0 ? "doubtful" : "good",
    note: note.filter(Boolean).join(" · "),
  };
}

function Summary({ item, children }: { item: Item } & Children): JSX.Element {
  const { photo } = item;
  const goToPhoto = async (name: string): Promise<void> => {
    surfaceName.value = item.surface ?? "";
    if (await openPhoto(name)) tab.value = "mark";
  };
  return (
    <section class="summary">
      <h2>{item.name}</h2>
      <dl class="figures stack">
        <ErrorFigures figures={item} units={job.value.units} />
        {item.rms_px !== undefined && <Figure label="RMS" value={pixelText(item.rms_px)} />}
        {item.coverage !== undefined && (
          <Figure label="Textured" value={`${(100 * item.coverage).toFixed(1)}%`} />
        )}
      </dl>
      <div class="remarks">
        {isEditedSinceRun.value && (
          <Message kind="info" text="The job has been edited since this run." />
        )}
        <Warnings texts={item.warnings} />
      </div>
      <div class="line row">
        {children}
        {photo && (
          <Button onClick={() => goToPhoto(photo)}>
            <Crosshair size={14} /> Its marks
          </Button>
        )}
        {item.outputs[0] && (
          <a class="button" href={outputAddress(item.outputs[0])} title={item.outputs[0]} download>
            <Download size={14} /> Download
          </a>
        )}
      </div>
    </section>
  );
}

function Plain({ item, children }: { item: Item } & Children): JSX.Element {
  return (
    <>
      <div class="stage">{children}</div>
      <aside class="panel scrolls">
        <Summary item={item} />
      </aside>
    </>
  );
}

function Failure({ item, reason }: { item: Item; reason: string }): JSX.Element {
  const title = item.status === "failed" ? "This item failed" : "This result cannot be shown";
  return (
    <Plain item={item}>
      <Empty icon={CircleAlert} title={title} text={reason} />
    </Plain>
  );
}

function ElementResult({ item, name }: { item: Item; name: string }): JSX.Element {
  const [wantsSpace, setWantsSpace] = useState(false);
  const { value, error } = useLoaded(name, async () => {
    const element = await get<Element>(outputAddress(name));
    const [image] = imagesOf(name, element);
    const chart = chartOf(element);
    if (!image || !chart) return { element };
    const [picture, heights] = await Promise.all([
      Picture.open({ output: image }),
      Heights.of(element, chart),
    ]);
    return { element, flat: { chart, picture, heights } };
  });
  if (error) return <Failure item={item} reason={error} />;
  if (!value) return <Plain item={item} />;
  const { element, flat } = value;
  const isSurface = element.geometry !== undefined || (element.x_step && !element.direction);
  const summary = (
    <Summary item={item}>
      {flat && isSurface && (
        <div class="segments">
          <Button aria-pressed={!wantsSpace} onClick={() => setWantsSpace(false)}>
            Image
          </Button>
          <Button aria-pressed={wantsSpace} onClick={() => setWantsSpace(true)}>
            3D
          </Button>
        </div>
      )}
    </Summary>
  );
  if (flat && !wantsSpace)
    return <FlatResult name={name} element={element} summary={summary} {...flat} />;
  return <ModelResult load={() => loadElements([name])} summary={summary} />;
}

function Result({ item, items }: { item: Item; items: Item[] }): JSX.Element {
  const [element, glb] = [".json", ".glb"].map((ending) => outputOf(item, ending));
  const summary = <Summary item={item} />;
  if (item.status === "failed") return <Failure item={item} reason={item.reason ?? ""} />;
  if (item.scene) {
    const parts = items
      .filter(({ name }) => item.elements?.includes(name))
      .flatMap((part) => outputOf(part, ".json") ?? []);
    return (
      <ModelResult load={() => (glb ? loadGlb(glb) : loadElements(parts))} summary={summary} />
    );
  }
  if (item.first_frame !== undefined) return <TakeView item={item} summary={summary} />;
  if (element && item.oriented === undefined) return <ElementResult item={item} name={element} />;
  const text = `${item.oriented ? `${item.summary}. ` : ""}The report has all its figures.`;
  return (
    <Plain item={item}>
      <Empty icon={FileCheck} title="This item has no image of its own" text={text} />
    </Plain>
  );
}

export function ResultsView(): JSX.Element {
  if (!report.value) {
    return (
      <main class="stage">
        <Empty
          icon={Play}
          title="No results yet"
          text="A run makes only what is new or has changed."
        >
          <Button class="primary" disabled={status.value.run.is_running} onClick={startRun}>
            Run the job
          </Button>
        </Empty>
      </main>
    );
  }
  const { counts } = report.value;
  const rank = (item: Item): number =>
    item.outputs.some((name) => !/^(cameras\.|ties\.ply$|colmap\/)/.test(name))
      ? 0
      : item.status === "failed"
        ? 1
        : 2;
  const items = report.value.items.toSorted((a, b) => rank(a) - rank(b));
  const item = items.find(({ name }) => name === chosenName.value) ?? items[0];
  return (
    <main class="columns">
      <PickList
        noun="Results"
        entries={items}
        chosen={item?.name ?? ""}
        describe={describe}
        onChoose={(name) => {
          chosenName.value = name;
        }}
      >
        <small>
          {counts.done} done, {counts.skipped} up to date, {counts.failed} failed
        </small>
        <a class="button" href="output/report.html" target="_blank" rel="noopener">
          <FileText size={14} /> Open the report
        </a>
      </PickList>
      {item && <Result key={`${item.name} ${status.value.results}`} item={item} items={items} />}
    </main>
  );
}
