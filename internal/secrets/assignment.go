package secrets

import "strings"

func isNameByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }

// isDecoration reports whether c may stand between a name, its operator and
// its value: space, quotes, Markdown emphasis and closing brackets.
func isDecoration(c byte) bool {
	return c == ' ' || c == '\t' || c == '\r' || c == '*' || c == ']' || c == ')' || isQuote(c)
}

// An assignment is a name and the place of its value, in any syntax: a header,
// a query, code, YAML, JSON that does not parse, XML, Markdown or prose.
type assignment struct {
	name     string
	operator byte // ' ' where only space or "is" links the two
	quote    byte // the value's opening quote, or 0
	after    int  // the offset of what follows the name
	value    int
}

// assignment reads the assignment whose name holds the keyword at [start, end).
func (f *finder) assignment(start, end int) (assignment, bool) {
	end += prefixLen(f.after(end, 32), isNameByte)
	at := end + prefixLen(f.after(end, 12), isDecoration)
	operator, width := readOperator(f.text[end:at], f.after(at, 64))
	if operator == 0 || f.text[end-1] == '-' {
		return assignment{}, false
	}
	at += width
	at += prefixLen(f.after(at, 12), isDecoration)
	if operator == ':' {
		at += blockScalarLen(f.after(at, 64))
	}
	if operator != '=' && strings.HasPrefix(f.text[at:], "\n") {
		// A note with the value on a line of its own, as opposed to a table's next row.
		at += prefixLen(f.after(at, 12), func(c byte) bool { return c == '\n' || isDecoration(c) })
		if next := f.after(at+tokenLen(f.after(at, maxBefore)), 1); strings.ContainsAny(next, ",;\t") {
			return assignment{}, false
		}
		operator = ' '
	}
	a := assignment{name: f.nameAround(start, end), operator: operator, after: end, value: at}
	if isQuote(f.text[at-1]) && (at > end+1 || operator != ' ') {
		a.quote = f.text[at-1]
	}
	return a, true
}

// blockScalarLen returns the length of YAML's "|" or ">-", and the space up to
// a value on the next line, or 0.
func blockScalarLen(s string) int {
	if !strings.HasPrefix(s, "|") && !strings.HasPrefix(s, ">") {
		return 0
	}
	if rest := strings.TrimLeft(s[1:], "+-\r"); strings.HasPrefix(rest, "\n ") {
		return len(s) - len(strings.TrimLeft(rest, "\n "))
	}
	return 1
}

// nameAround returns the name that ends at end, with the word before it where
// that matters, as in "API key" and "page token".
func (f *finder) nameAround(start, end int) string {
	start -= suffixLen(f.before(start, 48), isNameByte)
	name := f.text[start:end]
	if start == 0 || f.text[start-1] != ' ' {
		return name
	}
	word := f.before(start-1, suffixLen(f.before(start-1, 16), isLetter))
	switch strings.ToLower(word) {
	case "", "a", "an", "the", "this", "that", "its", "each", "one", "const", "let", "var":
		return name
	}
	if longer := f.text[start-1-len(word) : end]; slotOf(longer) != slotOf(name) && slotOf(name) != noSlot {
		return longer
	}
	return name
}

// readOperator returns the operator that rest begins with and its width, or 0.
// The gap is the decoration between the name and rest.
func readOperator(gap, rest string) (operator byte, width int) {
	switch {
	case rest == "":
		return 0, 0
	case rest[0] == ':', rest[0] == '=':
		return rest[0], prefixLen(rest[:min(3, len(rest))], func(c byte) bool { return c == ':' || c == '=' || c == '>' })
	case strings.HasPrefix(rest, "："):
		return ':', len("：")
	case rest[0] == '>' && gap == "":
		return ':', 1
	case rest[0] == ',' && gap != "" && isQuote(gap[0]):
		// {"name": "X-Api-Key", "value": "…"} or set("X-Api-Key", "…")
		next := strings.TrimLeft(rest[1:], " \t\r\n\"'")
		if after, ok := strings.CutPrefix(next, "value"); ok && strings.HasPrefix(strings.TrimLeft(after, `"' `), ":") {
			return '=', len(rest) - len(after) + strings.IndexByte(after, ':') + 1
		}
		if strings.HasPrefix(rest, `, "`) || strings.HasPrefix(rest, ", '") || strings.HasPrefix(rest, ",'") {
			return ' ', 1
		}
	case rest[0] == '\n':
		// A pair in YAML: "name: API_KEY", and "value: …" below it.
		if after, ok := strings.CutPrefix(strings.TrimLeft(rest[1:], " "), "value:"); ok {
			return ':', len(rest) - len(after)
		}
		return ' ', 0
	case !strings.Contains(gap, " "):
	case strings.HasPrefix(rest, "is "), strings.HasPrefix(rest, "is:"):
		return ' ', 3
	case rest[0] == '|', rest[0] == '-':
		return ' ', 1
	case isAlnum(rest[0]), rest[0] == '(', rest[0] == '+':
		return ' ', 0
	}
	return 0, 0
}

