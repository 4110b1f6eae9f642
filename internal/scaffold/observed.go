package scaffold

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"evidence/bundle"
	"evidence/internal/dataset"
	"evidence/internal/script"
	"evidence/internal/table"
	"evidence/internal/text"
	"evidence/schema"
)

// observed is an observation in the form of an expectation.
type observed struct {
	Outcome  schema.Outcome    `json:"outcome"`
	Requests *int              `json:"requests,omitzero"`
	Records  *int              `json:"records,omitzero"`
	Exits    []int             `json:"exits,omitzero"`
	Stopped  int32             `json:"stopped,omitzero"`
	Targets  map[string]counts `json:"targets,omitempty"`
	Response *response         `json:"response,omitzero"`
}

func (o *observed) String() string {
	parts := []string{string(o.Outcome)}
	if o.Requests != nil {
		parts = append(parts, text.Count(*o.Requests, "request"))
	}
	if o.Records != nil {
		parts = append(parts, text.Count(*o.Records, "record"))
	}
	if o.Response != nil {
		parts = append(parts, "response "+strconv.Itoa(o.Response.Status))
	}
	return strings.Join(parts, ", ")
}

type counts struct {
	Requests int `json:"requests"`
	Records  int `json:"records,omitzero"`
}

type response struct {
	Status int `json:"status"`
}

// witness reads what a verified bundle saw.
type witness struct {
	rows      *dataset.Set
	cells     map[schema.Cell]dataset.Cell
	responses map[schema.Observation][]schema.Response
}

func readWitness(b *bundle.Bundle, protocol *schema.Protocol) (*witness, error) {
	w := &witness{dataset.New(protocol), map[schema.Cell]dataset.Cell{}, map[schema.Observation][]schema.Response{}}
	for _, t := range protocol.RawTables() {
		if file, ok := b.File(t.File()); ok {
			content, err := file.Open()
			if err != nil {
				return nil, err
			}
			reader := table.NewReader(content, file.Size, t)
			w.rows.Load(dataset.Source{Table: t, Header: reader.Header, Size: file.Size, Rows: reader.Rows})
			content.Close()
			if problems := reader.Problems(); len(problems) > 0 {
				return nil, problems
			}
		}
	}
	for _, cell := range w.rows.Cells() {
		w.cells[cell.Cell] = cell
	}
	if file, ok := b.File(schema.CapturesFile); ok {
		content, err := file.ReadAll(schema.MaxDocumentBytes)
		if err != nil {
			return nil, err
		}
		captures, err := schema.DecodeCaptures(content)
		if err != nil {
			return nil, err
		}
		for _, captured := range captures.Observations {
			w.responses[captured.Observation] = captured.Responses
		}
	}
	return w, nil
}

// agreed returns what every repetition of a cell showed, or why there is no such thing.
func (w *witness) agreed(cell dataset.Cell) (first *observed, whyNot string) {
	scenario, _ := w.rows.Protocol.Scenarios.Get(cell.Scenario)
	called := map[string]bool{}
	for _, request := range cell.Requests {
		target := w.rows.Requests.Text(request.Target)
		if w.rows.Requests.Text(request.Reply) == string(schema.Refused) {
			return nil, "the call to " + target + " has no script"
		}
		called[target] = true
	}
	targets := slices.Collect(maps.Keys(called))
	if unmet := script.Unmet(scenario.Setting, w.rows.Protocol.Common, targets); unmet != nil && w.rows.Requests.Present() {
		return nil, "no call met its replies for " + strconv.Quote(unmet[0]) + "; give it an input that leads there, or delete it"
	}
	patterns := patternsOf(targets, scenario)
	for o := range cell.Observations {
		seen := w.describe(o, patterns)
		if first == nil {
			first = seen
		} else if !reflect.DeepEqual(first, seen) {
			return nil, "repetition " + strconv.Itoa(o.Repetition) + " differs from the first"
		}
	}
	if first == nil {
		return nil, "it did not run"
	}
	return first, ""
}

// patternsOf names a cell's targets as the script does, which allows for the
// parts of a path that vary, and else as they are.
func patternsOf(targets []string, scenario schema.Scenario) []string {
	var patterns []string
	scripted := slices.Sorted(maps.Keys(scenario.HTTP))
	for _, target := range targets {
		i := slices.IndexFunc(scripted, func(p string) bool { return p != anyTarget && script.ParsePattern(p).Match(target) })
		if i >= 0 && script.IsHTTP(target) {
			target = scripted[i]
		}
		patterns = append(patterns, target)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

func (w *witness) describe(o *dataset.Observation, patterns []string) *observed {
	run := &o.Runs[0]
	seen := &observed{Outcome: run.Outcome(), Stopped: run.Stopped}
	if w.rows.Requests.Present() {
		seen.Requests = new(len(o.Requests))
	}
	if w.rows.Records.Present() {
		seen.Records = new(len(o.Records))
	}
	if w.rows.Protocol.Driver == "cli" { // else the next run may have none
		for code := range strings.FieldsSeq(w.rows.Runs.Text(run.Exits)) {
			n, _ := strconv.Atoi(code) // the verifier has read it
			seen.Exits = append(seen.Exits, n)
		}
	}
	if len(patterns) > 1 && len(patterns) <= schema.MaxListedTargets { // one would repeat the totals
		seen.Targets = map[string]counts{}
		for _, pattern := range patterns {
			seen.Targets[pattern] = w.count(o, script.ParsePattern(pattern))
		}
	}
	responses := w.responses[o.Observation]
	if len(responses) > 0 && !slices.ContainsFunc(responses, func(r schema.Response) bool { return r.Status != responses[0].Status }) {
		seen.Response = &response{responses[0].Status}
	}
	return seen
}

func (w *witness) count(o *dataset.Observation, pattern script.Pattern) (c counts) {
	for _, request := range o.Requests {
		if pattern.Match(w.rows.Requests.Text(request.Target)) {
			c.Requests++
		}
	}
	for _, record := range o.Records {
		if pattern.Match(w.rows.Records.Text(record.Target)) {
			c.Records++
		}
	}
	return c
}
