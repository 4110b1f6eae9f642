package main

import (
	"fmt"
	"os"
	"path/filepath"

	"evidence/examples"
)

// A row sets one of our commands against a peer, on one input.
type row struct {
	name, input string
	ours, peer  contender
	target      target
}

// A contender is a way to do a row's work.
type contender struct {
	label string
	tools []string // that must be on PATH
	input string   // in place of the row's
	work  func(*trial) error
}

func rows() []row {
	var (
		four         = contender{label: "the four tools", tools: []string{"unzip", "sha256sum", "gitleaks", "duckdb"}, work: fourTools}
		frictionless = contender{label: "`frictionless validate`", tools: []string{"frictionless"}, work: validate}
		hash         = contender{label: "`unzip -p` into `sha256sum`", tools: []string{"unzip", "sha256sum"}, work: unzipAndHash}
		zip          = contender{label: "`zip -r`", tools: []string{"zip"}, work: zipFolder}
		gitleaks     = contender{label: "`gitleaks dir`", tools: []string{"gitleaks"}, work: func(t *trial) error { return leaks(t, t.input.folder) }}
		loop         = contender{label: "a loop of `n8n execute`", work: executeInLoop}
		verify       = contender{label: "`verify-million`", work: verifyZip}
		tenth        = contender{label: verify.label, input: "million", work: verifyZip}
	)
	all := []row{
		{"verify-example", "http-retry", verify, four, target{faster: 10}},
		{"verify-example-frictionless", "http-retry", verify, frictionless, target{}},
		{"verify-million", "million", verify, four, target{faster: 10, mb: 128}},
		{"verify-million-hash", "million", verify, hash, target{within: 3}},
		{"verify-million-frictionless", "million", verify, frictionless, target{}},
		{"verify-ten-million", "ten-million", verify, tenth, target{within: 12, mb: 1000}},
	}
	for _, shape := range []string{"shuffled", "scenarios", "long-cells", "large-json", "keywords"} {
		all = append(all, row{"shape-" + shape, shape, verify, hash, target{}})
	}
	return append(all,
		row{"refuse", "endless-row", contender{work: refuse}, hash, target{mb: 256}},
		row{"pack", "million", contender{work: packFolder}, zip, target{faster: 1}},
		row{"scan", "workflows", contender{work: scan}, gitleaks, target{faster: 5}},
		row{"inspect", "million", contender{work: inspect}, verify, target{within: 1.5}},
		row{"report", "million", contender{work: report}, verify, target{within: 1.5}},
		row{"diff", "million", contender{work: diff}, verify, target{within: 2 * 1.5}},
		row{"run", "http-retry", contender{work: runExample}, loop, target{faster: 20}},
	)
}

func verifyZip(t *trial) error {
	return t.run(`VERIFIED`, t.command(t.evidence, "verify", t.input.zip))
}

func refuse(t *trial) error {
	return t.expect(1, `longer than the limit`, t.command(t.evidence, "verify", t.input.zip))
}

func packFolder(t *trial) error {
	return t.run(`[0-9a-f]{64}`, t.command(t.evidence, "pack", t.input.folder))
}

func scan(t *trial) error {
	return t.run(fmt.Sprint(workflowFiles, " workflows"), t.command(t.evidence, "scan", t.input.folder))
}

func inspect(t *trial) error { return t.run(`VERIFIED`, t.command(t.evidence, "inspect", t.input.zip)) }

func report(t *trial) error {
	const maxPage = 2e6
	page := filepath.Join(t.dir, "report.html")
	if err := t.run(``, t.command(t.evidence, "report", t.input.zip, "-o", page)); err != nil {
		return err
	}
	info, err := os.Stat(page)
	if err == nil && (info.Size() == 0 || info.Size() >= maxPage) {
		err = fmt.Errorf("the page has %d bytes, and must have fewer than %d", info.Size(), int(maxPage))
	}
	return err
}

func diff(t *trial) error {
	return t.run(`\w`, t.command(t.evidence, "diff", t.input.zip, t.input.zip))
}

func runExample(t *trial) error {
	return t.run(`VERIFIED`, t.command(t.evidence, "run", t.input.name))
}

func isExample(name string) bool {
	_, ok := examples.Open(name)
	return ok
}
