//go:build js && wasm

// Command evidence-web is evidence report for the browser. It runs once per
// file, in the worker that web/worker.js sets up, which gives it a global "job":
//
//	name, size            of the file
//	read(offset, length)  returns those bytes as a Uint8Array
//	done(ok, html)        takes the verdict, and the report as a Uint8Array
package main

import (
	"bytes"
	"io"
	"syscall/js"

	"evidence/bundle"
	"evidence/internal/page"
	"evidence/verify"
)

func main() {
	job := js.Global().Get("job")
	name, size := job.Get("name").String(), int64(job.Get("size").Float())
	report := verify.Bundle(name, bundle.ReadFile(name, file{job}, size), verify.Options{})

	var html bytes.Buffer
	_ = page.HTML(&html, report) // a buffer takes everything
	result := js.Global().Get("Uint8Array").New(html.Len())
	js.CopyBytesToJS(result, html.Bytes())
	job.Call("done", report.OK, result)
}

// file reads the dropped file piece by piece, so that it is never in memory whole.
type file struct{ job js.Value }

func (f file) ReadAt(p []byte, offset int64) (int, error) {
	n := js.CopyBytesToGo(p, f.job.Call("read", offset, len(p)))
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
