import { QueryClientProvider } from "@tanstack/react-query";
import "@xyflow/react/dist/base.css";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queries";
import { App } from "./shell/App";
import { applySavedTheme } from "./shell/theme";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/canvas.css";
import "./styles/panel.css";
import "./styles/pages.css";
import "./styles/retire.css";

applySavedTheme();
createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
