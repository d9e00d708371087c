// SQLite, as a module of its own that is loaded only for an export of Nsight Systems.

import initSqlJs from "sql.js";

export function loadSqlite() {
  return initSqlJs({ locateFile: () => new URL("sqlite.wasm", import.meta.url).href });
}
