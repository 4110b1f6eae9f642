package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/diff"
	"evidence/schema"
)

func TestCounts(t *testing.T) {
	captured := func(total int) map[string]string {
		return map[string]string{schema.CapturesFile: fmt.Sprintf(
			`{"observations": [{"scenario": "one", "strategy": "default", "repetition": 1, "outputs": {"Start": [{"total": %d}]}}]}`, total)}
	}
	const expectsTotal = "outputs: {Start: {total: 1}}"
	bare := []string{"requests", "records", "exits", "stopped", schema.RequestsFile, schema.RecordsFile}

	for name, tc := range map[string]struct {
		a, b made
		want []string // nothing if they agree
		note string
	}{
		"the same":                     {a: made{runs: calls("aB", "a")}, b: made{runs: calls("aB", "a")}, note: "the same bundle"},
		"repetitions in another order": {a: made{runs: calls("aa", "b")}, b: made{runs: calls("b", "aa")}},
		"requests in another order":    {a: made{runs: calls("aBC")}, b: made{runs: calls("CBa")}},
		"only the timing":              {a: made{runs: []run{{ms: 1}}}, b: made{runs: []run{{ms: 9000}}}},
		"more repetitions of the same": {a: made{runs: calls("a", "aB")}, b: made{runs: calls("aB", "a", "a", "aB")}, note: "in proportion"},
		"another expectation":          {a: made{runs: calls("a"), expect: "requests: 1"}, b: made{runs: calls("a"), expect: "requests: 2"}, note: "different expectations"},
		"the same mismatch":            {a: made{runs: calls("a"), expect: "requests: 2"}, b: made{runs: []run{{calls: "a", ms: 1}}, expect: "requests: 2"}},
		"exit codes in one":            {a: made{runs: []run{{exits: "0"}}}, b: made{runs: []run{{}}}, note: "Exit codes were not compared"},
		"only outcomes in one":         {a: made{runs: calls("aB")}, b: made{runs: calls(""), without: bare}, note: "Requests were not compared"},
		"counters against rows":        {a: made{runs: calls("aB"), without: bare[:2]}, b: made{runs: calls("aB"), without: bare[4:]}, note: "targets of requests"},
		"rows from elsewhere":          {a: made{runs: calls("a")}, b: made{runs: calls("a")}, note: "The rows of B were collected elsewhere"},

		"an outcome": {a: made{runs: []run{{}, {}}}, b: made{runs: []run{{}, {failed: true}}}, want: []string{"successes: 2 | 1"}},
		"requests":   {a: made{runs: calls("a")}, b: made{runs: calls("aa")}, want: []string{"requests: 1 | 2"}},
		"records": {a: made{runs: calls("A"), without: bare[4:]}, b: made{runs: calls("a"), without: bare[4:]},
			want: []string{"records: 1 | 0"}},
		"exit codes": {a: made{runs: []run{{exits: "1", failed: true}}}, b: made{runs: []run{{exits: "2", failed: true}}},
			want: []string{"exits 1: 1 | 0", "exits 2: 0 | 1"}},
		"stopped": {a: made{runs: []run{{failed: true}}}, b: made{runs: []run{{failed: true, stopped: 1}}},
			want: []string{"stopped executions: 0 | 1"}},
		"the only target": {a: made{runs: calls("a")}, b: made{runs: calls("b")},
			want: []string{"requests to POST api.invalid/a: 1 | 0", "requests to POST api.invalid/b: 0 | 1"}},
		"the same total over other repetitions": {a: made{runs: calls("aa")}, b: made{runs: calls("a", "a")},
			want: []string{"requests: 2 in 1 | 2 in 2"}},
		"a scenario that one lacks": {a: made{runs: calls("a")}, b: made{runs: calls("a"), others: []string{"two"}},
			want: []string{"observations: nothing | 1"}},
		"an output that no count shows": {
			a: made{runs: calls("a"), expect: expectsTotal, files: captured(1)}, b: made{runs: calls("a"), expect: expectsTotal, files: captured(2)},
			want: []string{"observations not as expected: 0 | 1"},
		},
		"equal totals, other observations": {a: made{runs: calls("a", "aaa")}, b: made{runs: calls("aa", "aa")}, want: []string{
			"observations with success, 1 request (POST api.invalid/a): 1 | 0",
			"observations with success, 3 requests (POST api.invalid/a): 1 | 0",
			"observations with success, 2 requests (POST api.invalid/a): 0 | 2",
		}},
		"equal totals, other targets together": {a: made{runs: calls("aa", "bb")}, b: made{runs: calls("ab", "ab")}, want: []string{
			"observations with success, 2 requests (POST api.invalid/a): 1 | 0",
			"observations with success, 2 requests (POST api.invalid/b): 1 | 0",
			"observations with success, 2 requests (1 to POST api.invalid/a, 1 to POST api.invalid/b): 0 | 2",
		}},
		"equal totals, the other one fails": {
			a: made{runs: []run{{calls: "a", failed: true}, {}}, without: bare[4:]}, b: made{runs: []run{{calls: "a"}, {failed: true}}, without: bare[4:]},
			want: []string{
				"observations with failure, 1 request: 1 | 0", "observations with success, 0 requests: 1 | 0",
				"observations with success, 1 request: 0 | 1", "observations with failure, 0 requests: 0 | 1",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := compare(t, tc.a, tc.b, "")
			var got []string
			for _, cell := range c.Cells {
				got = append(got, lines(cell.Differences)...)
			}
			if d := cmp.Diff(tc.want, got); d != "" || c.OK != (tc.want == nil) {
				t.Errorf("OK is %v; differences (-want +got):\n%s", c.OK, d)
			}
			if !strings.Contains(strings.Join(c.Notes, " "), tc.note) {
				t.Errorf("no note says %q: %q", tc.note, c.Notes)
			}
			if back := compare(t, tc.b, tc.a, ""); back.OK != c.OK {
				t.Errorf("the other way round, OK is %v", back.OK)
			}
		})
	}
}

