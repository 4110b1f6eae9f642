// Package diff compares two verified bundles.
//
// Only results decide whether they agree. Counts and outcomes must be equal,
// observation by observation but in any order. Timings belong to the machine,
// and are judged only against a [Tolerance]. What differs in the protocols, the
// workflows and the environments is listed, since it may be the cause.
package diff

import (
	"fmt"
	"slices"

	"evidence/internal/secrets"
	"evidence/schema"
	"evidence/verify"
)

// Comparison is how bundle B differs from bundle A. Its text comes from
// strangers: escape it wherever it is shown.
type Comparison struct {
	OK        bool   `json:"ok"` // whether the results agree
	A         Side   `json:"a"`
	B         Side   `json:"b"`
	Tolerance string `json:"tolerance,omitzero"`

	Cells   []Cell   `json:"cells"`
	Figures []Figure `json:"figures"`

	Protocol    []Difference `json:"protocol"`
	Workflows   []Difference `json:"workflows"`
	Environment []Difference `json:"environment"`

	// Notes say what was not compared, and what makes agreement mean less.
	Notes []string `json:"notes"`
}

// Side identifies one of the bundles.
type Side struct {
	Path   string            `json:"path"`
	Digest string            `json:"digest"`
	State  schema.State      `json:"state"`
	Run    schema.Provenance `json:"run"`
}

// Verdict is how one result compares.
type Verdict string

// The verdicts. Only Differs keeps two bundles from agreeing.
const (
	Agrees    Verdict = "agrees"
	Differs   Verdict = "differs"
	NotJudged Verdict = "not judged"
)

func verdict(agrees bool) Verdict {
	if agrees {
		return Agrees
	}
	return Differs
}

// Difference is one thing, and what each bundle has for it.
type Difference struct {
	Where string `json:"where,omitzero"` // a workflow file, or a node of one
	What  string `json:"what"`
	A     string `json:"a"`
	B     string `json:"b"`
}

// nothing stands for what only the other bundle has.
const nothing = "nothing"

// Compare compares the bundles of two reports. It refuses a bundle that has
// failed its checks or lacks observations, since nothing follows from such rows.
func Compare(a, b *verify.Report, tolerance Tolerance) (*Comparison, error) {
	for _, r := range []*verify.Report{a, b} {
		if !r.OK || r.Contents.Rows == nil || r.State == schema.Aborted {
			return nil, fmt.Errorf("%s is not a sound and complete bundle", secrets.Redact(r.Path))
		}
	}
	c := &Comparison{A: side(a), B: side(b), Tolerance: tolerance.String()}
	c.noteSources()
	c.compareCells(a.Contents, b.Contents, tolerance)
	c.compareFigures(a.Contents, b.Contents, tolerance)
	c.OK = !slices.ContainsFunc(c.Cells, func(cell Cell) bool { return cell.Counts == Differs || cell.Timing == Differs }) &&
		!slices.ContainsFunc(c.Figures, func(f Figure) bool { return f.Verdict == Differs })

	c.Protocol = compareProtocols(a.Contents, b.Contents)
	c.Environment = compareEnvironments(a.Contents.Manifest, b.Contents.Manifest)
	var err error
	c.Workflows, err = compareWorkflows(a.Contents.Workflows, b.Contents.Workflows)
	return c, err
}

func side(r *verify.Report) Side {
	return Side{secrets.Redact(r.Path), r.Digest, r.State, provenance(r.Contents.Manifest)}
}

func provenance(m *schema.Manifest) schema.Provenance {
	if m.Run == nil {
		return schema.Provenance{Source: schema.Elsewhere}
	}
	return *m.Run
}

func (c *Comparison) noteSources() {
	if c.A.Digest == c.B.Digest {
		c.note("A and B are the same bundle.")
	}
	for i, s := range []Side{c.A, c.B} {
		if caution := Caution(s.Run.Source); caution != "" {
			c.note(fmt.Sprintf("The rows of %c %s.", 'A'+i, caution))
		}
	}
}

// Caution completes a sentence about rows that no rehearsal made. It is empty
// for those that one did.
func Caution(source schema.Source) string {
	switch source {
	case schema.Elsewhere:
		return "were collected elsewhere, not by evidence run, and may have been counted in another way"
	case schema.Synthetic:
		return "are synthetic: a generator made them, and no n8n ran"
	}
	return ""
}

func (c *Comparison) note(sentence string) {
	if !slices.Contains(c.Notes, sentence) {
		c.Notes = append(c.Notes, sentence)
	}
}

// union returns the elements of a, and then those that only b has.
func union[T comparable](a, b []T) []T {
	seen := make(map[T]bool, len(a))
	return slices.DeleteFunc(slices.Concat(a, b), func(element T) bool {
		repeated := seen[element]
		seen[element] = true
		return repeated
	})
}
