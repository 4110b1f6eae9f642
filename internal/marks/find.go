package marks

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind string

const (
	figure kind = "figure"
	table  kind = "table"
)

// A mark is text[start:end] of an article, and holds text[from:to].
type mark struct {
	kind                 kind
	name                 string
	line                 int
	start, from, to, end int
}

// A tag is a comment that opens or closes a mark, or was meant to.
type tag struct {
	text   string
	kind   kind
	name   string
	closes bool
}

// maxTag bounds the search for the end of a tag, which keeps time linear.
const maxTag = 256

// findMarks pairs the tags in prose, which is the article without its code.
func (a *article) findMarks(prose string, v Values) {
	offers := map[kind]string{figure: v.offer(figure), table: v.offer(table)}
	var open *mark
	sound := false // whether the open mark has had no problem so far
	for at, line := 0, 1; len(a.problems) < maxProblems; {
		skipped := strings.Index(prose[at:], "<!")
		if skipped < 0 {
			break
		}
		line += strings.Count(a.text[at:at+skipped], "\n")
		start := at + skipped
		at = start + len("<!")
		t, ok := readTag(prose[start:min(len(prose), start+maxTag)], v)
		if !ok {
			continue
		}

		wellSpelt := t.text == t.spelling()
		if !wellSpelt {
			a.fail(line, "write exactly "+t.spelling()+", in lower case and without spaces", "%s is not a well-formed mark", quote(t.text))
		}
		switch {
		case !t.closes:
			if open != nil {
				a.failUnclosed(open)
			}
			sound = wellSpelt && open == nil
			open = &mark{kind: t.kind, name: t.name, line: line, start: start, from: start + len(t.text)}
			if wellSpelt && !v.has(t.kind, t.name) {
				a.fail(line, offers[t.kind], "there is no %s %s", t.kind, quote(t.name))
				sound = false
			}
			continue
		case open == nil:
			a.fail(line, "open the mark with <!--"+string(t.kind)+":NAME-->, or remove this", "%s closes no mark", t.spelling())
		case open.kind != t.kind:
			a.failUnclosed(open)
		case sound && wellSpelt:
			open.to, open.end = start, start+len(t.text)
			a.marks = append(a.marks, *open)
			if open.kind == figure && extendsNumber(a.text[:open.start], a.text[open.end:]) {
				a.fail(line, "put a space between them, or remove the digits", "figure %s runs into digits outside its mark, so readers see another number", open.name)
			}
		}
		open = nil
	}
	if open != nil {
		a.failUnclosed(open)
	}
}

// extendsNumber reports whether the text on either side of a figure would read
// as a part of it, as in 1<!--…-->20<!--/figure-->.5.
func extendsNumber(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, "."))
	first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "."))
	return unicode.IsDigit(last) || unicode.IsDigit(first)
}

func (a *article) failUnclosed(m *mark) {
	a.fail(m.line, "end it with <!--/"+string(m.kind)+"--> before the next mark; marks do not nest", "%s %s is not closed", m.kind, quote(m.name))
}

func (t tag) spelling() string {
	switch {
	case t.closes:
		return "<!--/" + string(t.kind) + "-->"
	case t.name == "":
		return "<!--" + string(t.kind) + ":NAME-->"
	}
	return "<!--" + string(t.kind) + ":" + t.name + "-->"
}

// readTag reads the tag at the start of s. It is lenient, so that a slip is
// seen, but lets comments such as "Figure 1" and "table of contents" be.
func readTag(s string, v Values) (t tag, ok bool) {
	if end := strings.IndexAny(s[1:], "<>") + 1; end > 0 {
		s = strings.TrimSuffix(s[:end+1], "<")
	}
	t.text = s
	// Editors turn a double hyphen into a dash.
	padding := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) }
	body := strings.TrimFunc(strings.TrimSuffix(s[len("<!"):], ">"), padding)
	if t.closes = strings.HasPrefix(body, "/") || strings.HasPrefix(body, `\`); t.closes {
		body = strings.TrimSpace(body[1:])
	}
	rest := strings.TrimLeftFunc(body, unicode.IsLetter)
	word := strings.ToLower(body[:len(body)-len(rest)])
	rest = strings.TrimSpace(rest)
	t.name = strings.TrimSpace(strings.TrimLeft(rest, ":：="))

	switch {
	case strings.HasPrefix(word, "fig"):
		t.kind = figure
	case strings.HasPrefix(word, "tab"):
		t.kind = table
	default:
		return t, false
	}
	oneWord := !strings.ContainsFunc(t.name, unicode.IsSpace)
	named := t.name != rest && oneWord || t.closes && rest == ""
	return t, v.has(t.kind, t.name) || named && strings.TrimSuffix(word, "s") == string(t.kind)
}
