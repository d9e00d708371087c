// Writes an animated GIF.

import { applyPalette, GIFEncoder, quantize } from "gifenc";
import { painted, type Reel } from "./raster.ts";

const SCALE = 0.75;
/** Flat areas keep their colours exactly, or a token would leave a faint trail. Edges share the others. */
const EXACT_COLOURS = 31;
const OTHER_COLOURS = 32;
const KEEP_THE_FRAME_BELOW = 1;

export async function write(reel: Reel) {
  const gif = GIFEncoder();
  let before: Uint32Array | undefined;
  for await (const { canvas, context, milliseconds } of painted(reel, SCALE)) {
    const { width, height } = canvas;
    const pixels = new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
    const changed: number[] = [];
    for (let at = 0; at < pixels.length; at++) if (pixels[at] !== before?.[at]) changed.push(at);
    const { palette, chosen } = reduced(Uint32Array.from(changed, (at) => pixels[at] ?? 0));
    // One more index stands for pixels that stay as they were, which keeps the file small.
    const indices = new Uint8Array(pixels.length).fill(palette.length);
    changed.forEach((at, index) => (indices[at] = chosen[index] ?? 0));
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

/** A palette for some pixels, and the index in it of each. */
function reduced(pixels: Uint32Array) {
  const counts = new Map<number, number>();
  for (const pixel of pixels) counts.set(pixel, (counts.get(pixel) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, EXACT_COLOURS);
  const exact = new Map(commonest.map(([pixel], index) => [pixel, index]));
  const others = pixels.filter((pixel) => !exact.has(pixel));
  const palette = [
    ...commonest.map(([pixel]) => [...new Uint8Array(Uint32Array.of(pixel).buffer, 0, 3)]),
    ...(others.length ? quantize(new Uint8Array(others.buffer), OTHER_COLOURS) : []),
  ];
  const nearest = applyPalette(new Uint8Array(pixels.buffer), palette);
  return { palette, chosen: nearest.map((index, at) => exact.get(pixels[at] ?? 0) ?? index) };
}
