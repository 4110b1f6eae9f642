package schema

import (
	"fmt"
	"strings"
)

// Problem is one mistake in a file.
type Problem struct {
	File    string
	Line    int    // 0 if unknown
	Pointer string // RFC 6901; "" for the whole document
	Message string
	Hint    string
}

func (p Problem) String() string {
	place := p.File
	if p.Line > 0 {
		place += fmt.Sprintf(":%d", p.Line)
	}
	if p.Pointer != "" {
		place += ": " + p.Pointer
	}
	return place + ": " + p.Message
}

// Problems is the error that this package's decoders return: every mistake
// that was found, and at least one.
type Problems []Problem

func (ps Problems) Error() string {
	const shown = 10
	var lines []string
	for _, p := range ps[:min(len(ps), shown)] {
		lines = append(lines, p.String())
	}
	if len(ps) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-shown))
	}
	return strings.Join(lines, "\n")
}

// Hint returns advice on the first problem that has any.
func (ps Problems) Hint() string {
	for _, p := range ps {
		if p.Hint != "" {
			return p.Hint
		}
	}
	return ""
}

// in returns the problems as an error about file, or nil if there are none.
func (ps Problems) in(file string) error {
	if len(ps) == 0 {
		return nil
	}
	for i := range ps {
		ps[i].File = file
	}
	return ps
}
