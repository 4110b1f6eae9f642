package page

import (
	"fmt"
	"strconv"

	g "maragu.dev/gomponents"

	"evidence/internal/script"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

// scenarioBudget keeps one scenario from crowding out all the others.
const scenarioBudget = timelinesBudget / 4

func timelinesSection(c verify.Contents, cells []schema.CellSummary) g.Node {
	shown := map[schema.Cell]bool{}
	for _, cell := range cells {
		shown[cell.Cell] = true
	}
	var scenarios []string
	samples, all, anyEvent := map[string][]schema.Timeline{}, map[string]int{}, false
	for _, t := range c.Samples.Observations {
		all[t.Scenario]++
		anyEvent = anyEvent || len(t.Events) > 0
		if !shown[t.Cell] {
			continue
		}
		if samples[t.Scenario] == nil {
			scenarios = append(scenarios, t.Scenario)
		}
		samples[t.Scenario] = append(samples[t.Scenario], t)
	}
	if !anyEvent {
		return nil
	}
	figures, leftOut := fit(timelinesBudget, scenarios, func(name string) g.Node {
		return timeline(c.Protocol, name, samples[name], all[name])
	})
	sample := axis{end: 2}
	return section("timelines", "Timelines", "The first repetition of each cell, as the server saw it, timed from its first request.",
		el("p.legend",
			key("request", sample.point(1, arrival(0))),
			key("request that made a record", sample.point(1, arrival(1))),
			key("one more record for the same target", sample.point(1, arrival(2))),
			key("scripted delay", sample.span("delay", 0, 2)),
			key("delay past the node's timeout", sample.span("late", 0, 2))),
		figures, note(omission(len(all)-len(scenarios)+leftOut, "scenario", schema.RequestsFile)))
}

// timeline draws the strategies of a scenario against one axis.
func timeline(p *schema.Protocol, name string, samples []schema.Timeline, strategies int) g.Node {
	scenario, _ := p.Scenarios.Get(name)
	replies := script.New(scenario.Setting)
	var stories []story
	longest := 0.0
	for _, t := range samples {
		s := newStory(p, replies, t)
		for _, step := range s.steps {
			longest = max(longest, step.at+step.delay)
		}
		stories = append(stories, s)
	}
	a := newAxis(longest)
	rows, leftOut := fit(scenarioBudget, stories, func(s story) g.Node { return s.html(a) })
	return el("figure.timeline",
		el("figcaption", el("h3", label(name)), prose(scenario.Description)),
		el("table.chart",
			el("thead", el("tr", el("th.what", g.Text("Strategy and request")), a.scale(),
				el("th.reply", g.Text("Reply")), el("th.record", el("span", g.Text("Record"))))),
			rows),
		note(omission(strategies-len(stories)+leftOut, "timeline", schema.RequestsFile)))
}

func (s story) html(a axis) g.Node {
	wide := func(selector string, children ...g.Node) g.Node {
		return el("tr.wide", el(selector, attrs("colspan", "4"), g.Group(children)))
	}
	counts := text.Count(len(s.Events), "request")
	if s.records > 0 {
		counts += ", " + text.Count(s.records, "record")
	}
	return el("tbody",
		wide("th", el("b", label(s.Strategy)), el("span", g.Textf("%s in n8n; %s", s.Outcome, counts)),
			g.If(s.repeats > 0, el("mark", g.Text(text.Count(s.repeats, "repeated record")))),
			g.If(s.sole != "", el("small", label(s.sole)))),
		g.Map(s.steps, func(step step) g.Node {
			return el("tr", g.If(step.record > 1, attrs("class", "repeat")),
				el("td.what", g.If(s.sole == "", el("span.target", label(step.Target))),
					el("span", g.Textf("attempt %d", step.Attempt), el("small", g.Textf(" at %s ms", number(step.at))))),
				a.track(s.wait(a, step), a.point(step.at, arrival(step.record))),
				el("td.reply", step.reply()), el("td.record", step.made()))
		}),
		g.If(len(s.Events) > len(s.steps), wide("td", note(omission(len(s.Events)-len(s.steps), "later request", schema.RequestsFile)))))
}

// wait draws a reply's delay, broken where the node had stopped waiting.
func (s story) wait(a axis, step step) g.Node {
	if !step.late {
		return g.If(step.delay > 0, a.span("delay", step.at, step.at+step.delay))
	}
	timeout := step.at + float64(*s.strategy.TimeoutMS)
	return g.Group{a.span("delay", step.at, timeout), a.span("late", timeout, step.at+step.delay)}
}

// arrival is the shape of a request that made its target's nth record.
func arrival(n int) g.Node {
	switch n {
	case 0:
		return el("circle.request", attrs("r", "4.5"))
	case 1:
		return el("path.first", attrs("d", "M-5-5h10v10h-10z"))
	}
	return el("path.again", attrs("d", "M0-9l9 9-9 9-9-9z"))
}

func (s step) reply() g.Node {
	status, err := strconv.Atoi(s.Reply)
	caption, kind := clip(s.Reply, maxLabel), good
	switch {
	case s.late:
		caption, kind = caption+", too late", bad
	case err != nil: // a fault, which a client may or may not notice
		kind = warn
	case status >= 400:
		kind = bad
	}
	return g.Group{badge(kind, caption), g.If(s.delay > 0, el("small", g.Textf("takes %s ms", number(s.delay))))}
}

func (s step) made() g.Node {
	noun := "record"
	if script.IsRecipient(s.Target) {
		noun = "message"
	}
	switch s.record {
	case 0:
		return el("small", g.Text("none"))
	case 1:
		return g.Text("1st " + noun)
	}
	return el("mark", g.Text(ordinal(s.record)+" "+noun))
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}
