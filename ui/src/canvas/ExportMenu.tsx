import { Download } from "lucide-react";
import { useState } from "react";
import { download, downloadCsv } from "../widgets/download";
import { Menu } from "../widgets/Menu";
import { type Drawing, settled } from "./drawing";
import { toPng, toSvg } from "./image";

export function ExportMenu({ drawing, rows }: { drawing: Drawing; rows: () => unknown[][] }) {
  const [failed, setFailed] = useState(false);
  const png = () =>
    toPng(toSvg(settled(drawing))).then(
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
        <button onClick={() => download("lineage.svg", toSvg(settled(drawing)))}>SVG image</button>
        <button onClick={() => downloadCsv("lineage", rows())}>CSV of edges</button>
      </div>
      {failed && <p className="error">This browser could not make the PNG. Try SVG.</p>}
    </Menu>
  );
}
