// Writes an animated GIF.

import { applyPalette, GIFEncoder, quantize } from "gifenc";
import { painted, type Reel } from "./raster.ts";

const SCALE = 0.75;
/** The last index stands for pixels that stay as they were, which keeps the file small. */
const COLOURS = 127;
const KEEP_THE_FRAME_BELOW = 1;

export async function write(reel: Reel) {
  const gif = GIFEncoder();
  let before: Uint32Array | undefined;
  for await (const { canvas, context, milliseconds } of painted(reel, SCALE)) {
    const { width, height } = canvas;
    const pixels = new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
    const changed: number[] = [];
    for (let at = 0; at < pixels.length; at++) if (pixels[at] !== before?.[at]) changed.push(at);
    const colours = new Uint8Array(Uint32Array.from(changed, (at) => pixels[at] ?? 0).buffer);
    const palette = changed.length ? quantize(colours, COLOURS) : [];
    const indices = new Uint8Array(pixels.length).fill(palette.length);
    applyPalette(colours, palette).forEach((colour, index) => (indices[changed[index] ?? 0] = colour));
    gif.writeFrame(indices, width, height, {
      palette: [...palette, [0, 0, 0]],
      transparent: true,
      transparentIndex: palette.length,
      dispose: KEEP_THE_FRAME_BELOW,
      delay: milliseconds,
    });
    before = pixels;
  }
  gif.finish();
  return new File([gif.bytes()], "gif", { type: "image/gif" });
}
