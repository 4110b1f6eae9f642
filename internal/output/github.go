package output

import (
	"fmt"
	"path/filepath"
	"strings"

	"evidence/internal/text"
	"evidence/verify"
)

// A githubWriter prints the text report, with its findings as the workflow
// commands that GitHub Actions turns into annotations.
type githubWriter struct{ textWriter }

func (g *githubWriter) Add(r *verify.Report) error {
	if err := g.textWriter.Add(r); err != nil {
		return err
	}
	levels := map[verify.Severity]string{verify.Error: "error", verify.Warning: "warning", verify.Note: "notice"}
	// GitHub shows only the first few annotations of a step.
	for _, f := range GravestFirst(withVerdict(r)) {
		g.annotate(r, f, levels[f.Severity])
	}
	return g.flush()
}

func (g *githubWriter) annotate(r *verify.Report, f verify.Finding, level string) {
	// The escapes are those that the runner's ActionCommand.cs undoes.
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")

	path, line := onDisk(r, f)
	place := "file=" + property.Replace(splitHashes(text.Printable(filepath.ToSlash(path)), `\#`))
	if line > 0 {
		place += fmt.Sprintf(",line=%d", line)
	}
	fmt.Fprintf(&g.page, "::%s %s,title=evidence %s::%s\n", level, place, f.Check, data.Replace(strings.Join(explain(f), "\n")))
}
