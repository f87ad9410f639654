import { themeColor } from "../dom";
import type { Cell, Settings } from "../events";
import { compact, number, text } from "../format";
import { columnName, labelOf, layout } from "../frame";
import { area, first, legend, tooltip, type Draw, type Drawing } from "./drawing";

const MAX_BARS = 500;
const MIN_LABEL_WIDTH = 60;

function axis({ options }: Drawing, name: "hAxis" | "vAxis", type: string, width: number): Settings {
  const line = { lineStyle: { color: themeColor("line") } };
  const bound = (end: "min" | "max", widen: (...values: number[]) => number) => {
    const fixed = options.number(`${name}.viewWindow.${end}`) ?? options.number(`${name}.${end}`);
    const least = options.number(`${name}.${end}Value`);
    return fixed ?? (least === undefined ? undefined : (data: Record<typeof end, number>) => widen(data[end], least));
  };
  return {
    type: type === "value" && options.flag(`${name}.logScale`) ? "log" : type,
    name: options.text(`${name}.title`),
    nameLocation: "middle",
    nameGap: name === "hAxis" ? 28 : type === "category" ? width : 46,
    nameTextStyle: options.textStyle(`${name}.titleTextStyle`, themeColor("muted")),
    min: bound("min", Math.min),
    max: bound("max", Math.max),
    splitNumber: 4,
    axisLine: line,
    axisTick: { show: false },
    splitLine: line,
    axisLabel: {
      ...options.textStyle(`${name}.textStyle`, themeColor("muted")),
      show: options.text(`${name}.textPosition`) !== "none",
      hideOverlap: true,
      ...(type === "time" && { padding: [0, 8] }),
      ...(type === "category" && { width, overflow: "truncate", interval: name === "hAxis" && width > MIN_LABEL_WIDTH ? 0 : "auto" }),
      ...(type === "value" && { formatter: (value: number) => compact.format(value) }),
    },
  };
}

/** What all charts with two axes share. `series` gets the rows, and each row's place along the label's axis. */
function withAxes(
  drawing: Drawing,
  kind: "bar" | "column" | "line" | "scatter" | "candlestick",
  series: (rows: Cell[][], place: (row: Cell[], at: number) => number | undefined) => Settings[],
): Settings {
  const { frame, options } = drawing;
  const { label, values } = layout(frame);
  const labelType = frame.columns[label]?.type;
  const continuous = kind === "line" || kind === "scatter";
  const type = labelType === "datetime" && kind !== "bar" ? "time" : labelType === "number" && continuous ? "value" : "category";
  const rows = continuous || type === "time" ? frame.rows : first(drawing, frame.rows, MAX_BARS);
  const name = (row: Cell[]) => (label < 0 ? "" : labelOf(row, label));
  const drawn = series(rows, (row, at) => (type === "category" ? at : type === "time" ? Date.parse(text(row[label])) : number(row[label])));
  const sideways = kind === "bar";
  const slot = (drawing.width - 80) / rows.length - 8;
  const labelWidth = Math.max(MIN_LABEL_WIDTH, sideways ? drawing.width / 3 : slot);
  const labels = {
    ...axis(drawing, sideways ? "vAxis" : "hAxis", type, labelWidth),
    ...(type === "category" ? { data: rows.map(name) } : { scale: true }),
    inverse: sideways,
  };
  const amounts = axis(drawing, sideways ? "hAxis" : "vAxis", "value", labelWidth);
  amounts.min ??= options.number("min");
  amounts.max ??= options.number("max") ?? (isShare(drawing) ? 100 : undefined);
  amounts.scale = kind === "candlestick" || kind === "scatter";
  const { room, legend: key } = legend(drawing, drawn.length > 1 ? "top" : "none");
  const margins = {
    left: room.left + (options.text("vAxis.title") ? 36 : 6),
    right: room.right + (sideways ? 48 : 20),
    top: room.top + 12,
    bottom: room.bottom + (options.text("hAxis.title") ? 28 : 4),
  };
  const describe = (hit: { dataIndex: number } | { dataIndex: number }[]) => {
    const row = rows[[hit].flat()[0]?.dataIndex ?? 0] ?? [];
    const title = type === "time" ? new Date(text(row[label])).toLocaleString() : name(row);
    return tooltip(title, values.map((at) => [columnName(frame, at), number(row[at])]));
  };
  return {
    ...(type === "time" && { animation: false }),
    legend: key,
    grid: { ...area(drawing, margins), containLabel: true },
    xAxis: sideways ? amounts : labels,
    yAxis: sideways ? labels : amounts,
    tooltip: { trigger: kind === "scatter" ? "item" : "axis", formatter: describe },
    series: drawn,
  };
}

function isShare({ options }: Drawing): boolean {
  return ["percent", "relative"].includes(options.text("isStacked") ?? "");
}

function seriesPerColumn(kind: "bar" | "column" | "line" | "scatter", style: (drawing: Drawing, count: number) => Settings): Draw {
  return (drawing) => {
    const { frame, options } = drawing;
    const { values } = layout(frame);
    const share = isShare(drawing);
    const stacked = share || options.flag("isStacked") || options.text("isStacked") === "absolute";
    const amount = (row: Cell[], column: number) => {
      const value = number(row[column]);
      if (!share || !value) return value;
      return (100 * value) / values.reduce((sum, at) => sum + Math.abs(number(row[at]) ?? 0), 0);
    };
    return withAxes(drawing, kind, (rows, place) =>
      values.map((column) => ({
        name: columnName(frame, column),
        color: drawing.color(columnName(frame, column)),
        stack: stacked ? "all" : undefined,
        data: rows.map((row, at) => (kind === "bar" ? [amount(row, column), at] : [place(row, at), amount(row, column)])),
        ...style(drawing, values.length),
      })),
    );
  };
}

const bars = { type: "bar", barMaxWidth: 44, itemStyle: { borderRadius: 3 } };
const line = ({ frame }: Drawing) => ({ type: "line", showSymbol: frame.rows.length < 16, symbol: "circle" });

export const barChart = seriesPerColumn("bar", ({ frame, height }, count) => ({
  ...bars,
  label: {
    show: count === 1 && frame.rows.length * 16 < height,
    position: "right",
    color: themeColor("muted"),
    formatter: ({ value }: { value: [number?] }) => (value[0] === undefined ? "" : compact.format(value[0])),
  },
}));
export const columnChart = seriesPerColumn("column", () => bars);
export const lineChart = seriesPerColumn("line", line);
export const areaChart = seriesPerColumn("line", (drawing) => ({ ...line(drawing), areaStyle: { opacity: 0.2 } }));
export const scatterChart = seriesPerColumn("scatter", () => ({ type: "scatter", symbolSize: 8, large: true }));

export const candlestickChart: Draw = (drawing) => {
  const { values } = layout(drawing.frame);
  return withAxes(drawing, "candlestick", (rows, place) =>
    Array.from({ length: Math.floor(values.length / 4) }, (_, index) => {
      const [low = 0, open = 0, close = 0, high = 0] = values.slice(4 * index);
      const name = columnName(drawing.frame, close);
      const color = drawing.color(name);
      return {
        type: "candlestick",
        name,
        barMaxWidth: 32,
        itemStyle: { color, color0: themeColor("card"), borderColor: color, borderColor0: color },
        encode: { x: 0, y: [1, 2, 3, 4] },
        dimensions: ["place", "open", "close", "lowest", "highest"],
        data: rows.map((row, at) => [place(row, at), ...[open, close, low, high].map((column) => number(row[column]))]),
      };
    }),
  );
};
