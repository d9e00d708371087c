// The worker that reads one capture and answers questions about it. Its first message is the file.
// Replies are bytes; a string says why it died.

import type { Database, SqlJsStatic, Statement } from "sql.js";
import start, { Reader, type Source } from "./reader.js";

// Only workers have this, and TypeScript's types for those cannot be mixed with the page's.
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const SQLITE_MARK = "SQLite format 3";

function sourceOf(file: File, sqlite: SqlJsStatic | undefined): Source {
  const reader = new FileReaderSync();
  let database: Database | undefined;
  let statement: Statement | undefined;
  return {
    size: file.size,
    slice: (from, to) => new Uint8Array(reader.readAsArrayBuffer(file.slice(from, to))),
    load_database(bytes) {
      if (!sqlite) throw new Error("unpack it first");
      database = new sqlite.Database(bytes);
    },
    select(sql) {
      statement?.free();
      statement = database?.prepare(sql);
    },
    next_row() {
      if (!statement?.step()) return undefined;
      const row = statement.get();
      // Thread ids can be too large for a double, and reading every number as a BigInt is slow.
      const isExact = row.every((cell) => typeof cell !== "number" || Number.isSafeInteger(cell));
      return isExact ? row : (statement as ExactStatement).get(null, { useBigInt: true });
    },
    close: () => database?.close(),
  };
}

/** The published types lack this form. */
type ExactStatement = Statement & { get(parameters: null, options: { useBigInt: true }): unknown[] };

async function sqliteFor(file: File) {
  const isDatabase = file.name.includes(".sqlite") || (await file.slice(0, SQLITE_MARK.length).text()) === SQLITE_MARK;
  return isDatabase ? (await import("./sqlite.js")).loadSqlite() : undefined;
}

function died(reason: unknown) {
  const text = String(reason);
  postMessage(text.startsWith("RuntimeError: unreachable") ? "it needs more than a browser's 4 GiB of memory" : text);
}

let question: string | undefined;
const alarm = new MessageChannel();

async function open(file: File) {
  const [sqlite] = await Promise.all([sqliteFor(file), start()]);
  const reader = new Reader((reply) => {
    postMessage(reply, { transfer: [reply.buffer] });
  });
  const source = sourceOf(file, sqlite);
  reader.open(source);
  source.close();
  // Only the newest question is answered, and it comes before the list of gains.
  alarm.port1.onmessage = () => {
    try {
      if (question !== undefined) reader.receive(question);
      question = undefined;
      if (reader.work()) alarm.port2.postMessage(null);
    } catch (error) {
      died(error);
    }
  };
  alarm.port2.postMessage(null);
}

addEventListener("message", ({ data }: MessageEvent<File | string>) => {
  if (typeof data !== "string") {
    open(data).catch(died);
  } else {
    question = data;
    alarm.port2.postMessage(null);
  }
});
