package verify

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
	"evidence/schema"
)

// caller is the HTTP Request or Send Email node that made all requests of a
// cell. Only where there is one can the replies say what n8n must have seen.
type caller struct {
	name   string
	graph  *graph
	expect schema.Expectation
	workflow.Retry
	timeoutMS int // 0 if there is none, or it is not known
	isMail    bool

	// direct is set if every request goes to the node's URL, none to a login or
	// proxy. Each target then begins with targetStart, which may be "".
	direct      bool
	targetStart string

	answersForIt bool // the node's failure is the observation's
	statusFails  bool // a status from 400 on fails the node
	parsesFreely bool // no option makes a good reply fail
	// upstream names the nodes that lead to it. It is nil unless the node runs
	// once, for one item, so that each request is a try.
	upstream map[string]bool
}

// findCaller returns nil wherever the workflow leaves room for doubt: an honest
// bundle must never fail.
func findCaller(g *graph, scenario schema.Scenario, strategy schema.Strategy, expect schema.Expectation) *caller {
	if g == nil || scenario.Executions != 1 {
		return nil
	}
	node := g.onlyCaller(strategy, scenario)
	if node == nil {
		return nil
	}
	request, isHTTP := node.Request()
	isHTTP = isHTTP && node.Type() == workflow.Base+"httpRequest" && node.Version() >= 3
	isMail := node.Type() == workflow.Base+"emailSend"
	if (!isHTTP && !isMail) || !node.Parameter("options", "pagination").Empty() {
		return nil
	}

	neverError := node.Parameter("options", "response", "response", "neverError")
	return &caller{
		name:         node.Name(),
		graph:        g,
		expect:       expect,
		Retry:        node.Retry(),
		timeoutMS:    request.TimeoutMS,
		isMail:       isMail,
		direct:       isHTTP && node.Parameter("authentication").Empty() && node.Parameter("options", "proxy").Empty(),
		targetStart:  targetStart(node, request),
		answersForIt: strategy.Node != "" || node.OnError() == workflow.StopWorkflow,
		statusFails:  neverError == nil || neverError.Text() == "false",
		parsesFreely: node.Parameter("options", "response").Empty(),
		upstream:     g.singleItemPath(node, scenario),
	}
}

// targetStart returns as much of a request's target as the workflow fixes: all
// of a plain URL, and the host of one whose path an expression completes.
func targetStart(node *workflow.Node, request workflow.Request) string {
	if maySetHost(node) {
		return ""
	}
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

// maySetHost reports whether the node may send a Host header of its own, under
// which the request is then logged.
func maySetHost(node *workflow.Node) bool {
	return !node.Parameter("jsonHeaders").Empty() ||
		slices.ContainsFunc(node.Parameter("headerParameters", "parameters").Items(), func(header *jsontree.Value) bool {
			name := header.Get("name").Text()
			return strings.EqualFold(name, "host") || strings.HasPrefix(name, "=")
		})
}

// plainURL matches a host and path that no client would spell differently.
var plainURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z][a-z0-9.-]*|127\.0\.0\.1)(:[1-9][0-9]*)?/[\w./-]*$`)
})
