function reportNavigation() {
  let reported = "";
  const report = () => {
    const message = { plait: "navigation", page: currentPage(), title: document.title };
    const summary = JSON.stringify(message);
    if (summary !== reported) tellEditor(message);
    reported = summary;
  };

  for (const method of /** @type {const} */ (["pushState", "replaceState"])) {
    const original = history[method];
    history[method] = function (...args) {
      original.apply(this, args);
      report();
    };
  }
  addEventListener("popstate", report);
  addEventListener("hashchange", report);
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) reported = "";
    report();
  });
  document.addEventListener("DOMContentLoaded", () => {
    report();
    // A router sets the title some time after the address.
    new MutationObserver(report).observe(document.head, { childList: true, characterData: true, subtree: true });
  });
}

if (isFramed) reportNavigation();

onCommand("go", ({ page }) => {
  const url = typeof page === "string" && ownUrl(page);
  // A frame's entries would fill the history of the editor's tab.
  if (url) location.replace(url);
});
onCommand("reload", () => location.reload());
