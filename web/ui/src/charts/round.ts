import { themeColor } from "../dom";
import { compact, number } from "../format";
import { columnName, labelOf, layout, numberColumns } from "../frame";
import { area, first, legend, tooltip, type Draw } from "./drawing";

const MAX_SLICES = 50;
const MAX_GAUGES = 24;

interface Slice {
  name: string;
  value: number;
  percent: number;
}

export const pieChart: Draw = (drawing) => {
  const { frame, options } = drawing;
  const { label, values: [column = 0] } = layout(frame);
  let slices = frame.rows.map((row) => ({ name: labelOf(row, label), value: number(row[column]) ?? 0 })).filter(({ value }) => value > 0);
  if (slices.length > MAX_SLICES) {
    const rest = slices.sort((left, right) => right.value - left.value).slice(MAX_SLICES);
    slices = [...slices.slice(0, MAX_SLICES), { name: `${rest.length} others`, value: rest.reduce((sum, { value }) => sum + value, 0) }];
  }
  const shown = options.text("pieSliceText") ?? "percentage";
  const sliceText = ({ name, value, percent }: Slice) =>
    shown === "label" ? name : shown === "value" ? compact.format(value) : `${Math.round(percent)}%`;
  const { room, legend: key } = legend(drawing, drawing.width > 420 ? "right" : "bottom");
  return {
    legend: key,
    tooltip: { formatter: ({ name, value, percent }: Slice) => tooltip(name, [[columnName(frame, column), value], ["%", percent]]) },
    series: [
      {
        type: "pie",
        ...area(drawing, room),
        radius: [`${90 * (options.number("pieHole") ?? 0)}%`, "90%"],
        minShowLabelAngle: 14,
        itemStyle: { borderColor: themeColor("card"), borderWidth: 2, borderRadius: 4 },
        label: { show: shown !== "none", position: "inside", ...options.textStyle("pieSliceTextStyle", "#fff"), formatter: sliceText },
        data: slices.map((slice) => ({ ...slice, itemStyle: { color: drawing.color(slice.name) } })),
      },
    ],
  };
};

export const gauge: Draw = (drawing) => {
  const { frame, options, width, height } = drawing;
  const numbers = numberColumns(frame);
  const { label, values: [column = 0] } = layout(frame);
  const all = numbers.length === frame.columns.length
    ? numbers.map((at) => ({ name: columnName(frame, at), value: number(frame.rows[0]?.[at]) }))
    : frame.rows.map((row) => ({ name: labelOf(row, label), value: number(row[column]) }));
  const dials = first(drawing, all, MAX_GAUGES);
  const across = Math.max(1, Math.min(dials.length, Math.round(Math.sqrt((dials.length * width) / height))));
  const down = Math.ceil(dials.length / across);
  const radius = 0.45 * Math.min(width / across, height / down);
  return {
    tooltip: { formatter: ({ name, value }: Slice) => tooltip(name, [["", value]]) },
    series: dials.map(({ name, value }, at) => ({
      type: "gauge",
      center: [((at % across) + 0.5) * (width / across), (Math.floor(at / across) + 0.55) * (height / down)],
      radius,
      min: options.number("min") ?? 0,
      max: options.number("max") ?? 100,
      itemStyle: { color: drawing.color(name) },
      progress: { show: true, roundCap: true, width: radius / 7 },
      axisLine: { roundCap: true, lineStyle: { width: radius / 7, color: [[1, themeColor("line")]] } },
      ...Object.fromEntries(["pointer", "axisTick", "splitLine", "axisLabel"].map((part) => [part, { show: false }])),
      title: { offsetCenter: [0, "35%"], color: themeColor("muted"), fontSize: 13 },
      detail: { offsetCenter: [0, "-5%"], color: themeColor("text"), fontSize: radius / 3, formatter: () => (value === undefined ? "–" : compact.format(value)) },
      data: [{ name, value: value ?? 0 }],
    })),
  };
};
