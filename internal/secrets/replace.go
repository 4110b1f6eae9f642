package secrets

import (
	"cmp"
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
	uses := map[string]int{}
	return replace(root, keep, func(m Match) string {
		name := placeholderFor(m)
		if uses[name]++; uses[name] > 1 {
			return name + "_" + strconv.Itoa(uses[name])
		}
		return name
	})
}

// RedactJSON puts [Redacted] in the place of every secret in a document.
func RedactJSON(root *jsontree.Value) []Replacement {
	return replace(root, func(Match) bool { return false }, func(Match) string { return Redacted })
}

func replace(root *jsontree.Value, keep func(Match) bool, name func(Match) string) []Replacement {
	w := walker{unlimited: true}
	w.value(root, "", noSlot)
	r := replacer{placeholders: map[string]string{}, only: map[*jsontree.Value]*valueSet{}}
	var replaced []Replacement
	for i, m := range w.matches {
		if keep(m) {
			continue
		}
		if r.placeholders[*m.value] == "" {
			r.placeholders[*m.value] = name(m)
		}
		r.add(*m.value, w.holders[i])
		replaced = append(replaced, Replacement{m, r.placeholders[*m.value]})
	}
	if len(replaced) > 0 {
		r.visit(root)
	}
	return replaced
}

type replacer struct {
	placeholders map[string]string // by value
	everywhere   valueSet
	// only holds the passwords that are also ordinary words or numbers, by the
	// value they were found in. Elsewhere they mean something else.
	only map[*jsontree.Value]*valueSet
}

func (r *replacer) add(value string, holder *jsontree.Value) {
	if ordinary := wordsOnly(value) || prefixLen(value, isDigit) == len(value); !ordinary || len(value) >= 12 {
		r.everywhere.add(value)
		return
	}
	if r.only[holder] == nil {
		r.only[holder] = &valueSet{}
	}
	r.only[holder].add(value)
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
	if text := r.rewrite(v.Text(), r.only[v]); text != v.Text() {
		v.SetText(text)
	}
	for _, item := range v.Items() {
		r.visit(item)
	}
	taken := map[string]bool{}
	for _, m := range v.Members() {
		taken[m.Name] = true
		r.visit(m.Value)
	}
	for i, m := range v.Members() { // a node's name is a key in the connections
		if name := r.rewrite(m.Name, nil); name != m.Name {
			for taken[name] {
				name += " " + strconv.Itoa(i)
			}
			v.Members()[i].Name, taken[name] = name, true
		}
	}
}

func (r *replacer) rewrite(text string, only *valueSet) string {
	spans := only.appendIn(r.everywhere.appendIn(nil, text), text)
	return rewrite(text, merge(spans), func(s span) string { return r.placeholders[s.value] })
}
