// Package schema defines the format of protocols and bundles: the Go types,
// the embedded JSON Schemas, and decoding that admits only one reading of a
// file. docs/format.md and docs/protocol.md describe the same in prose.
package schema

import "strings"

// Format is the version of the bundle format that this release writes, and the
// newest that it reads.
const Format = 1

// The files of an experiment folder and of a bundle.
const (
	ProtocolFile = "protocol.yaml" // experiment folders only
	FreezeFile   = "frozen.json"   // experiment folders only

	ManifestFile    = "manifest.json"
	SignatureFile   = "manifest.json.sig"
	WorkflowFile    = "workflow.json"
	MethodFile      = "method.md"
	RunsFile        = "runs.csv"
	RequestsFile    = "requests.csv"
	RecordsFile     = "records.csv"
	CapturesFile    = "execution-checks.json"
	SummaryFile     = "summary.json"
	ResultsFile     = "results.csv"
	TimelinesFile   = "results.json"
	SamplesFile     = "samples.json"
	DataPackageFile = "datapackage.json"
)

// Limits on input. Anything past one is refused.
const (
	// MaxProtocolBytes limits protocol.yaml, and the JSON that its aliases expand to.
	MaxProtocolBytes = 2 << 20
	// MaxDocumentBytes limits the files that are read whole, which are all but
	// the raw tables: each one, and those of a bundle together.
	MaxDocumentBytes = 32 << 20
	// MaxDepth limits the nesting of JSON and YAML.
	MaxDepth = 128
	// MaxValues limits the values in one JSON file, and so the memory for its tree.
	MaxValues = 1_000_000
	// MaxRowBytes limits one row of a CSV table.
	MaxRowBytes = 1 << 20
	// MaxObservations limits the cells of a protocol times its repetitions.
	MaxObservations = 20_000_000
)

// IsWorkflowFile reports whether name is workflow.json or workflow.NAME.json.
func IsWorkflowFile(name string) bool {
	return strings.HasPrefix(name, "workflow.") && strings.HasSuffix(name, ".json")
}

// IsDerivedFile reports whether name is one of the files that are computed
// from the protocol and the raw rows.
func IsDerivedFile(name string) bool {
	switch name {
	case SummaryFile, ResultsFile, TimelinesFile, SamplesFile, DataPackageFile:
		return true
	}
	return false
}
