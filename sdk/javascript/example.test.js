import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const release = readFileSync("../testdata/release.json", "utf8");

/** @param {string} input */
function runExample(input) {
  return execFileSync(process.execPath, ["example.js"], { input, encoding: "utf8" });
}

test("prints the split", () => {
  assert.match(runExample(release), /^checkout: canary 20, stable 80\n/);
});

test("prints a fault", () => {
  const faulty = release.replace('"canaryService": "checkout-canary"', '"canaryService": "other"');
  assert.match(runExample(faulty), /error gateway\/backend-not-in-route/);
});
