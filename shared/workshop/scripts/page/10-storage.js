// A browser that blocks third-party cookies also denies a framed page its storage. Pages that work on their own
// would then throw, and so would Astro's error overlay.

/** @returns {Storage} */
function memoryStorage() {
  /** @type {Record<string, string>} */
  const items = Object.create({
    get length() {
      return Object.keys(items).length;
    },
    key: (/** @type {number} */ index) => Object.keys(items)[index] ?? null,
    getItem: (/** @type {string} */ key) => (Object.hasOwn(items, key) ? items[key] : null),
    setItem: (/** @type {string} */ key, /** @type {unknown} */ value) => void (items[key] = String(value)),
    removeItem: (/** @type {string} */ key) => void delete items[key],
    clear: () => Object.keys(items).forEach((key) => delete items[key]),
  });
  return /** @type {Storage} */ (/** @type {unknown} */ (items));
}

for (const name of isFramed ? ["localStorage", "sessionStorage"] : []) {
  try {
    Reflect.get(window, name);
  } catch {
    Object.defineProperty(window, name, { value: memoryStorage(), configurable: true });
  }
}
