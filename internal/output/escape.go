package output

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"evidence/internal/text"
)

// Line returns s as one line that steers neither a terminal nor a CI runner.
// GitHub's runner obeys a line that starts with "::", and "##[" anywhere; other
// services have commands that start with "##" too.
func Line(s string) string {
	s = splitHashes(text.Printable(s), `\#`)
	if rest := strings.TrimLeftFunc(s, isBlank); strings.HasPrefix(rest, ":") {
		return s[:len(s)-len(rest)] + `\` + rest
	}
	return s
}

// Say writes one [Line], whose arguments may come from a stranger.
func Say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, Line(fmt.Sprintf(format, args...)))
}

// isBlank includes invisible characters, which the runner's comparison skips.
func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// splitHashes spells each "#" that follows another in the given way.
func splitHashes(s, spelling string) string {
	if !strings.Contains(s, "##") {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if s[i] == '#' && i > 0 && s[i-1] == '#' {
			b.WriteString(spelling)
		} else {
			b.WriteByte(s[i])
		}
	}
	return b.String()
}
