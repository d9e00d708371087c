// The modules that wasm-bindgen writes at build time.

declare module "*/page.js" {
  export default function start(): Promise<unknown>;
}

declare module "*/engine.js" {
  export default function start(): Promise<unknown>;

  /** See src/worker/lib.rs. */
  export class Engine {
    constructor(send: (reply: Uint8Array<ArrayBuffer>) => void, died: (reason: string) => void);
    receive(request: string): void;
    work(): boolean;
  }
}
