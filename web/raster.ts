// What the writers of GIF, video and PDF share: the page's pictures, as pixels.

/** Pictures that the page draws on demand. See src/presentation/encoders.rs. */
export interface Reel {
  /** How long each stays, in milliseconds. */
  durations: Float64Array;
  /** Gives nothing once the user has cancelled. */
  svg: (index: number) => string | undefined;
}

/** Paints each picture in turn on one canvas, `scale` times as large as it says it is. */
export async function* painted({ durations, svg }: Reel, scale: number) {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("there is no canvas to draw on");
  for (const [index, milliseconds] of durations.entries()) {
    const text = svg(index);
    if (text === undefined) throw new DOMException("cancelled", "AbortError");
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
    await image.decode();
    if (index === 0) {
      canvas.width = Math.round(image.naturalWidth * scale);
      canvas.height = Math.round(image.naturalHeight * scale);
    }
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    yield { index, milliseconds, canvas, context };
  }
}
