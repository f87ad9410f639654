import { element } from "./dom";
import type { Job, Source, Status } from "./events";
import { compact, duration, full } from "./format";

const LOSSES = ["kernel drops", "sequence gaps", "events cut short", "messages cut short"];
const RATE_SAMPLES = 4;

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function losses(source: Source): [string, number][] {
  const reported = Object.entries(source.reported).filter(([name]) => LOSSES.includes(name));
  return [["rejected", source.rejected], ...reported];
}

function listed(counts: [string, number][]): string {
  return counts.flatMap(([name, count]) => (count > 0 ? [`${full.format(count)} ${name}`] : [])).join(", ");
}

function tile(name: string, value: string, detail: string, alarming = false): HTMLElement {
  return element("div", alarming ? "card tile alarming" : "card tile", element("span", "", name), element("b", "", value), element("span", "", detail));
}

function row(name: string, detail: string, amount: string): HTMLElement {
  return element("tr", "", element("td", "alias", name), element("td", "", detail), element("td", "number", amount));
}

/** Why there is no result yet, and what to look at. */
export function explainWait({ sources, finished }: Status): string {
  const received = sum(sources.map((source) => source.received));
  if (finished) return "The job has finished without a result here.";
  if (received === 0) return `No record has arrived yet from ${sources.map(({ location }) => location).join(" or ")}. Is something sending?`;
  if (received === sum(sources.map(({ rejected }) => rejected))) {
    return `Every record was rejected: ${listed(sources.flatMap((source) => Object.entries(source.rejected_by_reason)))}.`;
  }
  return `${full.format(received)} records have arrived. The first result comes when its batch or window closes.`;
}

/** The dashboard's account of the job: rates, lag and losses above the outputs, and the plan and script below. */
export class Health {
  readonly tiles = element("div", "tiles");
  readonly details: HTMLElement;
  private readonly plan = element("tbody");
  private recent: Status[] = [];

  constructor(job: Job) {
    const card = (title: string, content: HTMLElement) => element("section", "card", element("header", "", element("h2", "", title)), element("div", "scroll", content));
    this.details = element("div", "cards", card("Plan", element("table", "", this.plan)), card("Script", element("pre", "", job.script.trim())));
  }

  show(status: Status): void {
    this.recent = [...this.recent, status].slice(-RATE_SAMPLES);
    const [earlier = status] = this.recent;
    const seconds = (status.uptime_ms - earlier.uptime_ms) / 1000;
    const rate = (total: (of: Status) => number) => (seconds > 0 ? `${compact.format(Math.round((10 * (total(status) - total(earlier))) / seconds) / 10)}/s` : "–");
    const received = (of: Status) => sum(of.sources.map((source) => source.received));
    const lost = status.sources.flatMap(losses);
    const lostCount = sum(lost.map(([, count]) => count));
    this.tiles.replaceChildren(
      tile("Input", rate(received), `${full.format(received(status))} records in all`),
      tile("Lag", duration(Math.max(0, ...status.sources.map((source) => source.lag_ms))), "of the slowest source"),
      tile("Losses", compact.format(lostCount), listed(lost) || "nothing rejected or dropped", lostCount > 0),
      tile(status.finished ? "Finished" : "Running", duration(status.uptime_ms), "since the start"),
    );
    const describe = (source: Source) => {
      const counts = listed([...Object.entries(source.rejected_by_reason), ["late", source.late], ["from the future", source.future], ...Object.entries(source.reported)]);
      return counts ? `${source.location} (${counts})` : source.location;
    };
    this.plan.replaceChildren(
      ...status.sources.map((source, at) => row(source.alias, describe(source), rate((of) => of.sources[at]?.received ?? 0))),
      ...status.steps.map((step, at) => row(step.alias, step.description, rate((of) => of.steps[at]?.rows ?? 0))),
      ...Object.entries(status.warnings).map(([warning, count]) => row("warning", warning, full.format(count))),
    );
  }
}
