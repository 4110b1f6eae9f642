// Runs cmd/evidence-web on one file. The page acts on the first message that it
// gets: a report, or else why there is no verdict.
"use strict";

onmessage = async ({ data: { module, file } }) => {
  const reader = new FileReaderSync();
  const read = (offset, length) => {
    try {
      return new Uint8Array(reader.readAsArrayBuffer(file.slice(offset, offset + length)));
    } catch (error) {
      postMessage({ message: "it could not be read. If it is a folder, zip it first" });
      throw error;
    }
  };
  globalThis.job = { name: file.name, size: file.size, read, done: (ok, report) => postMessage({ ok, report }, [report.buffer]) };

  try {
    read(0, 1); // a folder may have the size 0, and must not pass for an empty file
    const go = new Go();
    await go.run(await WebAssembly.instantiate(module, go.importObject));
  } finally {
    postMessage({ message: "the verifier stopped, perhaps for lack of memory. Run evidence verify on it instead" });
  }
};
