package workflow

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// ShortestParking is the shortest wait for which n8n parks an execution.
const ShortestParking = 65 * time.Second

// Indefinitely is the [Node.Wait] of a node that waits for a person, an event or a date.
const Indefinitely = time.Duration(math.MaxInt64)

// Wait returns how long the node holds an execution up by design. It reports
// false if an expression decides that, and then counts the amount as the default.
func (n *Node) Wait() (wait time.Duration, fixed bool) {
	switch resume := n.Parameter("resume").Text(); {
	case strings.HasSuffix(n.Parameter("operation").Text(), "AndWait"), strings.HasSuffix(n.Type(), "HitlTool"),
		n.builtin() == "form", n.builtin() == "ai.chat":
		return Indefinitely, true
	case n.builtin() != "wait":
		return 0, true
	case resume != "" && resume != "timeInterval":
		return Indefinitely, true
	}

	unit, amount := "seconds", 5.0
	if n.Version() < 1.1 {
		unit, amount = "hours", 1
	}
	if written, ok := n.Parameter("amount").Float(); ok {
		amount = written
	}
	seconds, known := map[string]float64{"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400}[cmp.Or(n.Parameter("unit").Text(), unit)]
	if !known {
		return Indefinitely, false
	}
	return duration(amount * seconds), !IsExpression(n.Parameter("amount").Text())
}

// Timeout returns the time after which the workflow's own settings end an
// execution, or 0 if they do not.
func (w *Workflow) Timeout() time.Duration {
	seconds, _ := w.JSON.Get("settings", "executionTimeout").Float()
	return duration(seconds)
}

func duration(seconds float64) time.Duration {
	return time.Duration(min(max(seconds, 0), math.MaxInt32) * float64(time.Second))
}
