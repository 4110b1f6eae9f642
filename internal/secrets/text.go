package secrets

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
)

// How far a rule may look from its keyword. They bound the work for each
// keyword, and the overlap between the windows of a stream.
const (
	maxSecret = 16 << 10
	maxBefore = 256
)

// A span is a secret in a text.
type span struct {
	start, end int
	rule, slot string
	value      string // after decoding escapes
}

// find returns the secrets in text, in order and without overlaps.
func find(text string) []span {
	var spans []span
	eachReading(text, &spans, func(reading string) {
		f := finder{text: reading, spans: spans}
		keywords().each(&f)
		spans = f.spans
	})
	return merge(spans)
}

// merge joins spans that overlap. The longest gives the value, and a vendor's
// rule, which says more than a slot does, the name.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, s := range spans {
		if len(merged) == 0 || s.start >= merged[len(merged)-1].end {
			merged = append(merged, s)
			continue
		}
		last := &merged[len(merged)-1]
		if s.end-s.start > last.end-last.start {
			last.value = s.value
		}
		if vagueness(s.rule) < vagueness(last.rule) {
			last.rule = s.rule
		}
		last.end, last.slot = max(last.end, s.end), cmp.Or(last.slot, s.slot)
	}
	return merged
}

func vagueness(rule string) int {
	return slices.Index([]string{modelKey, BearerToken, NamedValue}, rule)
}

// A finder is one pass over one text. Its detectors are called with the bounds
// of a keyword, from left to right.
type finder struct {
	text  string
	spans []span
	// What has been read already, so that no run of keywords costs more than
	// its length.
	nameEnd, valueEnd, keyEnd int
	searched                  map[*rule]int
}

func (f *finder) add(rule, slot string, start, end int) {
	f.spans = append(f.spans, span{start, end, rule, slot, f.text[start:end]})
}

// after returns at most n bytes from an offset on.
func (f *finder) after(at, n int) string { return f.text[at:min(len(f.text), at+n)] }

// before returns at most n bytes up to an offset.
func (f *finder) before(at, n int) string { return f.text[max(0, at-n):at] }

// bearer finds "Bearer TOKEN", under any name or none.
func (f *finder) bearer(_, at int) {
	at += prefixLen(f.after(at, 8), func(c byte) bool { return c == ' ' })
	if end := at + tokenLen(f.text[at:]); tokenSlot.holds(f.text[at:end]) {
		f.add(BearerToken, "", at, end)
	}
}

// basic finds "Basic BASE64".
func (f *finder) basic(_, at int) {
	encoded := f.after(at, tokenLen(f.text[at:]))
	if secret, _ := decodeBasic(encoded); secret {
		f.add(BasicAuth, "", at, at+len(encoded))
	}
}

// decodeBasic reports whether s is "user:password" in base64, and whether
// either is a secret: some APIs take their key as the user.
func decodeBasic(s string) (secret, isLogin bool) {
	if len(s) < 8 {
		return false, false
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "="))
	user, pass, found := strings.Cut(string(decoded), ":")
	if err != nil || !found || strings.ContainsFunc(user+pass, func(r rune) bool { return r < ' ' || r == '\uFFFD' }) {
		return false, false
	}
	return loginPassword(pass) || opaque(user) && !placeholder(user), true
}

// loginPassword is [password] where the syntax leaves no doubt that s is one.
func loginPassword(s string) bool {
	return password(s) || len(s) >= 4 && !placeholder(s) && !strings.Contains(s, " ") &&
		!containsAny(strings.ToLower(s), "pass", "pwd", "secret", "key", "token", "bearer", "test")
}

// userInfo finds "://user:password@" and "://token@".
func (f *finder) userInfo(_, at int) {
	authority := f.after(at, 512)
	authority = authority[:prefixLen(authority, func(c byte) bool { return c > ' ' && strings.IndexByte("/?\"'`<>,\\", c) < 0 })]
	end := strings.LastIndexByte(authority, '@')
	if end < 0 {
		return
	}
	user, pass, _ := strings.Cut(authority[:end], ":")
	if weakSlot.holds(user) {
		f.add(URLPassword, "", at, at+len(user))
	}
	if loginPassword(pass) {
		f.add(URLPassword, "", at+len(user)+1, at+end)
	}
}

// curlUser finds "curl -u user:password".
func (f *finder) curlUser(start, at int) {
	at += prefixLen(f.after(at, 2), isQuote)
	login := f.after(at, 256)
	user, pass, _ := strings.Cut(login[:prefixLen(login, isBareByte)], ":")
	if !strings.Contains(f.before(start, maxBefore), "curl") {
		return
	}
	if tokenSlot.holds(user) {
		f.add(BasicAuth, "", at, at+len(user))
	}
	if loginPassword(pass) {
		f.add(BasicAuth, "", at+len(user)+1, at+len(user)+1+len(pass))
	}
}

// privateKey finds a PEM or PGP private key, whole or cut short.
func (f *finder) privateKey(start, at int) {
	label, _, _ := strings.Cut(f.after(at, 64), "-----")
	if start < f.keyEnd || !strings.Contains(label, "PRIVATE KEY") {
		return
	}
	at = min(len(f.text), at+len(label)+len("-----"))
	body, tail, _ := strings.Cut(f.after(at, maxSecret-128), "-----")
	end := at + len(body)
	if footer := "END" + label + "-----"; strings.HasPrefix(tail, footer) {
		end += len("-----") + len(footer)
	} else {
		body = body[:prefixLen(body, func(c byte) bool { return isBase64Byte(c) || strings.IndexByte("=\r\n\\", c) >= 0 })]
		end = at + len(body)
	}
	if noise(body) >= 40 {
		f.keyEnd = end
		f.add(PrivateKey, "", start, end)
	}
}

func isBase64Byte(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }
func isQuote(c byte) bool      { return c == '"' || c == '\'' || c == '`' }

// isBareByte reports whether c can be part of a value that has no quotes.
func isBareByte(c byte) bool {
	return c > ' ' && c < 0x7f && !isQuote(c) && strings.IndexByte(`,;&<>()[]{}|\`, c) < 0
}
