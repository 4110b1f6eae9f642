package verify_test

import (
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"evidence/schema"
	"evidence/verify"
)

const (
	runs     = schema.RunsFile
	requests = schema.RequestsFile
	records  = schema.RecordsFile
	captures = schema.CapturesFile
	manifest = schema.ManifestFile
)

// first selects the rows of a cell's first observation.
func first(scenario, strategy string) string {
	return "scenario=" + scenario + ", strategy=" + strategy + ", repetition=1"
}

// These forgers bring every hash and derived file up to date, and remove the
// expectations that would give them away.
func TestCrossExamination(t *testing.T) {
	control, recovered := first("control_200", "retry"), first("recover_429", "retry")
	keyed, unkeyed := first("one_delayed", "retry_with_key"), first("one_delayed", "retry_no_key")
	for example, cases := range map[string]map[string]func(forgery){
		"http-retry": {
			"control_200/retry #1 has no row in runs.csv":     func(f forgery) { f.drop(runs, control) },
			"is already on line":                              func(f forgery) { f.double(runs, control) },
			`does not run scenario "other"`:                   func(f forgery) { f.edit(runs, control, "scenario=other") },
			"the protocol calls for 1 to 10":                  func(f forgery) { f.edit(requests, control, "repetition=11") },
			"requests is stated as 1, and requests.csv has 0": func(f forgery) { f.drop(requests, control) },
			"requests is stated as 1, and requests.csv has 2": func(f forgery) { f.edit(requests, control, "repetition=2") },
			"and there are 259 requests":                      func(f forgery) { f.drop(requests, control); f.edit(runs, control, "requests=0") },
			"is also on line":                                 func(f forgery) { f.double(requests, control) },
			"stated as 200, and the script gives 429":         func(f forgery) { f.edit(requests, recovered+", attempt=2", "reply=200") },
			"attempt is stated as 3, and is number 2":         func(f forgery) { f.edit(requests, recovered+", attempt=2", "attempt=3") },
			"outside the run":                                 func(f forgery) { f.edit(requests, control, "received_at=2001-01-01T00:00:00.000Z") },
			"before seq": func(f forgery) {
				f.edit(requests, recovered+", attempt=3", "received_at="+f.find(requests, "seq=1")["received_at"])
			},
			"the retry came after 0 ms": func(f forgery) {
				f.edit(requests, recovered+", attempt=2", "received_at="+f.find(requests, recovered+", attempt=1")["received_at"])
			},
			"before it started":                   func(f forgery) { f.set(manifest, "/run/ended_at", `"2001-01-01T00:00:00Z"`) },
			"longer than the whole run":           func(f forgery) { f.edit(runs, control, "duration_ms=99999999") },
			"delays and waits take at least 1100": func(f forgery) { f.edit(runs, first("persistent_timeout", "retry"), "duration_ms=900") },
			"success, and the last reply was 500": func(f forgery) { f.edit(runs, first("persistent_500", "retry"), "outcome=success, failed_node=") },
			"success, and the last reply came after the timeout": func(f forgery) {
				f.edit(runs, first("persistent_timeout", "no_retry"), "outcome=success, failed_node=, duration_ms=810")
			},
			"a prompt 200, and 250 ms is too short": func(f forgery) { f.edit(runs, recovered, "outcome=failure, failed_node=Input, duration_ms=250") },
			"tries 2 times at most": func(f forgery) {
				f.replace("workflow.json", `"maxTries": 3`, `"maxTries": 2`)
				f.set(manifest, "/protocol/strategies/retry/tries", "2")
			},
			"with tries to spare": func(f forgery) {
				f.replace("workflow.json", `"maxTries": 3`, `"maxTries": 5`)
				f.set(manifest, "/protocol/strategies/retry/tries", "5")
			},
			"failed, and the outcome is success":      func(f forgery) { f.edit(runs, control, "failed_node=Input") },
			"which workflow.json does not have":       func(f forgery) { f.edit(runs, "outcome=failure", "failed_node=Gone") },
			"was stopped, and the outcome is success": func(f forgery) { f.edit(runs, control, "stopped=1") },
			"shorter than the time limit":             func(f forgery) { f.edit(runs, "outcome=failure", "stopped=1") },
			"2 of 1 executions":                       func(f forgery) { f.edit(runs, "outcome=failure", "stopped=2") },
			"only the cli driver":                     func(f forgery) { f.edit(runs, control, "exits=0") },
			"calls GET 127.0.0.1:8787/":               func(f forgery) { f.edit(requests, control, "target=GET other.invalid/") },
			"do not fit the target":                   func(f forgery) { f.edit(requests, control, "message=1") },
		},
		"timeout-idempotency": {
			"commits, and has no record": func(f forgery) { f.drop(records, unkeyed); f.edit(runs, unkeyed, "records=1") },
			"should not exist": func(f forgery) {
				f.double(records, keyed)
				f.edit(records, keyed, "request_seq="+f.find(requests, keyed+", attempt=2")["seq"])
				f.edit(runs, keyed, "records=2")
			},
			"records is stated as 1, and records.csv has 2": func(f forgery) { f.double(records, keyed) },
			"follows from no request":                       func(f forgery) { f.edit(records, keyed, "repetition=2") },
			"has another target":                            func(f forgery) { f.edit(records, keyed, "target=POST other.invalid/") },
			"has another key":                               func(f forgery) { f.edit(records, keyed, "key=other") },
			"key_state ignored, recomputed stored":          func(f forgery) { f.edit(records, keyed, "key_state=ignored") },
		},
		"smtp-retry": {
			"commits, and has no record":          func(f forgery) { f.drop(records, "strategy=batch"); f.edit(runs, "strategy=batch", "records=2") },
			`exits is "1", and the outcome is`:    func(f forgery) { f.edit(runs, "scenario=permanent", "outcome=success, failed_node=") },
			"success, and the last reply was 450": func(f forgery) { f.edit(runs, "scenario=permanent", "outcome=success, failed_node=, exits=0") },
			"should hold 2 exit codes":            func(f forgery) { f.edit(runs, "scenario=transient_twice", "exits=0") },
			"exits is empty":                      func(f forgery) { f.edit(runs, "scenario=permanent", "exits=") },
			"execution-checks.json:0: transient/": func(f forgery) { f.set(captures, "/observations/0", "") },
			"is doubled, or not in the protocol":  func(f forgery) { f.set(captures, "/observations/0/repetition", "2") },
			"and the protocol captures":           func(f forgery) { f.set(captures, "/observations/0/outputs/Other", "[]") },
			"matches no request":                  func(f forgery) { f.set(captures, "/observations/0/sent", `[{"seq": 1, "target": "x"}]`) },
			"every execution exited with 0": func(f forgery) {
				f.set(manifest, "/protocol/strategies/one_item", "{}")
				f.edit(runs, "scenario=permanent", "exits=0")
			},
		},
	} {
		for want, change := range cases {
			t.Run(example+"/"+want, func(t *testing.T) {
				f := forge(example)
				f.expectNothing()
				change(f)
				f.rederive()
				wantFinding(t, f.verify(verify.Options{}), verify.Rows, verify.Error, want)
			})
		}
	}
}

