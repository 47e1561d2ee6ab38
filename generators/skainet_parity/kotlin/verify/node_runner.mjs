// Runs the tests that a file names, from a compiled module. kotlin.test on Wasm reports in TeamCity's service
// messages by itself; for JS this file does the same.
import { readFileSync, writeSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [target, module, list] = process.argv.slice(2);
// As `Class.function`: the two packages have no class name in common.
const chosen = readFileSync(list, "utf8").split("\n").map((name) => name.split(".").slice(-2).join("."));

let input;
globalThis.parityReadLine = () => {
  input ??= readFileSync(0, "utf8").split(/\r?\n/).filter(Boolean).reverse();
  return input.pop() ?? null;
};

function report(event, fields) {
  const escape = (text) => String(text).slice(0, 7000).replace(/[|']/g, "|$&").replace(/\n/g, "|n").replace(/\r/g, "|r");
  const body = Object.entries(fields).map(([name, text]) => `${name}='${escape(text)}'`);
  writeSync(1, `##teamcity[${event} ${body.join(" ")}]\n`);
}

// kotlin.test on Wasm gives no durations, so the time goes before each thing that it prints.
const clocked = (print) => (...parts) => {
  report("clock", { ms: performance.now() });
  return print(...parts);
};

if (target === "js") {
  const wanted = new Set(chosen);
  let suite;
  globalThis.describe = (name, body) => {
    suite = name;
    report("testSuiteStarted", { name });
    body();
  };
  globalThis.it = (name, body) => {
    if (!wanted.has(`${suite}.${name}`)) return;
    report("testStarted", { name });
    const start = performance.now();
    try {
      body();
    } catch (error) {
      report("testFailed", { message: error?.message ?? error, details: `${error?.name}: ${error?.stack}` });
    }
    report("testFinished", { name, duration: performance.now() - start });
  };
  await import(pathToFileURL(module));
} else {
  if (target === "wasm-js") {
    console.log = clocked(console.log);
  } else {
    const { prototype } = (await import("node:wasi")).WASI;
    const { getImportObject } = prototype;
    prototype.getImportObject = function () {
      const calls = getImportObject.call(this).wasi_snapshot_preview1;
      return { wasi_snapshot_preview1: { ...calls, fd_write: clocked(calls.fd_write) } };
    };
  }
  process.argv.splice(2, Infinity, "--include", chosen.join(","));
  (await import(pathToFileURL(module))).startUnitTests(); // Loading the module alone runs no test.
}
