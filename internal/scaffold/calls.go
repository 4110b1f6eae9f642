package scaffold

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/runner/plan"
	"evidence/internal/workflow"
)

// anyTarget is the pattern for calls whose address cannot be told from the workflow.
const anyTarget = "*"

// Call is an entry of the script, and the nodes that it answers.
type Call struct {
	Nodes    []string
	Label    string // names its scenarios, and the anchor of its good reply
	Mail     bool
	Pattern  string
	Reply    *jsontree.Value // when all goes well
	LastPage *jsontree.Value // follows Reply, if a node paginates

	start     *Start
	timeoutMS int // 0 if unknown
}

// Who names the call's nodes in a sentence.
func (c *Call) Who() string {
	const shown = 3
	if len(c.Nodes) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(c.Nodes[:shown-1], ", "), len(c.Nodes)-shown+1)
	}
	return strings.Join(c.Nodes, ", ")
}

// HasOtherCalls reports whether the script's catch-all is one of the calls.
func (d *Draft) HasOtherCalls() bool {
	return slices.ContainsFunc(d.Calls, func(c *Call) bool { return !c.Mail && c.Pattern == anyTarget })
}

func (d *Draft) findCalls(g *graph) {
	byPattern := map[string]*Call{}
	for _, found := range plan.Calls(g.Workflow) {
		name := found.Node.Name()
		start := d.startFor(name)
		if start == nil || slices.ContainsFunc(d.Canned, func(c Canned) bool { return c.Node == name }) {
			continue
		}
		call := newCall(found)
		key := fmt.Sprint(call.Mail, call.Pattern)
		if byPattern[key] == nil {
			call.Label, call.start = d.label(name), start
			byPattern[key], d.Calls = call, append(d.Calls, call)
		}
		byPattern[key].Nodes = append(byPattern[key].Nodes, name)
		g.suit(byPattern[key], found.Node)
	}
}

func newCall(found plan.Call) *Call {
	call := &Call{Mail: found.Mail, Pattern: anyTarget, Reply: object()}
	if found.Mail {
		call.Reply.Set("status", 250)
		return call
	}
	call.Reply.Set("status", 200)

	if request, ok := requestOf(found.Node); ok {
		call.Pattern, call.timeoutMS = Pattern(request), request.TimeoutMS
		if request.Method != http.MethodGet && request.Method != http.MethodHead && !workflow.IsExpression(request.Method) {
			call.Reply.Set("commit", true)
		}
	} else if api, ok := apiOf(found.Node); ok {
		call.Pattern = api.pattern
		if body, err := jsontree.Parse([]byte(api.body)); err == nil {
			call.Reply.Set("body", body)
		}
	}
	return call
}

const feed = `<rss version="2.0"><channel><item><title>example</title><link>https://example.invalid</link></item></channel></rss>`

// suit adds to a call's good reply what one of its nodes, and those after it, need.
func (g *graph) suit(call *Call, n *workflow.Node) {
	body := call.Reply.Get("body")
	switch kind := strings.TrimSuffix(n.Type(), "Tool"); {
	case call.Mail:
	case kind == workflow.Base+"rssFeedRead":
		call.Reply.Set("body", feed)
	case g.csvReader(n) != "":
		call.Reply.Set("body", g.csv(g.csvReader(n)))
	case kind == workflow.Base+"googleSheets":
		g.addSheet(body, n)
	case strings.HasPrefix(kind, workflow.LangChain):
		body.Strings(func(s *jsontree.Value) {
			if s.Text() == plainAnswer {
				s.SetText(g.modelAnswer())
			}
		})
	case body.Kind() == jsontree.Array:
		g.sample(n.Name(), body.Get("0"))
	case body.Kind() != jsontree.String:
		// Most nodes hand on the body as it is.
		item := cmp.Or(body, object())
		if n.Parameter("options", "response", "response", "fullResponse").True() {
			item = g.sample(n.Name(), jsontree.Of(map[string]*jsontree.Value{"body": item})).Get("body")
		} else {
			g.sample(n.Name(), item)
		}
		if !item.Empty() {
			call.Reply.Set("body", item)
		}
		call.paginate(n)
	}
}
