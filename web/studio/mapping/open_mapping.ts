// The job's mapping as one image shows it, with the changes that are still on their way to the file.
import { batch, computed, effect, signal } from "@preact/signals";
import { get, messageOf, RequestError } from "../api";
import { edit, saveNow } from "../steps";
import { isConnected, job, jobFile } from "../store";
import { withValue } from "../toml_edit";
import type { Change, Feature, Mapping } from "./types";

/** An item, its element, and the version of its picture. All are empty for the 3D view. */
export type ImageName = { image: string; element: string; version: string };

interface Sent {
  image: string;
  change: Change;
  isSaved: boolean;
}

// Each stays here until an answer of the server holds it.
const sent = signal<Sent[]>([]);

export const hiddenClasses = signal<string[]>([]);
/** Empty for measurements. */
const wantedClass = signal("");

const nothing: Mapping = {
  classes: [],
  features: [],
  measurement_colour: "#ffffff",
  palette: [],
  has_depth: false,
};

/** A change that the mapping holds already does no harm. */
function changed(mapping: Mapping, change: Change): Mapping {
  const { classes, features } = mapping;
  const handOver = (from: string, to: string): Feature[] =>
    features.map((own) => (own.class_name === from ? { ...own, class_name: to } : own));
  switch (change.action) {
    case "add":
      return {
        ...mapping,
        features: [...features.filter(({ key }) => key !== change.key), change],
      };
    case "change": {
      const outdated = change.rings && { figures: undefined, label_at: undefined };
      const renewed = (own: Feature) =>
        own.key === change.key ? { ...own, ...change, ...outdated } : own;
      return { ...mapping, features: features.map(renewed) };
    }
    case "remove":
      return { ...mapping, features: features.filter(({ key }) => key !== change.key) };
    case "add_class": {
      const others = classes.filter(({ name }) => name !== change.name);
      return { ...mapping, classes: [...others, { ...change, count: 0 }] };
    }
    case "change_class": {
      const old = classes.find(({ name }) => name === change.class_name);
      if (!old) return mapping;
      const others = classes.filter((own) => own !== old);
      return {
        ...mapping,
        classes: others.toSpliced(change.place, 0, { ...old, ...change }),
        features: handOver(change.class_name, change.name),
      };
    }
    case "remove_class":
      return {
        ...mapping,
        classes: classes.filter(({ name }) => name !== change.class_name),
        features:
          change.to === undefined
            ? features.filter(({ class_name }) => class_name !== change.class_name)
            : handOver(change.class_name, change.to),
      };
  }
}

export class OpenMapping {
  readonly error = signal("");
  private readonly loaded = signal<Mapping | undefined>(undefined);
  private readonly chosenKey = signal("");
  private isLoading = false;
  private isOutdated = false;

  readonly content = computed(() =>
    sent.value
      .filter(({ image, change }) => image === this.place.image || change.action.endsWith("class"))
      .reduce((mapping, { change }) => changed(mapping, change), this.loaded.value ?? nothing),
  );
  readonly visible = computed(() =>
    this.content.value.features.filter(
      ({ class_name }) => !hiddenClasses.value.includes(class_name),
    ),
  );
  readonly chosen = computed(() =>
    this.visible.value.find(({ key }) => key === this.chosenKey.value),
  );
  /** That of new features. */
  readonly className = computed(
    () => this.content.value.classes.find(({ name }) => name === wantedClass.value)?.name ?? "",
  );

  constructor(readonly place: ImageName) {}

  /** Follows the file, until the function that it returns is called. */
  watch(): () => void {
    const state = computed(() => {
      const isSettled = isConnected.value && sent.value.every(({ isSaved }) => isSaved);
      return isSettled ? job.value.revision : "";
    });
    return effect(() => void (state.value && this.load()));
  }

  /** Whether the server has answered, and for every change. */
  get isCurrent(): boolean {
    return this.loaded.value !== undefined && sent.value.length === 0;
  }

  colourOf(className: string): string {
    const { classes, measurement_colour } = this.content.value;
    return classes.find(({ name }) => name === className)?.colour ?? measurement_colour;
  }

  choose(feature: Feature | undefined): void {
    saveNow();
    this.chosenKey.value = feature?.key ?? "";
  }

  drawIn(className: string): void {
    wantedClass.value = className;
    this.show(className, true);
  }

  show(className: string, isShown: boolean): void {
    const others = hiddenClasses.value.filter((name) => name !== className);
    hiddenClasses.value = isShown ? others : [...others, className];
  }

  add(label: string, drawn: Omit<Feature, "key" | "name">): void {
    const feature = { ...drawn, key: crypto.randomUUID(), name: "" };
    this.save(label, { action: "add", ...feature });
    this.show(feature.class_name, true);
    this.choose(feature);
  }

  /** The change is shown at once, and taken back if the server refuses it. */
  async save(label: string, change: Change): Promise<void> {
    saveNow();
    // A studio that has been started again knows no keys.
    const { features } = this.content.value;
    const id = "key" in change ? features.find(({ key }) => key === change.key)?.id : undefined;
    const entry = { image: this.place.image, change, isSaved: false };
    sent.value = [...sent.value, entry];
    entry.isSaved = await edit(() => ({
      label,
      mapping: { ...this.place, change: { ...change, id } },
      job:
        "mapping" in jobFile.value
          ? undefined
          : withValue(job.value.text, ["mapping", "file"], "mapping.geojson"),
    }));
    sent.value = sent.value.filter((other) => other !== entry || entry.isSaved);
  }

  // One request at a time, so that quick work leaves no queue behind it.
  private async load(): Promise<void> {
    this.isOutdated = this.isLoading;
    if (this.isLoading) return;
    this.isLoading = true;
    const saved = sent.peek().filter(({ isSaved }) => isSaved);
    try {
      const loaded = await get<Mapping>("images/mapping", this.place);
      batch(() => {
        this.loaded.value = loaded;
        this.error.value = "";
        sent.value = sent.value.filter((entry) => !saved.includes(entry));
      });
    } catch (error) {
      if (error instanceof RequestError) this.error.value = messageOf(error);
    }
    this.isLoading = false;
    if (this.isOutdated) this.load();
  }
}
