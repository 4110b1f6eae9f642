package page

import (
	"strings"

	g "maragu.dev/gomponents"

	"evidence/verify"
)

// el returns an HTML or SVG element, given as "tag" or "tag.class.class".
func el(selector string, children ...g.Node) g.Node {
	tag, classes, _ := strings.Cut(selector, ".")
	return g.El(tag, g.If(classes != "", g.Attr("class", strings.ReplaceAll(classes, ".", " "))), g.Group(children))
}

// attrs returns attributes, given as names and values in turn.
func attrs(pairs ...string) g.Node {
	var list g.Group
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, g.Attr(pairs[i], pairs[i+1]))
	}
	return list
}

func section(id, title, lead string, children ...g.Node) g.Node {
	return el("section", attrs("id", id), el("h2", g.Text(title)), g.If(lead != "", el("p.lead", g.Text(lead))), g.Group(children))
}

func headerRow(headings ...string) g.Node {
	return el("thead", el("tr", g.Map(headings, func(heading string) g.Node { return el("th", g.Text(heading)) })))
}

// note says what was left out, if anything was.
func note(omission string) g.Node { return g.If(omission != "", el("p.omission", g.Text(omission))) }

// A grade is shown by a shape as well as a colour. It is also a CSS class.
type grade string

const (
	good    grade = "good"
	bad     grade = "bad"
	warn    grade = "warn"
	neutral grade = "neutral"
)

// gradeOf grades a [verify.Status] or a [verify.Severity].
func gradeOf(word string) grade {
	switch word {
	case string(verify.Passed):
		return good
	case string(verify.Failed), string(verify.Error):
		return bad
	case string(verify.Warning):
		return warn
	}
	return neutral
}

func badge(kind grade, caption string) g.Node {
	return el("span.badge."+string(kind), icon(kind), g.Text(caption))
}

func icon(kind grade) g.Node {
	paths := map[grade]string{good: "M3 8.5l3.5 3.5 6.5-8", bad: "M4 4l8 8m0-8l-8 8", warn: "M8 3v6m0 4v.01", neutral: "M4 8h8"}
	return el("svg.icon", attrs("viewBox", "0 0 16 16", "aria-hidden", "true"), el("path", attrs("d", paths[kind])))
}

func (t table) html() g.Node {
	if len(t.rows) == 0 {
		return nil
	}
	rows, leftOut := fit(tableBudget, t.rows, func(cells []string) g.Node {
		row := g.Map(cells, func(cell string) g.Node { return el("td", prose(cell)) })
		if t.graded {
			row[0] = el("td", badge(gradeOf(cells[0]), cells[0]))
		}
		return el("tr", row)
	})
	return section(t.id, t.title, t.lead,
		el("table.plain", headerRow(t.header...), el("tbody", rows)), note(omission(leftOut, "row", t.source)))
}
