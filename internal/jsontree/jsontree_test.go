package jsontree

import (
	"bytes"
	"testing"
)

const document = `{
  "z": [
    1.50,
    12345678901234567890,
    {},
    [],
    null
  ],
  "a/b": {
    "text": "<é> \"\n",
    "half": "\ud83d"
  }
}
`

func TestWritesBackWhatItRead(t *testing.T) {
	v, err := Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	for name, copied := range map[string]*Value{"parsed": v, "cloned": v.Clone(), "converted": Of(v)} {
		if got := string(copied.Indented()); got != document && name != "converted" || copied.Get("z", "0").Text() != "1.50" {
			t.Errorf("%s:\n%s", name, got)
		}
	}
	if got := v.At("/a~1b/half").Line(); got != 11 {
		t.Errorf("line %d, want 11", got)
	}
	if got := v.At("/z/9/x").Line(); got != 2 {
		t.Errorf("line %d for a pointer that leads nowhere, want 2", got)
	}
}

func TestEditsKeepTheOrder(t *testing.T) {
	v, _ := Parse([]byte(`{"c": 1, "b": null, "a": [1, 2]}`))
	v.Set("c", "one")
	v.Ensure("b", "inner").Set("x", true)
	v.Get("a").Delete("0")
	v.Get("a").Append(3)
	v.Get("missing", "too").Delete("nothing")
	if got, _ := v.MarshalJSON(); string(got) != `{"c":"one","b":{"inner":{"x":true}},"a":[2,3]}` {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(document))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Parse(data)
		if err != nil {
			return
		}
		again, err := Parse(v.Indented())
		if err != nil || !bytes.Equal(again.Indented(), v.Indented()) {
			t.Fatalf("%v\n%s", err, v.Indented())
		}
	})
}
