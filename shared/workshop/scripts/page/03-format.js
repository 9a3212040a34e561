const MAX_TEXT = 2_000;
const MAX_DEPTH = 3;
const MAX_ENTRIES = 20;

/**
 * The text that a console would show for these arguments.
 * @param {unknown[]} args
 */
function formatArguments(args) {
  const rest = [...args];
  if (typeof args[0] === "string" && args.length > 1) {
    rest.shift();
    const filled = args[0].replace(/%[sdifoOc%]/g, (specifier) => {
      if (specifier === "%%") return "%";
      if (rest.length === 0) return specifier;
      const text = describeValue(rest.shift());
      if (specifier === "%c") return "";
      if (specifier === "%f") return String(parseFloat(text));
      return specifier === "%d" || specifier === "%i" ? String(parseInt(text, 10)) : text;
    });
    rest.unshift(filled);
  }
  return rest.map((value) => describeValue(value)).join(" ");
}

/**
 * @param {unknown} value
 * @param {object[]} ancestors
 * @returns {string}
 */
function describeValue(value, ancestors = []) {
  try {
    if (typeof value === "string") return ancestors.length > 0 ? JSON.stringify(shorten(value, MAX_TEXT)) : value;
    if (typeof value === "function") return `[function ${value.name || "anonymous"}]`;
    if (typeof value !== "object" || value === null) return String(value);
    return ancestors.includes(value) ? "[circular]" : describeObject(value, [...ancestors, value]);
  } catch {
    // Proxies and other origins' windows throw when looked at.
    return "[unreadable]";
  }
}

/** @param {object} value @param {object[]} path */
function describeObject(value, path) {
  if (value instanceof Error) {
    const stack = value.stack ?? "";
    return stack.includes(String(value)) ? stack : `${value}\n${stack}`.trim();
  }
  if (value instanceof Element) return `<${value.localName}${value.id ? `#${value.id}` : ""}>`;
  if (value instanceof Date || value instanceof RegExp || value instanceof URL) return String(value);

  const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
  if (path.length > MAX_DEPTH || ArrayBuffer.isView(value)) return isList ? "[…]" : "{…}";
  const parts = [];
  let length = 0;
  for (const entry of isList ? value : Object.keys(value)) {
    if (parts.length === MAX_ENTRIES || length > MAX_TEXT) {
      parts.push("…");
      break;
    }
    const part = isList ? describeValue(entry, path) : `${entry}: ${describeProperty(value, entry, path)}`;
    parts.push(part);
    length += part.length;
  }
  return isList ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

/** @param {object} owner @param {string} key @param {object[]} path */
function describeProperty(owner, key, path) {
  // Running a getter could change the page.
  const property = Object.getOwnPropertyDescriptor(owner, key);
  return property?.get ? "[getter]" : describeValue(property?.value, path);
}

/** @param {string} text */
function readable(text) {
  const relative = text
    .replaceAll(`${location.origin}/:`, "/:")
    .replaceAll(`${location.origin}/`, "")
    .replace(/(^|[\s("'])\/site\//g, "$1");
  return shorten(withoutStamps(relative).replace(/\?[tv]=[\da-f]+/g, ""), MAX_TEXT);
}
