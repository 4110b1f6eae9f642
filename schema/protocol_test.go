package schema

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const protocolYAML = `id: shop
title: Retries at the shop
repetitions: 2
strategies:
  once: {node: Once}
  retry: {node: Thrice, tries: 3}
common:
  http:
    "GET */token": [{body: {ok: true}}]
scenarios:
  slow:
    http:
      "*": [{status: 429, times: 2, headers: {Retry-After: 2}}, {status: 200}]
    expect:
      retry: {outcome: success, requests: 3}
  control:
figures:
  sent: {count: requests, where: {strategy: retry, reply: [429, 200]}}
  typical: {median: runs.duration_ms}
  share: {ratio: [sent, typical]}
limits: [It is local.]
`

func mustParse(t *testing.T, source string) *Protocol {
	t.Helper()
	p, err := ParseProtocol([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestParseProtocolFillsDefaults(t *testing.T) {
	p := mustParse(t, protocolYAML)
	want := []Cell{{"slow", "retry"}, {"control", "once"}, {"control", "retry"}}
	if diff := cmp.Diff(want, p.Cells()); diff != "" {
		t.Error(diff)
	}
	slow, _ := p.Scenarios.Get("slow")
	if len(slow.HTTP) != 2 || slow.HTTP["*"][0].Headers["Retry-After"] != "2" || slow.Executions != 1 {
		t.Errorf("got scenario %+v", slow)
	}
	if retry, _ := p.Strategies.Get("retry"); retry.Workflow != WorkflowFile {
		t.Errorf("got workflow %q", retry.Workflow)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, c := range []struct {
		old, new string
		line     int
		want     string
	}{
		{"repetitions: 2", "repetition: 2", 3, "unknown field"},
		{"repetitions: 2", "repetitions: two", 3, "expected integer"},
		{"repetitions: 2", "repetitions: 010", 3, "not a plain number"},
		{"repetitions: 2", "repetitions: 1.0e+9999999", 3, ""},
		{"repetitions: 2", "repetitions: 20000000", 3, "more observations than the limit"},
		{"repetitions: 2", "title: Again", 3, "already defined"},
		{"repetitions: 2", "n8n: ../evil", 3, "such as 2.41.1"},
		{"  once: {node: Once}", "\tonce: {node: Once}", 5, "indent with spaces"},
		{"once: {node: Once}", "once: {tries: 1}", 5, "node"},
		{`"*": [`, `"/a?b=c": [`, 13, "It has no query"},
		{`"*": [`, `*: [`, 13, "quotes"},
		{"status: 429", "status: 42", 13, "must be >= 200"},
		{"{status: 200}", "{body_file: ../x}", 13, "no folder"},
		{"{status: 200}", "{body_file: runs.csv}", 10, "bundle's own files"},
		{"retry: {outcome", "retyr: {outcome", 15, `unknown strategy "retyr"`},
		{"requests: 3", "exits: [0, 0]", 15, "2 exit codes for 1"},
		{"strategy: retry,", "strategy: retyr,", 18, `unknown strategy "retyr"`},
		{"strategy: retry,", "scenario: fast,", 18, `unknown scenario "fast"`},
		{"strategy: retry,", "stratgy: retry,", 18, `unknown column "stratgy"`},
		{"strategy: retry,", "attempt: first,", 18, "not a plain integer"},
		{"count: requests", "count: request", 18, `unknown table "request"`},
		{"runs.duration_ms", "runs.outcome", 19, "holds no numbers"},
		{"{median:", "{count: runs, median:", 19, "exactly one of"},
		{"[sent, typical]", "[sent, share]", 20, "a ratio itself"},
		{"[sent, typical]", "[sent, gone]", 20, `unknown figure "gone"`},
		{"limits: [It is local.]", "", 1, "limits"},
		{"limits:", "tables: {runs: {Outcome: string}}\nlimits:", 21, "already has this column"},
		{"limits:", "tables: {results: {a: string}}\nlimits:", 21, "derived"},
		{"limits:", "---\nlimits:", 1, "2 YAML documents"},
		{"[It is local.]", strings.Repeat("[", 5000), 21, "nested deeper"},
		{"[It is local.]", strings.Repeat("a: ", 5000), 21, "nested deeper"},
		{"[It is local.]", strings.Repeat("!a ", 5000), 21, "nested deeper"},
		{"[It is local.]", "[" + strings.Repeat("a,", 60_000) + "]", 21, "than the limit of 100000"},
		{"[It is local.]", "{" + strings.Repeat("k", 2000) + ": 1}", 21, "the key is longer"},
		{"[It is local.]", "[It is local.]\ntime_limit_ms: 1000.0", 22, "without a point"},
		{"[It is local.]", "&a [*a]", 21, "nested deeper"},
	} {
		_, err := ParseProtocol([]byte(strings.Replace(protocolYAML, c.old, c.new, 1)))
		problems, ok := errors.AsType[Problems](err)
		if !ok {
			t.Errorf("%.40q: got error %v", c.new, err)
		} else if got := problems[0]; got.Line != c.line || !strings.Contains(got.Message+got.Hint, c.want) {
			t.Errorf("%.40q: got %v (%s), want line %d and %q", c.new, got, got.Hint, c.line, c.want)
		}
	}
}

func TestHintsFitTheCause(t *testing.T) {
	for source, want := range map[string]string{
		"```yaml\nid: a\ntitle: b\n```\n":        "Markdown fence",
		"id: a\nid: b\n":                         "keep one",
		"env:\n  &a B: c\n":                      "put quotes round a key",
		"env:\n  ? B\n  : c\n":                   "put quotes round a key",
		"id: a\ntitle:\u00a0b\nrepetitions: 1\n": "no-break spaces",
	} {
		_, err := ParseProtocol([]byte(source))
		if problems, _ := errors.AsType[Problems](err); !strings.Contains(problems.Hint(), want) {
			t.Errorf("got %v with the hint %q, want %s", err, problems.Hint(), want)
		}
	}
}

func TestAliasesExpandWithinALimit(t *testing.T) {
	p := mustParse(t, strings.NewReplacer(
		"once: {node: Once}", "once: &once {node: Once, tries: 1}",
		"{node: Thrice, tries: 3}", "{tries: 3, <<: *once}",
	).Replace(protocolYAML))
	if retry, _ := p.Strategies.Get("retry"); retry.Node != "Once" || *retry.Tries != 3 {
		t.Errorf("got merged strategy %+v", retry)
	}

	var doubling strings.Builder
	doubling.WriteString("a0: &a0 [x, x]\n")
	for i := range 60 {
		fmt.Fprintf(&doubling, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	if _, err := ParseProtocol([]byte(doubling.String())); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("got error %v", err)
	}
}

func TestDigestFollowsMeaningNotLayout(t *testing.T) {
	digest := mustParse(t, protocolYAML).Digest()
	reordered := "# A comment.\n" + strings.Replace(protocolYAML, "{node: Thrice, tries: 3}", "\n    tries: 3\n    node: 'Thrice'", 1)
	if mustParse(t, reordered).Digest() != digest {
		t.Error("layout changed the digest")
	}
	if mustParse(t, strings.Replace(protocolYAML, "requests: 3", "requests: 4", 1)).Digest() == digest {
		t.Error("an expectation did not change the digest")
	}
}

func FuzzParseProtocol(f *testing.F) {
	f.Add([]byte(protocolYAML))
	f.Add([]byte("a: &a {b: 1}\nc: {<<: *a, d: |\n  text\n}"))
	f.Fuzz(func(t *testing.T, source []byte) {
		p, err := ParseProtocol(source)
		if err != nil {
			return
		}
		again, err := DecodeProtocol(p.JSON)
		if err != nil || again.Digest() != p.Digest() {
			t.Errorf("its own JSON gives %v", err)
		}
	})
}
