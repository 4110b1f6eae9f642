package scaffold

import (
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
	Nodes   []string
	Label   string // names its scenarios, and the anchor of its good reply
	Mail    bool
	Pattern string
	Reply   *jsontree.Value // when all goes well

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
		call := g.describe(found)
		key := fmt.Sprint(call.Mail, call.Pattern)
		if byPattern[key] == nil {
			call.Label, call.start = d.label(name), start
			byPattern[key], d.Calls = call, append(d.Calls, call)
		}
		byPattern[key].Nodes = append(byPattern[key].Nodes, name)
	}
}

func (g *graph) describe(found plan.Call) *Call {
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
		body := g.sample(found.Node.Name(), object())
		if found.Node.Parameter("options", "response", "response", "fullResponse").True() {
			body = body.Get("body")
		}
		if !body.Empty() {
			call.Reply.Set("body", body)
		}
	} else if api, ok := apiOf(found.Node); ok {
		call.Pattern = api.pattern
		if body, err := jsontree.Parse([]byte(api.body)); err == nil {
			call.Reply.Set("body", body)
		}
	}
	return call
}

// failure is one of the usual ways for a call to go wrong.
type failure struct{ name, description, replies string }

// longestTimeoutMS is the longest timeout that a scenario waits out.
const longestTimeoutMS = 10_000

func (c *Call) failures() []failure {
	good := "*" + c.Label + "_ok"
	if c.Mail {
		return []failure{
			{"450", "the server defers each recipient once.", "[{status: 450}, " + good + "]"},
			{"550", "the server rejects every recipient.", "[{status: 550}]"},
			{"drop", "the server accepts the first message, but hangs up before saying so.", "[{fault: drop}, " + good + "]"},
		}
	}
	commit, done := "", ""
	if c.Reply.Get("commit").True() {
		commit, done = ", commit: true", "the server does the work, but "
	}
	lost := failure{"reset", done + "the first connection is reset.", "[{fault: reset" + commit + "}, " + good + "]"}
	if c.timeoutMS > 0 && c.timeoutMS <= longestTimeoutMS {
		lost = failure{"timeout", done + "the first reply comes too late.", fmt.Sprintf("[{delay_ms: %d%s}, %s]", c.timeoutMS+1000, commit, good)}
	}
	return []failure{
		{"429", "rate limited once.", "[{status: 429, headers: {Retry-After: 1}}, " + good + "]"},
		{"500", "a server error every time.", "[{status: 500}]"},
		lost,
	}
}
