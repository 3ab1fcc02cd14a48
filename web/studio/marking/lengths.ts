// Lengths as people type them, and the units that a job can be in.

export const metresPerUnit: Record<string, number> = {
  m: 1,
  cm: 0.01,
  mm: 0.001,
  um: 1e-6,
  km: 1000,
  in: 0.0254,
  ft: 0.3048,
  "us-ft": 1200 / 3937,
};

const spellings: [RegExp, string][] = [
  [/^(m|met(er|re)s?)$/, "m"],
  [/^(cm|centimet(er|re)s?)$/, "cm"],
  [/^(mm|millimet(er|re)s?)$/, "mm"],
  [/^[uμ]m$/, "um"],
  [/^km$/, "km"],
  [/^(in|inch(es)?|["”]|''|′′)$/, "in"],
  [/^(ft|foot|feet|['’′])$/, "ft"],
  [/^us-ft$/, "us-ft"],
];

/** What a number without a unit is in, after one of these: 2 m 35, or 7' 8. */
const minorUnits: Record<string, string> = { m: "cm", ft: "in", "us-ft": "in" };

// A length that has been through other units, or is a sum of decimals, has noise in its last digits.
function tidied(value: number): number {
  const round = Number(value.toPrecision(7));
  return Math.abs(round - value) < 1e-10 * Math.abs(value) ? round : Number(value.toPrecision(12));
}

export function converted(value: number, from: string, to: string): number {
  if (from === to) return value;
  const ratio = (metresPerUnit[from] ?? Number.NaN) / (metresPerUnit[to] ?? Number.NaN);
  return tidied(value * ratio);
}

function numberTyped(text: string, unit: string): number {
  const fraction = /^(?:(\d+)[ -])?(\d+)\/(\d+)$/.exec(text);
  if (fraction) return Number(fraction[1] ?? 0) + Number(fraction[2]) / Number(fraction[3]);
  // In small units, the one separator could as well be that of thousands.
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text) && ["cm", "mm", "um"].includes(unit)) {
    const [whole, thousandth] = [text.replace(/[.,]/, ""), `${text.replace(",", ".")}0`];
    throw new Error(`"${text}" can be read in two ways. Write ${whole} or ${thousandth}.`);
  }
  const grouped = /^(\d{1,3}(?:([ .,])\d{3})+)((?!\2)[.,]\d+)?$/.exec(text);
  const isGrouped = grouped && (grouped[2] === " " || grouped[3]);
  const plain = isGrouped ? `${grouped[1]?.replace(/\D/g, "")}${grouped[3] ?? ""}` : text;
  return Number(plain.replace(",", "."));
}

/** In the job's units. Throws a sentence for what is no length, or could be two. */
export function lengthTyped(typed: string, units: string): number {
  const text = typed.normalize("NFKC").toLowerCase().replaceAll("⁄", "/").trim();
  const parts = [
    ...text.matchAll(/([\d.,]+e-\d+ *|[\d.,][\d.,/ -]*)(us-ft|[^\d\s.,-]*)\.?[\s-]*/gy),
  ];
  const unreadable = new Error(`"${typed.trim()}" is not a length like 2.35, 2,35 m or 235 cm.`);
  if (parts.map(([whole]) => whole).join("") !== text || /\d[½¼¾]/.test(typed)) throw unreadable;
  let [sum, last] = [0, ""];
  for (const [, digits = "", word = ""] of parts) {
    const spelt = spellings.find(([spelling]) => spelling.test(word))?.[1];
    const named = spelt === "ft" && units === "us-ft" ? units : spelt;
    const unit = word ? named : last ? minorUnits[last] : units;
    if (!unit || (last && (metresPerUnit[unit] ?? 0) >= (metresPerUnit[last] ?? 0)))
      throw unreadable;
    // 2 m 5 could be 2.05 or 2.5.
    if (!word && last === "m" && !/^\d\d$/.test(digits.trim())) throw unreadable;
    if (unit !== units && !(units in metresPerUnit)) {
      throw new Error("The job's other lengths have no unit. Choose its units first.");
    }
    sum += converted(numberTyped(digits.trim(), unit), unit, units);
    last = unit;
  }
  if (!Number.isFinite(sum) || parts.length === 0) throw unreadable;
  if (sum <= 0) throw new Error("A length must be more than zero.");
  return tidied(sum);
}
