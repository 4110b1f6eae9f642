package output

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

const (
	screenWidth = 100
	// maxFigures keeps the report on a screen. The JSON format has them all.
	maxFigures = 24

	caveat = "A pass shows that a bundle is whole, consistent and clean, not that the run took place."
)

// A style is the parameter of an ANSI escape code.
type style string

const (
	green  style = "32"
	red    style = "1;31"
	yellow style = "33"
	faint  style = "2"
)

func wantsColour(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && colourAllowed() && term.IsTerminal(int(file.Fd())) && enableColour(file)
}

func colourAllowed() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }

type textWriter struct {
	w            io.Writer
	colour       bool
	omitFindings bool

	page           strings.Builder
	passed, failed int
	unchecked      int
	bundlePassed   bool
	spaceNext      bool
}

func (t *textWriter) Add(r *verify.Report) error {
	if isUnchecked(r) {
		t.unchecked++ // standard error says why
		return nil
	}
	// A scan has no digest, and often thousands of inputs with nothing to report.
	brief := r.OK && r.Digest == "" && len(r.Findings) == 0
	if t.spaceNext || !brief && t.passed > 0 {
		t.line("")
	}
	t.spaceNext = !brief

	if r.OK {
		t.passed++
		t.bundlePassed = t.bundlePassed || r.Digest != ""
	} else {
		t.failed++
	}
	switch {
	case brief:
		t.labelled("", green, "PASSED", "  "+r.Path+"  ("+checkNames(r.Checks)+")")
		return t.flush()
	case r.OK:
		t.labelled("", green, "PASSED", "  "+r.Path)
	default:
		t.labelled("", red, "FAILED", "  "+r.Path)
	}
	t.identity(r)
	t.checks(r.Checks)
	t.figures(r.Figures)
	if s := r.Contents.Summary; r.OK && r.State == schema.Verified && s != nil && s.Conclusion != "" {
		t.line("")
		t.flow("The author concludes:", strings.Fields(s.Conclusion), " ")
	}
	if !t.omitFindings {
		t.findings(r)
	}
	return t.flush()
}

func (t *textWriter) Close() error {
	several := t.passed+t.failed > 0 && t.passed+t.failed+t.unchecked > 1
	if several || t.bundlePassed {
		t.line("")
	}
	if several {
		count := fmt.Sprintf("%d passed, %d failed", t.passed, t.failed)
		if t.unchecked > 0 {
			count += fmt.Sprintf(", %d could not be checked", t.unchecked)
		}
		t.line(count + ".")
	}
	if t.bundlePassed {
		t.labelled("", faint, caveat, "")
	}
	return t.flush()
}

func checkNames(results []verify.Result) string {
	names := make([]string, len(results))
	for i, result := range results {
		names[i] = string(result.Check)
		if result.Status != verify.Passed {
			names[i] += " " + string(result.Status)
		}
	}
	return strings.Join(names, ", ")
}

func (t *textWriter) identity(r *verify.Report) {
	if p := r.Contents.Protocol; p != nil {
		t.line("  title   " + p.Title)
	}
	if r.State != "" {
		t.line("  state   " + string(r.State))
	}
	if r.Digest != "" {
		t.line("  digest  " + r.Digest)
	}
}

func (t *textWriter) checks(results []verify.Result) {
	styles := map[verify.Status]style{verify.Passed: green, verify.Failed: red, verify.NotChecked: yellow}
	t.line("")
	for _, r := range results {
		t.labelled("  ", styles[r.Status], fmt.Sprintf("%-11s", r.Status), fmt.Sprintf("  %-11s  %s", r.Check, r.Covered))
	}
}

func (t *textWriter) figures(figures schema.Ordered[schema.Number]) {
	if figures.Len() == 0 {
		return
	}
	var items []string
	for name, value := range figures.All() {
		items = append(items, name+" = "+value.String())
	}
	if more := len(items) - maxFigures; more > 0 {
		items = append(items[:maxFigures], fmt.Sprintf("and %d more in --format json", more))
	}
	t.line("")
	t.flow("Recomputed:", items, ", ")
}

func (t *textWriter) findings(r *verify.Report) {
	styles := map[verify.Severity]style{verify.Error: red, verify.Warning: yellow, verify.Note: faint}
	findings := GravestFirst(r.Findings)
	if len(findings) > 0 || !r.OK {
		t.line("")
	}
	for i, f := range findings {
		t.labelled("  ", styles[f.Severity], string(f.Severity), fmt.Sprintf(" [%s] %s", f.Check, Describe(f)))
		// A run of findings with the same advice gets it once, at its end.
		if f.Hint != "" && (i+1 == len(findings) || findings[i+1].Hint != f.Hint) {
			t.line("    hint: " + f.Hint)
		}
	}
	if FailedWithoutError(r) {
		t.line("  " + StrictFailure)
	}
}

// flow prints items after a heading, breaking lines only between items.
func (t *textWriter) flow(heading string, items []string, separator string) {
	line := "  " + heading + " "
	for i, item := range items {
		if i+1 < len(items) {
			item += separator
		}
		if i > 0 && width(line+text.Printable(item)) > screenWidth {
			t.line(line)
			line = "    "
		}
		line += item
	}
	t.line(line)
}

func (t *textWriter) line(s string) {
	t.page.WriteString(strings.TrimRight(Line(s), " ") + "\n")
}

// labelled prints a label of ours, in colour if that is wanted, and then s.
func (t *textWriter) labelled(indent string, colour style, label, s string) {
	if t.colour {
		label = "\x1b[" + string(colour) + "m" + label + "\x1b[0m"
	}
	t.page.WriteString(indent + label)
	t.line(s)
}

func (t *textWriter) flush() error {
	_, err := io.WriteString(t.w, t.page.String())
	t.page.Reset()
	return err
}
