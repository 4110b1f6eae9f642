package tally

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"

	"evidence/internal/jsondiff"
	"evidence/internal/script"
	"evidence/schema"
)

func (j *judge) compareCaptured(captured *schema.Captured) {
	if captured == nil {
		j.differs("captures", "an entry in "+schema.CapturesFile, notRecorded)
		return
	}
	for _, text := range slices.Sorted(maps.Keys(j.expect.Sent)) {
		pattern := script.ParsePattern(text)
		sent := slices.DeleteFunc(slices.Clone(captured.Sent), func(s schema.Sent) bool { return !pattern.Match(s.Target) })
		eachMatches(j, "sent to "+text, asSent(j.expect.Sent[text]), sent)
	}
	for _, node := range slices.Sorted(maps.Keys(j.expect.Outputs)) {
		if items, ok := captured.Outputs[node]; ok {
			j.matches("output of "+node, j.expect.Outputs[node], items)
		} else {
			j.differs("output of "+node, "items", notRecorded)
		}
	}
	if j.expect.Response != nil {
		eachMatches(j, "response", j.expect.Response, captured.Responses)
	}
}

// eachMatches wants at least one observed value, and every one to match.
func eachMatches[T any](j *judge, field string, expected any, observed []T) {
	if len(observed) == 0 {
		j.differs(field, "at least one", "none")
	}
	for _, value := range observed {
		if !j.matches(field, expected, value) {
			return
		}
	}
}

// matches reports the first place where observed lacks what is expected.
func (j *judge) matches(field string, expected, observed any) bool {
	for difference := range jsondiff.Subset(jsondiff.Tree(expected), jsondiff.Tree(observed)) {
		j.differs(strings.TrimSpace(field+" "+difference.Pointer), difference.Left, difference.Right)
		return false
	}
	return true
}

// sentFields is an expectation of a [schema.Sent].
type sentFields struct {
	Query   map[string]schema.Scalar `json:"query,omitempty"`
	Headers map[string]schema.Scalar `json:"headers,omitempty"`
	Body    jsontext.Value           `json:"body,omitzero"`
}

// asSent spells an expectation as the fixtures do: header names in lower case,
// and the values of headers and query as text.
func asSent(expected jsontext.Value) sentFields {
	var fields sentFields
	_ = json.Unmarshal(expected, &fields) // the protocol's schema vouches for it
	written := fields.Headers
	fields.Headers = map[string]schema.Scalar{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		fields.Headers[strings.ToLower(name)] = written[name]
	}
	return fields
}
