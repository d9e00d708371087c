// CodeMirror puts its rules into a <style> element, which the page's security policy forbids.
// This gives them to the document as a constructed sheet instead.

import { StyleModule } from "style-mod";

const sheet = new CSSStyleSheet();
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
let mounted: readonly StyleModule[] = [];

StyleModule.mount = (_root, wanted) => {
  const modules = [wanted].flat();
  if (modules.every((module) => mounted.includes(module))) return;
  // Later modules outweigh earlier ones, so they keep the order that was asked for.
  mounted = [...mounted.filter((module) => !modules.includes(module)), ...modules];
  sheet.replaceSync(mounted.map((module) => module.getRules()).join("\n"));
};
