// The modules that wasm-bindgen writes at build time.

declare module "*/page.js" {
  export default function start(): Promise<unknown>;
}

declare module "*/engine.js" {
  export default function start(options?: { module_or_path: Uint8Array }): Promise<unknown>;

  /** See crates/worker/src/lib.rs. */
  export class Engine {
    constructor(send: (reply: Uint8Array<ArrayBuffer>) => void, died: (reason: string) => void);
    receive(request: string): void;
    receive_opening(): void;
    work(): boolean;
  }
}

declare module "*/prose.js" {
  export default function start(): Promise<unknown>;

  /** See crates/prose/src/lib.rs. */
  export function to_html(markdown: string): string;
}
