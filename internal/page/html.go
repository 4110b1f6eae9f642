package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"path/filepath"

	g "maragu.dev/gomponents"

	"evidence/internal/text"
	"evidence/internal/version"
	"evidence/verify"
)

//go:embed style.css
var style string

// HTML writes the report as a page that has no script and loads nothing.
func HTML(w io.Writer, r *verify.Report) error {
	v, title := verdictOf(r), filepath.Base(r.Path)
	if p := r.Contents.Protocol; p != nil {
		title = p.Title
	}
	status := verify.Failed
	if r.OK {
		status = verify.Passed
	}
	return g.Group{
		g.Raw("<!doctype html>"),
		el("html", attrs("lang", "en"),
			el("head",
				el("meta", attrs("charset", "utf-8")),
				el("meta", attrs("http-equiv", "Content-Security-Policy", "content", policy())),
				el("meta", attrs("http-equiv", "x-dns-prefetch-control", "content", "off")),
				el("meta", attrs("name", "viewport", "content", "width=device-width, initial-scale=1")),
				el("title", g.Text(v.word+": "), label(title)),
				el("style", g.Raw(style))),
			el("body."+string(status),
				// The bar stays in view, so that nothing below can stand in for it.
				el("header.bar", el("div", el("strong", attrs("id", "verdict"), icon(gradeOf(string(status))), g.Text(v.word)),
					el("span", g.Text("evidence report")))),
				verdictSection(r, v),
				el("main", introduction(r), body(r)),
				el("footer", g.Textf("Made by evidence %s from what it recomputed. This page is not part of the bundle: ", version.String()),
					g.Text("to rely on it, make it yourself with "), el("code", g.Text("evidence report")), g.Text(".")))),
		g.Raw("\n"),
	}.Render(w)
}

// policy lets the page use its own style sheet, and nothing else at all.
func policy() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func verdictSection(r *verify.Report, v verdict) g.Node {
	fact := func(term string, value ...g.Node) g.Node {
		return g.Group{el("dt", g.Text(term)), el("dd", value...)}
	}
	return el("section.verdict", attrs("aria-labelledby", "verdict"), el("div",
		el("p.meaning", el("b", g.Text(v.meaning)), el("br"), g.Text(v.advice)),
		g.If(v.cautions != nil, el("p.cautions", icon(warn), g.Text(text.Join(" ", v.cautions...)))),
		el("dl",
			fact("File", label(filepath.Base(r.Path))),
			fact("State", g.Text(state(r))),
			g.If(r.Digest != "", fact("Digest", el("code", attrs("id", "digest"), g.Text(r.Digest))))),
		el("p.checklist", g.Map(r.Checks, func(c verify.Result) g.Node {
			caption := string(c.Check)
			if c.Status != verify.Passed {
				caption += " " + string(c.Status)
			}
			return badge(gradeOf(string(c.Status)), caption)
		}))))
}

func introduction(r *verify.Report) g.Node {
	p := r.Contents.Protocol
	if p == nil {
		return g.Group{
			el("h1", g.Text("Nothing of the experiment is shown")),
			el("p.question", g.Text("Its manifest is missing or unreadable, or the bundle holds a secret that a report must not repeat.")),
		}
	}
	return g.Group{
		el("p.kicker", g.Text("The author's experiment")),
		el("h1", prose(p.Title)),
		g.If(p.Question != "", el("p.question", prose(p.Question))),
		g.If(conclusion(r) != "", el("p.conclusion", el("b", g.Text("The author concludes")), prose(conclusion(r)))),
	}
}

func body(r *verify.Report) g.Node {
	c := r.Contents
	parts := g.Group{findingsTable(r).html(), strategiesTable(c).html()}
	if c.Summary != nil && len(c.Summary.Cells) > 0 {
		cells := shownCells(c.Summary)
		parts = append(parts, resultsSection(c, cells), mismatchesTable(c).html(), timelinesSection(c, cells), durationsSection(c, cells))
	}
	return append(parts,
		figuresTable(c).html(), drawingsSection(c), methodSection(c), limitsTable(c).html(),
		disclosuresTable(c).html(), checksTable(r).html(), runTable(c).html())
}
