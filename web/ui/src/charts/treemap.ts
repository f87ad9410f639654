import { color } from "echarts/core";
import { themeColor } from "../dom";
import { number, text } from "../format";
import { columnName, numberColumns } from "../frame";
import { area, colorScale, tooltip, type Draw } from "./drawing";

interface Node {
  name: string;
  value?: number;
  children: Node[];
  itemStyle: { color?: string };
}

export const treeMap: Draw = (drawing) => {
  const { frame } = drawing;
  const [id = 0, parent = -1] = frame.columns.flatMap(({ type }, at) => (type === "number" ? [] : [at]));
  const [size = 0, shade = -1] = numberColumns(frame).filter((at) => at !== id);
  const shades = frame.rows.flatMap((row) => number(row[shade]) ?? []);
  const [least, most] = [Math.min(...shades), Math.max(...shades)];
  const scale = colorScale(drawing);
  const byName = new Map<string, Node>();
  const nodes = frame.rows.map((row) => {
    const tone = number(row[shade]);
    const fill = tone === undefined ? drawing.color(text(row[parent]) || text(row[id])) : color.lerp((tone - least) / (most - least || 1), scale);
    const node: Node = { name: text(row[id]), value: Math.max(0, number(row[size]) ?? 0), children: [], itemStyle: { color: fill } };
    byName.set(node.name, node);
    return { node, above: text(row[parent]) };
  });
  const roots: Node[] = [];
  for (const { node, above } of nodes) {
    if (above !== "" && !byName.has(above)) {
      const implied = { name: above, children: [], itemStyle: {} };
      byName.set(above, implied);
      roots.push(implied);
    }
    const owner = above === "" || above === node.name ? undefined : byName.get(above);
    (owner?.children ?? roots).push(node);
    if (owner) delete owner.value;
  }
  const formatter = ({ name }: Node) => name;
  return {
    tooltip: { formatter: ({ name, value }: Node) => tooltip(name, [[columnName(frame, size), value]]) },
    series: [
      {
        type: "treemap",
        ...area(drawing, { left: 0, right: 0, top: 0, bottom: 0 }),
        animation: false,
        roam: false,
        nodeClick: false,
        breadcrumb: { show: false },
        label: { formatter },
        upperLabel: { show: true, color: themeColor("muted"), formatter },
        itemStyle: { borderColor: themeColor("card"), borderWidth: 1, gapWidth: 1, borderRadius: 4 },
        levels: [{ upperLabel: { show: false } }],
        data: roots,
      },
    ],
  };
};
