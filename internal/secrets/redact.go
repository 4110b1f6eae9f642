package secrets

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"evidence/internal/hint"
)

// Redacted stands in printed text where a secret was.
const Redacted = "[redacted]"

// fragment is the shortest part of a known secret that is hidden too, since a
// message may quote a value cut short.
const fragment = 10

// Redactor hides secrets in text that is about to be shown. The zero value
// hides whatever looks like one by itself.
type Redactor struct {
	fragments valueSet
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
	for i := range min(max(0, len(value)-fragment), 512) + 1 {
		r.fragments.add(value[i:min(len(value), i+fragment)])
	}
}

// Redact returns text with [Redacted] for each secret.
func (r *Redactor) Redact(text string) string {
	return rewrite(text, merge(r.fragments.appendIn(find(text), text)), func(span) string { return Redacted })
}

// Error returns err with [Redacted] for each secret in its text and its hint.
func (r *Redactor) Error(err error) error {
	message, advice := r.Redact(err.Error()), r.Redact(hint.Of(err))
	if message == err.Error() && advice == hint.Of(err) {
		return err
	}
	return hint.With(errors.New(message), advice)
}

// A valueSet finds any number of known values in one pass.
type valueSet struct {
	values  map[string]bool
	lengths map[string][]int // by the first shortest bytes
}

// shortest is the length below which no value is taken for a secret.
const shortest = 4

func (set *valueSet) add(value string) {
	if len(value) < shortest {
		return
	}
	if set.values == nil {
		set.values, set.lengths = map[string]bool{}, map[string][]int{}
	}
	set.values[value] = true
	if start := value[:shortest]; !slices.Contains(set.lengths[start], len(value)) {
		set.lengths[start] = append(set.lengths[start], len(value))
	}
}

// appendIn appends a span for each value in text, escaped or not.
func (set *valueSet) appendIn(spans []span, text string) []span {
	if set == nil || set.values == nil {
		return spans
	}
	eachReading(text, &spans, func(reading string) {
		for at := 0; at+shortest <= len(reading); at++ {
			for _, n := range set.lengths[reading[at:at+shortest]] {
				if value := reading[at:min(len(reading), at+n)]; set.values[value] {
					spans = append(spans, span{start: at, end: at + len(value), value: value})
				}
			}
		}
	})
	return spans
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
