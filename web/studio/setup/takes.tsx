// The job's motion-capture takes, and the cameras that they share.
import { PersonStanding, Video } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { listOf, type Names, namesIn, type TakeSource, type TakeTable } from "../job_file";
import { Dialog, Field, Message } from "../parts";
import { complain, job, jobFile } from "../store";
import type { Path, Setting, Value } from "../toml_edit";
import { Card, More, thenShow } from "./card";
import { FileField } from "./files";
import {
  Choice,
  ChosenSetting,
  NameField,
  nameIn,
  SavedTick,
  setKey,
  TickList,
  TypedSetting,
  valueTyped,
} from "./settings";
import { addTable } from "./tables";

const sources: Record<TakeSource, { choice: string; label: string }> = {
  observations: { choice: "2D tracks, from the cameras' images", label: "Observations" },
  images: { choice: "Videos or images of markers", label: "Videos or folders of images" },
  tracks: { choice: "3D tracks, from another system", label: "Tracks" },
};
const skeletons = [
  ...["BODY_25", "BODY_25B", "HALPE_26", "COCO"],
  ...["COCO_17", "COCO_18", "COCO_133", "BLAZEPOSE"],
];
const formats: [string, string][] = [
  ["csv", "CSV"],
  ["trc", "TRC"],
  ["c3d", "C3D"],
];
const stillChoices: [string, string][] = [
  ["", "Drop those that seem to be reflections"],
  ["true", "Drop all that get no name"],
  ["false", "Keep all"],
];

const sourceOf = (take: TakeTable): TakeSource =>
  take.tracks ? "tracks" : take.images ? "images" : "observations";

function takeName(take: TakeTable): string {
  const [file = "take"] = namesIn(take[sourceOf(take)]);
  return `${take.name ?? (/[*?]/.test(file) ? file : file.replace(/^.*\/|\.[^./]*$/g, ""))}`;
}

function Labelling({ take, home }: { take: TakeTable; home: Path }): JSX.Element {
  const keepStill = (value: string) =>
    setKey([...home, "drop_still"], value ? value === "true" : undefined);
  return (
    <>
      <FileField
        label="Name the markers after a labelled trial"
        kind="tracks"
        value={take.label_from}
        placeholder="a C3D, TRC or CSV file"
        onChoose={(file) => setKey([...home, "label_from"], file)}
      />
      <Choice
        label="Tracks that never move"
        value={`${take.drop_still ?? ""}`}
        options={stillChoices}
        onChoose={keepStill}
      />
      <fieldset>
        <legend>Volume: the least and greatest ({take.output_units ?? job.value.units})</legend>
        <div class="triple">
          {(["x", "y", "z"] as const).map((axis) => (
            <TypedSetting
              key={axis}
              label={axis.toUpperCase()}
              path={[...home, "volume", axis]}
              value={take.volume?.[axis]}
              entry="range"
              placeholder="no limit"
            />
          ))}
        </div>
      </fieldset>
      {take.observations && !take.marker_names && (
        <ChosenSetting
          label="Skeleton of numbered keypoints"
          path={[...home, "skeleton"]}
          value={take.skeleton}
          options={[["", "None"], ...skeletons]}
        />
      )}
    </>
  );
}

