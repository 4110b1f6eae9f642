package inspect

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"evidence/internal/output"
	"evidence/internal/text"
	"evidence/internal/workflow"
	"evidence/schema"
)

// maxListed keeps a list of the text form short. The JSON form has it whole.
const maxListed = 30

// WriteText writes d for a person to read.
func (d Description) WriteText(w io.Writer) error {
	p := page{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	if d.Bundle != nil {
		p.bundle(d.Path, d.Bundle)
	}
	for i, described := range d.Workflows {
		if i > 0 || d.Bundle != nil {
			p.row()
		}
		p.workflow(described)
	}
	return p.Flush()
}

type page struct{ *tabwriter.Writer }

// row writes cells that come from a stranger.
func (p page) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = output.Line(cell)
	}
	fmt.Fprintln(p, strings.Join(cells, "\t"))
}

// list writes a label and a line for each item, or nothing if there are none.
func list[T any](p page, label string, items []T, line func(T) string) {
	for i, item := range items {
		if i == maxListed {
			p.row("", fmt.Sprintf("and %d more; see --format json", len(items)-i))
			return
		}
		if i == 0 {
			p.row("  "+label, line(item))
		} else {
			p.row("", line(item))
		}
	}
}

// field writes a label and a value, or nothing if there is none.
func (p page) field(label, value string) {
	if value != "" {
		p.row("  "+label, value)
	}
}

func (p page) bundle(path string, b *Bundle) {
	p.row(path + ": " + cmp.Or(b.Title, "a bundle"))
	switch {
	case b.OK && (b.State == schema.Verified || b.State == schema.Exploratory):
		p.field("Verifies", "yes")
	case b.OK:
		p.field("Verifies", "it is consistent, but evidence verify fails it for its state")
	default:
		first := b.Errors[0]
		p.field("Verifies", "NO, so trust nothing below; evidence verify lists why")
		p.row("", strings.TrimPrefix(first.File+": "+first.Message, ": "))
	}
	p.field("State", string(b.State))
	p.field("Digest", b.Digest)
	p.field("Question", b.Question)
	p.field("Conclusion", b.Conclusion)
	p.field("Collected", describeRun(b.Run))
	list(p, "Results", b.Results, describeResult)
	list(p, "Figures", b.Figures.Names(), func(name string) string {
		value, _ := b.Figures.Get(name)
		return name + " = " + cmp.Or(string(value), "no value")
	})
	list(p, "Limits", b.Limits, strings.TrimSpace)
	list(p, "Substituted", b.Substitutions, func(s schema.Substitution) string { return text.Join(": ", s.File, s.Node, s.Detail) })
	list(p, "Stripped", b.Stripped, func(s schema.Stripped) string { return text.Join(": ", s.File, s.What) })
	list(p, "Left out", b.Excluded, func(e schema.Excluded) string { return fmt.Sprintf("an earlier %s attempt: %s", e.State, e.Reason) })
	list(p, "Waived", b.Waivers, func(w schema.Waiver) string { return w.Fingerprint + ", by the author: " + w.Reason })
}

func describeRun(run *schema.Provenance) string {
	if run == nil {
		return ""
	}
	parts := []string{map[schema.Source]string{
		schema.Rehearsal: "by evidence", schema.Elsewhere: "elsewhere", schema.Synthetic: "by a generator: evidence of nothing",
	}[run.Source]}
	if run.N8N != "" {
		parts = append(parts, "on n8n "+run.N8N)
	}
	if !run.StartedAt.IsZero() {
		parts = append(parts, run.StartedAt.Format(time.DateOnly))
	}
	return text.Join(", ", parts...)
}

func describeResult(r schema.Result) string {
	line := fmt.Sprintf("%s, %s: %d of %d succeeded", r.Scenario, r.Strategy, r.Successes, r.Observations)
	if r.Requests != nil {
		line += ", " + text.Count(*r.Requests, "request")
	}
	if r.Records != nil && *r.Records > 0 {
		line += ", " + text.Count(*r.Records, "record")
	}
	if r.Mismatches > 0 {
		line += fmt.Sprintf(", %d NOT as expected", r.Mismatches)
	}
	return line
}

func (p page) workflow(d Workflow) {
	state := "inactive"
	if d.Active {
		state = "ACTIVE"
	}
	p.row(d.File + ": " + text.Join(", ", d.Name, text.Count(d.Nodes, "node"), state))
	if d.Secrets > 0 {
		p.field("Secrets", strconv.Itoa(d.Secrets)+"; evidence scan lists them")
	}
	list(p, "Triggers", d.Triggers, func(t Trigger) string {
		if t.Detail = string(t.Kind); t.Live {
			t.Detail += ", fires by itself once active"
		}
		return t.String()
	})
	list(p, "Hosts", d.Hosts, Use.String)
	list(p, "Services", d.Services, Use.String)
	list(p, "Credentials", d.CredentialTypes, Use.String)
	list(p, "Sub-workflows", d.SubWorkflows, Node.String)
	var absent []string
	for _, group := range []struct {
		label string
		nodes []Node
	}{{"Code", d.Code}, {"Shell", d.Shell}, {"Files", d.Files}, {"Databases", d.Databases}, {"Community", d.Community}} {
		if list(p, group.label, group.nodes, Node.String); len(group.nodes) == 0 {
			absent = append(absent, strings.ToLower(group.label))
		}
	}
	list(p, "Retries", d.Retries, Retry.String)
	p.field("No nodes for", strings.Join(absent, ", "))
}

func (n Node) String() string {
	s := n.Name + " (" + cmp.Or(n.Detail, workflow.ShortType(n.Type)) + ")"
	if n.Disabled {
		s += ", disabled"
	}
	return s
}

func (u Use) String() string { return u.Name + ": " + strings.Join(u.Nodes, ", ") }

func (r Retry) String() string {
	parts := []string{"1 try"}
	if r.Tries > 1 {
		parts[0] = fmt.Sprintf("%d tries %d ms apart", r.Tries, r.WaitMS)
	}
	if r.TimeoutMS > 0 {
		parts = append(parts, fmt.Sprintf("timeout %d ms", r.TimeoutMS))
	}
	parts = append(parts, map[workflow.OnError]string{
		workflow.StopWorkflow:          "stops on error",
		workflow.ContinueRegularOutput: "continues on error",
		workflow.ContinueErrorOutput:   "continues by its error output",
	}[r.OnError])
	return text.Join("; ", append([]string{r.Name + ": " + strings.Join(parts, ", ")}, r.Changed...)...)
}
