// Package inspect tells a reader, before importing anything, what a bundle
// claims and what a workflow would do. It reads the workflow and runs none of it.
package inspect

import (
	"maps"
	"slices"
	"strings"

	"evidence/internal/secrets"
	"evidence/internal/text"
	"evidence/internal/workflow"
)

// Workflow is what one workflow would do, its inline sub-workflows included.
type Workflow struct {
	File    string `json:"file"`
	Name    string `json:"name"`
	Active  bool   `json:"active"`
	Nodes   int    `json:"nodes"`
	Secrets int    `json:"secrets"` // how many it holds; none is shown

	Triggers        []Trigger `json:"triggers"`
	Hosts           []Use     `json:"hosts"`
	Services        []Use     `json:"services"` // nodes whose address comes from n8n or a credential
	CredentialTypes []Use     `json:"credential_types"`
	Code            []Node    `json:"code"`
	Shell           []Node    `json:"shell"`
	Files           []Node    `json:"files"`
	Databases       []Node    `json:"databases"`
	Community       []Node    `json:"community"`
	SubWorkflows    []Node    `json:"sub_workflows"`
	Retries         []Retry   `json:"retries"`
}

// Node names a node, with whatever matters about it in its list.
type Node struct {
	Name     string `json:"node"`
	Type     string `json:"type"`
	Disabled bool   `json:"disabled,omitzero"`
	Detail   string `json:"detail,omitzero"`
}

// Trigger is a node that starts the workflow.
type Trigger struct {
	Node
	Kind workflow.Trigger `json:"kind"`
	Live bool             `json:"live"`
}

// Use lists the nodes that use a host, a service or a type of credential.
type Use struct {
	Name  string   `json:"name"`
	Nodes []string `json:"nodes"`
}

// Retry is how a node that retries, or that makes HTTP requests, really behaves.
type Retry struct {
	Node
	Tries     int              `json:"tries"`
	WaitMS    int              `json:"wait_ms"`
	TimeoutMS int              `json:"timeout_ms,omitzero"`
	OnError   workflow.OnError `json:"on_error"`
	Changed   []string         `json:"changed"` // settings that n8n does not follow as written
}

// Describe reads the workflows of the named file, as [workflow.ParseAll] gave
// them. A secret of one is hidden in all.
func Describe(file string, originals ...*workflow.Workflow) []Workflow {
	all := make([]*workflow.Workflow, len(originals))
	for i, w := range originals {
		all[i] = w.Clone()
	}
	var redactor secrets.Redactor
	found := map[string]int{} // by the workflow's pointer
	for _, r := range secrets.RedactJSON(workflow.Export(all)) {
		redactor.Learn(r.Match)
		found[""]++
		index, _, _ := strings.Cut(strings.TrimPrefix(r.Pointer, "/"), "/")
		found["/"+index]++
	}
	file = redactor.Redact(file)
	described := make([]Workflow, len(all))
	for i, w := range all {
		described[i] = describe(w)
		described[i].File, described[i].Secrets = file, found[w.Pointer]
	}
	return described
}

func describe(w *workflow.Workflow) Workflow {
	d := Workflow{Name: w.Name(), Active: w.Active()}
	hosts, services, credentials := uses{}, uses{}, uses{}
	for _, n := range w.AllNodes() {
		if n.IsNote() {
			continue
		}
		d.Nodes++
		d.classify(n)
		addresses := hostsOf(n)
		hosts.add(n, addresses...)
		credentials.add(n, n.CredentialTypes()...)
		if _, isRequest := n.Request(); n.Kind() == workflow.Network && !isRequest {
			services.add(n, workflow.ShortType(n.Type()))
		}
	}
	d.Hosts, d.Services, d.CredentialTypes = hosts.sorted(), services.sorted(), credentials.sorted()
	return d
}

func (d *Workflow) classify(n *workflow.Node) {
	node := Node{Name: n.Name(), Type: n.Type(), Disabled: n.Disabled()}
	if t := n.Trigger(); t != workflow.NoTrigger {
		d.Triggers = append(d.Triggers, Trigger{node, t, t.Live()})
	}
	request, isRequest := n.Request()
	if r := n.Retry(); isRequest || r.Tries > 1 || len(r.Changed) > 0 {
		d.Retries = append(d.Retries, Retry{node, r.Tries, r.WaitMS, request.TimeoutMS, n.OnError(), r.Changed})
	}
	switch n.Kind() {
	case workflow.JavaScript, workflow.Python:
		node.Detail = describeCode(n)
		d.Code = append(d.Code, node)
	case workflow.Shell:
		d.Shell = append(d.Shell, node)
	case workflow.Files:
		d.Files = append(d.Files, node)
	case workflow.Database:
		d.Databases = append(d.Databases, node)
	case workflow.Community:
		d.Community = append(d.Community, node)
	case workflow.SubWorkflow:
		node.Detail = describeSource(n)
		d.SubWorkflows = append(d.SubWorkflows, node)
	}
}

// describeCode gives the language and length of a node's code, and the signs
// in it of reaching beyond its items. Code can hide those, so read it.
func describeCode(n *workflow.Node) string {
	var code strings.Builder
	for _, m := range n.Parameter().Members() {
		if strings.HasSuffix(strings.ToLower(m.Name), "code") {
			eachText(m.Value, "", func(_, s string) { code.WriteString(strings.TrimSpace(s) + "\n") })
		}
	}
	parts := []string{string(n.Kind()), text.Count(strings.Count(code.String(), "\n"), "line")}
	var signs []string
	for _, sign := range [...]string{"require(", "import ", "child_process", "subprocess", "eval(", "fetch(", "helpers.", "$env", "process.env"} {
		if strings.Contains(code.String(), sign) {
			signs = append(signs, strings.TrimRight(sign, "( ."))
		}
	}
	if len(signs) > 0 {
		parts = append(parts, "mentions "+strings.Join(signs, ", "))
	}
	return strings.Join(parts, ", ")
}

func describeSource(n *workflow.Node) string {
	source, reference := n.Source()
	switch source {
	case workflow.FromID:
		return "workflow " + reference + " of the same n8n, not seen here"
	case workflow.FromFile, workflow.FromURL:
		return "loaded from " + reference + ", not seen here"
	}
	if inline, _ := n.Inline(); inline != nil && source == workflow.FromInline {
		return "inline, and included here"
	}
	return "decided at run time, not seen here"
}

// maxRepeatedName cuts a node's name where it stands once for each of its hosts.
const maxRepeatedName = 200

// uses maps a name to the nodes that use it.
type uses map[string][]string

func (u uses) add(n *workflow.Node, names ...string) {
	node := n.Name()
	if len(node) > maxRepeatedName {
		node = strings.ToValidUTF8(node[:maxRepeatedName], "") + "…"
	}
	for _, name := range names {
		u[name] = append(u[name], node)
	}
}

func (u uses) sorted() []Use {
	var all []Use
	for _, name := range slices.Sorted(maps.Keys(u)) {
		all = append(all, Use{name, slices.Compact(u[name])})
	}
	return all
}
