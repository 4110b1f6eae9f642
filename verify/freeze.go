package verify

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"evidence/internal/hint"
	"evidence/internal/jsondiff"
	"evidence/internal/secrets"
	"evidence/schema"
)

// Freeze is an experiment as its author fixed and published it before any run.
type Freeze struct {
	// At is when the author says it was made.
	At time.Time

	protocol *schema.Protocol
	files    []schema.Listed
	secrets  []secrets.Match // which no message may quote
}

// ParseFreeze reads the manifest that evidence freeze writes.
func ParseFreeze(data []byte) (*Freeze, error) {
	found := secrets.Scan(schema.FreezeFile, data)
	manifest, protocol, err := schema.DecodeManifest(data)
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		for i := range problems {
			problems[i].File = schema.FreezeFile
		}
	}
	if err != nil {
		var redactor secrets.Redactor
		redactor.Learn(found...)
		return nil, hint.With(fmt.Errorf("not a freeze: %w", redactor.Error(err)), "give the "+schema.FreezeFile+" that evidence freeze wrote, unchanged")
	}
	if manifest.State != schema.Frozen {
		return nil, fmt.Errorf("not a freeze: its state is %s, not %s", manifest.State, schema.Frozen)
	}
	return &Freeze{manifest.FrozenAt, protocol, manifest.Files, found}, nil
}

// Changes lists how a protocol, and the files that it runs, differ from the
// freeze. The method may change: its figures are filled in after the run.
func (f *Freeze) Changes(protocol *schema.Protocol, files []schema.Listed) schema.Problems {
	var changes schema.Problems
	for d := range jsondiff.All(jsondiff.Tree(f.protocol.JSON), jsondiff.Tree(protocol.JSON)) {
		changes = append(changes, schema.Problem{
			File:    schema.ManifestFile,
			Pointer: "/protocol" + d.Pointer,
			Message: fmt.Sprintf("frozen as %s, now %s", d.Left, d.Right),
		})
	}
	for _, name := range slices.Concat(f.protocol.WorkflowFiles(), f.protocol.BodyFiles()) {
		if entry(f.files, name) != entry(files, name) {
			changes = append(changes, schema.Problem{File: name, Message: "has changed since the freeze"})
		}
	}
	return changes
}

func entry(files []schema.Listed, name string) schema.Listed {
	if i := slices.IndexFunc(files, func(f schema.Listed) bool { return f.Path == name }); i >= 0 {
		return files[i]
	}
	return schema.Listed{}
}