func TestMoreTargetsThanASummaryLists(t *testing.T) {
	const n = schema.MaxListedTargets + 1
	from := func(first rune) made {
		var each strings.Builder
		for i := range rune(n) {
			each.WriteRune(first + i)
		}
		return made{runs: calls(each.String())}
	}
	if cell := compare(t, from('一'), from('一'+1), "").Cells[0]; len(cell.Differences) != 2 {
		t.Errorf("one target changed: got %q", lines(cell.Differences))
	}
	if cell := compare(t, from('一'), from('一'+n), "").Cells[0]; len(cell.Differences) != diff.MaxDifferences || cell.Unlisted != 2*n-diff.MaxDifferences {
		t.Errorf("all changed: %d listed and %d more", len(cell.Differences), cell.Unlisted)
	}
}

func TestUnsoundBundlesAreRefused(t *testing.T) {
	sound := made{runs: calls("a")}.pack(t)
	failed := made{runs: []run{{stopped: 1}}}.pack(t) // a stopped execution cannot succeed
	aborted := *sound
	aborted.State = schema.Aborted
	if _, err := diff.Compare(sound, failed, diff.Tolerance{}); err == nil {
		t.Error("compared a bundle that failed its checks")
	}
	if _, err := diff.Compare(&aborted, sound, diff.Tolerance{}); err == nil {
		t.Error("compared an aborted run")
	}
}

