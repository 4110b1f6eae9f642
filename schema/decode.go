package schema

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// Encode returns value in the layout that all JSON files of a bundle have.
func Encode(value any) ([]byte, error) {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

// DecodeManifest reads a manifest and the protocol in it. Errors are [Problems].
func DecodeManifest(data []byte) (*Manifest, *Protocol, error) {
	var versioned struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(data, &versioned) == nil && versioned.Format > Format {
		return nil, nil, Problems{{
			Pointer: "/format",
			Message: fmt.Sprintf("the format is %d, and this release reads formats up to %d", versioned.Format, Format),
			Hint:    "upgrade evidence",
		}}.in(ManifestFile)
	}

	go protocolSchema.compiled() // the slowest to compile, and needed next
	var manifest Manifest
	if problems := decode(manifestSchema, data, &manifest); problems != nil {
		return nil, nil, problems.in(ManifestFile)
	}
	protocol, problems := decodeProtocol(manifest.Protocol)
	for i := range problems {
		problems[i].Pointer = "/protocol" + problems[i].Pointer
	}
	return &manifest, protocol, problems.in(ManifestFile)
}

// DecodeProtocol reads a protocol in JSON. Errors are [Problems].
func DecodeProtocol(data []byte) (*Protocol, error) {
	protocol, problems := decodeProtocol(data)
	return protocol, problems.in("protocol")
}

func decodeProtocol(data []byte) (*Protocol, Problems) {
	protocol := &Protocol{JSON: bytes.Clone(data)}
	if err := protocol.JSON.Compact(); err == nil && len(protocol.JSON) > MaxProtocolBytes {
		return nil, tooLarge(MaxProtocolBytes)
	}
	if problems := decode(protocolSchema, protocol.JSON, protocol); problems != nil {
		return nil, problems
	}
	if problems := protocol.checkSize(); problems != nil {
		return nil, problems
	}
	protocol.fillDefaults()
	if problems := protocol.checkReferences(); problems != nil {
		return nil, problems
	}
	return protocol, nil
}

// DecodeCaptures reads execution-checks.json. Errors are [Problems].
func DecodeCaptures(data []byte) (*Captures, error) {
	var captures Captures
	if problems := decode(capturesSchema, data, &captures); problems != nil {
		return nil, problems.in(CapturesFile)
	}
	return &captures, nil
}

// Validate holds a bundle's JSON file against the schema that its name calls
// for. A file with no schema, such as a reply's body, is always valid: it may
// be broken on purpose. Errors are [Problems].
func Validate(file string, data []byte) error {
	s := schemaFor(file)
	if s == nil {
		return nil
	}
	tree, problems := parse(data)
	if problems == nil {
		problems = s.validate(tree)
	}
	if problems == nil && s == workflowSchema {
		problems = lookalikeKeys(tree)
	}
	return problems.in(file)
}

func decode(s *jsonSchema, data []byte, into any) Problems {
	tree, problems := parse(data)
	if problems == nil {
		problems = s.validate(tree)
	}
	if problems == nil {
		problems = unmarshal(data, into)
	}
	return problems
}

// Parse reads a bundle's JSON file, within the limits, into maps, slices and
// scalars. Errors are [Problems].
func Parse(file string, data []byte) (any, error) {
	tree, problems := parse(data)
	return tree, problems.in(file)
}

// parse reads one JSON value. Numbers become float64, which keeps those that
// no program could hold away from the schema validator.
func parse(data []byte) (tree any, problems Problems) {
	if len(data) > MaxDocumentBytes {
		return nil, tooLarge(MaxDocumentBytes)
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	for values := 0; ; {
		container, tokens := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if err != nil {
			break // the end, or a mistake that unmarshal describes
		}
		if isName := container == '{' && tokens%2 == 0; !isName && token.Kind() != ']' {
			values++
		}
		switch {
		case dec.StackDepth() > MaxDepth:
			return nil, tooDeep(lineAt(data, dec.InputOffset()))
		case values > MaxValues:
			return nil, Problems{{Message: fmt.Sprintf("holds more than the limit of %d values", MaxValues)}}
		}
	}
	problems = unmarshal(data, &tree)
	return tree, problems
}

func unmarshal(data []byte, into any) Problems {
	err := json.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return Problems{{
			Line:    lineAt(data, syntax.ByteOffset),
			Pointer: string(syntax.JSONPointer),
			Message: "not strict JSON: " + syntax.Err.Error(),
			Hint:    syntaxHint(data, err),
		}}
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		message := "the value does not fit its field"
		if errors.Is(err, strconv.ErrRange) {
			message = "the number is out of range"
		} else if meaning.JSONKind == '0' {
			message = "a whole number is written without a point or an exponent"
		}
		return Problems{{Pointer: string(meaning.JSONPointer), Message: message}}
	}
	return Problems{{Message: "not strict JSON: " + err.Error()}}
}

func syntaxHint(data []byte, err error) string {
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return "programs disagree on which of two equal keys counts; keep one"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the file is cut short"
	case bytes.HasPrefix(data, []byte("\ufeff")), bytes.HasPrefix(data, []byte("\xff\xfe")):
		return "an editor saved the file with a byte order mark; a bundle's files are plain UTF-8"
	}
	return "a file holds exactly one JSON value, in UTF-8"
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
}

func tooLarge(limit int) Problems {
	return Problems{{Message: fmt.Sprintf("larger than the limit of %d MiB", limit>>20)}}
}

func tooDeep(line int) Problems {
	return Problems{{Line: line, Message: fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth)}}
}
