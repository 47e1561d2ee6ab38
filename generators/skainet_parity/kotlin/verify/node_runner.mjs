// Runs a compiled test module, but for the tests named in a file. kotlin.test on Wasm reports in TeamCity's
// service messages by itself; for JS this file does the same.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [module, , doneFile] = process.argv.slice(2);
const done = new Set(readFileSync(doneFile, "utf8").split(/\r?\n/).filter(Boolean));

let input;
globalThis.parityReadLine = () => {
  input ??= readFileSync(0, "utf8").split(/\r?\n/).filter(Boolean).reverse();
  return input.pop() ?? null;
};

function report(event, fields) {
  const escape = (text) => String(text).slice(0, 7000).replace(/[|']/g, "|$&").replace(/\n/g, "|n").replace(/\r/g, "|r");
  const body = Object.entries(fields).map(([name, text]) => `${name}='${escape(text)}'`);
  console.log(`##teamcity[${event} ${body.join(" ")}]`);
}

if (module.endsWith(".cjs")) {
  let suite;
  globalThis.describe = (name, body) => {
    suite = name;
    report("testSuiteStarted", { name });
    body();
  };
  globalThis.it = (name, body) => {
    if (done.has(`${suite}.${name}`)) return;
    report("testStarted", { name });
    try {
      body();
    } catch (error) {
      report("testFailed", { message: error?.message ?? error, details: `${error?.name}: ${error?.stack}` });
    }
    report("testFinished", { name });
  };
  await import(pathToFileURL(module));
} else {
  process.argv.splice(2, Infinity, ...(done.size ? ["--exclude", [...done].join(",")] : []));
  (await import(pathToFileURL(module))).startUnitTests(); // Loading the module alone runs no test.
}
