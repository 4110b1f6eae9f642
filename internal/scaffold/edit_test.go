package scaffold

import (
	"strings"
	"testing"

	"evidence/internal/jsontree"
	"evidence/schema"
)

const preamble = "id: t\ntitle: t\nlimits: [t]\nstrategies: {a: {}, b: {}}\nscenarios:\n"

// adoptAll expects success of every cell with no expectation, but for those of strategy b.
func adoptAll(source string) (string, []Adoption, error) {
	protocol, err := schema.ParseProtocol([]byte(source))
	if err != nil {
		return "", nil, nil //nolint:nilerr // not a protocol, so there is nothing to edit
	}
	var adoptions []Adoption
	for _, cell := range protocol.Cells() {
		a := Adoption{Cell: cell}
		if scenario, _ := protocol.Scenarios.Get(cell.Scenario); cell.Strategy != "b" && scenario.Expect[cell.Strategy].IsEmpty() {
			a.expectation = jsontree.Of(map[string]string{"outcome": "success"})
		}
		adoptions = append(adoptions, a)
	}
	edited, err := write([]byte(source), protocol, adoptions)
	return string(edited), adoptions, err
}

var layouts = []struct{ name, before, after string }{
	{
		"no value", "  s: # why\n  t: ~\n",
		"  s: # why\n    expect: {a: {outcome: success}, b: {}}\n  t:\n    expect: {a: {outcome: success}, b: {}}\n",
	},
	{
		"block", "    s:\n        description: |\n            one\n\n            # two\n\n    # about t\n    t: { }  # nothing\n",
		"    s:\n        description: |\n            one\n\n            # two\n        expect: {a: {outcome: success}, b: {}}\n\n" +
			"    # about t\n    t:  # nothing\n      expect: {a: {outcome: success}, b: {}}\n",
	},
	{
		"list without indent, and no last line break", "  s:\n    input:\n    - x: 1\n    - x: 2",
		"  s:\n    input:\n    - x: 1\n    - x: 2\n    expect: {a: {outcome: success}, b: {}}",
	},
	{
		"one strategy", "  s:\n    expect:\n      a: {} # later\n      b: {requests: 1}\n",
		"  s:\n    expect:\n      a: # later\n        outcome: success\n      b: {requests: 1}\n",
	},
	{
		"empty expect", "  s:\n    expect: {}\n    executions: 2\n",
		"  s:\n    expect:\n      a: {outcome: success}\n      b: {}\n    executions: 2\n",
	},
	{
		"flow", "  订单: {description: 订单, expect: {a: {}, b: {}}}\n  t: {\"executions\": 2}\n  u: {expect: {b: null, a: null}}\n",
		"  订单: {description: 订单, expect: {a: {outcome: success}, b: {}}}\n  t: {expect: {a: {outcome: success}, b: {}}, \"executions\": 2}\n" +
			"  u: {expect: {b: null, a: {outcome: success}}}\n",
	},
	{
		"CR alone breaks a line", "  s:\r    executions: 2\n\r  t:",
		"  s:\n    executions: 2\n    expect: {a: {outcome: success}, b: {}}\n\n  t:\n    expect: {a: {outcome: success}, b: {}}",
	},
	{
		"shared", "  s: &s {executions: 2}\n  t: *s\n  u:\n    <<: *s\n  v:\n    expect: &e {a: {}}\n",
		"  s: &s {executions: 2}\n  t: *s\n  u:\n    <<: *s\n  v:\n    expect: &e {a: {}}\n",
	},
}

func TestEditKeepsLayout(t *testing.T) {
	for _, test := range layouts {
		t.Run(test.name, func(t *testing.T) {
			edited, adoptions, err := adoptAll(preamble + test.before)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "protocol", strings.TrimPrefix(edited, preamble), test.after)
			equal(t, "said to be left", adoptions[0].Left != "", test.before == test.after)
		})
	}
}

func TestLineBreak(t *testing.T) {
	for saved, want := range map[string]string{"a\nb": "\n", "a\r\nb": "\r\n", "a\rb": "\r", "a\rb\nc": "\n"} {
		equal(t, "line break", string(lineBreak([]byte(saved))), want)
	}
}

func TestEditThatWentWrongIsCaught(t *testing.T) {
	source := []byte(preamble + "  s: {}\n")
	want := must(jsontree.Parse(must(schema.ParseProtocol(source)).JSON))
	want.Set("title", "another")
	if err := checkEdit(source, want); err == nil || !strings.Contains(err.Error(), "/title") {
		t.Errorf("got %v, want the difference named", err)
	}
}

func FuzzEdit(f *testing.F) {
	for _, test := range layouts {
		f.Add(test.before)
	}
	f.Fuzz(func(t *testing.T, scenarios string) {
		edited, adoptions, err := adoptAll(preamble + scenarios)
		if err != nil || adoptions == nil {
			return
		}
		if again, _, err := adoptAll(edited); err == nil && again != edited {
			t.Errorf("a second pass changed\n%s\nto\n%s", edited, again)
		}
	})
}
