import { Download } from "lucide-react";
import { useState } from "react";
import { download, downloadCsv } from "../widgets/download";
import { Menu } from "../widgets/Menu";
import { toPng } from "./image";

export function ExportMenu({ svg, rows }: { svg: () => Blob; rows: () => unknown[][] }) {
  const [failed, setFailed] = useState(false);
  const png = () =>
    toPng(svg()).then(
      (image) => download("lineage.png", image),
      () => setFailed(true),
    );
  return (
    <Menu
      label="Export"
      className="button square"
      side="above"
      button={<Download size={15} role="img" aria-label="Export" />}
    >
      <div className="choices">
        <button onClick={() => void png()}>PNG image</button>
        <button onClick={() => download("lineage.svg", svg())}>SVG image</button>
        <button onClick={() => downloadCsv("lineage", rows())}>CSV of edges</button>
      </div>
      {failed && <p className="error">This browser could not make the PNG. Try SVG.</p>}
    </Menu>
  );
}
