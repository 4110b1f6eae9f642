package output

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"evidence/verify"
)

// Describe returns a finding's place within its input, and its message.
func Describe(f verify.Finding) string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	if f.Pointer != "" {
		place += " at " + f.Pointer
	}
	if place == "" {
		return f.Message
	}
	return place + ": " + f.Message
}

// explain returns a finding as lines of plain text.
func explain(f verify.Finding) []string {
	if f.Hint == "" {
		return []string{Line(Describe(f))}
	}
	return []string{Line(Describe(f)), Line("hint: " + f.Hint)}
}

// GravestFirst returns the findings by severity, and otherwise in order.
func GravestFirst(findings []verify.Finding) []verify.Finding {
	order := []verify.Severity{verify.Error, verify.Warning, verify.Note}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b verify.Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
}

// onDisk returns the file and line that an annotation should point at. Inside
// a zip there is nothing to point at but the zip, with line 0.
func onDisk(r *verify.Report, f verify.Finding) (path string, line int) {
	path = r.Path
	switch inside := filepath.Join(r.Path, f.File); {
	case f.External:
		path, line = f.File, f.Line
	case filepath.IsLocal(f.File) && isFile(inside):
		path, line = inside, f.Line
	case f.File == filepath.Base(r.Path):
		line = f.Line
	}
	// CI services want a path from the checkout, which is where we run.
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	return filepath.Clean(path), line
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
