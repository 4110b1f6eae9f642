package verify_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"evidence/bundle"
	"evidence/examples"
	"evidence/schema"
	"evidence/verify"
)

// wantFinding fails the test unless a check has a finding whose text has want.
func wantFinding(t *testing.T, report *verify.Report, check verify.Check, severity verify.Severity, want string) {
	t.Helper()
	var all []string
	for _, f := range report.Findings {
		text := fmt.Sprintf("%s:%d%s: %s (%s)", f.File, f.Line, f.Pointer, f.Message, f.Hint)
		if f.Check == check && f.Severity == severity && strings.Contains(text, want) {
			if severity == verify.Error && report.OK {
				t.Error("the report is OK")
			}
			return
		}
		all = append(all, fmt.Sprintf("%s [%s] %s", f.Severity, f.Check, text))
	}
	t.Errorf("no %s of %s with %q in:\n%s", severity, check, want, strings.Join(all, "\n"))
}

func wantPass(t *testing.T, report *verify.Report) {
	t.Helper()
	if !report.OK {
		t.Errorf("%s failed: %+v\n%+v", report.Path, report.Findings, report.Checks)
	}
}

func statusOf(report *verify.Report, check verify.Check) verify.Status {
	return report.Checks[slices.IndexFunc(report.Checks, func(r verify.Result) bool { return r.Check == check })].Status
}

// The bundles in testdata were written by earlier releases, and never change.
func TestHonestBundlesPass(t *testing.T) {
	paths := must(filepath.Glob("testdata/format-*/*.zip"))
	if len(paths) == 0 {
		t.Error("no released bundles")
	}
	for _, name := range examples.Names() {
		paths = append(paths, examplePath(name))
	}
	for _, path := range paths {
		wantPass(t, must(verify.Path(path, verify.Options{Strict: true})))
	}
}

func TestLayoutAndOrderDoNotCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range examples.Names() {
		f := forge(name)
		for _, file := range []string{schema.RunsFile, schema.RequestsFile, schema.RecordsFile} {
			header, rows := f.rows(file)
			slices.Reverse(header)
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			f.setRows(file, header, rows)
		}
		f.rederive()
		canonicalize := func(file string) {
			value := jsontext.Value(f[file])
			_ = value.Canonicalize()
			f[file] = value
		}
		canonicalize(schema.SummaryFile)
		f.rehash()
		canonicalize(schema.ManifestFile)
		wantPass(t, f.verify(verify.Options{Strict: true}))
	}
}

func TestAccidentsNameTheirCause(t *testing.T) {
	crlf := func(f forgery, file string) { f[file] = bytes.ReplaceAll(f[file], []byte("\n"), []byte("\r\n")) }
	for want, change := range map[string]func(forgery){
		"runs.csv:0: not the listed bytes": func(f forgery) { f.edit("runs.csv", "repetition=1", "duration_ms=99999") },
		"as Git (core.autocrlf) converts":  func(f forgery) { crlf(f, "method.md") },
		"or a spreadsheet; verify the zip": func(f forgery) { crlf(f, "runs.csv") },
		"a spreadsheet has saved it again": func(f forgery) { f.replace("runs.csv", ",", ";") },
		"byte order mark":                  func(f forgery) { f["method.md"] = append([]byte("\ufeff"), f["method.md"]...) },
		"cut short":                        func(f forgery) { f["summary.json"] = f["summary.json"][:50] },
		"git lfs pull":                     func(f forgery) { f["runs.csv"] = []byte("version https://git-lfs.github.com/spec/v1\n") },
		"but missing":                      func(f forgery) { delete(f, "records.csv") },
		"not listed":                       func(f forgery) { f["notes.txt"] = nil },
		"no number was checked":            func(f forgery) { delete(f, "manifest.json") },
		"listed twice":                     func(f forgery) { f.set("manifest.json", "/files/0/path", `"runs.csv"`) },
		"must hold it":                     func(f forgery) { delete(f, "requests.csv"); f.rehash() },
	} {
		t.Run(want, func(t *testing.T) {
			f := forge("http-retry")
			change(f)
			wantFinding(t, f.verify(verify.Options{}), verify.Integrity, verify.Error, want)
		})
	}
}

