const DEV_SERVER_CHATTER =
  /^(?:%c)?(?:\[(?:vite|astro|HMR|Fast Refresh|webpack-dev-server)\]|Download the \w+ DevTools)/;
const CONSOLE_LINES_PER_SECOND = 50;

/**
 * Tells whether one more message may be sent in this second.
 * @param {number} limit
 * @param {(dropped: number) => void} [onDropped]
 */
function rateLimit(limit, onDropped) {
  let count = 0;
  return () => {
    if (count === 0) {
      setTimeout(() => {
        if (count > limit) onDropped?.(count - limit);
        count = 0;
      }, 1_000);
    }
    return ++count <= limit;
  };
}

function reportConsole() {
  /** @param {string} level @param {string} text */
  const send = (level, text) => tellEditor({ plait: "console", level, text, page: currentPage() });
  const hasRoom = rateLimit(CONSOLE_LINES_PER_SECOND, (count) => send("warn", `${count} more messages are not shown.`));

  for (const level of /** @type {const} */ (["log", "info", "warn", "error", "debug"])) {
    const original = console[level];
    console[level] = (...args) => {
      original.apply(console, args);
      const first = typeof args[0] === "string" ? args[0] : "";
      // Vite says this instead of showing its overlay, where a site has turned that off.
      if (first.startsWith("[vite] Internal Server Error\n")) reportPageError(first.replace(/.*\n/, ""));
      else if (!DEV_SERVER_CHATTER.test(first) && hasRoom()) send(level, readable(formatArguments(args)));
    };
  }
}

if (isFramed) reportConsole();
