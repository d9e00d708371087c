// The part of gifenc that web/gif.ts uses. The package has no types of its own.

declare module "gifenc" {
  type Palette = number[][];

  interface FrameOptions {
    palette: Palette;
    transparent: boolean;
    transparentIndex: number;
    dispose: number;
    delay: number;
  }

  export function quantize(rgba: Uint8Array, mostColours: number): Palette;
  export function applyPalette(rgba: Uint8Array, palette: Palette): Uint8Array;
  export function GIFEncoder(): {
    writeFrame(indices: Uint8Array, width: number, height: number, options: FrameOptions): void;
    finish(): void;
    bytes(): Uint8Array<ArrayBuffer>;
  };
}
