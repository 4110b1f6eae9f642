// Takes a file, has a worker verify it, and shows the report that comes back.
"use strict";

const [input, choose, save, statusLine, frame] = ["file", "choose", "save", "status", "report"].map((id) => document.getElementById(id));

// verifier.bin is gzipped WebAssembly. Unpacking it here keeps the download small
// on hosts that compress nothing; under a .gz name, some would unpack it for us.
async function loadVerifier() {
  if (location.protocol === "file:") throw new Error("this page must be served by a web server, not opened as a file");
  const response = await fetch("verifier.bin");
  if (!response.ok) throw new Error(`verifier.bin: HTTP status ${response.status}`);
  const unpacked = new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
  return WebAssembly.compile(await unpacked.arrayBuffer());
}

// A worker made from a blob is bound by this page's Content-Security-Policy.
const scripts = ["wasm_exec.js", "worker.js"].map((name) => new URL(name, location.href).href);
const workerURL = URL.createObjectURL(new Blob([`importScripts(...${JSON.stringify(scripts)})`], { type: "text/javascript" }));

const verifier = loadVerifier();
verifier.catch((error) => show("trouble", `The verifier could not be loaded: ${error.message}.`));

// Each file gets a worker of its own: ending it stops the work and frees the memory.
let worker;

// show replaces whatever was shown, so that no verdict outlives its file.
function show(state, message, report) {
  worker?.terminate();
  worker = undefined;
  URL.revokeObjectURL(save.href);
  document.body.dataset.state = state;
  statusLine.textContent = message;
  frame.hidden = save.hidden = !report;
  if (report) save.href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
  frame.contentWindow.location.replace(report ? save.href : "about:blank");
}

function check(files) {
  if (files.length !== 1) return show("trouble", "Give one file at a time.");
  const file = files[0];
  show("working", `Checking ${file.name} …`);
  const own = (worker = new Worker(workerURL));
  const fail = ({ message }) => {
    if (own === worker) show("trouble", `No verdict on ${file.name}: ${message ?? "the verifier did not start"}.`);
  };
  own.onerror = fail;
  own.onmessage = ({ data }) => {
    if (!data.report) fail(data);
    else if (own === worker) show(data.ok ? "passed" : "failed", `${data.ok ? "Passed" : "Failed"}: ${file.name}`, data.report);
  };
  verifier.then((module) => own.postMessage({ module, file }), fail);
}

function acceptDrops(target) {
  const highlight = (on) => document.body.classList.toggle("dragging", on);
  target.addEventListener("dragover", (event) => {
    event.preventDefault();
    highlight(true);
  });
  target.addEventListener("dragleave", () => highlight(false));
  target.addEventListener("drop", (event) => {
    event.preventDefault();
    highlight(false);
    if (event.dataTransfer.files.length > 0) check(event.dataTransfer.files);
  });
}

acceptDrops(document);
frame.addEventListener("load", () => acceptDrops(frame.contentDocument));
choose.addEventListener("click", () => input.click());
input.addEventListener("change", () => {
  if (input.files.length > 0) check(input.files);
  input.value = ""; // so that the same file can be chosen again
});
