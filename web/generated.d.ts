// The modules that wasm-bindgen writes at build time.

declare module "*/page.js" {
  export default function start(): Promise<unknown>;
}

declare module "*/engine.js" {
  export default function start(options?: { module_or_path: Uint8Array }): Promise<unknown>;

  /** See crates/browser/worker/src/lib.rs. */
  export class Engine {
    constructor(send: (reply: Uint8Array<ArrayBuffer>) => void, died: (reason: string) => void);
    receive(request: string): void;
    receive_opening(): void;
    work(): boolean;
  }
}

declare module "*/prose.js" {
  export default function start(): Promise<unknown>;

  /** See crates/browser/prose/src/lib.rs. */
  export function to_html(markdown: string): string;
}

declare module "*/reader.js" {
  export default function start(): Promise<unknown>;

  /** See crates/browser/reader/src/source.rs. */
  export interface Source {
    size: number;
    slice(from: number, to: number): Uint8Array;
    load_database(bytes: Uint8Array): void;
    select(sql: string): void;
    next_row(): unknown[] | undefined;
    close(): void;
  }

  /** See crates/browser/reader/src/lib.rs. */
  export class Reader {
    constructor(send: (reply: Uint8Array<ArrayBuffer>) => void);
    open(source: Source): void;
    receive(question: string): void;
    work(): boolean;
  }
}
