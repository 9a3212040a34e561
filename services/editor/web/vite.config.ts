import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

/** The same as the server sends with the embedded pages, for sites at the default domain. */
const contentSecurityPolicy = [
  "default-src 'self'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "connect-src 'self'",
  "frame-src http://*.localhost:*",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

export default defineConfig({
  plugins: [react(), tailwindcss()],
  resolve: { alias: { "@": `${import.meta.dirname}/src` } },
  build: { license: { fileName: "licenses.md" } },
  // The API compares Origin with Host, so the proxy must leave Host alone.
  server: { proxy: { "/api": { target: process.env.PLAIT_URL ?? "http://127.0.0.1:7700", changeOrigin: false } } },
  preview: { headers: { "Content-Security-Policy": contentSecurityPolicy } },
});
