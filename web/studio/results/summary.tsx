// What every result's panel starts with: its figures, whether it is out of date, and its files.
import { Crosshair, Download, Play } from "lucide-preact";
import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import { Button, type Children } from "../../shared/parts";
import { address, outputAddress } from "../api";
import { startRun } from "../connection";
import { errorText, fileName, pixelText } from "../format";
import { ErrorFigures, Figure, Message, SaveLink, Warnings } from "../parts";
import { openPhoto } from "../steps";
import { job, status, surfaceName, tab } from "../store";
import type { Item } from "../types";
import type { Outlook } from "./freshness";

export const OutlookContext = createContext<Outlook | undefined>(undefined);

export async function showPhoto(name: string, surface?: string | null): Promise<boolean> {
  if (surface) surfaceName.value = surface;
  const isOpen = await openPhoto(name);
  if (isOpen) tab.value = "mark";
  return isOpen;
}

function OutOfDate({ item }: { item: Item }): JSX.Element | null {
  const outlook = useContext(OutlookContext);
  const freshness = outlook?.of(item);
  if (freshness !== "outdated" && freshness !== "withdrawn") return null;
  const why = outlook?.error
    ? `the job has changed, and cannot be run now.\n${outlook.error}`
    : freshness === "withdrawn"
      ? "the job no longer makes it."
      : `a run would ${item.status === "failed" ? "try" : "make"} it again.`;
  return (
    <Message kind="warning" text={`Out of date: ${why}`}>
      {!outlook?.error && (
        <Button disabled={status.value.run.is_running} onClick={startRun}>
          <Play size={13} /> Update
        </Button>
      )}
    </Message>
  );
}

/** Several come as one ZIP file too, which keeps their folders. */
function Files({ item, isOpen }: { item: Item; isOpen: boolean }): JSX.Element | null {
  const { name, outputs } = item;
  const [first] = outputs;
  if (!first) return null;
  if (outputs.length === 1) {
    return (
      <SaveLink href={outputAddress(first)} name={first}>
        <span class="clipped">Save {first}</span>
      </SaveLink>
    );
  }
  return (
    <details class="files" open={isOpen}>
      <summary>Save its {outputs.length} files</summary>
      <div class="stack">
        {outputs.map((output) => (
          <a key={output} class="row" href={outputAddress(output)} download={fileName(output)}>
            <Download size={13} /> {output}
          </a>
        ))}
        <SaveLink href={address("zip", { item: name })} name={`${name.replaceAll("/", "-")}.zip`}>
          All as one ZIP file
        </SaveLink>
      </div>
    </details>
  );
}

export function Summary(props: { item: Item; showsFiles?: boolean } & Children): JSX.Element {
  const { item } = props;
  const { photo } = item;
  const units = item.units ?? job.value.units;
  return (
    <section class="summary">
      <h2>{item.name}</h2>
      <OutOfDate item={item} />
      <dl class="figures stack">
        {item.error_units != null && (
          <Figure label="Stated error" value={errorText(item.error_units, job.value.units)} />
        )}
        <ErrorFigures figures={item} units={units} />
        {item.rms_px !== undefined && <Figure label="RMS" value={pixelText(item.rms_px)} />}
        {item.coverage !== undefined && (
          <Figure label="Textured" value={`${(100 * item.coverage).toFixed(1)}%`} />
        )}
      </dl>
      <div class="remarks">
        <Warnings texts={item.warnings} />
      </div>
      <div class="line row">
        {props.children}
        {photo && (
          <Button onClick={() => showPhoto(photo, item.surface)}>
            <Crosshair size={14} /> Its marks
          </Button>
        )}
      </div>
      <Files item={item} isOpen={props.showsFiles ?? false} />
    </section>
  );
}

/** For a result that is not drawn on or turned. */
export function Plain({ item, children }: { item: Item } & Children): JSX.Element {
  return (
    <>
      <div class="stage">{children}</div>
      <aside class="panel scrolls">
        <Summary item={item} showsFiles />
      </aside>
    </>
  );
}