// namedValue finds a secret assigned to a name that calls for one.
func (f *finder) namedValue(start, end int) {
	if start < f.nameEnd {
		return
	}
	a, ok := f.assignment(start, end)
	if !ok || a.value < f.valueEnd {
		return
	}
	f.nameEnd = a.after
	s := slotOf(a.name)
	if s == noSlot {
		return
	}
	value := f.valueOf(a, s)
	if len(value) > maxBefore && a.quote == 0 {
		f.valueEnd = a.value + len(value) - maxBefore
	}
	before := len(f.spans)
	f.slotInText(a, s, value).secretsIn(value, func(start, end int) { f.add(NamedValue, a.name, a.value+start, a.value+end) })
	if len(f.spans) == before && s >= tokenSlot {
		f.laterValue(a)
	}
}

// slotInText asks more of a value the less sure its link to the name is.
func (f *finder) slotInText(a assignment, s slot, value string) slot {
	switch {
	case s == bareKeySlot && a.operator != '=':
		// Idempotency keys are written like this too, and are mostly hexadecimal.
		if isQuote(f.text[a.after]) || isHex(strings.ReplaceAll(value, "-", "")) {
			return noSlot
		}
	case s == passwordSlot && a.operator == ' ' && strong(value):
	case a.operator == ' ':
		return weakSlot
	case s == passwordSlot && a.quote == 0 && f.looksLikeCode(a, value):
		return tokenSlot
	}
	return s
}

// laterValue finds a random value a few words after its name, as in
// "API key for the shop: …" and "key = process.env.KEY || '…'".
func (f *finder) laterValue(a assignment) {
	phrase := f.after(a.after, 48)
	phrase = phrase[:prefixLen(phrase, func(c byte) bool { return isAlnum(c) || isDecoration(c) || strings.IndexByte("(:=|?+._$-", c) >= 0 })]
	for i := 2; i < len(phrase); i++ {
		lead := strings.TrimRight(phrase[:i], " *'\"`")
		if !isAlnum(phrase[i]) || len(lead) == i || !endsInAny(lead, ":", "=", "||", "??", "+") || namesIdentifier(strings.ToLower(strings.TrimRight(lead, ":= "))) {
			continue
		}
		if at := a.after + i; weakSlot.holds(f.after(at, tokenLen(f.text[at:]))) {
			f.add(NamedValue, a.name, at, at+tokenLen(f.text[at:]))
			return
		}
	}
}

// valueOf returns the text of an assignment's value.
func (f *finder) valueOf(a assignment, s slot) string {
	rest := f.after(a.value, maxSecret-maxBefore)
	switch {
	case a.quote != 0:
		return rest[:prefixLen(rest, func(c byte) bool { return c != a.quote && c != '\n' })]
	case strings.HasPrefix(rest, "{{"):
		expression, _, _ := strings.Cut(f.after(a.value, maxBefore), "}}")
		return expression
	}
	n := prefixLen(rest, isBareByte)
	if s == passwordSlot && !endsInAny(f.before(a.after-len(a.name), 1), "?", "&") { // outside a query, "&" is part of it
		n = prefixLen(rest, func(c byte) bool { return isBareByte(c) || c == '&' })
	}
	if n < len(rest) && rest[n] == ' ' && isScheme(rest[:n]) {
		n += 1 + prefixLen(rest[n+1:], isBareByte)
	}
	if a.operator == ':' && strings.EqualFold(a.name, "cookie") {
		for n < maxBefore*8 && strings.HasPrefix(rest[n:], "; ") {
			n += 2 + prefixLen(rest[n+2:], isBareByte)
		}
	}
	return strings.TrimRight(rest[:n], ".*")
}

// isScheme reports whether s is a word that stands before the token in an
// Authorization header.
func isScheme(s string) bool {
	return len(s) <= 20 && endsInAny(strings.ToLower(s), "bearer", "basic", "token", "key", "bot", "auth", "ssws", "splunk", "client-id")
}

// looksLikeCode reports whether an unquoted value is rather a variable, a call
// or the start of a sentence than a password.
func (f *finder) looksLikeCode(a assignment, value string) bool {
	next := f.after(a.value+len(value), 1)
	if next == "(" || next == "[" || strings.Contains(value, ".") && noise(value) == 0 && !strings.ContainsAny(value, "!@#") {
		return true
	}
	// With no space after the equals sign it is a setting or a query.
	tight := f.text[a.value-1] == '='
	return wordsOnly(value) && !tight || !tight && noise(value) == 0 && containsAny(strings.ToLower(value), "password", "secret") && !strong(value)
}

// strong reports whether s mixes letters, digits and something more, as the
// words of a sentence do not.
func strong(s string) bool {
	return len(s) >= 8 && strings.ContainsAny(s, "0123456789") && s != strings.ToUpper(s) &&
		(strings.ContainsAny(s, "!@#$%^&*?") || opaque(s))
}
