// Users' text reaches ECharts only as names and as the results of functions. It is never part of a string formatter,
// which is a template, and no style has `rich`, which would read `{a|b}` as markup.
import { element, themeColor } from "../dom";
import type { Settings } from "../events";
import { full } from "../format";
import type { Frame } from "../frame";
import type { Options } from "../options";

export interface Drawing {
  frame: Frame;
  options: Options;
  width: number;
  height: number;
  /** A name keeps its colour from tick to tick. */
  color: (name: string) => string;
  /** Tells the reader what was left out. */
  note: (text: string) => void;
}

export type Draw = (drawing: Drawing) => Settings;

export function tooltip(title: string, lines: [name: string, value: number | undefined][]): HTMLElement {
  const shown = lines.flatMap(([name, value]) =>
    value === undefined ? [] : [element("div", "", element("span", "", name), element("b", "", full.format(value)))],
  );
  return element("div", "tooltip", element("strong", "", title), ...shown);
}

/** The legend, and the room that it takes on each side. */
export function legend({ options }: Drawing, usual: string) {
  const asked = options.text("legend") ?? options.text("legend.position") ?? usual;
  const side = ["none", "left", "right", "bottom"].includes(asked) ? asked : "top";
  const upright = side === "left" || side === "right";
  const style = options.textStyle(options.get("legend.textStyle") ? "legend.textStyle" : "legendTextStyle", themeColor("muted"));
  return {
    room: { left: 0, right: 0, top: 0, bottom: 0, [side]: upright ? 130 : 28 },
    legend: {
      show: side !== "none",
      type: "scroll",
      icon: "circle",
      itemWidth: 9,
      itemHeight: 9,
      ...(upright ? { orient: "vertical", top: "middle", [side]: 0 } : { left: "center", [side]: 0 }),
      textStyle: style,
      pageTextStyle: style,
      formatter: (name: string) => (upright && name.length > 18 ? `${name.slice(0, 17)}…` : name),
    },
  };
}

/** `chartArea`, whose width and height are centred unless it has a left or top. */
export function area({ options, width, height }: Drawing, usual: Settings): Settings {
  const box = { ...usual };
  for (const [size, start, end, whole] of [["width", "left", "right", width], ["height", "top", "bottom", height]] as const) {
    const pixels = (key: string) => {
      const given = options.text(`chartArea.${key}`);
      return given === undefined ? undefined : parseFloat(given) * (given.endsWith("%") ? whole / 100 : 1);
    };
    const length = pixels(size);
    const before = pixels(start) ?? (length === undefined ? undefined : (whole - length) / 2);
    box[start] = before ?? box[start];
    box[end] = pixels(end) ?? (length === undefined ? box[end] : Math.max(0, whole - length - (before ?? 0)));
  }
  return box;
}

export function first<Item>({ note }: Drawing, items: Item[], limit: number): Item[] {
  if (items.length > limit) note(`the first ${full.format(limit)} are drawn`);
  return items.slice(0, limit);
}

/** The scale that turns the `values` of a map or treemap into colours. */
export function colorScale({ options }: Drawing): string[] {
  return options.list("colorAxis.colors") ?? options.list("colors") ?? [themeColor("low"), themeColor("high")];
}
