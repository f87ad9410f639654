import { follow } from "./events";
import { Page } from "./page";

const path = decodeURIComponent(location.pathname).replace(/(.)\/$/, "$1");
// Only the job knows whether "/" is an output or the dashboard, so that page asks for every output.
const query = path === "/" || path === "/dashboard" ? "" : `?path=${encodeURIComponent(path)}`;
follow(`/_trough/events${query}`, new Page(path));
