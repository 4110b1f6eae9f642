// Package page turns a verdict into a report for readers: one self-contained
// HTML page, or Markdown tables. It shows only what package verify recomputed.
//
// A bundle is a stranger's input, so three rules hold throughout. Its text goes
// through [clip] and is then escaped. Every list goes through [fit], whose
// budgets add up to less than [MaxBytes], and says what it left out. And the
// verdict is made of our words alone.
//
// The page is built from gomponents nodes, not with html/template: templates
// call methods by name, which makes the linker keep every method of every
// library, and that adds over a megabyte to the browser's compressed download.
package page

import (
	"bytes"
	"fmt"
	"strings"

	g "maragu.dev/gomponents"

	"evidence/internal/text"
)

// MaxBytes is more than any report takes.
const MaxBytes = 2_000_000

// What each part of a report may take, in bytes.
const (
	tableBudget     = 50_000 // there are up to eight
	resultsBudget   = 250_000
	timelinesBudget = 400_000
	durationsBudget = 150_000
	drawingsBudget  = 350_000
	methodBudget    = 350_000
)

// Where a stranger's text is cut, in bytes.
const (
	maxProse = 1000
	maxLabel = 160
)

// clip returns s as one printable line, cut after limit bytes.
func clip(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + " […]"
	}
	return text.Printable(strings.Join(strings.Fields(s), " "))
}

func prose(s string) g.Node { return g.Text(clip(s, maxProse)) }

func label(s string) g.Node { return g.Text(clip(s, maxLabel)) }

// fit renders items in order until the budget is spent, and counts the rest.
func fit[T any](budget int, items []T, render func(T) g.Node) (shown g.Node, leftOut int) {
	var out bytes.Buffer
	for i, item := range items {
		before := out.Len()
		_ = render(item).Render(&out) // a buffer takes everything
		if out.Len() > budget {
			out.Truncate(before)
			leftOut = len(items) - i
			break
		}
	}
	return g.Raw(out.String()), leftOut
}

// omission says how many things a list leaves out and where to find them, or
// nothing if it is whole.
func omission(n int, noun, where string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("Left out of this report: %s. See %s.", text.Count(n, noun), where)
}
