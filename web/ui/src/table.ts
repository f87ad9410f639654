import { button, element } from "./dom";
import type { Cell } from "./events";
import { full, number, text } from "./format";
import type { Frame } from "./frame";

const PAGE_ROWS = 100;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Sorts and filters the rows that the page has, and adds them to the document only as the reader scrolls. */
export class Table {
  readonly filter = Object.assign(element("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter rows" });
  private readonly head = element("tr");
  private readonly body = element("tbody");
  readonly root = element("div", "table", element("table", "", element("thead", "", this.head), this.body));
  private frame: Frame = { columns: [], rows: [] };
  private order?: { column: number; descending: boolean };
  private limit = PAGE_ROWS;
  private heading = "";

  constructor() {
    this.filter.oninput = () => this.show(this.frame);
    this.root.onscroll = () => {
      const { scrollTop, clientHeight, scrollHeight } = this.root;
      if (scrollTop + 2 * clientHeight < scrollHeight || this.limit >= this.frame.rows.length) return;
      this.limit += PAGE_ROWS;
      this.show(this.frame);
    };
  }

  show(frame: Frame): string[] {
    this.frame = frame;
    this.showHead();
    const wanted = this.filter.value.toLowerCase();
    const rows = frame.rows.filter((row) => !wanted || row.some((cell) => text(cell).toLowerCase().includes(wanted)));
    if (this.order) {
      const { column, descending } = this.order;
      const compare = frame.columns[column]?.type === "number"
        ? (left?: Cell, right?: Cell) => (number(left) ?? -Number.MAX_VALUE) - (number(right) ?? -Number.MAX_VALUE)
        : (left?: Cell, right?: Cell) => collator.compare(text(left), text(right));
      rows.sort((left, right) => compare(left[column], right[column]) * (descending ? -1 : 1));
    }
    // Small whole numbers are often ports, years and codes, which no one writes with commas.
    const shown = (cell?: Cell) => (typeof cell === "number" && (!Number.isInteger(cell) || Math.abs(cell) > 65535) ? full.format(cell) : text(cell));
    const line = (row: Cell[]) => element("tr", "", ...frame.columns.map(({ type }, at) => element("td", type, shown(row[at]))));
    this.body.replaceChildren(...rows.slice(0, this.limit).map(line));
    return [];
  }

  /** Leaves the buttons alone unless they change, so that a tick swallows no click. */
  private showHead(): void {
    const heading = JSON.stringify([this.frame.columns, this.order]);
    if (heading === this.heading) return;
    this.heading = heading;
    const cells = this.frame.columns.map(({ name, type }, column) => {
      const sorted = this.order?.column === column ? this.order : undefined;
      const cell = element("th", type, button(name, () => {
        this.order = { column, descending: sorted ? !sorted.descending : type === "number" };
        this.show(this.frame);
      }));
      if (sorted) cell.ariaSort = sorted.descending ? "descending" : "ascending";
      return cell;
    });
    this.head.replaceChildren(...cells);
  }
}
