package workflow

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Retry is how often n8n really runs a failing node.
type Retry struct {
	Tries  int
	WaitMS int
	// Changed says, a sentence each, which written settings n8n does not follow.
	Changed []string
}

// Retry returns the effective settings, as getRetryParams in n8n-core works
// them out.
func (n *Node) Retry() Retry {
	tries, hasTries := n.JSON.Get("maxTries").Float()
	wait, hasWait := n.JSON.Get("waitBetweenTries").Float()
	if !n.JSON.Get("retryOnFail").True() {
		r := Retry{Tries: 1}
		if tries > 1 {
			r.Changed = []string{fmt.Sprintf("maxTries is %g, but n8n tries once because retryOnFail is off", tries)}
		}
		return r
	}
	r := Retry{
		Tries:  int(math.Ceil(min(5, max(2, cmp.Or(tries, 3))))),
		WaitMS: int(min(5000, max(0, cmp.Or(wait, 1000)))),
	}
	if hasTries && tries != float64(r.Tries) {
		r.Changed = append(r.Changed, fmt.Sprintf("maxTries is %g, but n8n tries %d times", tries, r.Tries))
	}
	if hasWait && wait != float64(r.WaitMS) {
		r.Changed = append(r.Changed, fmt.Sprintf("waitBetweenTries is %g, but n8n waits %d ms", wait, r.WaitMS))
	}
	return r
}

// Request is what an HTTP Request node sends. Method and URL are as written,
// so either may be an expression.
type Request struct {
	Method string
	URL    string
	// TimeoutMS is the effective timeout, or 0 if the file does not fix one:
	// an expression decides, or an old version of the node has it switched off.
	TimeoutMS int
}

// Request returns the request of an HTTP Request node or of its form as a tool.
func (n *Node) Request() (Request, bool) {
	if n.builtin() != "httpRequest" {
		return Request{}, false
	}
	method, timeout := n.Parameter("method"), n.Parameter("options", "timeout")
	ms, isNumber := timeout.Float()
	if !isNumber {
		ms, isNumber = literalNumber(timeout.Text())
	}
	if n.Version() < 3 {
		method = n.Parameter("requestMethod")
		if timeout == nil {
			ms = 3_600_000
		}
	} else if isNumber || timeout.Empty() {
		// The editor shows 10 000 as the default, but only once the option is added.
		ms = cmp.Or(ms, 300_000)
	}
	return Request{
		Method:    cmp.Or(method.Text(), "GET"),
		URL:       n.Parameter("url").Text(),
		TimeoutMS: int(min(max(ms, 0), math.MaxInt32)),
	}, true
}

// literalNumber reads "=300" and "={{ 300 }}", which the editor leaves behind
// when a field is switched to an expression.
func literalNumber(parameter string) (float64, bool) {
	f, err := strconv.ParseUint(strings.Trim(parameter, "={} "), 10, 32)
	return float64(f), err == nil
}
