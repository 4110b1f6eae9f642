package tally

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/schema"
)

// tallyOf sums up tables for a protocol that is given without its boilerplate.
func tallyOf(t *testing.T, protocol string, files map[string]string) *Tally {
	t.Helper()
	p, err := schema.ParseProtocol([]byte("id: t\ntitle: T\nconclusion: It held.\nlimits: [None.]\n" + protocol))
	if err != nil {
		t.Fatal(err)
	}
	r := NewReader(p)
	var captures *schema.Captures
	for name, content := range files {
		if !r.Wants(name) {
			captures, err = schema.DecodeCaptures([]byte(content))
		} else if problems := r.Read(name, strings.NewReader(content), int64(len(content))); problems != nil {
			err = problems
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return r.Tally(captures)
}

func TestFiguresAreExact(t *testing.T) {
	got := tallyOf(t, `
scenarios: {a: }
tables: {costs: {kind: string, usd: "number?"}}
figures:
  rows: {count: costs}
  sum: {sum: costs.usd, where: {kind: x}, digits: 18}
  half_up: {max: costs.usd, digits: 2}
  half_down: {min: costs.usd, digits: 0}
  no_negative_zero: {sum: costs.usd, where: {kind: tiny}, digits: 1}
  even_median: {median: costs.usd, where: {kind: x}}
  odd_median: {median: costs.usd, where: {kind: [x, big]}}
  p90: {percentile: costs.usd, p: 90, where: {kind: [x, big]}}
  mean: {mean: costs.usd, where: {kind: [x, big]}}
  by_number: {count: costs, where: {usd: 0.1}}
  of_nothing: {median: costs.usd, where: {kind: none}}
  zero: {count: costs, where: {kind: none}}
  by_zero: {ratio: [rows, zero]}
  unrounded: {ratio: [half_up, by_number], digits: 4}
  share: {ratio: [by_number, rows], percent: true, digits: 1}
`, map[string]string{"costs.csv": "kind,usd\nx,0.10\nx,0.2\nx,\nbig,1.005\nsmall,-2.5\ntiny,-0.04\n"})

	want := map[string]schema.Number{
		"rows": "6", "sum": "0.300000000000000000", "half_up": "1.01", "half_down": "-3", "no_negative_zero": "0.0",
		"even_median": "0.15", "odd_median": "0.2", "p90": "0.844", "mean": "0.435", "by_number": "1",
		"of_nothing": "", "zero": "0", "by_zero": "", "unrounded": "1.0050", "share": "16.7",
	}
	if diff := cmp.Diff(want, maps.Collect(got.Summary.Figures.All())); diff != "" {
		t.Error(diff)
	}
}

func TestAFigureWithoutItsRowsIsNeverZero(t *testing.T) {
	got := tallyOf(t, "scenarios: {a: }\nfigures: {sent: {count: requests}, time: {sum: runs.duration_ms}}",
		map[string]string{"runs.csv": "scenario,strategy,repetition,outcome\na,default,1,success\n"})
	if sent, _ := got.Summary.Figures.Get("sent"); sent != "" || len(got.Problems) != 2 {
		t.Errorf("got %q and %v", sent, got.Problems)
	}
}

var oneObservation = map[string]string{
	"runs.csv": "scenario,strategy,repetition,outcome,exits,stopped\na,default,1,success,0,0\n",
	"requests.csv": "scenario,strategy,repetition,seq,attempt,received_at,target,reply\n" +
		"a,default,1,1,1,2027-01-01T00:00:00.000Z,POST shop.invalid/orders,200\n",
	"execution-checks.json": `{"observations": [{"scenario": "a", "strategy": "default", "repetition": 1,
		"outputs": {"Done": [{"id": 7, "more": true}]},
		"sent": [{"seq": 1, "target": "POST shop.invalid/orders", "headers": {"x-try": "1"}, "body": {"sku": "A-1"}}],
		"responses": [{"status": 200, "body": {"ok": true}}]}]}`,
}

func TestEveryExpectationCanFail(t *testing.T) {
	for expect, want := range map[string]string{
		`{outcome: success, requests: 1, exits: [0], stopped: 0, targets: {/orders: {requests: 1}}, outputs: {Done: {id: 7}},
		  sent: {/orders: {headers: {X-Try: 1}, body: {sku: A-1}}}, response: {body: {ok: true}}}`: "",
		`{outcome: failure}`:                    "outcome: failure, success",
		`{requests: 2}`:                         "requests: 2, 1",
		`{records: 0}`:                          "records: 0, not recorded",
		`{exits: [1]}`:                          "exits: 1, 0",
		`{stopped: 1}`:                          "stopped: 1, 0",
		`{targets: {/other: {requests: 1}}}`:    "requests to /other: 1, 0",
		`{outputs: {Done: {id: 8}}}`:            "output of Done /0/id: 8, 7",
		`{outputs: {Done: []}}`:                 "output of Done: a list of 0 items, a list of 1 item",
		`{outputs: {Other: []}}`:                "output of Other: items, not recorded",
		`{sent: {/orders: {body: {sku: B-2}}}}`: `sent to /orders /body/sku: "B-2", "A-1"`,
		`{sent: {/other: {}}}`:                  "sent to /other: at least one, none",
		`{response: {status: 500}}`:             "response /status: 500, 200",
	} {
		summary := tallyOf(t, "scenarios: {a: {expect: {default: "+strings.ReplaceAll(expect, "\n\t\t", "")+"}}}", oneObservation).Summary
		got, state := "", schema.Verified
		for _, m := range summary.Mismatches {
			got, state = got+m.Field+": "+m.Expected+", "+m.Observed, schema.Mismatched
		}
		if got != want || summary.State != state || (summary.Conclusion != "") != (state == schema.Verified) {
			t.Errorf("%s: got %s with %q, want %q", expect, summary.State, got, want)
		}
	}
}

func TestIncompleteAndUnexpected(t *testing.T) {
	for protocol, want := range map[string]schema.State{
		"scenarios: {a: }":                                         schema.Exploratory,
		"scenarios: {a: }\nrepetitions: 2":                         schema.Aborted,
		"scenarios: {a: , b: }":                                    schema.Aborted,
		"scenarios: {a: {expect: {default: {targets: {/x: {}}}}}}": schema.Exploratory,
	} {
		if got := tallyOf(t, protocol, oneObservation).Summary.State; got != want {
			t.Errorf("%q: got %s, want %s", protocol, got, want)
		}
	}
}