func TestEditsWithFreshHashes(t *testing.T) {
	const summary = schema.SummaryFile
	for _, c := range []struct {
		check  verify.Check
		want   string
		change func(forgery)
	}{
		{verify.Aggregates, "/figures/multiplier: stated 2.7, recomputed 2.714", func(f forgery) { f.set(summary, "/figures/multiplier", "2.7") }},
		{verify.Aggregates, "/figures/sent_with: stated nothing, recomputed 190", func(f forgery) { f.set(summary, "/figures/sent_with", "") }},
		{verify.Aggregates, "/figures/extra: stated 1, recomputed nothing", func(f forgery) { f.set(summary, "/figures/extra", "1") }},
		{verify.Aggregates, "samples.json:0/observations/0/events/0/reply", func(f forgery) { f.set("samples.json", "/observations/0/events/0/reply", `"500"`) }},
		{verify.Aggregates, "results.csv:2: successes of control_200/no_retry: stated 9, recomputed 10", func(f forgery) { f.edit("results.csv", "strategy=no_retry", "successes=9") }},
		{verify.Aggregates, "stated 13 rows, recomputed 14", func(f forgery) { f.drop("results.csv", "strategy=retry") }},
		{verify.Aggregates, "results.csv:0: cannot be compared", func(f forgery) { f["results.csv"] = nil }},
		{verify.Aggregates, "summary.json:0: cannot be compared", func(f forgery) { f.replace(summary, `"id"`, `"state"`) }},
		{verify.Aggregates, "derived file is missing", func(f forgery) { delete(f, "samples.json") }},
		{verify.Aggregates, "does not publish", func(f forgery) { f["results.json"] = f["samples.json"] }},
		{verify.Aggregates, "method.md", func(f forgery) { f.replace("method.md", "-->2.714<", "-->1.714<") }},

		{verify.Schema, "duplicate", func(f forgery) { f.replace(summary, `"id"`, `"state"`) }},
		{verify.Schema, "/Title: unknown field", func(f forgery) { f.set(summary, "/Title", `"x"`) }},
		{verify.Schema, "out of range", func(f forgery) { f.replace(summary, `"observations": 140`, `"observations": 1e9999999`) }},
		{verify.Schema, `runs.csv:2: requests: "01"`, func(f forgery) { f.edit("runs.csv", "requests=1", "requests=01") }},
		{verify.Schema, `results.csv:2: requests: "1.9"`, func(f forgery) { f.edit("results.csv", "strategy=no_retry", "requests=1.9") }},
		{verify.Schema, "method.md:0: not UTF-8", func(f forgery) { f.replace("method.md", "#", "\xff") }},
		{verify.Schema, "upgrade", func(f forgery) { f.set(manifest, "/format", "2") }},
		{verify.Schema, "together larger than the limit", func(f forgery) { f["method.md"] = make([]byte, schema.MaxDocumentBytes) }},
		{verify.Schema, "only rows collected elsewhere may lack it", func(f forgery) {
			header, rows := f.rows("runs.csv")
			f.setRows("runs.csv", header[:4], rows)
		}},

		{verify.Protocol, "states tries 3, but node \"Three attempts\" in workflow.json has 5", func(f forgery) { f.replace("workflow.json", `"maxTries": 3`, `"maxTries": 9`) }},
		{verify.Protocol, "states wait_ms 100", func(f forgery) { f.replace("workflow.json", `"waitBetweenTries": 100`, `"waitBetweenTries": 0`) }},
		{verify.Protocol, "states timeout_ms 300", func(f forgery) { f.replace("workflow.json", `"timeout": 300`, `"timeout": 301`) }},
		{verify.Protocol, "no enabled node", func(f forgery) { f.set(manifest, "/protocol/strategies/retry/node", `"Gone"`) }},
		{verify.Protocol, "which no workflow has", func(f forgery) { f.set(manifest, "/protocol/trigger", `"Gone"`) }},
		{verify.Protocol, "stated VERIFIED, recomputed MISMATCH", func(f forgery) { f.set(manifest, "/protocol/scenarios/control_200/expect/retry/requests", "2") }},
		{verify.Protocol, "stated VERIFIED, recomputed ABORTED", func(f forgery) {
			header, _ := f.rows("runs.csv")
			f.setRows("runs.csv", header, nil)
		}},
		{verify.Protocol, "does not say where they came from", func(f forgery) { f.set(manifest, "/run", "") }},
		{verify.Protocol, "frozen after the run started", func(f forgery) { f.set(manifest, "/frozen_at", `"2999-01-01T00:00:00Z"`) }},
	} {
		t.Run(c.want, func(t *testing.T) {
			f := forge("http-retry")
			c.change(f)
			f.rehash()
			wantFinding(t, f.verify(verify.Options{}), c.check, verify.Error, c.want)
		})
	}
}

