package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"evidence/bundle"
	"evidence/internal/atomicfile"
	"evidence/internal/experiment"
	"evidence/internal/hint"
	"evidence/internal/jsondiff"
	"evidence/internal/jsontree"
	"evidence/internal/text"
	"evidence/schema"
)

// Adoption says what became of one cell. Either field but Cell is empty.
type Adoption struct {
	Cell    schema.Cell
	Adopted string // the new expectation, in brief
	Left    string // why there is none

	expectation *jsontree.Value
}

// Adopt writes what a bundle observed into the protocol in dir, as the
// expectation of each cell that has none. The caller has verified the bundle.
// Nothing else in the file changes.
func Adopt(dir string, b *bundle.Bundle) ([]Adoption, error) {
	if _, err := os.Stat(filepath.Join(dir, schema.FreezeFile)); err == nil {
		return nil, hint.With(fmt.Errorf("%s is frozen", dir), "delete "+schema.FreezeFile+", adopt, freeze again and publish the new freeze")
	}
	now, err := experiment.Load(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	then, err := experiment.FromBundle(b)
	if err != nil {
		return nil, err
	}
	if now.Protocol.ID != then.Protocol.ID {
		return nil, hint.With(fmt.Errorf("the bundle is of the experiment %q, not of %q", then.Protocol.ID, now.Protocol.ID), "run this one first")
	}
	w, err := readWitness(b, then.Protocol)
	if err != nil {
		return nil, err
	}
	adoptions := decide(now, then, w)

	path := filepath.Join(dir, schema.ProtocolFile)
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	source := text.Decode(saved)
	edited, err := write(source, now.Protocol, adoptions)
	if err != nil || bytes.Equal(edited, source) {
		return adoptions, err
	}
	return adoptions, atomicfile.WriteBytes(path, bytes.ReplaceAll(edited, []byte("\n"), lineBreak(saved)))
}

// lineBreak returns what ends the lines of a saved file.
func lineBreak(saved []byte) []byte {
	switch {
	case bytes.Contains(saved, []byte("\r\n")):
		return []byte("\r\n")
	case bytes.Contains(saved, []byte("\n")):
		return []byte("\n")
	default:
		return []byte("\r")
	}
}

func decide(now, then *experiment.Experiment, w *witness) []Adoption {
	var adoptions []Adoption
	for _, cell := range now.Protocol.Cells() {
		a := Adoption{Cell: cell}
		scenario, _ := now.Protocol.Scenarios.Get(cell.Scenario)
		rows, ran := w.cells[cell]
		switch {
		case !scenario.Expect[cell.Strategy].IsEmpty():
			a.Left = "it has an expectation"
		case !ran:
			a.Left = "the bundle does not have it"
		case changed(now, then, cell) != "":
			a.Left = changed(now, then, cell) + " has changed since the run"
		default:
			var seen *observed
			if seen, a.Left = w.agreed(rows); seen != nil {
				a.Adopted, a.expectation = seen.String(), jsontree.Of(seen)
			}
		}
		adoptions = append(adoptions, a)
	}
	return adoptions
}

// changed names something that a cell depends on and that differs between two
// states of an experiment, or returns "".
func changed(now, then *experiment.Experiment, cell schema.Cell) string {
	for _, name := range slices.Concat(now.Protocol.WorkflowFiles(), now.Protocol.BodyFiles()) {
		if earlier, ok := then.Files[name]; ok && !bytes.Equal(earlier, now.Files[name]) {
			return name
		}
	}
	conditions := func(p *schema.Protocol) any {
		scenario, _ := p.Scenarios.Get(cell.Scenario)
		strategy, _ := p.Strategies.Get(cell.Strategy)
		scenario.Description, scenario.Expect = "", nil
		return jsondiff.Tree([]any{scenario, strategy.Workflow, strategy.Node, p.Env, p.Subworkflows, p.TimeLimitMS})
	}
	for range jsondiff.All(conditions(now.Protocol), conditions(then.Protocol)) {
		return "the scenario"
	}
	return ""
}

// write returns source with the adoptions in it. Those that cannot be written
// are marked as left.
func write(source []byte, protocol *schema.Protocol, adoptions []Adoption) ([]byte, error) {
	doc, err := parseDocument(source)
	if err != nil {
		return nil, err
	}
	want, err := jsontree.Parse(protocol.JSON)
	if err != nil {
		return nil, err
	}
	w := writer{doc, want}
	for rest := adoptions; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Cell.Scenario == rest[0].Cell.Scenario {
			n++
		}
		w.scenario(rest[:n])
		rest = rest[n:]
	}
	if doc.edits == nil {
		return source, nil
	}
	edited := doc.edited()
	return edited, checkEdit(edited, want)
}

// writer makes each change twice: in the text, and in what the text should mean.
type writer struct {
	doc  *document
	want *jsontree.Value
}

func (w writer) scenario(cells []Adoption) {
	path := []string{"scenarios", cells[0].Cell.Scenario, "expect"}
	if w.want.Get(path...).Empty() {
		w.add(cells, path, allStrategies(cells))
		return
	}
	for i, a := range cells {
		w.add(cells[i:i+1], append(path, a.Cell.Strategy), a.expectation)
	}
}

func (w writer) add(cells []Adoption, path []string, value *jsontree.Value) {
	switch {
	case value == nil:
	case w.doc.add(path, value):
		for _, m := range value.Members() {
			w.want.Ensure(path...).Set(m.Name, m.Value)
		}
	default:
		for i, a := range cells {
			if a.expectation != nil {
				cells[i] = Adoption{Cell: a.Cell, Left: "its YAML is shared through an anchor or merge, or cannot be added to"}
			}
		}
	}
}

// allStrategies names those with no expectation too, since a strategy that
// expect leaves out stops running. It is nil if nothing is adopted.
func allStrategies(cells []Adoption) *jsontree.Value {
	if !slices.ContainsFunc(cells, func(a Adoption) bool { return a.expectation != nil }) {
		return nil
	}
	all := object()
	for _, a := range cells {
		if all.Ensure(a.Cell.Strategy); a.expectation != nil {
			all.Set(a.Cell.Strategy, a.expectation)
		}
	}
	return all
}

// checkEdit makes sure that editing the text has done what was meant, and no more.
func checkEdit(edited []byte, want *jsontree.Value) error {
	got, err := schema.ParseProtocol(edited)
	if err == nil {
		for d := range jsondiff.All(jsondiff.Tree(got.JSON), jsondiff.Tree(want)) {
			err = errors.New("it would change " + d.Pointer)
			break
		}
	}
	if err != nil {
		return hint.With(fmt.Errorf("cannot add to %s as it is laid out: %w", schema.ProtocolFile, err),
			"the file is unchanged; write the scenarios in block style without anchors, or add the expectations by hand")
	}
	return nil
}
