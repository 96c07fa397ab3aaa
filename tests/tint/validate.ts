// Validates WGSL files with Tint, the compiler of Chromium. Usage: node validate.ts FILE...
// Each error goes to standard error, and any error makes the exit code 1.

import { readFileSync } from "node:fs";
import { create } from "webgpu";

// The device is valid only while `gpu` is referenced. The null backend needs no driver.
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
if (!adapter) throw new Error("Dawn has no null adapter");
const device = await adapter.requestDevice();

let errorCount = 0;
for (const path of process.argv.slice(2)) {
  device.pushErrorScope("validation");
  device.createShaderModule({ code: readFileSync(path, "utf8") });
  const error = await device.popErrorScope();
  if (error) {
    console.error(`${path}: ${error.message}`);
    errorCount += 1;
  }
}
device.destroy();
process.exitCode = errorCount === 0 ? 0 : 1;
