package secrets

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

// prefixLen returns how many leading bytes of s satisfy is.
func prefixLen(s string, is func(byte) bool) int {
	n := 0
	for n < len(s) && is(s[n]) {
		n++
	}
	return n
}

// suffixLen returns how many trailing bytes of s satisfy is.
func suffixLen(s string, is func(byte) bool) int {
	n := 0
	for n < len(s) && is(s[len(s)-1-n]) {
		n++
	}
	return n
}

// opaque reports whether s looks made by a machine rather than written by a
// person. Entropy cannot tell: YOUR_API_KEY_HERE has more than many a token.
func opaque(s string) bool {
	n := noise(s)
	if prefixLen(s, func(c byte) bool { return !isLetter(c) }) == len(s) {
		return n >= 20 // a shorter number is an id or a time
	}
	return n >= 10 && 4*n >= len(s)
}

// random is a stricter [opaque], for slots that often hold something else.
func random(s string) bool { return opaque(s) && noise(s) >= 16 && len(s) >= 20 }

// guessable reports whether someone might find s by trying likely values.
func guessable(s string) bool { return noise(s) < 20 }

// noise counts the letters and digits of s that stand in runs which do not
// read as words, filler or a small number.
func noise(s string) int {
	total, short := 0, 0
	for s != "" {
		n := prefixLen(s, isAlnum)
		if !plain(s[:n]) {
			total += n
		} else if n == 4 && !word(s[:n]) {
			short += n
		}
		s = s[min(n+1, len(s)):]
	}
	if total > 0 {
		total += short // the middle groups of a UUID or a licence key
	}
	return total
}

// plain reports whether a run of letters and digits is something like
// "accessToken2", "YOUR" or "xxxxxxxx".
func plain(run string) bool {
	if len(run) <= 3 || compoundNoun(run) {
		return true
	}
	words, odd := 0, 0
	for rest := run; rest != ""; {
		piece := rest[:pieceLen(rest)]
		rest = rest[len(piece):]
		switch {
		case filler(piece), word(piece):
			words++
		case len(piece) > 4:
			return false
		default:
			odd++ // a small number, an abbreviation, "Id"
		}
	}
	return words+odd == 1 || odd <= min(words, 2) && len(run) >= 3*(words+odd) && !isHex(run)
}

// compoundNoun recognises such words as "Zugriffsberechtigungsnachweis", which
// are too long for [word]. Hardly any token has a single capital, at its start.
func compoundNoun(run string) bool {
	return len(run) >= 12 && isUpper(run[0]) && prefixLen(run[1:], isLower) == len(run)-1 &&
		5*len(strings.FieldsFunc(run, func(r rune) bool { return strings.ContainsRune("aeiouy", r) })) >= len(run)
}

// pieceLen returns the length of the leading number, word or acronym.
func pieceLen(run string) int {
	if n := prefixLen(run, isDigit); n > 0 {
		return n
	}
	capitals := prefixLen(run, isUpper)
	lower := prefixLen(run[capitals:], isLower)
	if capitals > 1 && lower > 0 {
		return capitals - 1 // the last capital begins the next word
	}
	return capitals + lower
}

// word reports whether piece could be pronounced.
func word(piece string) bool {
	if len(piece) < 3 || len(piece) > 24 || isDigit(piece[0]) {
		return false
	}
	vowels, rare, consonants := 0, 0, 0
	for i := range len(piece) {
		switch piece[i] | 0x20 {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			vowels++
			consonants = 0
			continue
		case 'j', 'q', 'x', 'z':
			rare++
		}
		if consonants++; consonants > 4 {
			return false
		}
	}
	return 6*vowels >= len(piece) && rare <= 1 && (len(piece) < 12 || 10*vowels >= 3*len(piece))
}

// filler reports whether piece is one character repeated, or counts up.
func filler(piece string) bool {
	const counting = "01234567890123456789012345678901234567890 abcdefghijklmnopqrstuvwxyz"
	return len(piece) >= 4 && (strings.Count(piece, piece[:1]) == len(piece) ||
		strings.Contains(counting, strings.ToLower(piece)))
}

func isHex(s string) bool {
	return len(s) >= 8 && prefixLen(s, func(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }) == len(s)
}

// placeholder reports whether s stands in for a secret. A marker never excuses
// an opaque value, which may contain one by chance.
func placeholder(s string) bool {
	s = unescape(s)
	if strings.HasPrefix(s, "__n8n_BLANK_VALUE_") || strings.HasPrefix(s, "__n8n_EMPTY_VALUE_") {
		return true
	}
	if s == "" || random(s) && !strings.Contains(s, "{{") {
		return s == ""
	}
	for _, pair := range [...]string{"<>", "[]", "{}", "()", "%%", "**", "__"} {
		if s[0] == pair[0] && s[len(s)-1] == pair[1] {
			return true
		}
	}
	if s[0] == '$' && noise(s) == 0 || filler(s) {
		return true
	}
	lower := strings.ToLower(s)
	return containsAny(lower, "{{", "${", "***", "...", "…", "•••", "xxxx") ||
		!opaque(s) && containsAny(lower, "xxx", "your", "here", "example", "sample", "dummy", "fake", "placeholder", "synthetic",
			"redacted", "hidden", "removed", "changeme", "change_me", "change-me", "replace", "insert", "enter", "todo")
}

// password reports whether s could be a password that a person chose.
func password(s string) bool {
	if len(s) < 6 || len(s) > 200 || placeholder(s) || strings.Contains(s, "://") || s[0] == '/' && noise(s) == 0 {
		return false
	}
	if _, err := strconv.ParseFloat(s, 64); err == nil && strings.Contains(s, ".") {
		return false // a measurement, under a name such as wrong_password
	}
	if inGroupsOfFour(s) {
		return true
	}
	if !wordsOnly(s) {
		return !strings.ContainsAny(s, " \n")
	}
	// Words alone are more often a label or a type than a password, and nearly
	// always where they are not in ASCII.
	return len(s) >= 8 && utf8.RuneCountInString(s) == len(s) && (!strings.Contains(s, " ") || strings.Count(s, " ") >= 3 && s == strings.ToLower(s)) &&
		!containsAny(strings.ToLower(s), "pass", "pwd", "secret", "key", "token", "string", "required", "optional", "undefined", "the ")
}

// inGroupsOfFour recognises the application passwords of Google and WordPress.
func inGroupsOfFour(s string) bool {
	groups := strings.Split(s, " ")
	return len(groups) >= 4 && opaque(strings.Join(groups, "")) &&
		!slices.ContainsFunc(groups, func(group string) bool { return len(group) != 4 })
}

func wordsOnly(s string) bool {
	return prefixLen(s, func(c byte) bool { return isLetter(c) || c >= 0x80 || strings.IndexByte(" _-.", c) >= 0 }) == len(s)
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func endsInAny(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
