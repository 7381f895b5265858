import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  plugins: [react()],
  worker: { format: "es" },
  build: {
    outDir: "../lineage_api/web/static",
    emptyOutDir: true,
    // The content security policy allows no fonts or scripts in data: addresses.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    // React Flow's compiler directives mean nothing once it is built.
    rolldownOptions: { onLog: (level, log, report) => log.code === "MODULE_LEVEL_DIRECTIVE" || report(level, log) },
    license: { fileName: "licenses.md" },
  },
  server: { proxy: { "/api": "http://127.0.0.1:8080" } },
});
