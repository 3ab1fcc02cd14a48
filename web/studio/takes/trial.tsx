// Makes a take whose tracks have been named the labelled trial of the others.
import { Tags } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";
import { counted } from "../format";
import { listOf, namesIn, type TakeTable } from "../job_file";
import { Dialog, Tick } from "../parts";
import { edit } from "../steps";
import { inform, job, jobFile, report } from "../store";
import { withValue } from "../toml_edit";
import type { TakeTracks } from "./tracks";

const fewestNames = 3;

interface Candidate {
  index: number;
  title: string;
  /** Undefined for a table that makes a take of each of several files. */
  take?: string;
  trial?: string;
}

function candidateOf(table: TakeTable, index: number): Candidate {
  const files = namesIn(table.tracks ?? table.observations);
  const isOfSeveral = table.tracks !== undefined && files.length > 1;
  const stem = files[0]?.replace(/^.*\/(?=.)|(\.[^./]*|\/)$/g, "");
  const name = table.name ?? stem;
  const isTake = !isOfSeveral && report.value?.items.some((item) => item.name === name);
  const title = isTake || files.length === 0 ? `${name}` : files.join(", ");
  return { index, title, take: isTake ? name : undefined, trial: table.label_from };
}

/** Markers that the cameras' files name need no trial, and several individuals refuse one. */
function wantsLabels({ take }: Candidate): boolean {
  const item = report.value?.items.find(({ name }) => name === take);
  return !item || "matching" in item || "samples" in item || "labels" in item;
}

function TrialDialog(props: Props & { named: number; onClose: () => void }): JSX.Element {
  const { name, take } = props;
  const others = listOf(jobFile.value.take)
    .map(candidateOf)
    .filter((candidate) => candidate.take !== name);
  const [ticked, setTicked] = useState(others.filter(wantsLabels).map(({ index }) => index));
  const save = async (): Promise<boolean> => {
    const isList = Array.isArray(jobFile.value.take);
    const withTrial = (text: string, index: number): string =>
      withValue(text, ["take", ...(isList ? [index] : []), "label_from"], take.trial);
    const isDone = await edit(() => {
      const { version, trial } = take;
      const tracks = { take: name, version, trial, job: ticked.reduce(withTrial, job.value.text) };
      return { label: `use ${name} as the trial`, tracks };
    });
    const next = ticked.length > 0 ? " Run the job to label the takes from it." : "";
    if (isDone) inform(`The trial is saved as ${take.trial}.${next}`);
    return isDone;
  };
  return (
    <Dialog
      title="Label other takes from this one"
      action="Save the trial"
      onSubmit={save}
      onClose={props.onClose}
    >
      <p>
        Its {counted(props.named, "named track")} are saved beside the job as <b>{take.trial}</b>,
        with the edits so far. Later edits do not change that file.
      </p>
      {others.length > 0 ? (
        <fieldset class="stack">
          <legend>Takes to label from it</legend>
          {others.map(({ index, title, trial }) => (
            <Tick
              key={index}
              label={trial ? `${title} (now from ${trial})` : title}
              checked={ticked.includes(index)}
              onChange={(isTicked) =>
                setTicked(isTicked ? [...ticked, index] : ticked.filter((own) => own !== index))
              }
            />
          ))}
        </fieldset>
      ) : (
        <p class="faint">The job has no other take yet. When you add one, give it this trial.</p>
      )}
    </Dialog>
  );
}

interface Props {
  name: string;
  take: TakeTracks;
}

export function UseAsTrial(props: Props): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  const named = props.take.tracks.filter((own) => own.is_named && own.pieces.length > 0).length;
  return (
    <section class="trial">
      <Button disabled={named < fewestNames} onClick={() => setAsking(true)}>
        <Tags size={14} /> Label other takes from this one…
      </Button>
      {named < fewestNames && <small>Name its tracks first, and at least three.</small>}
      {isAsking && <TrialDialog {...props} named={named} onClose={() => setAsking(false)} />}
    </section>
  );
}
