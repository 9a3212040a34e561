// Sets aside exceptions that come from having no internet, or that only repeat a failed load.

import { ORIGIN } from "./site.mjs";

const NETWORK_FAILURE =
  /failed to (?:fetch|load|send)|network ?(?:error|request)|(?:could not|unable to) (?:be )?(?:load|reach|connect)|offline|^Uncaught.* (?:Event|Script)\b/i;
const SERVER_NETWORK_FAILURE = /fetch failed|EAI_AGAIN|ENOTFOUND|ENETUNREACH|FailedToFetchRemote/;
const OTHER_GLOBALS = ["datalayer", "grecaptcha", "mapboxgl", "maplibregl", "reactdom", "swal", "tweenmax"];
const FAILED_IMPORT = /Failed to fetch dynamically imported module/;

/**
 * @param {string} exception With its stack.
 * @param {import("./page-load.mjs").PageLoad} load
 */
export function isSitesFault(exception, { unreachable, failures, isOutdated }) {
  const [headline, topFrame = ""] = exception.split("\n    at ");
  if (topFrame.includes(`${ORIGIN}/@vite/client`) || headline.includes("WebSocket closed without opened")) return false;
  if (FAILED_IMPORT.test(headline) && (failures.length > 0 || isOutdated)) return false;
  // A page that was served in place of a script.
  if (headline.startsWith("SyntaxError") && failures.some(({ url }) => topFrame.startsWith(`${url}:`))) {
    return failures.every(({ kind }) => kind !== "script");
  }
  if (unreachable.length > 0 && NETWORK_FAILURE.test(headline)) return false;

  const scripts = unreachable.filter(({ isScript }) => isScript).map(({ url }) => url.toLowerCase());
  const missing = headline.match(/^(?:ReferenceError: (\S+) is not defined|TypeError: window\.(\w+)\S* is not a)/);
  if (!missing || scripts.length === 0) return true;
  // One analytics script must not excuse every misspelt name. A library's global is short, or is in its address.
  const name = (missing[1] ?? missing[2]).toLowerCase();
  return name.length > 3 && !OTHER_GLOBALS.includes(name) && !scripts.some((url) => url.includes(name));
}

/** Whether the server failed because it, too, has no internet. @param {string} message */
export function isServerOffline(message) {
  return SERVER_NETWORK_FAILURE.test(message.split("\n")[0]);
}
