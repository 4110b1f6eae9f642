package schema

import (
	"encoding/json/jsontext"
	"errors"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// maxBadMembers is how many members of one array or object are described.
const maxBadMembers = 20

// limitErrors makes a schema give up on an array or object once enough of its
// members have failed. The library would describe each, at a kilobyte apiece.
func limitErrors(s *jsonschema.Schema) {
	if s == nil || s.Extensions != nil {
		return
	}
	m := members{items: s.Items2020}
	s.Items2020 = nil
	if values, ok := s.AdditionalProperties.(*jsonschema.Schema); ok && len(s.Properties)+len(s.PatternProperties) == 0 {
		m.values, s.AdditionalProperties = values, nil
	}
	s.Extensions = map[string]jsonschema.ExtSchema{}
	if m != (members{}) {
		s.Extensions["members"] = m
	}
	for _, inner := range slices.AppendSeq([]*jsonschema.Schema{s.Ref, m.items, m.values}, maps.Values(s.Properties)) {
		limitErrors(inner)
	}
}

// members stands in for the keywords items and additionalProperties.
type members struct{ items, values *jsonschema.Schema }

func (m members) Validate(ctx jsonschema.ValidationContext, v any) error {
	if array, ok := v.([]any); ok && m.items != nil {
		return validateEach(ctx, m.items, slices.All(array), strconv.Itoa)
	}
	if object, ok := v.(map[string]any); ok && m.values != nil {
		return validateEach(ctx, m.values, func(yield func(string, any) bool) {
			for _, name := range slices.Sorted(maps.Keys(object)) {
				if !yield(name, object[name]) {
					return
				}
			}
		}, func(name string) string { return name })
	}
	return nil
}

func validateEach[Key any](ctx jsonschema.ValidationContext, s *jsonschema.Schema, all iter.Seq2[Key, any], token func(Key) string) error {
	var group *jsonschema.ValidationError
	for key, member := range all {
		err := s.Validate(member)
		if err == nil {
			continue
		}
		invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
		if !ok {
			return ctx.Error("members", "%v", err)
		}
		if group == nil {
			group = ctx.Error("members", "")
		}
		relocate(invalid, group.InstanceLocation+"/"+url.PathEscape(string(jsontext.Pointer("").AppendToken(token(key)))[1:]))
		if group.Causes = append(group.Causes, invalid); len(group.Causes) == maxBadMembers {
			break
		}
	}
	if group == nil {
		return nil
	}
	return group
}

// relocate makes an error about a member one about the value that holds it.
func relocate(e *jsonschema.ValidationError, member string) {
	e.InstanceLocation = member + e.InstanceLocation
	for _, cause := range e.Causes {
		relocate(cause, member)
	}
}
