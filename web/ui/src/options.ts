import type { Settings } from "./events";
import { number } from "./format";

function isSettings(value: unknown): value is Settings {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Google's chart options, in which a number or a boolean may be quoted and `a.b` may be nested or not. */
export class Options {
  constructor(private readonly settings: Settings) {}

  get(path: string): unknown {
    const descend = (value: unknown, key: string) => (isSettings(value) ? value[key] : undefined);
    return this.settings[path] ?? path.split(".").reduce(descend, this.settings);
  }

  text(path: string): string | undefined {
    const value = this.get(path);
    return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
  }

  number(path: string): number | undefined {
    return number(this.get(path));
  }

  flag(path: string): boolean {
    return this.text(path) === "true";
  }

  list(path: string): string[] | undefined {
    const value = this.get(path);
    return Array.isArray(value) && value.length > 0 ? value.map(String) : undefined;
  }

  textStyle(path: string, color: string) {
    return {
      color: this.text(`${path}.color`) ?? color,
      fontSize: this.number(`${path}.fontSize`) ?? 12,
      fontFamily: this.text(`${path}.fontName`) ?? "system-ui, sans-serif",
      fontWeight: this.flag(`${path}.bold`) ? "bold" : "normal",
      fontStyle: this.flag(`${path}.italic`) ? "italic" : "normal",
    };
  }
}

/** Lays `over` on `base`. An object goes on each item of a list, and a list of objects item by item. */
export function merge(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (Array.isArray(base) && isSettings(over)) return base.map((item) => merge(item, over));
  if (Array.isArray(base) && Array.isArray(over) && over.every(isSettings)) {
    return Array.from({ length: Math.max(base.length, over.length) }, (_, at) => merge(base[at], over[at]));
  }
  if (!isSettings(base) || !isSettings(over)) return over;
  return { ...base, ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merge(base[key], value)])) };
}