export function TakeCard({ take, index }: { take: TakeTable; index: number }): JSX.Element {
  const home: Path = ["take", index];
  const source = sourceOf(take);
  const isTimed = namesIn(take.formats).some((name) => name.toLowerCase() !== "csv");
  const needsRate = source === "observations" && (isTimed || take.lowpass_hz !== undefined);
  const fills: [string, string][] = [["spline", "By a spline"]];
  if (listOf(jobFile.value.body).length > 0) fills.push(["body", "From rigid bodies"]);
  const withoutLimit = (ways: string[]): Setting[] =>
    ways.includes("spline") ? [] : [[[...home, "max_spline_frames"], undefined]];
  return (
    <Card
      icon={PersonStanding}
      name={takeName(take)}
      note="take"
      table={{ kind: "take", index }}
      keepsName
    >
      <FileField
        label={`${sources[source].label}, one a line`}
        kind={source}
        value={take[source]}
        takesSeveral
        required
        onChoose={(files) => setKey([...home, source], files)}
      />
      <div class="pair">
        <TypedSetting
          label="Frames a second"
          path={[...home, "rate"]}
          value={take.rate}
          entry="positive"
          placeholder={source === "observations" ? "not known" : "as the files say"}
          required={needsRate}
        />
        <TypedSetting
          label="Low-pass filter (Hz)"
          path={[...home, "lowpass_hz"]}
          value={take.lowpass_hz}
          entry="positive"
          placeholder="none"
        />
      </div>
      {needsRate && take.rate === undefined && (
        <Message kind="warning" text="TRC, C3D and the filter need the frames a second." />
      )}
      {source !== "tracks" && (
        <SavedTick
          label="Put the cameras in step"
          checked={take.sync?.toLowerCase() !== "off"}
          onChange={(isOn) => setKey([...home, "sync"], isOn ? undefined : "off")}
        />
      )}
      <div class="apart">
        <TickList
          label="Fill gaps"
          path={[...home, "fill"]}
          options={fills}
          usual={[]}
          isKeywords
          along={withoutLimit}
        />
        <TickList
          label="Formats"
          path={[...home, "formats"]}
          options={formats}
          usual={["csv"]}
          isKeywords
        />
      </div>
      <More label="Labelling" isOpen>
        <Labelling take={take} home={home} />
      </More>
    </Card>
  );
}

export function CamerasCard({ file }: { file?: Names }): JSX.Element {
  return (
    <Card icon={Video} name="Cameras" note="of all takes">
      <FileField
        label="Calibration"
        kind="cameras"
        value={file}
        takesSeveral
        required
        onChoose={(files) => setKey(["cameras", "file"], files)}
      />
    </Card>
  );
}

export function NewTakeDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const { cameras, calibration, take } = jobFile.value;
  const last = listOf(take).at(-1);
  const [source, setSource] = useState<TakeSource>(last ? sourceOf(last) : "observations");
  const [files, setFiles] = useState<Value | undefined>(undefined);
  const [rig, setRig] = useState<Value | undefined>(undefined);
  const needsCameras = source !== "tracks" && !cameras && !calibration;
  const submit = async (form: FormData): Promise<boolean> => {
    try {
      const rate = valueTyped(`${form.get("rate")}`, "positive");
      const table = { name: nameIn(form) || undefined, [source]: files, rate };
      const name = takeName(table as TakeTable);
      if (listOf(take).some((other) => takeName(other).toLowerCase() === name.toLowerCase())) {
        throw new Error(`There is a take called ${name} already. Give this one another name.`);
      }
      const more: Setting[] = needsCameras ? [[["cameras", "file"], rig]] : [];
      return thenShow(name, addTable("take", name, table, more));
    } catch (error) {
      return complain(error);
    }
  };
  const options = Object.entries(sources).map(([key, { choice }]) => [key, choice]);
  return (
    <Dialog title="Add a take" action="Add" onSubmit={submit} onClose={onClose}>
      <NameField placeholder={source === "images" ? undefined : "that of its file"} />
      <Choice
        label="From"
        value={source}
        options={options as [TakeSource, string][]}
        onChoose={setSource}
      />
      <FileField
        label={`${sources[source].label}, one a line`}
        kind={source}
        value={files as Names}
        takesSeveral
        required
        onChoose={setFiles}
      />
      {needsCameras && (
        <FileField
          label="Calibration"
          kind="cameras"
          value={rig as Names}
          takesSeveral
          required
          onChoose={setRig}
        />
      )}
      <Field label="Frames a second">
        <input
          key={source}
          name="rate"
          autocomplete="off"
          defaultValue={last && sourceOf(last) === source ? `${last.rate ?? ""}` : ""}
          placeholder={source === "observations" ? "needed for TRC and C3D" : "as the files say"}
        />
      </Field>
    </Dialog>
  );
}
