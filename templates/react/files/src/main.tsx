import { StrictMode } from "react";
import { createRoot, hydrateRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { App } from "./App";

// Hosts also serve a page under its file name, which no route matches.
if (location.pathname.endsWith("/index.html")) {
  history.replaceState(null, "", `./${location.search}${location.hash}`);
}

const root = document.getElementById("root")!;
const app = (
  <StrictMode>
    <BrowserRouter>
      <App />
    </BrowserRouter>
  </StrictMode>
);

// The dev server does not prerender, so there it has nothing to hydrate.
if (root.firstElementChild) hydrateRoot(root, app);
else createRoot(root).render(app);
