package verify

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"evidence/internal/dataset"
	"evidence/internal/script"
	"evidence/schema"
)

const hintCaptures = "the file has one entry for each observation of which the protocol captures something"

func inCaptures(index int, below string) place {
	return place{file: schema.CapturesFile, pointer: fmt.Sprintf("/observations/%d%s", index, below)}
}

// indexCaptures finds each observation's entry in execution-checks.json.
func (e *examiner) indexCaptures() map[schema.Observation]int {
	if e.s.captures == nil {
		return nil
	}
	index := map[schema.Observation]int{}
	for i, entry := range e.s.captures.Observations {
		scenario, _ := e.s.protocol.Scenarios.Get(entry.Scenario)
		_, runs := scenario.Expect[entry.Strategy]
		if _, doubled := index[entry.Observation]; doubled || !runs || entry.Repetition > e.s.protocol.Repetitions {
			e.errorf(inCaptures(i, ""), hintCaptures, "%v is doubled, or not in the protocol", entry.Observation)
		}
		index[entry.Observation] = i
	}
	return index
}

// checkCaptured holds an observation's entry against the protocol, the outcome
// of the observed node, and the requests.
func (e *examiner) checkCaptured(o *dataset.Observation, node string, wanted schema.Capture, index map[schema.Observation]int) {
	i, found := index[o.Observation]
	if !found {
		if e.own && !wanted.IsEmpty() {
			e.errorf(inFile(schema.CapturesFile), hintCaptures, "%v is missing", o.Observation)
		}
		return
	}
	entry := &e.s.captures.Observations[i]
	if nodes := slices.Sorted(maps.Keys(entry.Outputs)); e.own && !slices.Equal(nodes, wanted.Outputs) {
		e.errorf(inCaptures(i, "/outputs"), hintCaptures, "has the outputs of %q, and the protocol captures %q", nodes, wanted.Outputs)
	}
	if !o.Runs[0].Failed && entry.Outputs[node].HasError() {
		e.errorf(inCaptures(i, "/outputs"), "an item with an error makes the observation a failure",
			"%v: node %q gave an error, and the outcome is success", o.Observation, node)
	}

	shown := map[int32]bool{}
	for j, sent := range entry.Sent {
		request := o.RequestIndex(int32(min(sent.Seq, math.MaxInt32)))
		if request < 0 || shown[int32(sent.Seq)] || e.rows.Requests.Text(o.Requests[request].Target) != sent.Target {
			e.errorf(inCaptures(i, fmt.Sprint("/sent/", j)), hintWitnesses, "is doubled, or matches no request of %v", o.Observation)
		}
		shown[int32(sent.Seq)] = true
	}
	if !wanted.Sent || !e.own {
		return
	}
	for _, request := range o.Requests {
		if !shown[request.Seq] && script.IsHTTP(e.rows.Requests.Text(request.Target)) {
			e.errorf(inCaptures(i, "/sent"), hintWitnesses, "lacks request %d", request.Seq)
		}
	}
}