func TestTolerance(t *testing.T) {
	took := func(ms int) made { return made{runs: []run{{ms: ms}}} }
	untimed := made{runs: []run{{}}, without: []string{"duration_ms"}}
	for _, tc := range []struct {
		a, b      made
		tolerance string
		want      diff.Verdict
	}{
		{took(100), took(900), "", diff.NotJudged},
		{took(100), took(107), "7%", diff.Agrees}, // not so in floating point
		{took(100), took(108), "7%", diff.Differs},
		{took(100), took(92), "7%", diff.Differs},
		{took(100), took(1600), "1.5s", diff.Agrees},
		{took(100), took(170), " 20 % + 50 ms", diff.Agrees},
		{took(100), took(171), "50ms+20%", diff.Differs},
		{took(0), took(1), "900%", diff.Differs},
		{took(5), took(5), "0ms", diff.Agrees},
		{took(5), untimed, "1s", diff.Differs},
		{untimed, untimed, "1s", diff.NotJudged},
	} {
		if c := compare(t, tc.a, tc.b, tc.tolerance); c.Cells[0].Timing != tc.want || c.OK != (tc.want != diff.Differs) {
			t.Errorf("%v and %v within %q: %s, and OK is %v", tc.a.runs, tc.b.runs, tc.tolerance, c.Cells[0].Timing, c.OK)
		}
	}
	for _, bad := range []string{"", "20", "0.2", "%", "-5%", "1,5s", "1e3ms", "1/2s", "1.2.3s", "5%+6%", "1s+1ms", "5%+", "1m"} {
		if _, err := diff.ParseTolerance(bad); err == nil {
			t.Errorf("took %q for a tolerance", bad)
		}
	}
}

func FuzzParseTolerance(f *testing.F) {
	f.Add("20%+1.5s")
	f.Fuzz(func(t *testing.T, written string) {
		tolerance, err := diff.ParseTolerance(written)
		if err != nil {
			return
		}
		if shown := tolerance.String(); shown == "" || strings.Trim(shown, "0123456789.%ms+") != "" {
			t.Errorf("%q is shown as %q", written, shown)
		}
	})
}

func TestFigures(t *testing.T) {
	const declared = `figures:
  sent: {count: requests}
  slow: {max: runs.duration_ms}
  exact: {count: runs, where: {duration_ms: 100}}
  per_request: {ratio: [slow, sent]}
  last: {max: requests.seq}
`
	a := made{runs: []run{{calls: "a", ms: 100}}, protocol: declared}
	b := made{runs: []run{{calls: "a", ms: 110}}, protocol: declared}
	verdicts := func(c *diff.Comparison) (all []string) {
		for _, f := range c.Figures {
			all = append(all, strings.TrimSuffix(string(f.Verdict)+", "+f.Reason, ", "))
		}
		return all
	}
	const timing, other = "not judged, a timing", "not judged, over other observations"
	twice := made{runs: slices.Repeat(b.runs, 2), protocol: declared}
	changed := made{runs: b.runs, protocol: "figures: {sent: {count: runs}, extra: {count: runs}}"}
	const onlyA = "not judged, only in A"

	for _, tc := range []struct {
		b         made
		tolerance string
		ok        bool
		want      []string
	}{
		{b, "", true, []string{"agrees", timing, timing, timing, timing}},
		{b, "10ms", true, []string{"agrees", "agrees", timing, timing, timing}},
		{b, "10%", false, []string{"agrees", "agrees", "differs", "agrees", "agrees"}},
		{twice, "10%", true, []string{other, other, other, other, other}},
		{changed, "", true, []string{"not judged, declared differently", onlyA, onlyA, onlyA, onlyA, "not judged, only in B"}},
	} {
		c := compare(t, a, tc.b, tc.tolerance)
		if d := cmp.Diff(tc.want, verdicts(c)); d != "" || c.OK != tc.ok {
			t.Errorf("within %q, OK is %v; verdicts (-want +got):\n%s", tc.tolerance, c.OK, d)
		}
	}

	// The cells agree, as the order of repetitions plays no part in them.
	const first = "figures: {first: {count: requests, where: {repetition: 1}}}"
	if c := compare(t, made{runs: calls("a", "aa"), protocol: first}, made{runs: calls("aa", "a"), protocol: first}, ""); c.OK {
		t.Errorf("agree, with the figure %+v", c.Figures[0])
	}
}
