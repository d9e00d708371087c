// Writes pictures as the pages of a PDF. They are pixels, so that text in any script comes out as on the screen.

import { jsPDF } from "jspdf";
import { painted, type Reel } from "./raster.ts";

/** About 220 dots to the inch. */
const SCALE = 2;

export async function write(reel: Reel) {
  const pdf = new jsPDF({ orientation: "landscape", format: "a4", compress: true });
  const { pageSize } = pdf.internal;
  for await (const { index, canvas } of painted(reel, SCALE)) {
    if (index > 0) pdf.addPage();
    pdf.addImage(canvas, "PNG", 0, 0, pageSize.getWidth(), pageSize.getHeight(), `page ${String(index)}`, "FAST");
  }
  return new File([pdf.output("arraybuffer")], "pdf", { type: "application/pdf" });
}
