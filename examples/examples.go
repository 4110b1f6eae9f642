// Package examples holds the built-in experiments. Each is an ordinary
// experiment folder; the bundle that lies beside it is not embedded.
package examples

import (
	"embed"
	"io/fs"
	"slices"
)

//go:embed */protocol.yaml */workflow*.json */method.md
var folders embed.FS

// Names returns the names of the examples, sorted.
func Names() []string {
	entries, _ := folders.ReadDir(".") // the root of an embed.FS always exists
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Open returns the folder of the example called name, if there is one.
func Open(name string) (fs.FS, bool) {
	folder, err := fs.Sub(folders, name)
	return folder, err == nil && slices.Contains(Names(), name)
}