func TestTheProtocolKeepsToItsDigestAndFreeze(t *testing.T) {
	f := forge("http-retry")
	frozen := verify.Options{Freeze: f.freeze()}
	wantPass(t, f.verify(frozen))

	f.set("manifest.json", "/protocol/scenarios/control_200/expect/retry/requests", "")
	wantFinding(t, f.verify(verify.Options{}), verify.Protocol, verify.Error, "/protocol_sha256")

	f.replace("workflow.json", `"A-1"`, `"B-2"`)
	f.rehash()
	wantPass(t, f.verify(verify.Options{}))
	wantFinding(t, f.verify(frozen), verify.Protocol, verify.Error, "/expect/retry/requests: frozen as 1, now nothing")
	wantFinding(t, f.verify(frozen), verify.Protocol, verify.Error, "workflow.json:0: has changed since the freeze")

	if _, err := verify.ParseFreeze(f["manifest.json"]); err == nil {
		t.Error("a bundle's own manifest passes for a freeze")
	}
}

func TestAFreezeAfterTheRunDoesNotCount(t *testing.T) {
	f := forge("http-retry")
	late := f.freeze()
	late.At = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	wantFinding(t, f.verify(verify.Options{Freeze: late}), verify.Protocol, verify.Error, "started before the given freeze")
}

func TestAnArticlesSecretIsNotQuoted(t *testing.T) {
	secret := fmt.Sprintf("%.16x", sha256.Sum256(nil))
	article := verify.Article{Name: "post.md", Content: []byte("api_key: " + secret + ", <!--figure:multiplier-->" + secret + "<!--/figure-->")}
	report := forge("http-retry").verify(verify.Options{Articles: []verify.Article{article}})
	wantFinding(t, report, verify.Aggregates, verify.Error, `states "[redacted]"`)
}

func TestAFreezesSecretIsNotQuoted(t *testing.T) {
	secret := fmt.Sprintf("%.16x", sha256.Sum256(nil))
	then := forge("http-retry")
	then.set("manifest.json", "/protocol/env", `{"API_KEY": "`+secret+`"}`)
	then.set("manifest.json", "/protocol/title", `"`+secret+`"`)
	report := forge("http-retry").verify(verify.Options{Freeze: then.freeze()})
	wantFinding(t, report, verify.Protocol, verify.Error, `/title: frozen as "[redacted]"`)

	then.set("manifest.json", "/"+secret, "1")
	if _, err := verify.ParseFreeze(then["manifest.json"]); err == nil || !strings.Contains(err.Error(), "/[redacted]: unknown field") {
		t.Errorf("got %v", err)
	}
}

func TestAHugeRowOfResultsIsNotCompared(t *testing.T) {
	f := forge("http-retry")
	f[schema.ResultsFile] = append(f[schema.ResultsFile], strings.Repeat(",", 2*schema.MaxRowBytes)+"\n"...)
	f.rehash()
	report := f.verify(verify.Options{})
	wantFinding(t, report, verify.Schema, verify.Error, "longer than the limit")
	wantFinding(t, report, verify.Aggregates, verify.Error, "cannot be compared")
}

func TestAnExperimentIsNotABundle(t *testing.T) {
	wantFinding(t, forgery{schema.ProtocolFile: nil}.verify(verify.Options{}), verify.Integrity, verify.Error, "an experiment's folder")
}

func TestWhatFileManagersLeaveIsNoFault(t *testing.T) {
	f := forge("http-retry")
	for name, content := range map[string]string{
		".DS_Store": "\x00\x00\x00\x01Bud1", "__MACOSX/._runs.csv": "\x00\x05\x16\x07", "Thumbs.db": "\xd0\xcf\x00", "ehthumbs.db": "\xd0\xcf\x00",
		"desktop.ini": "\xff\xfe[\x00]\x00", ".directory": "[Dolphin]\n", "runs.csv:Zone.Identifier": "[ZoneTransfer]\r\nZoneId=3\r\n",
	} {
		f[name] = []byte(content)
	}
	check := func() *verify.Report {
		folder := fstest.MapFS{}
		for name, content := range f {
			folder[name] = &fstest.MapFile{Data: content}
		}
		return verify.Bundle("", bundle.ReadFS(folder), verify.Options{Strict: true})
	}
	wantPass(t, check())
	f["desktop.ini"] = []byte("#!/bin/sh\n")
	wantFinding(t, check(), verify.Executables, verify.Error, "a script")
}

