package scaffold

import (
	"fmt"
	"slices"

	"evidence/internal/workflow"
)

// Scenario is a control, or one failure of one call.
type Scenario struct {
	Name, Description string
	Start             *Start  // nil for the protocol's own trigger
	HTTP, SMTP        []Entry // none for a control
}

// Entry is a pattern and its replies, in YAML.
type Entry struct{ Pattern, Replies string }

func (s *Scenario) script(call *Call, replies string) {
	if call.Mail {
		s.SMTP = append(s.SMTP, Entry{call.Pattern, replies})
	} else {
		s.HTTP = append(s.HTTP, Entry{call.Pattern, replies})
	}
}

func (d *Draft) addScenarios(g *graph) {
	for i, start := range d.Starts {
		control, own := Scenario{Name: "control", Description: "Every call succeeds."}, start
		if i == 0 {
			own = nil
		} else {
			control = Scenario{Name: start.Label + "_control", Description: "Started from " + start.Node + ", every call succeeds.", Start: start}
		}
		d.Scenarios = append(d.Scenarios, control)
		for _, call := range d.Calls {
			if call.start != start {
				continue
			}
			cause := d.causeOf(call, g)
			model, request := d.askerOf(call, g)
			for _, f := range call.failures() {
				scenario := Scenario{Name: call.Label + "_" + f.name, Description: call.Who() + ": " + f.description, Start: own}
				if model != nil {
					scenario.Description += " The model asks for it once."
					scenario.script(model, "["+flow(request)+", *"+model.Label+"_ok]")
				}
				if cause != nil && cause != model {
					scenario.Description += " It runs because " + cause.Who() + " has failed."
					scenario.script(cause, cause.lastingFailure())
				}
				scenario.script(call, f.replies)
				d.Scenarios = append(d.Scenarios, scenario)
			}
		}
	}
}

// causeOf returns the call whose error output alone leads to another, or nil.
func (d *Draft) causeOf(call *Call, g *graph) *Call {
	leadsToCall := func(from []string, next func(string) []string) bool {
		return slices.ContainsFunc(workflow.Walk(from, next), func(name string) bool { return slices.Contains(call.Nodes, name) })
	}
	onSuccess := func(name string) []string {
		if g.errorBranch(name) != nil {
			return slices.Concat(g.branches[branch{name, 0}], g.parts[name])
		}
		return slices.Concat(g.children[name], g.parts[name])
	}
	if leadsToCall([]string{call.start.Node}, onSuccess) {
		return nil
	}
	for _, cause := range d.Calls {
		if cause != call && slices.ContainsFunc(cause.Nodes, func(name string) bool { return leadsToCall(g.errorBranch(name), onSuccess) }) {
			return cause
		}
	}
	return nil
}

// failure is one of the usual ways for a call to go wrong.
type failure struct{ name, description, replies string }

// longestTimeoutMS is the longest timeout that a scenario waits out.
const longestTimeoutMS = 10_000

// lastingFailure returns replies that no retry gets past.
func (c *Call) lastingFailure() string {
	if c.Mail {
		return "[{status: 550}]"
	}
	return "[{status: 500}]"
}

func (c *Call) failures() []failure {
	good := "*" + c.Label + "_ok"
	if c.LastPage != nil {
		good += ", *" + c.Label + "_end"
	}
	if c.Mail {
		return []failure{
			{"450", "the server defers each recipient once.", "[{status: 450}, " + good + "]"},
			{"550", "the server rejects every recipient.", c.lastingFailure()},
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
		{"500", "a server error every time.", c.lastingFailure()},
		lost,
	}
}
