// Package text reads text as people save it, and makes a stranger's text safe
// to show.
package text

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8, following and dropping a byte order mark.
// Without a mark the bytes pass unchanged.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, textunicode.BOMOverride(transform.Nop))
}

// Decode returns a saved file in the form that bundles use: UTF-8 with LF line
// ends and no byte order mark.
func Decode(saved []byte) []byte {
	// The decoders replace what they cannot read; they never fail.
	decoded, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), saved)
	return bytes.ReplaceAll(decoded, []byte("\r\n"), []byte("\n"))
}

// Printable spells out line breaks, control characters and direction
// overrides, so that s stays on one line and cannot steer a terminal.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Count returns "1 row" or "2 rows" for a noun with a regular plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
