package schema

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// Files holds the JSON Schemas, in draft 2020-12, each as NAME.schema.json.
//
//go:embed *.schema.json
var Files embed.FS

// ProtocolSchemaFile is the schema in [Files] with which editors complete and
// check a protocol.
const ProtocolSchemaFile = "protocol.schema.json"

var (
	protocolSchema    = lazySchema(ProtocolSchemaFile)
	manifestSchema    = lazySchema("manifest.schema.json")
	workflowSchema    = lazySchema("workflow.schema.json")
	capturesSchema    = lazySchema("execution-checks.schema.json")
	summarySchema     = lazySchema("summary.schema.json")
	timelinesSchema   = lazySchema("timelines.schema.json")
	dataPackageSchema = lazySchema("datapackage.schema.json")
)

func schemaFor(file string) *jsonSchema {
	switch {
	case file == ManifestFile:
		return manifestSchema
	case file == CapturesFile:
		return capturesSchema
	case file == SummaryFile:
		return summarySchema
	case file == TimelinesFile, file == SamplesFile:
		return timelinesSchema
	case file == DataPackageFile:
		return dataPackageSchema
	case IsWorkflowFile(file):
		return workflowSchema
	}
	return nil
}

// jsonSchema is an embedded schema, compiled when it is first needed.
type jsonSchema struct {
	compiled func() *jsonschema.Schema
	source   func() any
}

func lazySchema(file string) *jsonSchema {
	read := func() []byte {
		data, err := Files.ReadFile(file)
		if err != nil {
			panic(err)
		}
		return data
	}
	return &jsonSchema{
		compiled: sync.OnceValue(func() *jsonschema.Schema {
			compiler := jsonschema.NewCompiler()
			compiler.AssertFormat = true
			// Each schema stands alone, so whatever is asked for is the file
			// itself. The default loader would read the disk.
			compiler.LoadURL = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(read())), nil }
			compiled := compiler.MustCompile("embedded:///" + file)
			limitErrors(compiled)
			return compiled
		}),
		source: sync.OnceValue(func() any {
			tree, _ := parse(read())
			return tree
		}),
	}
}

func (s *jsonSchema) validate(tree any) Problems {
	err := s.compiled().Validate(tree)
	if err == nil {
		return nil
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return Problems{{Message: err.Error()}}
	}
	problems := s.explain(invalid, tree)
	// The validator visits an object's members in no fixed order.
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}

// explain turns the leaves of a validation error into problems, with the
// schema's own descriptions for hints.
func (s *jsonSchema) explain(e *jsonschema.ValidationError, tree any) Problems {
	_, location, _ := strings.Cut(e.AbsoluteKeywordLocation, "#")
	keyword := jsontext.Pointer(unescape(location))
	rule, _ := lookUp(s.source(), keyword.Parent()).(map[string]any)
	at := jsontext.Pointer(unescape(e.InstanceLocation))
	description, _ := rule["description"].(string)

	switch keyword.LastToken() {
	case "additionalProperties":
		if len(e.Causes) == 0 && rule["additionalProperties"] == false {
			return unknownFields(rule, at, tree)
		}
	case "oneOf", "anyOf", "not", "pattern":
		// The library's own words would be a regular expression, or every
		// alternative's complaint at once.
		return Problems{{Pointer: string(at), Message: "not in a form allowed here", Hint: description}}
	}
	if len(e.Causes) == 0 {
		return Problems{{Pointer: string(at), Message: e.Message, Hint: description}}
	}
	var problems Problems
	for _, cause := range e.Causes {
		problems = append(problems, s.explain(cause, tree)...)
	}
	return problems
}

func unknownFields(rule map[string]any, at jsontext.Pointer, tree any) Problems {
	known, _ := rule["properties"].(map[string]any)
	object, _ := lookUp(tree, at).(map[string]any)
	hint := "the fields here are " + strings.Join(slices.Sorted(maps.Keys(known)), ", ")
	var problems Problems
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if _, ok := known[name]; !ok && len(problems) < maxBadMembers {
			problems = append(problems, Problem{Pointer: string(at.AppendToken(name)), Message: "unknown field", Hint: hint})
		}
	}
	return problems
}

// lookalikeKeys finds keys of a workflow or node that differ only in case,
// which some JSON readers take for one. Closed schemas need no such check, and
// deeper down the keys are the author's data.
func lookalikeKeys(tree any) Problems {
	nodes, _ := lookUp(tree, "/nodes").([]any)
	places := []jsontext.Pointer{""}
	for i := range nodes {
		places = append(places, jsontext.Pointer(fmt.Sprint("/nodes/", i)))
	}
	var problems Problems
	for _, at := range places {
		object, _ := lookUp(tree, at).(map[string]any)
		seen := map[string]bool{}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			folded := strings.ToLower(strings.ToUpper(name))
			if seen[folded] {
				problems = append(problems, Problem{
					Pointer: string(at.AppendToken(name)),
					Message: "another key differs from this one only in case",
					Hint:    "programs disagree on which of the two counts; keep one",
				})
			}
			seen[folded] = true
		}
	}
	return problems
}

// lookUp returns the value that a pointer names, or nil.
func lookUp(tree any, pointer jsontext.Pointer) any {
	for token := range pointer.Tokens() {
		switch parent := tree.(type) {
		case map[string]any:
			tree = parent[token]
		case []any:
			tree = element(parent, token)
		default:
			return nil
		}
	}
	return tree
}

// element returns the element that a pointer's token names, or the zero value.
func element[T any](list []T, token string) (found T) {
	if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list) {
		return list[i]
	}
	return found
}

// unescape undoes the URL escaping that the validator gives to pointers.
func unescape(location string) string {
	plain, _ := url.PathUnescape(location)
	return plain
}
