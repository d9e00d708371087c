// Drives the engine in slices, so that a newer job or Stop is heard between any two of them.
// Replies are bytes; a string says why the engine died.

import start, { Engine } from "./engine.js";

const requests: string[] = [];
// Unlike a timer, a message to oneself is not delayed, even in a background tab.
const alarm = new MessageChannel();
let awake = true;

function wake() {
  awake = true;
  alarm.port2.postMessage(null);
}

function died(reason: unknown) {
  const text = String(reason);
  // The compiler watches its stack, but a browser may have less than it expects.
  if (/call stack size|too much recursion/.test(text)) postMessage("the code nests too deeply for a browser");
  // A panic sends its message first, so a bare trap is a failed allocation.
  else if (text.startsWith("RuntimeError: unreachable")) postMessage("it needs more than a browser's 4 GiB of memory");
  else postMessage(text);
}

addEventListener("message", (event: MessageEvent<string>) => {
  requests.push(event.data);
  if (!awake) wake();
});

start().then(() => {
  const engine = new Engine((reply) => {
    postMessage(reply, { transfer: [reply.buffer] });
  }, died);
  alarm.port1.onmessage = () => {
    try {
      for (const request of requests.splice(0)) engine.receive(request);
      if (engine.work()) wake();
      else awake = false;
    } catch (error) {
      died(error);
    }
  };
  wake();
}, died);
