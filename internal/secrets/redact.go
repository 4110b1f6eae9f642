package secrets

import (
	"encoding/base64"
	"slices"
	"strings"
)

// Redacted stands in printed text where a secret was.
const Redacted = "[redacted]"

// fragment is the shortest part of a known secret that is hidden too, since a
// message may quote a value cut short.
const fragment = 10

// Redactor hides secrets in text that is about to be shown. The zero value
// hides whatever looks like one by itself.
type Redactor struct {
	fragments map[string]bool
	short     []string
}

// Learn makes r hide the values of these matches wherever they turn up, with
// or without the name that gave them away.
func (r *Redactor) Learn(matches ...Match) {
	for _, m := range matches {
		if m.value == nil {
			continue
		}
		r.learn(*m.value)
		if _, isLogin := decodeBasic(*m.value); isLogin {
			login, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(*m.value, "="))
			_, pass, _ := strings.Cut(string(login), ":")
			r.learn(pass)
		}
	}
}

func (r *Redactor) learn(value string) {
	if len(value) < fragment {
		if len(value) >= 4 && !slices.Contains(r.short, value) {
			r.short = append(r.short, value)
		}
		return
	}
	if r.fragments == nil {
		r.fragments = map[string]bool{}
	}
	for i := range min(len(value)-fragment, 512) + 1 {
		r.fragments[value[i:i+fragment]] = true
	}
}

// Redact returns text with [Redacted] for each secret.
func (r *Redactor) Redact(text string) string {
	spans := find(text)
	eachReading(text, &spans, func(reading string) {
		for i := 0; i+fragment <= len(reading) && r.fragments != nil; i++ {
			if r.fragments[reading[i:i+fragment]] {
				spans = append(spans, span{start: i, end: i + fragment})
			}
		}
		for _, value := range r.short {
			spans = appendOccurrences(spans, reading, value)
		}
	})
	return rewrite(text, merge(spans), func(span) string { return Redacted })
}

func appendOccurrences(spans []span, text, value string) []span {
	for at := 0; ; {
		i := strings.Index(text[at:], value)
		if i < 0 {
			return spans
		}
		at += i + len(value)
		spans = append(spans, span{start: at - len(value), end: at, value: value})
	}
}

func rewrite(text string, spans []span, replacement func(span) string) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	done := 0
	for _, s := range spans {
		b.WriteString(text[done:s.start])
		b.WriteString(replacement(s))
		done = s.end
	}
	return b.String() + text[done:]
}

// Redact hides whatever looks like a secret in text.
func Redact(text string) string { return new(Redactor).Redact(text) }
