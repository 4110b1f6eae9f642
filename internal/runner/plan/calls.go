package plan

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"evidence/internal/workflow"
)

// Call is a node that reaches outside n8n.
type Call struct {
	Node *workflow.Node

	// Mail marks a Send Email node, whose address is in its credential.
	Mail bool

	// URL is that of an HTTP Request node. Its scheme, host and port are
	// literal; the rest may hold expressions.
	URL string

	// Obstacle says why the call cannot be given another address, if it cannot.
	Obstacle string
}

// Calls returns the outside calls of a workflow's enabled nodes. Triggers and
// sub-workflows that are called by id are not looked at.
func Calls(w *workflow.Workflow) []Call {
	var calls []Call
	for _, n := range w.Nodes() {
		if n.Disabled() || n.Trigger() != workflow.NoTrigger {
			continue
		}
		if call, ok := callOf(n); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

func callOf(n *workflow.Node) (Call, bool) {
	if request, ok := n.Request(); ok {
		return httpCall(n, request.URL), true
	}
	if strings.TrimSuffix(n.Type(), "Tool") == workflow.Base+"emailSend" {
		return Call{Node: n, Mail: true}, true
	}
	switch n.Kind() {
	case workflow.Local:
		return Call{}, false
	case workflow.JavaScript:
		return Call{Node: n, Obstacle: "has code that may call out"}, n.MayCallOut()
	case workflow.SubWorkflow:
		inline, _ := n.Inline()
		source, _ := n.Source()
		return Call{Node: n, Obstacle: "holds a workflow that calls out"},
			source == workflow.FromInline && (inline == nil || len(Calls(inline)) > 0)
	}
	return Call{Node: n, Obstacle: "chooses its own address"}, true
}

func httpCall(n *workflow.Node, written string) Call {
	call := Call{Node: n, URL: strings.TrimSpace(strings.TrimPrefix(written, "="))}
	switch {
	case call.Origin() == nil, strings.Contains(written, "{{") && !workflow.IsExpression(written):
		call.Obstacle = "has no literal scheme and host in its URL"
	case !n.Parameter("options", "proxy").Empty():
		call.Obstacle = "has a proxy of its own"
	case n.Parameter("options", "pagination", "pagination", "paginationMode").Text() == "responseContainsNextURL":
		call.Obstacle = "takes further URLs from the replies"
	case mayLogIn(n):
		call.Obstacle = "has a credential that may call a server of its own"
	}
	return call
}

func mayLogIn(n *workflow.Node) bool {
	kind := n.Parameter("authentication").Text()
	if kind == "genericCredentialType" {
		kind = n.Parameter("genericAuthType").Text()
	}
	return kind == "predefinedCredentialType" || strings.HasPrefix(kind, "oAuth")
}

// Origin returns the scheme, host and port of the URL, or nil if they are not
// written out or come with a user name.
func (c Call) Origin() *url.URL {
	scheme, rest, _ := strings.Cut(c.URL, "://")
	origin, err := url.Parse(scheme + "://" + rest[:strings.IndexAny(rest+"/", "/?#")])
	if err != nil || origin.Scheme != "http" && origin.Scheme != "https" || origin.Hostname() == "" || origin.User != nil {
		return nil
	}
	return origin
}

// Loopback reports whether the call is plain HTTP to the machine that n8n runs on.
func (c Call) Loopback() bool {
	origin := c.Origin()
	if origin == nil || origin.Scheme != "http" {
		return false
	}
	ip, err := netip.ParseAddr(origin.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(origin.Hostname(), "localhost")
}

// Readdress gives each HTTP Request node of w the URL that address returns for
// it, which may hold expressions. If any call has an obstacle it changes
// nothing, and names them all.
func Readdress(w *workflow.Workflow, address func(Call) string) error {
	calls := Calls(w)
	var obstacles []error
	for _, call := range calls {
		if call.Obstacle != "" {
			obstacles = append(obstacles, fmt.Errorf("node %q %s", call.Node.Name(), call.Obstacle))
		}
	}
	if obstacles != nil {
		return errors.Join(obstacles...)
	}
	for _, call := range calls {
		if call.Mail {
			continue
		}
		to := address(call)
		if strings.Contains(to, "{{") {
			to = "=" + to
		}
		call.Node.Parameters().Set("url", to)
	}
	return nil
}