func TestAnObservationCannotVanishWithItsRequests(t *testing.T) {
	f := forge("http-retry")
	f.set(manifest, "/protocol/repetitions", "12")
	f.rehash()
	wantFinding(t, f.verify(verify.Options{}), verify.Rows, verify.Error, "#11 to #12 are missing")
}

// An overloaded machine lets a prompt reply time out. That is an honest
// mismatch, but never what a protocol may claim to be normal.
func TestAFalseTimeout(t *testing.T) {
	const want = "the outcome is failure, and the last reply was a prompt 200"
	f := forge("http-retry")
	f.edit(runs, first("control_200", "no_retry"), "outcome=failure, failed_node=No retry, duration_ms=310")
	f.rederive()
	report := f.verify(verify.Options{AllowMismatch: true})
	wantPass(t, report)
	wantFinding(t, report, verify.Rows, verify.Note, want)

	explored := maps.Clone(f)
	explored.expectNothing()
	explored.rederive()
	wantFinding(t, explored.verify(verify.Options{}), verify.Rows, verify.Warning, want)

	f.set(manifest, "/protocol/scenarios/control_200/expect/no_retry/outcome", `"failure"`)
	f.rederive()
	wantFinding(t, f.verify(verify.Options{AllowMismatch: true}), verify.Rows, verify.Error, want)
}

func TestRowsFromElsewhere(t *testing.T) {
	f := forge("timeout-idempotency")
	f.set(manifest, "/run", `{"source": "elsewhere"}`)
	delete(f, captures)
	// Another runner may count each observation's requests on their own.
	header, rows := f.rows(requests)
	local := map[string]string{}
	for _, r := range rows {
		local[r["seq"]], r["seq"] = r["attempt"], r["attempt"]
	}
	f.setRows(requests, header, rows)
	header, rows = f.rows(records)
	for _, r := range rows {
		r["request_seq"] = local[r["request_seq"]]
	}
	f.setRows(records, header[:5], rows)
	f.rederive()
	wantPass(t, f.verify(verify.Options{Strict: true}))

	doubled := maps.Clone(f)
	doubled.edit(requests, "attempt=2", "seq=1")
	doubled.rederive()
	wantFinding(t, doubled.verify(verify.Options{}), verify.Rows, verify.Error, "give each request its own seq")

	f.set(manifest, "/protocol/scenarios/immediate/http", "")
	f.rederive()
	wantPass(t, f.verify(verify.Options{}))
	if report := f.verify(verify.Options{Strict: true}); report.OK || statusOf(report, verify.Rows) != verify.NotChecked {
		t.Errorf("requests without a script give %+v", report.Checks)
	}
}

