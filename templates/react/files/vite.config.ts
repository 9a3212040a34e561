import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react(), tailwindcss()],
  // Many packages do not load in Node unbundled, and prerendering runs there.
  environments: { ssr: { resolve: { noExternal: true } } },
});
