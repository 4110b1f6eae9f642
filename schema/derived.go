package schema

// Limits on the lists in a summary, which keep it small whatever the run.
const (
	MaxListedMismatches = 100
	MaxListedTargets    = 100
)

// Summary is summary.json.
type Summary struct {
	ID           string          `json:"id"`
	Title        string          `json:"title"`
	Question     string          `json:"question,omitzero"`
	State        State           `json:"state"`
	Conclusion   string          `json:"conclusion,omitzero"` // only if Verified
	Observations int             `json:"observations"`
	Cells        []CellSummary   `json:"cells"` // in order of first appearance in runs.csv
	Figures      Ordered[Number] `json:"figures"`
	Mismatches   []Mismatch      `json:"mismatches"` // the first MaxListedMismatches
	Limits       []string        `json:"limits"`
}

// Result is a row of results.csv. Requests and Records are nil where rows from
// elsewhere did not count them.
type Result struct {
	Cell
	Observations int  `json:"observations" csv:"observations"`
	Successes    int  `json:"successes" csv:"successes"`
	Failures     int  `json:"failures" csv:"failures"`
	Requests     *int `json:"requests,omitzero" csv:"requests"`
	Records      *int `json:"records,omitzero" csv:"records"`
	Mismatches   int  `json:"mismatches" csv:"mismatches"` // observations that differ from the expectation
}

// CellSummary sums up the observations of a cell.
type CellSummary struct {
	Result
	Exits      map[string]int `json:"exits,omitempty"`   // observations by their exit codes
	Targets    []TargetCounts `json:"targets,omitempty"` // sorted; left out past MaxListedTargets
	DurationMS *Spread        `json:"duration_ms,omitzero"`
}

// TargetCounts counts a cell's rows for one target.
type TargetCounts struct {
	Target   string `json:"target"`
	Requests int    `json:"requests"`
	Records  int    `json:"records"`
}

// Spread is the five-number summary of a cell's durations.
type Spread struct {
	Min    Number `json:"min"`
	P25    Number `json:"p25"`
	Median Number `json:"median"`
	P75    Number `json:"p75"`
	Max    Number `json:"max"`
}

// Mismatch is one way in which an observation differs from its expectation.
type Mismatch struct {
	Observation
	Field    string `json:"field"`
	Expected string `json:"expected"`
	Observed string `json:"observed"`
}

// Timelines is results.json, with every observation, or samples.json, with the
// first repetition of every cell.
type Timelines struct {
	Observations []Timeline `json:"observations"`
}

// Timeline is one observation as both witnesses saw it.
type Timeline struct {
	Observation
	Outcome    Outcome `json:"outcome"`
	DurationMS *int    `json:"duration_ms,omitzero"`
	Exits      Exits   `json:"exits,omitempty"`
	Events     []Event `json:"events"`
}

// Event is a request, and whether it left a record.
type Event struct {
	Seq        int       `json:"seq"`
	Attempt    int       `json:"attempt"`
	ReceivedAt Timestamp `json:"received_at"`
	Target     string    `json:"target"`
	Reply      string    `json:"reply"`
	Committed  bool      `json:"committed"`
}