func TestRefusedAndUncapturedRequests(t *testing.T) {
	f := forge("http-retry")
	f.edit(requests, first("persistent_500", "no_retry"), "target=tcp db.invalid:5432, reply=refused")
	f.set(manifest, "/protocol/capture", `{"sent": true}`)
	f.set(captures, "/observations", `[{"scenario": "control_200", "strategy": "retry", "repetition": 1}]`)
	f.rederive()
	report := f.verify(verify.Options{})
	wantFinding(t, report, verify.Rows, verify.Warning, "called tcp db.invalid:5432, which has no script")
	wantFinding(t, report, verify.Rows, verify.Error, "/observations/0/sent: lacks request")
}

func TestCountedRecordsFollowFromTheRequests(t *testing.T) {
	f := forge("timeout-idempotency")
	f.set(manifest, "/run", `{"source": "elsewhere"}`)
	f.set(manifest, "/protocol/figures", "")
	f[schema.MethodFile] = []byte("No marks.\n")
	delete(f, records)
	f.rederive()
	wantPass(t, f.verify(verify.Options{Strict: true}))

	f.expectNothing()
	f.edit(runs, first("one_delayed", "retry_no_key"), "records=1")
	f.rederive()
	wantFinding(t, f.verify(verify.Options{}), verify.Rows, verify.Error, "records is stated as 1, and its requests commit 2")
}

func TestACapturedErrorIsAFailure(t *testing.T) {
	f := forge("broken-replies")
	f.set(captures, "/observations/0/outputs/No retry/0/error", `"timeout"`)
	f.rederive()
	wantFinding(t, f.verify(verify.Options{}), verify.Rows, verify.Error, `node "No retry" gave an error, and the outcome is success`)
}

func TestTheZeroTimeSwitchesNoCheckOff(t *testing.T) {
	f := forge("http-retry")
	f.set(manifest, "/run/started_at", `"0001-01-01T00:00:00Z"`)
	f.set(manifest, "/run/ended_at", `"2001-01-01T00:00:00Z"`)
	wantFinding(t, f.verify(verify.Options{}), verify.Rows, verify.Error, "outside the run")
}

func TestAFindingAboutAHugeCellStaysShort(t *testing.T) {
	f := forge("http-retry")
	f.edit(runs, first("persistent_500", "retry"), "failed_node="+strings.Repeat("é", 100_000))
	f.rederive()
	report := f.verify(verify.Options{})
	wantFinding(t, report, verify.Rows, verify.Error, `é", which workflow.json does not have`)
	if message := report.Findings[0].Message; len(message) > 1100 || !utf8.ValidString(message) {
		t.Errorf("the message has %d bytes", len(message))
	}
}

// A client may give up while it waits for the reply to RCPT, and then sends no message.
func TestAMailClientMayHangUp(t *testing.T) {
	f := forge("smtp-retry")
	f.expectNothing()
	f.drop(records, "strategy=batch, target=retry@example.invalid")
	f.edit(runs, "strategy=batch", "records=2")
	for reply, want := range map[string]bool{`{"delay_ms": 5}`: true, `{"delay_ms": 5, "at": "data"}`: false, `{}`: false} {
		f.set(manifest, "/protocol/scenarios/transient/smtp", `{"*": [{}], "retry@example.invalid": [{"status": 450}, `+reply+`]}`)
		f.rederive()
		if report := f.verify(verify.Options{}); report.OK != want {
			t.Errorf("with the reply %s: passed is %v, want %v: %+v", reply, report.OK, want, report.Findings)
		}
	}
}

func TestANodeMayNameAnotherHost(t *testing.T) {
	f := forge("http-retry")
	f.edit(requests, "strategy=no_retry", "target=GET other.invalid/")
	f.replace("workflow.json", `"url":`, `"sendHeaders": true, "headerParameters": {"parameters": [{"name": "Host", "value": "other.invalid"}]}, "url":`)
	f.rederive()
	wantPass(t, f.verify(verify.Options{}))
}

func TestAnotherStrategysWaitExcusesNoStop(t *testing.T) {
	f := forge("retry-after")
	f.edit(runs, "scenario=always_limited, strategy=built_in", "stopped=1")
	f.rederive()
	wantFinding(t, f.verify(verify.Options{}), verify.Rows, verify.Error, "shorter than the time limit")
}
