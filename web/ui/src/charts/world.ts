import { registerMap } from "echarts/core";
import codes from "i18n-iso-countries/codes.json";
import english from "i18n-iso-countries/langs/en.json";
import { feature } from "topojson-client";
import atlas from "world-atlas/countries-50m.json";

type Ring = [longitude: number, latitude: number][];

interface Country {
  id?: string;
  properties: { name: string };
  geometry: { type: "Polygon"; coordinates: Ring[] } | { type: "MultiPolygon"; coordinates: Ring[][] };
}

const DETAIL_DEGREES = 0.5;
const names = new Map<string, string>();

/** Drops the points too close to see, and keeps a ring that crosses the date line in one piece. */
function simplify(ring: Ring): Ring {
  const kept: Ring = [];
  const wraps = ring.some(([east]) => east > 170) && ring.some(([east]) => east < -170);
  for (const [longitude, north] of ring) {
    const east = wraps && longitude < 0 ? longitude + 360 : longitude;
    const last = kept.at(-1);
    if (!last || Math.hypot(east - last[0], north - last[1]) > DETAIL_DEGREES) kept.push([east, north]);
  }
  return kept;
}

/** A country too small to see becomes a diamond. */
function outline({ geometry }: Country): Ring[][] {
  const polygons = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
  const visible = polygons.map((rings) => rings.map(simplify)).filter(([outer = []]) => outer.length > 3);
  const [east, north] = polygons[0]?.[0]?.[0] ?? [0, 0];
  return visible.length > 0 ? visible : [[[[east - 1, north], [east, north + 1], [east + 1, north], [east, north - 1]]]];
}

/** Registers the map "world" on first use. Gives its countries' names, by each lower-case name and ISO code. */
export function loadWorld(): ReadonlyMap<string, string> {
  if (names.size > 0) return names;
  const topology = atlas as unknown as { objects: { countries: never } };
  const { features } = feature(topology as never, topology.objects.countries) as unknown as { features: Country[] };
  const spellings: Record<string, string | string[]> = english.countries;
  const shapes = features.filter(({ properties }) => properties.name !== "Antarctica").map((country) => {
    const [short = "", long = ""] = codes.find((code) => code[2] === country.id) ?? [];
    const { name } = country.properties;
    for (const key of [name, short, long, spellings[short] ?? []].flat()) {
      if (key && !names.has(key.toLowerCase())) names.set(key.toLowerCase(), name);
    }
    return { type: "Feature", properties: { name }, geometry: { type: "MultiPolygon", coordinates: outline(country) } };
  });
  registerMap("world", { type: "FeatureCollection", features: shapes } as never);
  return names;
}
