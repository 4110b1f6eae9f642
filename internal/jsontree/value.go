// Package jsontree holds a JSON document of unknown shape so that it can be
// edited and written back with its key order and its numbers as they were.
//
// A nil *Value stands for something absent. Every method that only reads
// accepts it, so a lookup can be chained without checks.
package jsontree

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strconv"
)

// Kind is the JSON type of a value.
type Kind uint8

// The kinds. Absent is the kind of a nil *Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Value is one JSON value.
type Value struct {
	kind Kind
	line int32
	text string // a string's content, or the literal of any other scalar
	// quoted is a string as it was written, kept only where text cannot hold
	// it: JavaScript writes half a surrogate pair when it cuts an emoji in two.
	quoted   string
	children []Member // without names in an array
}

// Member is a member of an object.
type Member struct {
	Name  string
	Value *Value
}

// Of converts a Go value, with map keys in sorted order. It panics if v has
// no JSON form, which is a mistake in the program and not in its input.
func Of(v any) *Value {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	tree, err := parse(data, limits{depth: len(data), values: len(data)}, 0)
	if err != nil {
		panic(err)
	}
	return tree
}

// List returns an array of the items themselves, not of copies.
func List(items []*Value) *Value {
	list := &Value{kind: Array}
	for _, item := range items {
		list.children = append(list.children, Member{Value: item})
	}
	return list
}

// Kind returns the JSON type of v.
func (v *Value) Kind() Kind {
	if v == nil {
		return Absent
	}
	return v.kind
}

// Line returns the line on which [Parse] found v to begin, or 0.
func (v *Value) Line() int {
	if v == nil {
		return 0
	}
	return int(v.line)
}

// Text returns the content of a string, the literal of another scalar, and ""
// for null, an array or an object.
func (v *Value) Text() string {
	if v == nil {
		return ""
	}
	return v.text
}

// True reports whether v is the literal true.
func (v *Value) True() bool { return v.Kind() == Bool && v.text == "true" }

// Float returns the value of a number, or of a string that holds one.
func (v *Value) Float() (float64, bool) {
	f, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || f-f != 0 { // neither NaN nor an infinity
		return 0, false
	}
	return f, true
}

// Empty reports whether v is absent, null, "", [] or {}.
func (v *Value) Empty() bool { return v == nil || v.text == "" && len(v.children) == 0 }

// Members returns the members of an object in order. The slice is v's own.
func (v *Value) Members() []Member {
	if v.Kind() != Object {
		return nil
	}
	return v.children
}

// Items returns the elements of an array.
func (v *Value) Items() []*Value {
	if v.Kind() != Array {
		return nil
	}
	items := make([]*Value, len(v.children))
	for i, child := range v.children {
		items[i] = child.Value
	}
	return items
}

// At returns the value at a JSON pointer or, if the pointer leads nowhere, the
// last value on the way.
func (v *Value) At(pointer jsontext.Pointer) *Value {
	for step := range pointer.Tokens() {
		next := v.Get(step)
		if next == nil {
			break
		}
		v = next
	}
	return v
}

// Get follows member names, and decimal indexes into arrays.
func (v *Value) Get(path ...string) *Value {
	for _, step := range path {
		i := v.index(step)
		if i < 0 {
			return nil
		}
		v = v.children[i].Value
	}
	return v
}

func (v *Value) index(step string) int {
	if v.Kind() != Array {
		return slices.IndexFunc(v.Members(), func(m Member) bool { return m.Name == step })
	}
	if i, err := strconv.Atoi(step); err == nil && i < len(v.children) {
		return i
	}
	return -1
}

// Set replaces a member of the object v in its place, or adds it at the end.
// The value is converted by [Of], so a *Value is copied.
func (v *Value) Set(name string, value any) {
	if i := v.index(name); i >= 0 {
		v.children[i].Value = Of(value)
		return
	}
	v.children = append(v.children, Member{name, Of(value)})
}

// Ensure is [Value.Get] for a path of objects. It puts an empty object
// wherever the path has something else or nothing.
func (v *Value) Ensure(path ...string) *Value {
	for _, name := range path {
		if v.Get(name).Kind() != Object {
			v.Set(name, struct{}{})
		}
		v = v.Get(name)
	}
	return v
}

// Append adds an element, converted by [Of], to the array v and returns it.
func (v *Value) Append(value any) *Value {
	item := Of(value)
	v.children = append(v.children, Member{Value: item})
	return item
}

// Delete removes a member or an element, and returns it.
func (v *Value) Delete(name string) *Value {
	i := v.index(name)
	if i < 0 {
		return nil
	}
	removed := v.children[i].Value
	v.children = slices.Delete(v.children, i, i+1)
	return removed
}

// SetText turns v into the string s.
func (v *Value) SetText(s string) { *v = Value{kind: String, line: v.line, text: s} }

// Clone returns a copy that shares nothing with v.
func (v *Value) Clone() *Value {
	if v == nil {
		return nil
	}
	clone := *v
	clone.children = slices.Clone(v.children)
	for i := range clone.children {
		clone.children[i].Value = clone.children[i].Value.Clone()
	}
	return &clone
}

// Strings calls visit for every string value in v, in document order.
func (v *Value) Strings(visit func(*Value)) {
	switch v.Kind() {
	case String:
		visit(v)
	case Array, Object:
		for _, child := range v.children {
			child.Value.Strings(visit)
		}
	}
}
