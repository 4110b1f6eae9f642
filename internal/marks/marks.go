// Package marks checks and fills the marked figures and tables of a Markdown or
// HTML article:
//
//	<!--figure:NAME-->2.714<!--/figure-->
//	<!--table:NAME-->…<!--/table-->
//
// A figure must be the recomputed text exactly. A table must have the
// recomputed cells and no other text, but may be laid out freely, as Markdown
// or as HTML. A comment that was evidently meant as a mark is reported rather
// than skipped. In Markdown, a mark in a code span or fence is an example.
package marks

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"evidence/internal/text"
	"evidence/schema"
)

// Values is what marks can stand for, by name.
type Values struct {
	Figures map[string]string // numbers, which need no escaping
	Tables  map[string]Table
}

// A Table is cells of plain text. Every row is as long as the header.
type Table struct {
	Header []string
	Rows   [][]string
}

// Limits on an article. They bound the memory that parsing it takes.
const (
	MaxBytes = 16 << 20
	MaxLines = 100_000 // of Markdown
)

// maxProblems is where the list of an article's problems is cut off.
const maxProblems = 1000

// maxPlaceholder is how many bytes of text [Fill] will replace that are not a
// table. More than that is prose caught in a mark, and must not be lost.
const maxPlaceholder = 80

const hintFill = "correct it, or fill the marks again with evidence fill (for method.md, evidence pack)"

// Check compares each mark in doc with its value, and returns how many marks it
// compared. The extension of name tells HTML from Markdown.
func Check(name string, doc []byte, v Values) (checked int, problems schema.Problems) {
	a := read(name, doc, v)
	for _, m := range a.marks {
		stated := a.text[m.from:m.to]
		switch {
		case m.kind == table:
			a.checkTable(m, stated, v.Tables[m.name])
		case stated != v.Figures[m.name]:
			a.fail(m.line, hintFill, "figure %s states %s, recomputed %s", m.name, quote(stated), quote(v.Figures[m.name]))
		}
	}
	return len(a.marks), a.sortedProblems()
}

// Fill returns doc, as UTF-8, with each mark holding its value, and how many
// marks it filled. A mark with a problem is left as it is. Outside the marks,
// Fill adds only what Markdown needs to render them properly.
func Fill(name string, doc []byte, v Values) (filled []byte, count int, problems schema.Problems) {
	a := read(name, doc, v)
	var out bytes.Buffer
	if len(a.text) != len(doc) {
		out.WriteRune('\ufeff') // reading dropped a byte order mark
	}
	done := 0
	for _, m := range a.marks {
		if out.Len() > MaxBytes {
			break
		}
		if !m.replaceable(a.text[m.from:m.to]) {
			a.fail(m.line, "move that text out of the mark", "%s %s holds other text, which filling would remove", m.kind, m.name)
			continue
		}
		out.WriteString(a.text[done:m.start])
		if a.opensBlock[m.start] {
			// Otherwise the whole line is raw HTML, cut off from its paragraph.
			out.WriteString("<wbr>")
		}
		out.WriteString(a.text[m.start:m.from])
		if m.kind == figure {
			out.WriteString(v.Figures[m.name] + a.text[m.to:m.end])
		} else {
			out.WriteString(a.layOut(m, v.Tables[m.name]))
		}
		done = m.end
		count++
	}
	out.WriteString(a.text[done:])
	if count > 0 && a.tooLarge(out.String()) {
		a.fail(1, "mark fewer or smaller tables", "would be past the limit of %d MiB or %d lines once filled", MaxBytes>>20, MaxLines)
		return doc, 0, a.sortedProblems()
	}
	return out.Bytes(), count, a.sortedProblems()
}

// An article is a document and the marks found in it.
type article struct {
	name       string
	text       string
	html       bool
	newline    string
	opensBlock map[int]bool // offsets of figure marks that Markdown takes for an HTML block
	marks      []mark       // well formed, and with a value
	problems   schema.Problems
}

func read(name string, doc []byte, v Values) *article {
	// The decoder replaces what it cannot read; it never fails.
	decoded, _ := io.ReadAll(text.NewReader(bytes.NewReader(doc)))
	a := &article{
		name:    name,
		text:    string(decoded),
		html:    slices.Contains([]string{".html", ".htm", ".xhtml"}, strings.ToLower(path.Ext(name))),
		newline: "\n",
	}
	if firstLine, _, _ := strings.Cut(a.text, "\n"); strings.HasSuffix(firstLine, "\r") {
		a.newline = "\r\n"
	}
	if a.tooLarge(a.text) {
		a.fail(1, "move images and data into files of their own", "is past the limit of %d MiB or %d lines", MaxBytes>>20, MaxLines)
		return a
	}
	if !a.html {
		a.opensBlock = blankCode(decoded)
	}
	a.findMarks(string(decoded), v)
	return a
}

func (a *article) tooLarge(doc string) bool {
	return len(doc) > MaxBytes || !a.html && strings.Count(doc, "\n") > MaxLines
}

func (m mark) replaceable(stated string) bool {
	if len(strings.TrimSpace(stated)) <= maxPlaceholder {
		return true
	}
	_, err := parseTable(stated)
	return m.kind == table && err == nil
}

func (a *article) fail(line int, hint, format string, args ...any) {
	if len(a.problems) < maxProblems {
		a.problems = append(a.problems, schema.Problem{File: a.name, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint})
	}
}

func (a *article) sortedProblems() schema.Problems {
	slices.SortStableFunc(a.problems, func(a, b schema.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return a.problems
}

func (v Values) has(k kind, name string) bool {
	_, isFigure := v.Figures[name]
	_, isTable := v.Tables[name]
	return k == figure && isFigure || k == table && isTable
}

// offer lists the names that a mark of the given kind can have.
func (v Values) offer(k kind) string {
	const most = 20
	names := slices.Sorted(maps.Keys(v.Figures))
	if k == table {
		names = slices.Sorted(maps.Keys(v.Tables))
	}
	switch {
	case len(names) == 0:
		return fmt.Sprintf("the bundle has no %ss", k)
	case len(names) > most:
		names = append(names[:most], "…")
	}
	return fmt.Sprintf("the bundle's %ss are: %s", k, strings.Join(names, ", "))
}

// quote shows a short text, and gives only the length of a long one.
func quote(s string) string {
	if len(s) > maxPlaceholder {
		return "a text of " + text.Count(len(s), "byte")
	}
	return strconv.Quote(s)
}
