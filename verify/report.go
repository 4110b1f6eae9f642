package verify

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
