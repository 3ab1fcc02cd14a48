// All that is known of one item.
import type { JSX } from "preact";
import { useAwaited } from "../shared/hooks";
import { outputUrl } from "../shared/report";
import { BlockView } from "./block";
import { CalibrationView } from "./calibration";
import { report } from "./data";
import { length, sentence } from "./format";
import { ModelView, SceneView } from "./model";
import { Warnings } from "./parts";
import { PhotoView } from "./photo";
import { TakeView } from "./take";
import type * as Data from "./types";

export function StatusBadge({ item }: { item: Data.Item }): JSX.Element {
  return (
    <span class={`badge ${item.status}`}>
      {item.status === "skipped" ? "up to date" : item.status}
    </span>
  );
}

/** An item's kind shows in its fields. One that failed early may have none. */
function viewOf(item: Data.Item, fields: object, preview?: Data.Preview): JSX.Element | null {
  if ("photo" in fields) {
    return <PhotoView fields={fields as Data.PhotoFields} preview={preview} />;
  }
  if ("oriented" in fields) {
    return <BlockView fields={fields as Data.BlockFields} ties={preview?.ties} />;
  }
  if ("scene" in fields) return <SceneView fields={fields as Data.SceneFields} />;
  if ("target" in fields) return <CalibrationView fields={fields as Data.CalibrationFields} />;
  if ("first_frame" in fields && "markers" in fields) {
    return <TakeView fields={fields as Data.TakeFields} motion={preview?.motion} />;
  }
  if (!("kind" in fields)) return null;
  return <ModelView name={item.name} fields={fields as Data.ModelFields} preview={preview} />;
}

export function ItemView({ item }: { item: Data.Item }): JSX.Element {
  const loaded = useAwaited(item, () => Promise.all([report.fields(item), report.preview(item)]));
  return (
    <article class="item" aria-busy={loaded ? "false" : "true"}>
      <h2>
        {item.name} <StatusBadge item={item} />
      </h2>
      <p class="files">
        {item.outputs.map((output) => (
          <a key={output} href={outputUrl(output)}>
            {output}
          </a>
        ))}
      </p>
      {item.status !== "failed" && item.error_units != null && (
        <p>
          Its stated error is <b>{length(item.error_units)}</b>.
        </p>
      )}
      {item.reason && <p class="message bad">{sentence(item.reason, item)}</p>}
      <Warnings texts={item.warnings} item={item} />
      {loaded && viewOf(item, ...loaded)}
      <details class="screen">
        <summary>All figures, as in report.json</summary>
        <pre>
          {Object.entries(loaded?.[0] ?? {})
            .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
            .join("\n")}
        </pre>
      </details>
    </article>
  );
}
