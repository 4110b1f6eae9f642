// Package jsondiff says where two JSON values differ in meaning. Layout and the
// order of keys do not count, and numbers compare as IEEE doubles.
package jsondiff

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"

	"evidence/internal/text"
)

// Difference is a place where two values differ, and what each has there.
type Difference struct {
	Pointer     string
	Left, Right string
}

// Tree returns a Go value, such as a [jsontext.Value], as the maps, slices and
// scalars that this package compares. It is nil for a value with no JSON form.
func Tree(value any) (tree any) {
	if data, err := json.Marshal(value); err == nil {
		_ = json.Unmarshal(data, &tree)
	}
	return tree
}

// All yields every difference between two trees.
func All(left, right any) iter.Seq[Difference] {
	return func(yield func(Difference) bool) { walker{yield, false}.walk("", left, right) }
}

// Subset is [All], except that objects on the right may have further members.
func Subset(left, right any) iter.Seq[Difference] {
	return func(yield func(Difference) bool) { walker{yield, true}.walk("", left, right) }
}

type walker struct {
	yield  func(Difference) bool
	subset bool
}

// absent stands for the member that one object has and the other lacks.
type absent struct{}

// walk reports whether to go on.
func (w walker) walk(at jsontext.Pointer, left, right any) bool {
	switch l := left.(type) {
	case map[string]any:
		if r, ok := right.(map[string]any); ok {
			return w.walkObjects(at, l, r)
		}
	case []any:
		if r, ok := right.([]any); ok && len(l) == len(r) {
			for i := range l {
				if !w.walk(at.AppendToken(strconv.Itoa(i)), l[i], r[i]) {
					return false
				}
			}
			return true
		}
	default:
		if left == right {
			return true
		}
	}
	return w.yield(Difference{string(at), describe(left), describe(right)})
}

func (w walker) walkObjects(at jsontext.Pointer, left, right map[string]any) bool {
	names := slices.Collect(maps.Keys(left))
	if !w.subset {
		names = slices.AppendSeq(names, maps.Keys(right))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !w.walk(at.AppendToken(name), member(left, name), member(right, name)) {
			return false
		}
	}
	return true
}

func member(object map[string]any, name string) any {
	if value, ok := object[name]; ok {
		return value
	}
	return absent{}
}

// describe shows a short scalar whole, and never a part of a long one: part of
// a secret would escape redaction.
func describe(value any) string {
	const longest = 200
	switch v := value.(type) {
	case absent:
		return "nothing"
	case map[string]any:
		return "an object"
	case []any:
		return "a list of " + text.Count(len(v), "item")
	case string:
		if len(v) > longest {
			return fmt.Sprintf("a text of %d bytes", len(v))
		}
	}
	data, _ := json.Marshal(value)
	return string(data)
}
