package verify

import (
	"evidence/internal/dataset"
	"evidence/schema"
)

// Check names one of the checks. The names are part of the JSON output.
type Check string

// The checks, in the order they are reported.
const (
	Archive     Check = "archive"
	Integrity   Check = "integrity"
	Schema      Check = "schema"
	Rows        Check = "rows"
	Aggregates  Check = "aggregates"
	Protocol    Check = "protocol"
	Workflow    Check = "workflow"
	Credentials Check = "credentials"
	Executables Check = "executables"
	Signature   Check = "signature"
)

// Severity says what a finding does to the verdict.
type Severity string

// An Error fails a bundle, a Warning fails it under [Options.Strict], and a
// Note never does.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Status is how a check ended.
type Status string

// A check that could not run, or had nothing to run on, is NotChecked and
// never Passed.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	NotChecked Status = "not checked"
)

// Report is the verdict on one input. It holds no secret that the checks
// found, but its text comes from a stranger: escape it wherever it is shown.
type Report struct {
	Path     string                        `json:"path"`
	OK       bool                          `json:"ok"`
	Digest   string                        `json:"digest"` // "" without a manifest
	State    schema.State                  `json:"state"`  // as worked out from the rows; "" if they were unreadable
	Checks   []Result                      `json:"checks"`
	Figures  schema.Ordered[schema.Number] `json:"figures"` // recomputed
	Findings []Finding                     `json:"findings"`

	// Contents is what the bundle claims. Its parts are nil where they could
	// not be read, and all of them if the bundle holds a secret.
	Contents Contents `json:"-"`
}

// Contents is a bundle as the verifier understood it.
type Contents struct {
	Manifest  *schema.Manifest
	Protocol  *schema.Protocol
	Summary   *schema.Summary   // recomputed, never the stated one
	Samples   *schema.Timelines // recomputed, whether or not the bundle has samples.json
	Method    []byte
	Workflows map[string][]byte // by file name

	// Rows are the raw rows, in a form that only this module's commands can read.
	Rows *dataset.Set
}

// Result is how one check ended.
type Result struct {
	Check   Check  `json:"check"`
	Status  Status `json:"status"`
	Covered string `json:"covered"` // what was examined, or why nothing was
}

// Finding is one thing that a check has to say.
type Finding struct {
	Check    Check    `json:"check"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"` // within the input; "" for the input as a whole
	Line     int      `json:"line,omitzero"`
	Pointer  string   `json:"pointer,omitzero"` // RFC 6901
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
	// External says that File is not within the input, but an article's name.
	External bool `json:"external,omitzero"`
	// Fingerprint identifies a possible secret, for a waiver, and does not give it away.
	Fingerprint string `json:"fingerprint,omitzero"`
}
