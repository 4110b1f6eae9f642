package verify

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"evidence/bundle"
	"evidence/internal/secrets"
	"evidence/internal/workflow"
	"evidence/schema"
)

// survey is what the safety checks need to know of a file. It is drawn up
// while the file is read, so that thousands of workflows need not be kept.
type survey struct {
	secrets          []secrets.Match
	workflows, nodes int
	traits           []trait
}

// A trait is something about a workflow that a check has to judge.
type trait struct {
	kind traitKind
	at   place
	node string
	what string
}

type traitKind int

const (
	unreadable  traitKind = iota // it sets out to be a workflow, and cannot be read
	oversized                    // JSON too large to look for workflows in
	flawed                       // n8n would not import it
	active                       // it is switched on
	liveTrigger                  // it would fire by itself
	reference                    // to a stored credential
	private                      // other metadata that packing strips
	shellNode
	unseenWorkflow // a sub-workflow whose nodes nobody can check
	communityNode
)

// maxLocated is how many traits of a file get a line, since each is a search.
const maxLocated = 500

// surveyFile looks for workflows in any file that holds JSON, whatever its name.
func surveyFile(f *file, scanner *secrets.Scanner) survey {
	result := scanner.Result()
	v := survey{secrets: result.Matches}
	for _, w := range workflow.Find(result.JSON) {
		v.addWorkflow(w, func(pointer string) place {
			if len(v.traits) >= maxLocated {
				return place{f.Name, 0, pointer}
			}
			inside := jsontext.Pointer(strings.TrimPrefix(pointer, w.Pointer))
			return place{f.Name, w.JSON.At(inside).Line(), pointer}
		})
	}

	named := path.Base(f.Name) == schema.WorkflowFile
	switch {
	case v.workflows > 0:
	case errors.Is(result.NotJSON, secrets.ErrTooLarge):
		v.traits = []trait{{kind: oversized, at: inFile(f.Name)}}
	case result.NotJSON != nil && (named || looksLikeWorkflow(f.Name, result.Text)):
		v.traits = []trait{{kind: unreadable, at: inFile(f.Name), what: result.NotJSON.Error()}}
	case result.JSON == nil && result.NotJSON == nil && looksLikeWorkflow(f.Name, f.head):
		v.traits = []trait{{kind: unreadable, at: inFile(f.Name), what: "there is text before the JSON, such as a comment or a Markdown fence"}}
	case named:
		v.traits = []trait{{kind: unreadable, at: inFile(f.Name), what: workflow.ErrNotWorkflow.Error()}}
	}
	return v
}

// looksLikeWorkflow judges JSON that does not parse. n8n is more lenient, and
// may import it all the same.
func looksLikeWorkflow(name string, content []byte) bool {
	has := func(s string) bool { return bytes.Contains(content, []byte(s)) }
	meantAsJSON := strings.EqualFold(path.Ext(name), ".json") || bytes.HasPrefix(bytes.TrimLeft(content, "[ \t\r\n"), []byte("{"))
	return meantAsJSON && (has(`"`+workflow.Base) || has(`"nodes"`) && has(`"connections"`))
}

// addWorkflow strips w, to learn what packing would.
func (v *survey) addWorkflow(w *workflow.Workflow, locate func(pointer string) place) {
	add := func(kind traitKind, at place, node, what string) {
		v.traits = append(v.traits, trait{kind, at, node, what})
	}
	v.workflows++
	for _, flaw := range w.Flaws() {
		add(flawed, locate(flaw.Pointer), "", flaw.Message)
	}
	for _, n := range w.Nodes() {
		if t := n.Trigger(); t.Live() && !n.Disabled() {
			add(liveTrigger, locate(n.Pointer), n.Name(), string(t))
		}
	}
	for _, n := range w.AllNodes() {
		v.nodes++
		if kind, what, ok := traitOf(n); ok {
			add(kind, locate(n.Pointer), n.Name(), what)
		}
	}
	for _, published := range workflow.Find(w.JSON.Get("activeVersion")) {
		for _, n := range published.AllNodes() {
			if kind, what, ok := traitOf(n); ok && kind == shellNode {
				add(kind, locate(w.Pointer+"/activeVersion"), n.Name(), "of the published version "+what)
			}
		}
	}
	kinds := map[workflow.Reason]traitKind{workflow.WasActive: active, workflow.CredentialReference: reference, workflow.PrivateMetadata: private}
	for _, change := range w.Clone().Strip() {
		if kind, ok := kinds[change.Reason]; ok {
			add(kind, locate(change.Pointer), "", change.What)
		}
	}
}

func traitOf(n *workflow.Node) (kind traitKind, what string, ok bool) {
	switch n.Kind() {
	case workflow.Shell:
		return shellNode, "runs shell commands", true
	case workflow.Community:
		return communityNode, n.Type(), true
	}
	_, err := n.Inline()
	written := n.Parameter("workflowJson").Text()
	switch source, _ := n.Source(); {
	case err != nil && (strings.Contains(written, "executeCommand") || strings.Contains(written, workflow.Base+"ssh")):
		return shellNode, "holds a sub-workflow that names a shell node", true
	case source == "", source == workflow.FromID, source == workflow.FromInline && err == nil:
		return 0, "", false
	case source == workflow.FromInline && !workflow.IsExpression(written):
		return flawed, fmt.Sprintf("the sub-workflow in node %q cannot be read: %v", n.Name(), err), true
	}
	return unseenWorkflow, "runs a workflow that it loads or builds at run time", true
}

// traits calls judge for each trait of each file.
func (s *subject) traits(judge func(trait)) {
	for _, f := range s.files {
		for _, t := range f.traits {
			judge(t)
		}
	}
}

// gravity is the severity of what a bundle may not hold but a working copy of
// a workflow naturally does.
func (s *subject) gravity() Severity {
	if s.loose {
		return Warning
	}
	return Error
}

// coverAll ends a check that has to see every file.
func (s *subject) coverAll(p *pass, format string, args ...any) {
	p.cover(format, args...)
	if s.partlyRead() {
		p.skip("not every file could be read")
	}
}

func (s *subject) partlyRead() bool {
	for _, problem := range s.bundle.Problems {
		if !problem.Note && (s.bundle.Kind != bundle.Loose || len(s.files) == 0) {
			return true
		}
	}
	return slices.ContainsFunc(s.files, func(f *file) bool { return f.err != nil })
}
