package output

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"unicode"

	"evidence/internal/version"
	"evidence/verify"
)

// A sarifWriter prints one SARIF 2.1.0 log, with every property that GitHub's
// code scanning requires.
type sarifWriter struct {
	w       io.Writer
	results []sarifResult
	seen    map[string]int // how often each fingerprint has been given out
}

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID    verify.Check `json:"id"`
	Short sarifText    `json:"shortDescription"`
	Full  sarifText    `json:"fullDescription"`
	Help  sarifText    `json:"help"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	Rule         verify.Check      `json:"ruleId"`
	Level        verify.Severity   `json:"level"` // SARIF has the same three
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

func sarifRules() []sarifRule {
	rule := func(check verify.Check, title, fails string) sarifRule {
		help := "Each result ends with a hint. To see it again, run: evidence verify BUNDLE"
		return sarifRule{check, sarifText{title}, sarifText{fails}, sarifText{fails + " " + help}}
	}
	return []sarifRule{
		rule(verify.Archive, "Unsound container", "The zip or folder is unreadable, ambiguous, unsafe to unpack or past a limit."),
		rule(verify.Integrity, "Files differ from the manifest", "A file is missing, is not listed, or does not have the listed bytes."),
		rule(verify.Schema, "Malformed file", "A JSON file breaks its schema, or a CSV cell its column's type."),
		rule(verify.Rows, "Inconsistent rows", "The raw rows are incomplete, or contradict each other or the fixture's script."),
		rule(verify.Aggregates, "Number does not follow from the rows", "A derived file, marked figure or marked table differs from its recomputation."),
		rule(verify.Protocol, "Departure from the protocol", "An observation, the stated state or the workflow is not what the protocol calls for."),
		rule(verify.Workflow, "Workflow unfit to import", "A workflow cannot be imported, is active, or has an undeclared live trigger."),
		rule(verify.Credentials, "Secret or credential", "A file holds a secret, a credential export or a credential reference."),
		rule(verify.Executables, "Executable content", "A file is a program, script or archive, or a node runs shell commands."),
		rule(verify.Signature, "Signature not accepted", "The signature is broken or missing, or its signer is not among those allowed."),
		rule(verdict, "Not passed", "The input could not be checked, or it failed under --strict."),
	}
}

func (s *sarifWriter) Add(r *verify.Report) error {
	// Brackets make a link and braces a placeholder (SARIF 3.11.5 and 3.11.6).
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	for _, f := range withVerdict(r) {
		path, line := onDisk(r, f)
		var location sarifLocation
		location.Physical.Artifact.URI = uri(path)
		location.Physical.Region.StartLine = max(line, 1)
		s.results = append(s.results, sarifResult{
			Rule:         f.Check,
			Level:        f.Severity,
			Message:      sarifText{literal.Replace(strings.Join(explain(f), "\n"))},
			Locations:    []sarifLocation{location},
			Fingerprints: map[string]string{"primaryLocationLineHash": s.fingerprint(uri(path), f)},
		})
	}
	return nil
}

func uri(path string) string {
	u := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}

// fingerprint identifies a finding from one commit to the next. It leaves out
// the line and the message's numbers, which change while the fault stays.
func (s *sarifWriter) fingerprint(uri string, f verify.Finding) string {
	words := strings.Join(strings.FieldsFunc(f.Message, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", uri, f.Check, f.File, cmp.Or(f.Fingerprint, f.Pointer+" "+words)))
	key := fmt.Sprintf("%x", sum[:8])
	s.seen[key]++
	return fmt.Sprintf("%s:%d", key, s.seen[key])
}

func (s *sarifWriter) Close() error {
	run := sarifRun{Results: s.results}
	run.Tool.Driver = sarifDriver{Name: "evidence", Version: version.String(), Rules: sarifRules()}
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
	return JSON(s.w, log, jsontext.WithIndent("  "))
}
