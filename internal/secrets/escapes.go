package secrets

import (
	"strconv"
	"strings"
)

// maxEscapeDepth is how many times escapes within escapes are decoded.
const maxEscapeDepth = 3

// eachReading calls read with text, and then with text as it reads once its
// escapes are decoded. Whatever read appends to spans, in order, is moved back
// to its place in the original.
func eachReading(text string, spans *[]span, read func(reading string)) {
	var readFrom func(text string, depth int)
	readFrom = func(text string, depth int) {
		read(text)
		if depth == maxEscapeDepth {
			return
		}
		decoded := unescape(text)
		if len(decoded) == len(text) {
			return
		}
		first := len(*spans)
		readFrom(decoded, depth+1)
		if found := (*spans)[first:]; len(found) > 0 {
			origin := origins(text)
			for i := range found {
				found[i].start, found[i].end = int(origin[found[i].start]), int(origin[found[i].end])
			}
		}
	}
	readFrom(text, 0)
}

// unescape decodes JSON's and URLs' escapes of ASCII. It also drops NUL bytes,
// which leaves the ASCII of UTF-16 readable, with or without a byte order mark,
// and undoes a word processor's curly quotes and no-break spaces.
func unescape(text string) string {
	if !containsAny(text, `\`, "%", "\x00", "\xc2", "\xe2") {
		return text
	}
	var decoded strings.Builder
	decoded.Grow(len(text))
	for text != "" {
		n := prefixLen(text, func(c byte) bool { return c != '\\' && c != '%' && c != 0 && c != 0xc2 && c != 0xe2 })
		decoded.WriteString(text[:n])
		if text = text[n:]; text == "" {
			break
		}
		c, width := decodeByte(text)
		if c != 0 {
			decoded.WriteByte(c)
		}
		text = text[width:]
	}
	return decoded.String()
}

// origins returns the offset in text of each byte of unescape(text), and of its end.
func origins(text string) []int32 {
	origin := make([]int32, 0, len(text)+1)
	for at := 0; at < len(text); {
		c, width := decodeByte(text[at:])
		if c != 0 {
			origin = append(origin, int32(at))
		}
		at += width
	}
	return append(origin, int32(len(text)))
}

// decodeByte returns the byte that s begins with, and its width there.
func decodeByte(s string) (c byte, width int) {
	digits := ""
	switch {
	case s[0] == '%' && len(s) >= 3:
		digits, width = s[1:3], 3
	case strings.HasPrefix(s, `\u00`) && len(s) >= 6:
		digits, width = s[4:6], 6
	case strings.HasPrefix(s, "\u00a0"):
		return ' ', len("\u00a0")
	case s[0] == 0xe2 && len(s) >= 3 && endsInAny(s[:3], "“", "”", "„", "‘", "’"):
		return '"', 3
	case s[0] == '\\' && len(s) >= 2:
		if i := strings.IndexByte(`nrt"'/\`, s[1]); i >= 0 {
			return "\n\r\t\"'/\\"[i], 2
		}
	}
	if digits != "" && isDigit(digits[0]) {
		if n, err := strconv.ParseUint(digits, 16, 7); err == nil {
			return byte(n), width
		}
	}
	return s[0], 1
}
