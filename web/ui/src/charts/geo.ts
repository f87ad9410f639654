import { themeColor } from "../dom";
import { compact, number } from "../format";
import { columnName, labelOf, layout, numberColumns } from "../frame";
import { colorScale, tooltip, type Draw } from "./drawing";
import { loadWorld } from "./world";

const MAP_ASPECT = 2.2;

export const geoChart: Draw = (drawing) => {
  const { frame, options, width, height } = drawing;
  const countries = loadWorld();
  const numbers = numberColumns(frame);
  const markers = numbers[0] === 0 && numbers[1] === 1;
  const { label } = layout(frame);
  const [shade = -1, size = shade] = numbers.slice(markers ? 2 : 0);
  const map = {
    map: "world",
    aspectScale: 0.85,
    layoutCenter: ["50%", "47%"],
    layoutSize: Math.min(width, height * MAP_ASPECT * 0.92),
    itemStyle: { areaColor: themeColor("line"), borderColor: themeColor("card"), borderWidth: 0.4 },
    emphasis: { label: { show: false }, itemStyle: { areaColor: "#f0a93b" } },
    select: { disabled: true },
  };
  const scale = (values: number[]) => ({
    show: shade >= 0 && options.text("legend") !== "none",
    min: options.number("colorAxis.minValue") ?? options.number("min") ?? Math.min(0, ...values),
    max: options.number("colorAxis.maxValue") ?? options.number("max") ?? Math.max(1, ...values),
    inRange: { color: colorScale(drawing) },
    orient: "horizontal",
    left: 0,
    bottom: 0,
    itemWidth: 8,
    itemHeight: 90,
    textStyle: { color: themeColor("muted") },
  });
  const visualMap = (values: number[]) => {
    const made = scale(values);
    return { ...made, text: [compact.format(made.max), compact.format(made.min)] };
  };
  drawing.note("Map: Natural Earth");

  if (markers) {
    const largest = Math.max(1, ...frame.rows.map((row) => number(row[size]) ?? 0));
    const data = frame.rows.map((row) => ({
      value: [number(row[1]), number(row[0]), number(row[shade]) ?? 1],
      symbolSize: 6 + 18 * Math.sqrt(Math.max(0, number(row[size]) ?? 0) / largest),
    }));
    const describe = ({ dataIndex }: { dataIndex: number }) => {
      const row = frame.rows[dataIndex] ?? [];
      return tooltip(label > 0 ? labelOf(row, label) : "", numbers.map((at) => [columnName(frame, at), number(row[at])]));
    };
    return {
      geo: { ...map, silent: true },
      visualMap: visualMap(data.map(({ value }) => value[2] ?? 0)),
      tooltip: { formatter: describe },
      series: [{ type: "scatter", coordinateSystem: "geo", data }],
    };
  }

  const totals = new Map<string, number>();
  const unknown: string[] = [];
  for (const row of frame.rows) {
    const place = labelOf(row, label);
    const country = countries.get(place.toLowerCase()) ?? countries.get(/^([A-Z]{2})-\w{1,3}$/.exec(place)?.[1]?.toLowerCase() ?? "");
    if (country) totals.set(country, (totals.get(country) ?? 0) + (shade < 0 ? 1 : (number(row[shade]) ?? 0)));
    else unknown.push(place);
  }
  if (unknown.length > 0) drawing.note(`${unknown.length} not on the map: ${unknown.slice(0, 3).join(", ")}`);
  return {
    animation: false,
    visualMap: visualMap([...totals.values()]),
    tooltip: { formatter: ({ name }: { name: string }) => tooltip(name, shade < 0 ? [] : [[columnName(frame, shade), totals.get(name)]]) },
    series: [{ type: "map", ...map, data: [...totals].map(([name, value]) => ({ name, value })) }],
  };
};