func TestThePublishedVersionHidesNoShellNode(t *testing.T) {
	f := forge("http-retry")
	f.set(schema.WorkflowFile, "/activeVersion", `{"nodes": [{"name": "Run", "type": "n8n-nodes-base.executeCommand"}]}`)
	f.rehash()
	wantFinding(t, f.verify(verify.Options{}), verify.Executables, verify.Error, `"Run" of the published version runs shell commands`)
}

func TestStates(t *testing.T) {
	mismatch := forge("http-retry")
	mismatch.set("manifest.json", "/protocol/scenarios/control_200/expect/retry/requests", "2")
	mismatch.rederive()
	report := mismatch.verify(verify.Options{})
	wantFinding(t, report, verify.Protocol, verify.Error, "control_200/retry #1: requests: expected 2, observed 1")
	wantFinding(t, report, verify.Protocol, verify.Error, "(and 5 more like it)")
	wantPass(t, mismatch.verify(verify.Options{AllowMismatch: true, Strict: true}))

	explored := forge("http-retry")
	explored.expectNothing()
	explored.rederive()
	wantPass(t, explored.verify(verify.Options{}))
	if report := explored.verify(verify.Options{Strict: true}); report.OK || report.State != schema.Exploratory {
		t.Errorf("under Strict, got %t for %s", report.OK, report.State)
	}

	aborted := forge("http-retry")
	aborted.set("manifest.json", "/protocol/repetitions", "11")
	aborted.rederive()
	wantFinding(t, aborted.verify(verify.Options{AllowMismatch: true}), verify.Protocol, verify.Error, "the state is ABORTED")
	wantPass(t, aborted.verify(verify.Options{AllowIncomplete: true}))
}

func TestWarnings(t *testing.T) {
	f := forge("smtp-retry")
	f["extra.csv"] = []byte("a\n")
	f.set("manifest.json", "/run/source", `"synthetic"`)
	f.set("manifest.json", "/run/driver", `"server"`)
	header, rows := f.rows("runs.csv")
	for _, r := range rows {
		r["exits"] = ""
	}
	f.setRows("runs.csv", header, rows)
	f.rederive()

	report := f.verify(verify.Options{})
	wantPass(t, report)
	wantFinding(t, report, verify.Integrity, verify.Warning, "no use for this file")
	wantFinding(t, report, verify.Protocol, verify.Warning, "evidence of nothing")
	wantFinding(t, report, verify.Protocol, verify.Warning, "none were recorded")
	wantFinding(t, forge("retry-limits").verify(verify.Options{}), verify.Protocol, verify.Note, "but n8n tries 5 times")
}

func TestACheckThatCouldNotRunNeverPasses(t *testing.T) {
	f := forge("http-retry")
	f.replace("requests.csv", ",1,", ",one,")
	f.rehash()
	report := f.verify(verify.Options{})
	for _, check := range []verify.Check{verify.Rows, verify.Aggregates, verify.Protocol} {
		if got := statusOf(report, check); got != verify.NotChecked {
			t.Errorf("%s is %s", check, got)
		}
	}
}

func FuzzBundle(f *testing.F) {
	original := forge("smtp-retry")
	names := []string{schema.ManifestFile, schema.RunsFile, schema.RequestsFile, schema.RecordsFile, schema.CapturesFile, schema.ResultsFile, schema.WorkflowFile}
	for i, name := range names {
		f.Add(uint8(i), original[name])
	}
	f.Fuzz(func(t *testing.T, file uint8, content []byte) {
		forged, name := maps.Clone(original), names[int(file)%len(names)]
		forged[name] = content
		if forged.verify(verify.Options{}).OK && name != schema.ManifestFile && !bytes.Equal(content, original[name]) {
			t.Errorf("a changed %s passes", name)
		}
	})
}
