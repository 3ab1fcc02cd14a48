// The features of an image or a model, a page at a time. The chosen one opens to be named.
import { ChevronLeft, ChevronRight, LandPlot, MapPin, Spline, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, type Children, Select } from "../../shared/parts";
import { Coordinates, Field, IconButton, Message, SearchField } from "../parts";
import { isConnected, job } from "../store";
import { focusStage } from "./focus";
import type { OpenMapping } from "./open_mapping";
import { readingOf, titleOf } from "./texts";
import type { Feature } from "./types";

const icons = { pin: MapPin, line: Spline, area: LandPlot };
const pageLength = 50;

function Card({ mapping, feature }: { mapping: OpenMapping; feature: Feature }): JSX.Element {
  const { key, name, class_name, drawn_on, positions } = feature;
  const { units } = job.value;
  const title = titleOf(feature);
  const classes = mapping.content.value.classes.map((own) => own.name);
  const rename = (field: HTMLInputElement): void => {
    const typed = field.value.trim();
    if (typed !== name) mapping.save(`rename ${title}`, { action: "change", key, name: typed });
  };
  const leave = (event: KeyboardEvent): void => {
    if (!["Enter", "Escape"].includes(event.key) || event.isComposing) return;
    if (event.key === "Escape") (event.target as HTMLInputElement).value = name;
    focusStage();
  };
  const reclassify = (to: string): void => {
    mapping.show(to, true);
    mapping.save(`change the class of ${title}`, { action: "change", key, class_name: to });
  };
  const remove = (): void => {
    mapping.save(`delete ${title}`, { action: "remove", key });
    focusStage();
  };
  const { details } = readingOf(feature, units);
  if (drawn_on) details.push(["Drawn on", drawn_on]);
  return (
    <div class="feature-card stack">
      <div class="row">
        <Field label="Name">
          <input
            key={name}
            defaultValue={name}
            autocomplete="off"
            onChange={({ currentTarget }) => rename(currentTarget)}
            onKeyDown={leave}
          />
        </Field>
        {!positions && (
          <Field label="Class">
            <Select
              value={class_name}
              options={[["", "Measurement"], ...classes]}
              onChoose={reclassify}
            />
          </Field>
        )}
        <IconButton icon={Trash2} label={`Delete ${title}`} hint="Delete" onClick={remove} />
      </div>
      {details.map(([label, text]) => (
        <p key={label} class="row">
          <small>{label}</small> <span>{text}</span>
        </p>
      ))}
      {feature.shape === "line" &&
        positions?.map((position, i) => <Coordinates key={i} position={position} units={units} />)}
    </div>
  );
}

function Row(props: {
  mapping: OpenMapping;
  feature: Feature;
  isChosen: boolean;
  isTabStop: boolean;
  onChoose: (step: number) => void;
}): JSX.Element {
  const { mapping, feature, isChosen } = props;
  const { shape, class_name, figures } = feature;
  const { units } = job.value;
  const { figure, caveats } = readingOf(feature, units);
  if (!figures && !isConnected.value) caveats.push("not saved");
  const position = figures?.spot?.position;
  const Icon = icons[shape];
  const step = (event: KeyboardEvent): void => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    event.stopPropagation();
    props.onChoose(by);
  };
  return (
    <li class={shape === "line" && !class_name ? "distance" : shape}>
      <Button
        class="entry"
        aria-current={isChosen}
        tabIndex={props.isTabStop ? 0 : -1}
        onClick={() => props.onChoose(0)}
        onKeyDown={step}
      >
        <Icon size={14} color={mapping.colourOf(class_name)} />
        <span class="clipped">{titleOf(feature)}</span>
        {figure && <b>{figure}</b>}
        {caveats.length > 0 && <small class="caveat">{caveats.join("; ")}</small>}
      </Button>
      {position && (isChosen || !class_name) && <Coordinates position={position} units={units} />}
      {isChosen && <Card mapping={mapping} feature={feature} />}
    </li>
  );
}

/** The children stand under its heading. */
export function FeatureList(
  props: {
    title: string;
    mapping: OpenMapping;
    features: Feature[];
    onChoose: (feature: Feature) => void;
  } & Children,
): JSX.Element {
  const { mapping, features } = props;
  const [search, setSearch] = useState("");
  const [wantedPage, setPage] = useState(0);
  const list = useRef<HTMLOListElement>(null);
  const isStepping = useRef(false);
  const chosen = mapping.chosen.value;
  const wanted = search.trim().toLowerCase();
  const matches = (own: Feature): boolean =>
    own === chosen || `${titleOf(own)} ${own.class_name}`.toLowerCase().includes(wanted);
  const found = wanted ? features.filter(matches) : features;
  const place = chosen ? found.indexOf(chosen) : -1;
  const pages = Math.ceil(found.length / pageLength);
  const page = Math.max(0, Math.min(wantedPage, pages - 1));
  const first = page * pageLength;
  const listed = found.slice(first, first + pageLength);
  const tabStop = listed.find((own) => own === chosen) ?? listed[0];

  useLayoutEffect(() => {
    if (place >= 0) setPage(Math.floor(place / pageLength));
  }, [chosen?.key, place]);
  useLayoutEffect(() => {
    const entry = list.current?.querySelector<HTMLElement>('[aria-current="true"]');
    if (!entry) return;
    entry.parentElement?.scrollIntoView({ block: "nearest" });
    if (isStepping.current) entry.focus();
    isStepping.current = false;
  }, [chosen?.key, page, chosen?.figures === undefined]);

  const choose = (feature: Feature | undefined, isStep: boolean): void => {
    if (!feature) return;
    isStepping.current = isStep;
    props.onChoose(feature);
  };
  const turn = (by: number) => () => setPage((page + by + pages) % pages);
  return (
    <section class="features" aria-label={props.title} aria-busy={!mapping.isCurrent}>
      <header class="row">
        <h3>{props.title}</h3>
        <small>{features.length || ""}</small>
        {(features.length > 8 || search) && (
          <SearchField label="Search the features" value={search} onSearch={setSearch} />
        )}
      </header>
      {mapping.error.value && <Message kind="error" text={mapping.error.value} />}
      {props.children}
      <ol class="entries measures" ref={list}>
        {listed.map((feature, i) => (
          <Row
            key={feature.key}
            mapping={mapping}
            feature={feature}
            isChosen={feature === chosen}
            isTabStop={feature === tabStop}
            onChoose={(step) => choose(found[first + i + step], step !== 0)}
          />
        ))}
      </ol>
      {pages > 1 && (
        <footer class="row">
          <IconButton icon={ChevronLeft} label="Previous features" onClick={turn(-1)} />
          <small>{`${first + 1} to ${first + listed.length} of ${found.length}`}</small>
          <IconButton icon={ChevronRight} label="Next features" onClick={turn(1)} />
        </footer>
      )}
    </section>
  );
}
