// Writes a video with the browser's own encoder: MP4, which slide programs take, or else WebM.

import { BufferTarget, CanvasSource, canEncodeVideo, Mp4OutputFormat, Output, WebMOutputFormat } from "mediabunny";
import { painted, type Reel } from "./raster.ts";

const BITRATE = 3_000_000;
/** Seconds. A picture that stays longer is repeated, since some players cannot seek within one frame. */
const LONGEST_FRAME = 0.25;

export async function write(reel: Reel) {
  const hasAvc = await canEncodeVideo("avc");
  if (!hasAvc && !(await canEncodeVideo("vp9"))) {
    throw new Error("this browser has no video encoder, or offers it only to https sites");
  }
  const format = hasAvc ? new Mp4OutputFormat({ fastStart: "in-memory" }) : new WebMOutputFormat();
  const output = new Output({ format, target: new BufferTarget() });
  let source: CanvasSource | undefined;
  let time = 0;
  try {
    for await (const { canvas, milliseconds } of painted(reel, 1)) {
      if (!source) {
        source = new CanvasSource(canvas, { codec: hasAvc ? "avc" : "vp9", bitrate: BITRATE });
        output.addVideoTrack(source);
        await output.start();
      }
      const repeats = Math.ceil(milliseconds / 1000 / LONGEST_FRAME);
      const length = milliseconds / 1000 / repeats;
      for (let repeat = 0; repeat < repeats; repeat++, time += length) await source.add(time, length);
    }
  } catch (error) {
    await output.cancel();
    throw error;
  }
  await output.finalize();
  return new File([output.target.buffer ?? ""], format.fileExtension.slice(1), { type: format.mimeType });
}
