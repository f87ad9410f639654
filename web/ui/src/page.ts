import { Card } from "./card";
import { button, element, link } from "./dom";
import type { Handlers, Job, Status, Tick } from "./events";
import { duration } from "./format";
import { explainWait, Health } from "./health";

/** The server sends its status each second, so this much silence means a dead link. */
const SILENCE_MS = 5000;

/** The dashboard, or the one output at `path`. */
export class Page implements Handlers {
  private readonly name = element("span", "name");
  private readonly state = Object.assign(element("span", "state", "connecting"), { role: "status" });
  private readonly main = element("main");
  private cards = new Map<string, Card>();
  private health?: Health;
  private paused = false;
  private connected = false;
  private finished = false;
  private heardAt?: number;
  private frameRequested = false;

  constructor(private readonly path: string) {
    const pause = button("Pause", () => {
      this.paused = !this.paused;
      pause.textContent = this.paused ? "Resume" : "Pause";
      this.refresh();
    });
    const { dataset } = document.documentElement;
    dataset.theme = localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    const theme = button("Theme", () => {
      localStorage.setItem("theme", (dataset.theme = dataset.theme === "dark" ? "light" : "dark"));
      this.cards.forEach((card) => card.draw());
    });
    document.body.append(element("nav", "", link("/dashboard", "Trough", "brand"), this.name, this.state, pause, theme), this.main);
    setInterval(() => this.showState(), 1000);
  }

  job(job: Job): void {
    this.cards.forEach((card) => card.dispose());
    const own = job.outputs.find(({ path }) => path === this.path);
    this.cards = new Map((own ? [own] : job.outputs).map((output) => [output.path, new Card(output, own !== undefined)]));
    const roots = [...this.cards.values()].map(({ root }) => root);
    this.health = own ? undefined : new Health(job);
    this.main.className = own ? "alone" : "";
    this.main.replaceChildren(...(this.health ? [this.health.tiles, element("div", "cards", ...roots), this.health.details] : roots));
    this.name.textContent = job.name;
    document.title = `${own?.alias ?? job.name} · Trough`;
    this.refresh(true);
  }

  tick(tick: Tick): void {
    this.history({ path: tick.path, ticks: [tick] });
  }

  history({ path, ticks }: { path: string; ticks: Tick[] }): void {
    this.cards.get(path)?.add(ticks);
    this.refresh(true);
  }

  status(status: Status): void {
    this.finished = status.finished;
    if (!this.paused) this.health?.show(status);
    this.cards.forEach((card) => card.explainWait(explainWait(status)));
    this.refresh(true);
  }

  lost(): void {
    this.connected = false;
    this.showState();
  }

  /** Draws at most once a frame, so a hidden page or a fast job costs little. */
  private refresh(heard = false): void {
    if (heard) [this.connected, this.heardAt] = [true, Date.now()];
    this.showState();
    if (this.paused || this.frameRequested) return;
    this.frameRequested = true;
    requestAnimationFrame(() => {
      this.frameRequested = false;
      this.cards.forEach((card) => card.update());
    });
  }

  private showState(): void {
    if (this.heardAt === undefined) return;
    const age = Date.now() - this.heardAt;
    const lost = !this.connected || age > SILENCE_MS;
    const state = lost ? "disconnected" : this.paused ? "paused" : this.finished ? "finished" : "live";
    const said = lost ? `disconnected, data is ${duration(Math.max(1000, age))} old` : state;
    if (this.state.textContent !== said) this.state.textContent = said;
    document.body.dataset.state = state;
  }
}
