import type { Cell } from "./events";

export const full = new Intl.NumberFormat("en", { maximumFractionDigits: 3, maximumSignificantDigits: 3, roundingPriority: "morePrecision" } as Intl.NumberFormatOptions);
const abbreviated = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
export const compact = { format: (value: number) => (Math.abs(value) < 10_000 ? rounded : abbreviated).format(value) };

export function text(cell: Cell | undefined): string {
  if (cell === null || cell === undefined) return "";
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

/** Untyped fields and very large longs arrive as strings, so those count as numbers too. */
export function number(value: unknown): number | undefined {
  const parsed = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof parsed === "number" && Number.isFinite(parsed) ? parsed : undefined;
}

export function duration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
