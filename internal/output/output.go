// Package output prints verification reports, in one file per format.
//
// A report's text comes from a stranger, and any format may end up in a
// terminal or a CI log. So each format escapes what it would itself interpret,
// and also control characters and the commands that CI runners obey.
package output

import (
	"fmt"
	"io"
	"strings"

	"evidence/internal/hint"
	"evidence/verify"
)

// Formats lists the names that [New] takes, the default first.
var Formats = []string{"text", "json", "sarif", "junit", "github"}

// A Writer prints the reports of one command.
type Writer interface {
	// Add prints a report, or keeps it for Close if the format is one document.
	Add(*verify.Report) error
	// Close finishes the output. It leaves the underlying writer open.
	Close() error
}

// New returns a writer of the named format.
func New(format string, w io.Writer) (Writer, error) {
	switch format {
	case "text":
		return &textWriter{w: w, colour: wantsColour(w)}, nil
	case "json":
		return jsonWriter{w}, nil
	case "sarif":
		return &sarifWriter{w: w, seen: make(map[string]int)}, nil
	case "junit":
		return &junitWriter{w: w}, nil
	case "github":
		return &githubWriter{textWriter{w: w, omitFindings: true}}, nil
	}
	return nil, hint.With(fmt.Errorf("unknown format %q", format), "the formats are "+strings.Join(Formats, ", "))
}
