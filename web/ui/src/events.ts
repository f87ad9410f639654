// What /_trough/events sends.

export type Cell = string | number | boolean | null | object;
export type Settings = Record<string, unknown>;

export interface Column {
  name: string;
  type: "string" | "number" | "boolean" | "datetime" | "other";
}

export interface Output {
  path: string;
  alias: string;
  chart: string;
  width: string;
  height: string;
  options: Settings;
  columns: Column[];
}

export interface Job {
  name: string;
  script: string;
  outputs: Output[];
}

export interface Tick {
  path: string;
  tick: number;
  end: string;
  total: number;
  rows: Cell[][];
}

export interface Source {
  alias: string;
  location: string;
  received: number;
  rejected: number;
  late: number;
  future: number;
  lag_ms: number;
  rejected_by_reason: Record<string, number>;
  reported: Record<string, number>;
}

export interface Status {
  uptime_ms: number;
  finished: boolean;
  sources: Source[];
  steps: { alias: string; description: string; inputs: (string | number)[]; rows: number }[];
  warnings: Record<string, number>;
}

interface Events {
  job: Job;
  tick: Tick;
  history: { path: string; ticks: Tick[] };
  status: Status;
}

export type Handlers = { [Name in keyof Events]: (event: Events[Name]) => void } & { lost: () => void };

const RETRY_MS = 2000;

/** Follows the stream for good: unlike a bare EventSource, it also tries again after a refusal. */
export function follow(url: string, handlers: Handlers): void {
  const stream = new EventSource(url);
  for (const name of ["job", "tick", "history", "status"] as const) {
    stream.addEventListener(name, (event: MessageEvent<string>) => handlers[name](JSON.parse(event.data) as never));
  }
  stream.onerror = () => {
    stream.close();
    handlers.lost();
    setTimeout(() => follow(url, handlers), RETRY_MS);
  };
}
