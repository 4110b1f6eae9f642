package scaffold

import (
	"cmp"
	"strings"

	"evidence/fixtures"
	"evidence/internal/workflow"
)

var (
	// Expressions, and the {placeholders} that an agent fills in.
	variablePattern = lazyPattern(`(?s)\{\{.*?\}\}+|\{\w+\}`)
	// What a client may escape on the way, and runs of wildcards.
	unsurePattern = lazyPattern(`[^\pL\pN_./:@%+,;=!$&()~-]+`)
	methodPattern = lazyPattern(`^[A-Z]+$`)
)

// Pattern returns the narrowest script pattern that is sure to match a request.
func Pattern(request workflow.Request) string {
	address := strings.TrimSpace(variablePattern().ReplaceAllString(strings.TrimPrefix(request.URL, "="), "*"))
	address = address[:strings.IndexAny(address+"?", "?#")]

	var host, path string
	if scheme, rest, found := strings.Cut(address, "://"); found && !strings.Contains(scheme, "/") {
		host, path, _ = strings.Cut(rest, "/")
		host = strings.TrimPrefix(fixtures.Path(scheme+"://"+host), "/")
		host = strings.ReplaceAll(host, "%2A", "*")
	} else {
		_, path, _ = strings.Cut(address, "/")
		host = "*"
	}
	// An expression that ends the host may also begin the path.
	if strings.HasSuffix(host, "*") || strings.Contains(host, "%") {
		host, path = "*", "*"+path
	}

	const longest = 500
	target := unsurePattern().ReplaceAllString(strings.ToLower(host)+"/"+path, "*")
	if len(target) > longest {
		target = strings.ToValidUTF8(target[:longest], "") + "*"
	}
	if target == "*/*" {
		target = anyTarget
	}
	if methodPattern().MatchString(request.Method) {
		return request.Method + " " + target
	}
	return target
}

// requestOf knows the other nodes that are given a URL too.
func requestOf(n *workflow.Node) (workflow.Request, bool) {
	switch n.Type() {
	case workflow.LangChain + "toolHttpRequest":
		return workflow.Request{Method: cmp.Or(n.Parameter("method").Text(), "GET"), URL: n.Parameter("url").Text()}, true
	case workflow.Base + "rssFeedRead":
		return workflow.Request{Method: "GET", URL: n.Parameter("url").Text()}, true
	case workflow.Base + "graphql":
		return workflow.Request{Method: cmp.Or(n.Parameter("requestMethod").Text(), "POST"), URL: n.Parameter("endpoint").Text()}, true
	}
	return n.Request()
}
