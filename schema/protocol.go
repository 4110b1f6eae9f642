package schema

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"maps"
	"slices"
	"time"
)

// DefaultStrategy is the one strategy of a protocol that declares none.
const DefaultStrategy = "default"

// DefaultTimeLimit is how long an execution may take unless the protocol says.
const DefaultTimeLimit = time.Minute

// Protocol says what to run and what to expect. [ParseProtocol] and
// [DecodeProtocol] return it with its defaults filled in, and with Common
// merged into every scenario.
type Protocol struct {
	ID         string `json:"id"`
	Title      string `json:"title"`
	Question   string `json:"question"`
	Conclusion string `json:"conclusion"`

	N8N          string            `json:"n8n"`    // a version number, never a path or image
	Driver       string            `json:"driver"` // "server", "cli" or ""
	Repetitions  int               `json:"repetitions"`
	TimeLimitMS  int               `json:"time_limit_ms"`
	Trigger      string            `json:"trigger"`       // the node to start from; "" means the manual trigger
	IdleTriggers []string          `json:"idle_triggers"` // live triggers that are published but never started
	Env          map[string]Scalar `json:"env"`
	Subworkflows map[string]string `json:"subworkflows"` // workflow id to file name

	Strategies Ordered[Strategy] `json:"strategies"`
	Common     Setting           `json:"common"`
	Scenarios  Ordered[Scenario] `json:"scenarios"`

	Capture Capture                  `json:"capture"`
	Publish []string                 `json:"publish"` // TimelinesFile, SamplesFile
	Tables  Ordered[Ordered[string]] `json:"tables"`  // table to column to type; see RawTables
	Figures Ordered[Figure]          `json:"figures"`
	Limits  []string                 `json:"limits"`

	// JSON is the protocol as its author wrote it, without defaults. It is
	// what a manifest holds and what Digest covers.
	JSON jsontext.Value `json:"-"`
}

// Strategy is one way of doing the job, to be compared with the others.
type Strategy struct {
	Description string `json:"description"`
	Workflow    string `json:"workflow"` // a file name
	Node        string `json:"node"`     // "" observes the whole execution

	// Where given, these state the node's effective settings.
	Tries     *int `json:"tries"`
	WaitMS    *int `json:"wait_ms"`
	TimeoutMS *int `json:"timeout_ms"`
}

// Capture selects what execution-checks.json keeps, besides whatever an
// expectation looks at.
type Capture struct {
	Outputs  []string `json:"outputs"` // node names
	Sent     bool     `json:"sent"`
	Response bool     `json:"response"`
}

// Figure declares a number to compute from the rows. Exactly one of the fields
// from Count to Ratio is set.
type Figure struct {
	Count      string   `json:"count"` // TABLE
	Sum        string   `json:"sum"`   // TABLE.COLUMN, as are the next five
	Min        string   `json:"min"`
	Max        string   `json:"max"`
	Mean       string   `json:"mean"`
	Median     string   `json:"median"`
	Percentile string   `json:"percentile"`
	Ratio      []string `json:"ratio"` // two figures

	P       Number             `json:"p"`       // which percentile, from 0 to 100
	Percent bool               `json:"percent"` // multiply the ratio by 100
	Where   map[string]Scalars `json:"where"`   // column to accepted values
	Digits  *int               `json:"digits"`
}

// Source returns the table that a figure reads and, unless it counts rows, the
// column. Both are empty for a ratio.
func (f Figure) Source() (table, column string) {
	return cutColumn(cmp.Or(f.Count, f.Sum, f.Min, f.Max, f.Mean, f.Median, f.Percentile))
}

// Digest returns the SHA-256 of the protocol in the canonical form of RFC 8785,
// so that neither layout nor comments nor the order of keys change it.
func (p *Protocol) Digest() string {
	canonical := p.JSON.Clone()
	_ = canonical.Canonicalize() // decoding has shown that it is valid JSON
	sum := sha256.Sum256(canonical)
	return hex.EncodeToString(sum[:])
}

// TimeLimit returns how long one execution may take.
func (p *Protocol) TimeLimit() time.Duration {
	return cmp.Or(time.Duration(p.TimeLimitMS)*time.Millisecond, DefaultTimeLimit)
}

// Cell is a scenario under a strategy. It is observed once per repetition.
type Cell struct {
	Scenario string `json:"scenario" csv:"scenario"`
	Strategy string `json:"strategy" csv:"strategy"`
}

func (c Cell) String() string { return c.Scenario + "/" + c.Strategy }

// Cells returns the cells that run, in the author's order.
func (p *Protocol) Cells() []Cell {
	var cells []Cell
	for name, scenario := range p.Scenarios.All() {
		for _, strategy := range p.Strategies.Names() {
			if _, runs := scenario.Expect[strategy]; runs {
				cells = append(cells, Cell{name, strategy})
			}
		}
	}
	return cells
}

// Triggers returns the sorted names of all trigger nodes that the protocol declares.
func (p *Protocol) Triggers() []string {
	names := append([]string{p.Trigger}, p.IdleTriggers...)
	for _, scenario := range p.Scenarios.All() {
		names = append(names, scenario.Trigger)
	}
	return sortedSet(names)
}

// WorkflowFiles returns the sorted names of the workflows that an experiment
// with this protocol must hold.
func (p *Protocol) WorkflowFiles() []string {
	names := slices.AppendSeq([]string{WorkflowFile}, maps.Values(p.Subworkflows))
	for _, strategy := range p.Strategies.All() {
		names = append(names, strategy.Workflow)
	}
	return sortedSet(names)
}

// BodyFiles returns the sorted names of the files that replies take their body from.
func (p *Protocol) BodyFiles() []string {
	var names []string
	for _, scenario := range p.Scenarios.All() {
		for _, replies := range scenario.HTTP {
			for _, reply := range replies {
				names = append(names, reply.BodyFile)
			}
		}
	}
	return sortedSet(names)
}

// CaptureFor returns all that must be captured of a cell's observations.
func (p *Protocol) CaptureFor(cell Cell) Capture {
	scenario, _ := p.Scenarios.Get(cell.Scenario)
	expect := scenario.Expect[cell.Strategy]
	return Capture{
		Outputs:  sortedSet(slices.AppendSeq(slices.Clone(p.Capture.Outputs), maps.Keys(expect.Outputs))),
		Sent:     p.Capture.Sent || len(expect.Sent) > 0,
		Response: p.Capture.Response || expect.Response != nil,
	}
}

// IsEmpty reports whether nothing is to be captured.
func (c Capture) IsEmpty() bool { return len(c.Outputs) == 0 && !c.Sent && !c.Response }

func (p *Protocol) fillDefaults() {
	p.Repetitions = cmp.Or(p.Repetitions, 1)
	if p.Strategies.Len() == 0 {
		p.Strategies.Set(DefaultStrategy, Strategy{})
	}
	for name, strategy := range p.Strategies.All() {
		strategy.Workflow = cmp.Or(strategy.Workflow, WorkflowFile)
		p.Strategies.Set(name, strategy)
	}
	for name, scenario := range p.Scenarios.All() {
		scenario.Setting = scenario.over(p.Common)
		scenario.Trigger = cmp.Or(scenario.Trigger, p.Trigger)
		scenario.Executions = cmp.Or(scenario.Executions, 1)
		if len(scenario.Expect) == 0 {
			scenario.Expect = map[string]Expectation{}
			for _, strategy := range p.Strategies.Names() {
				scenario.Expect[strategy] = Expectation{}
			}
		}
		p.Scenarios.Set(name, scenario)
	}
}

// sortedSet sorts names in place and drops repeats and empty ones.
func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
