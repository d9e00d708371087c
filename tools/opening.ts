// Runs the engine on the example that a first visit shows, and prints its last reply. The site carries that,
// so its first timeline does not wait for the engine. `./x` runs this in the folder of the built engine.

import { readFileSync } from "node:fs";
import start, { Engine } from "./engine.js";

await start({ module_or_path: readFileSync("engine_bg.wasm") });
let last = new Uint8Array();
const engine = new Engine((reply) => (last = reply), console.error);
engine.receive_opening();
while (engine.work());
process.stdout.write(last);
