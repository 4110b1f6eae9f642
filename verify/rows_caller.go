package verify

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"evidence/internal/workflow"
	"evidence/schema"
)

// caller is the HTTP Request or Send Email node that made all requests of a
// cell. Only where there is one can the replies say what n8n must have seen.
type caller struct {
	name     string
	workflow *workflow.Workflow
	expect   schema.Expectation
	workflow.Retry
	timeoutMS int // 0 if there is none, or it is not known
	isMail    bool

	// direct is set if every request goes to the node's URL, none to a login or
	// proxy. Each target then begins with targetStart.
	direct      bool
	targetStart string

	answersForIt bool // the node's failure is the observation's
	statusFails  bool // a status from 400 on fails the node
	parsesFreely bool // no option makes a good reply fail
	// upstream names the nodes that lead to it. It is nil unless the node runs
	// once, for one item, so that each request is a try.
	upstream []string
}

// findCaller returns nil wherever the workflow leaves room for doubt: an honest
// bundle must never fail.
func findCaller(s *subject, scenario schema.Scenario, strategyName string) *caller {
	strategy, _ := s.protocol.Strategies.Get(strategyName)
	w := s.workflow(strategy.Workflow)
	if w == nil || scenario.Executions != 1 {
		return nil
	}
	callers := slices.DeleteFunc(slices.Clone(w.Nodes()), func(n *workflow.Node) bool {
		_, canned := scenario.Canned[n.Name()]
		return canned || !mayCall(n) || servesAnother(s.protocol, strategy, n)
	})
	if len(callers) != 1 || (strategy.Node != "" && strategy.Node != callers[0].Name()) {
		return nil
	}
	node := callers[0]
	request, isHTTP := node.Request()
	isHTTP = isHTTP && node.Type() == workflow.Base+"httpRequest" && node.Version() >= 3
	isMail := node.Type() == workflow.Base+"emailSend"
	if (!isHTTP && !isMail) || !node.Parameter("options", "pagination").Empty() {
		return nil
	}

	neverError := node.Parameter("options", "response", "response", "neverError")
	return &caller{
		name:         node.Name(),
		workflow:     w,
		expect:       scenario.Expect[strategyName],
		Retry:        node.Retry(),
		timeoutMS:    request.TimeoutMS,
		isMail:       isMail,
		direct:       isHTTP && node.Parameter("authentication").Empty() && node.Parameter("options", "proxy").Empty(),
		targetStart:  targetStart(request),
		answersForIt: strategy.Node != "" || node.OnError() == workflow.StopWorkflow,
		statusFails:  neverError == nil || neverError.Text() == "false",
		parsesFreely: node.Parameter("options", "response").Empty(),
		upstream:     singleItemPath(w, node, scenario),
	}
}

// targetStart returns as much of a request's target as the workflow fixes: all
// of a plain URL, and the host of one whose path an expression completes.
func targetStart(request workflow.Request) string {
	written, _, computed := strings.Cut(strings.TrimPrefix(request.URL, "="), "{{")
	u, err := url.Parse(written)
	if err != nil || workflow.IsExpression(request.Method) || u.Path == "" || !plainURL().MatchString(u.Host+u.EscapedPath()) {
		return ""
	}
	if computed || strings.Contains(u.Path, "/.") {
		u.Path = "/"
	}
	if port := u.Port(); port == "80" || port == "443" {
		return request.Method + " " + u.Hostname() // which may or may not be the scheme's default
	}
	return request.Method + " " + u.Host + u.Path
}

// plainURL matches a host and path that no client would spell differently.
var plainURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z][a-z0-9.-]*|127\.0\.0\.1)(:[1-9][0-9]*)?/[\w./-]*$`)
})

func mayCall(n *workflow.Node) bool {
	switch {
	case n.Disabled(), n.Trigger() != workflow.NoTrigger, n.Kind() == workflow.Local:
		return false
	case n.Kind() == workflow.JavaScript:
		code := n.Parameter().Indented()
		return slices.ContainsFunc([]string{"helpers", "fetch", "require", "import"}, func(word string) bool {
			return bytes.Contains(code, []byte(word))
		})
	}
	return true
}

// servesAnother reports whether a node's requests belong to another strategy.
func servesAnother(p *schema.Protocol, strategy schema.Strategy, n *workflow.Node) bool {
	if strategy.Node == "" || strategy.Node == n.Name() {
		return false
	}
	for _, other := range p.Strategies.All() {
		if other.Workflow == strategy.Workflow && other.Node == n.Name() {
			return true
		}
	}
	return false
}

// singleItemPath returns the nodes from node's parent back to the trigger, if
// at most one item can come down them, once.
func singleItemPath(w *workflow.Workflow, node *workflow.Node, scenario schema.Scenario) []string {
	incoming := map[string][]string{}
	for _, c := range w.Connections() {
		incoming[c.To] = append(incoming[c.To], c.From)
	}
	var path []string
	for len(scenario.Input) <= 1 && len(path) < len(w.Nodes()) {
		from := incoming[node.Name()]
		if len(from) != 1 {
			return nil
		}
		if node = w.Node(from[0]); node == nil {
			return nil
		}
		path = append(path, node.Name())
		items, canned := scenario.Canned[node.Name()]
		switch {
		case len(items) > 1:
			return nil
		case node.Trigger() != workflow.NoTrigger:
			return path
		case !canned && !slices.Contains(neverMultiply, strings.TrimPrefix(node.Type(), workflow.Base)):
			return nil
		}
	}
	return nil
}

// neverMultiply lists nodes that give an output at most one item for each that they get.
var neverMultiply = []string{"set", "noOp", "if", "switch", "filter", "limit", "wait", "dateTime", "renameKeys"}
