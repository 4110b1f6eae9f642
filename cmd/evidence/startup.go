package main

import (
	"runtime"
	"runtime/debug"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// These shorten a small job. They affect the whole process, so no package does them for itself.

// delayFirstCollection lets the heap reach 16 MB, not 4, before the garbage
// collector first runs. Most commands are done by then.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// trustOwnSchemas stops the library from holding each schema against the draft's
// own, which takes as long as verifying a small bundle. The only schemas here are
// the embedded ones, and the tests of package schema do check them.
func trustOwnSchemas() {
	jsonschema.MustCompile(jsonschema.Draft2020.URL()).Always = new(true)
}
