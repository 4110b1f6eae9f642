package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"time"
)

// State says how far an experiment got, and how it compares with its protocol.
type State string

// The states.
const (
	Verified    State = "VERIFIED"    // complete, and all as expected
	Exploratory State = "EXPLORATORY" // complete, and some cells had no expectation
	Mismatched  State = "MISMATCH"    // complete, and some observation differs
	Frozen      State = "FROZEN"      // not run yet
	Aborted     State = "ABORTED"     // not all observations were made
)

// Manifest is manifest.json, the index of a bundle. A published freeze is a
// manifest too.
type Manifest struct {
	Format         int            `json:"format"`
	State          State          `json:"state"`
	Protocol       jsontext.Value `json:"protocol"`
	ProtocolSHA256 string         `json:"protocol_sha256"`
	FrozenAt       time.Time      `json:"frozen_at,omitzero"` // only the author's claim
	Run            *Provenance    `json:"run,omitzero"`       // nil in a freeze
	Substitutions  []Substitution `json:"substitutions"`
	Stripped       []Stripped     `json:"stripped"`
	Excluded       []Excluded     `json:"excluded"`
	Waivers        []Waiver       `json:"waivers"`
	Files          []Listed       `json:"files"`
}

// Source says who made the raw rows.
type Source string

// The sources.
const (
	Rehearsal Source = "evidence"  // evidence run, on a real n8n
	Elsewhere Source = "elsewhere" // another runner, or a spreadsheet
	Synthetic Source = "synthetic" // a generator; evidence of nothing
)

// Provenance says where and when the rows were collected. Rows from
// [Elsewhere] need state no more than that.
type Provenance struct {
	Source      Source    `json:"source"`
	Evidence    string    `json:"evidence,omitzero"` // the version of this program
	N8N         string    `json:"n8n,omitzero"`      // the version of n8n
	Image       string    `json:"image,omitzero"`    // container image and digest
	Node        string    `json:"node,omitzero"`
	OS          string    `json:"os,omitzero"`
	Driver      string    `json:"driver,omitzero"` // "server", "cli" or "remote"
	Parallel    int       `json:"parallel,omitzero"`
	StartedAt   time.Time `json:"started_at,omitzero"`
	EndedAt     time.Time `json:"ended_at,omitzero"`
	AbortReason string    `json:"abort_reason,omitzero"`
}

// Substitution is one way in which what ran differs from what is published.
type Substitution struct {
	Kind   SubstitutionKind `json:"kind"`
	File   string           `json:"file"`
	Node   string           `json:"node,omitzero"`
	Detail string           `json:"detail"`
}

// SubstitutionKind says what was substituted.
type SubstitutionKind string

// The kinds of substitution.
const (
	SubstitutedAddress    SubstitutionKind = "address"
	SubstitutedInput      SubstitutionKind = "input"
	SubstitutedTrigger    SubstitutionKind = "trigger"
	SubstitutedCredential SubstitutionKind = "credential"
	SubstitutedOutput     SubstitutionKind = "canned"
	SubstitutedDisabled   SubstitutionKind = "disabled"
	SubstitutedSetting    SubstitutionKind = "setting"
)

// Stripped is a private detail that packing removed. It never holds the value.
type Stripped struct {
	File    string `json:"file"`
	Pointer string `json:"pointer,omitzero"`
	What    string `json:"what"`
}

// Excluded is an earlier attempt at the same protocol whose rows are not in
// this bundle.
type Excluded struct {
	State        State     `json:"state"`
	Reason       string    `json:"reason"`
	Observations int       `json:"observations"`
	StartedAt    time.Time `json:"started_at,omitzero"`
	Digest       string    `json:"digest,omitzero"` // of the bundle that keeps the attempt
}

// Waiver is a caller's word that a credentials finding is a false alarm.
type Waiver struct {
	Fingerprint string `json:"fingerprint"`
	Reason      string `json:"reason"`
}

// Listed is a file as the manifest lists it.
type Listed struct {
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// List returns the entry for a file with the given content.
func List(path string, content []byte) Listed {
	sum := sha256.Sum256(content)
	return Listed{path, int64(len(content)), hex.EncodeToString(sum[:])}
}
