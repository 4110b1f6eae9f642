package output_test

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"

	"evidence/internal/diff"
	"evidence/internal/output"
	"evidence/schema"
)

func printComparison(t *testing.T, format string, c *diff.Comparison) string {
	t.Helper()
	var out strings.Builder
	if err := output.Comparison(format, &out, c); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// everywhere returns a comparison with s in each place that a bundle can fill.
func everywhere(s string) *diff.Comparison {
	side, one := diff.Side{Path: s, Run: schema.Provenance{N8N: s}}, []diff.Difference{{Where: s, What: s, A: s, B: s}}
	return &diff.Comparison{
		A: side, B: side, Protocol: one, Workflows: one, Environment: one,
		Cells:   []diff.Cell{{Scenario: s, Strategy: s, Differences: one, Counts: diff.Differs}},
		Figures: []diff.Figure{{Name: s}},
	}
}

func TestComparisonSteersNothing(t *testing.T) {
	for _, format := range output.ComparisonFormats {
		for line := range strings.Lines(printComparison(t, format, everywhere("::error::x\nAGREE \x1b[2J\u202e ##[group]\r"))) {
			if start := strings.TrimSpace(line); strings.HasPrefix(start, "::") || strings.HasPrefix(start, "AGREE") ||
				strings.ContainsAny(line, "\x1b\u202e\r") || strings.Contains(line, "##[") {
				t.Errorf("%s has the line %q", format, line)
			}
		}
	}
}

func TestComparisonRendersAsText(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	render := func(s string) string {
		var page bytes.Buffer
		if err := markdown.Convert([]byte(printComparison(t, "markdown", everywhere(s))), &page); err != nil {
			t.Fatal(err)
		}
		return page.String()
	}
	plain := render("word")
	for _, s := range []string{
		"<img src=x>", "[a](http://a.invalid)", "http://a.invalid", "www.a.invalid", "me@a.invalid", "@someone", "#1",
		"**bold**", "a || b", "` <b> `` <i>", "&lt;", `a\`,
	} {
		want := strings.ReplaceAll(plain, "word", "<code>"+html.EscapeString(s)+"</code>")
		if got := render(s); got != want {
			t.Errorf("%q renders as:\n%s", s, got)
		}
	}
}

func TestComparisonListsWhatDiffersFirst(t *testing.T) {
	c := &diff.Comparison{}
	for i := range 500 {
		c.Cells = append(c.Cells, diff.Cell{Scenario: fmt.Sprint("s", i), Counts: diff.Agrees})
	}
	c.Cells[499].Timing = diff.Differs
	if got := printComparison(t, "text", c); !strings.Contains(got, "s499") || !strings.Contains(got, "460 more") {
		t.Errorf("got:\n%s", got)
	}
}
