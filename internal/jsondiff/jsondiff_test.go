package jsondiff

import (
	"encoding/json/jsontext"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDifferences(t *testing.T) {
	left := Tree(jsontext.Value(`{"same": 1.0, "a/b": [1, {"c": null}], "list": [1], "gone": "x"}`))
	right := Tree(jsontext.Value(`{"a/b": [1, {"c": {}, "new": true}], "same": 1, "list": [1, 2]}`))
	want := []Difference{
		{"/a~1b/1/c", "null", "an object"},
		{"/a~1b/1/new", "nothing", "true"},
		{"/gone", `"x"`, "nothing"},
		{"/list", "a list of 1 item", "a list of 2 items"},
	}
	if diff := cmp.Diff(want, slices.Collect(All(left, right))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(slices.Delete(want, 1, 2), slices.Collect(Subset(left, right))); diff != "" {
		t.Error(diff)
	}
}
