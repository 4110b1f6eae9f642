package secrets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evidence/internal/jsontree"
)

// Replacement is a secret that [Replace] took out.
type Replacement struct {
	Match
	Placeholder string
}

// Replace puts a named placeholder, such as YOUR_X_API_KEY, in the place of
// every secret in a document but those to keep. One value gets one placeholder,
// also where nothing marks it as a secret.
func Replace(root *jsontree.Value, keep func(Match) bool) []Replacement {
	taken := map[string]bool{}
	return replace(root, keep, func(m Match) string {
		base := placeholderFor(m)
		name := base
		for n := 2; taken[name]; n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		return name
	})
}

// RedactJSON puts [Redacted] in the place of every secret in a document.
func RedactJSON(root *jsontree.Value) {
	replace(root, func(Match) bool { return false }, func(Match) string { return Redacted })
}

func replace(root *jsontree.Value, keep func(Match) bool, name func(Match) string) []Replacement {
	r := replacer{placeholders: map[string]string{}, name: name}
	tried := map[[2]string]bool{}
	var replaced []Replacement
	// Again, since a scan stops at MaxMatches and a placeholder can uncover more.
	for {
		var w walker
		w.value(root, "", noSlot)
		r.everywhere, r.only = nil, map[*jsontree.Value][]string{}
		var round []Replacement
		for i, m := range w.matches {
			if m.value == nil || keep(m) || tried[[2]string{m.Pointer, *m.value}] {
				continue
			}
			tried[[2]string{m.Pointer, *m.value}] = true
			round = append(round, Replacement{m, r.add(m, w.holders[i])})
		}
		if len(round) == 0 {
			return replaced
		}
		r.visit(root)
		replaced = append(replaced, round...)
	}
}

type replacer struct {
	placeholders map[string]string // by value
	name         func(Match) string
	everywhere   []string
	// only holds the passwords that are also ordinary words or numbers, by the
	// value they were found in. Elsewhere they mean something else.
	only map[*jsontree.Value][]string
}

// add notes a secret to replace, and returns its placeholder.
func (r *replacer) add(m Match, holder *jsontree.Value) string {
	value := *m.value
	if len(value) < 12 && (wordsOnly(value) || prefixLen(value, isDigit) == len(value)) {
		r.only[holder] = append(r.only[holder], value)
	} else if !slices.Contains(r.everywhere, value) {
		r.everywhere = append(r.everywhere, value)
	}
	if r.placeholders[value] == "" {
		r.placeholders[value] = r.name(m)
	}
	return r.placeholders[value]
}

// placeholderFor makes a name that needs no escaping in a URL, JSON or code.
func placeholderFor(m Match) string {
	name := m.Rule
	if name == NamedValue {
		name = cmp.Or(m.Slot, "secret")
	}
	b := []byte("YOUR_")
	for i := range len(name) {
		if i > 0 && (!isAlnum(name[i-1]) || isLower(name[i-1]) && isUpper(name[i])) && b[len(b)-1] != '_' && isAlnum(name[i]) {
			b = append(b, '_')
		}
		if isAlnum(name[i]) {
			b = append(b, name[i])
		}
	}
	if placeholder := strings.ToUpper(string(b)); !opaque(placeholder) {
		return placeholder
	}
	return "YOUR_SECRET"
}

func (r *replacer) visit(v *jsontree.Value) {
	if v.Kind() == jsontree.String || r.only[v] != nil || slices.Contains(r.everywhere, v.Text()) {
		if text := r.rewrite(v.Text(), r.only[v]); text != v.Text() {
			v.SetText(text)
		}
	}
	for _, item := range v.Items() {
		r.visit(item)
	}
	members := v.Members()
	for i, m := range members {
		// A node's name is a key in the connections.
		if name := r.rewrite(m.Name, nil); name != m.Name {
			for v.Get(name) != nil {
				name += "_"
			}
			members[i].Name = name
		}
		r.visit(m.Value)
	}
}

func (r *replacer) rewrite(text string, only []string) string {
	var spans []span
	eachReading(text, &spans, func(reading string) {
		for _, values := range [...][]string{r.everywhere, only} {
			for _, value := range values {
				spans = appendOccurrences(spans, reading, value)
			}
		}
	})
	return rewrite(text, merge(spans), func(s span) string { return r.placeholders[s.value] })
}
