package script

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Pattern selects targets. For HTTP it is written [METHOD ]HOST[/PATH][ body~TEXT]
// and for SMTP as a recipient; in a host, path or recipient * matches any text.
// What a pattern leaves out, be it method, host, port or path, is not compared.
type Pattern struct {
	text                     string
	method, host, path, body string
}

// ParsePattern reads a pattern. The protocol's schema has vouched for its form.
func ParsePattern(text string) Pattern {
	p := Pattern{text: text}
	address, body, _ := strings.Cut(text, bodyClause)
	if method, rest, found := strings.Cut(address, " "); found {
		p.method, address = method, rest
	}
	address = strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
	p.host, p.path = cutPath(address)
	if strings.HasSuffix(p.host, "*") && p.path != "" {
		p.path = "*" + p.path // in */orders the star runs on into the path
	}
	p.host, p.path, p.body = strings.ToLower(p.host), escapeNonASCII(p.path), body
	return p
}

// escapeNonASCII spells a path as clients send it.
func escapeNonASCII(path string) string {
	var b strings.Builder
	for _, c := range []byte(path) {
		if c < utf8.RuneSelf {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

// Match reports whether the pattern selects the target called name.
func (p Pattern) Match(name string) bool { return p.match(parseTarget(name)) }

func (p Pattern) match(t target) bool {
	switch {
	case isSMTPStep(t.recipient):
		return p.text == t.recipient
	case t.recipient != "":
		return glob(strings.ToLower(p.text), strings.ToLower(t.recipient))
	}
	return (p.method == "" || p.method == t.method) &&
		(p.host == "" || glob(p.host, t.host) || glob(p.host+":*", t.host)) &&
		(p.path == "" || glob(p.path, t.path)) &&
		strings.Contains(t.body, p.body)
}

// moreSpecific orders patterns so that the first match is the best one, in
// whatever order they were written: the longest body text, then the most
// characters that are not wildcards.
func moreSpecific(a, b Pattern) int {
	return cmp.Or(
		cmp.Compare(len(b.body), len(a.body)),
		cmp.Compare(b.literals(), a.literals()),
		cmp.Compare(a.text, b.text),
	)
}

func (p Pattern) literals() int {
	return len(strings.ReplaceAll(p.method+p.host+p.path, "*", ""))
}

// glob matches s against a pattern in which * is any text, slashes included.
func glob(pattern, s string) bool {
	prefix, pattern, wild := strings.Cut(pattern, "*")
	if !wild {
		return s == prefix
	}
	s, ok := strings.CutPrefix(s, prefix)
	for ok {
		var part string
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(s, part)
		}
		_, s, ok = strings.Cut(s, part)
	}
	return false
}
