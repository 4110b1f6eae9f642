package secrets

import "strings"

// A slot is what a name says about the value under it.
type slot int

const (
	noSlot       slot = iota
	bareKeySlot       // "key": an API key in a query, but anything at all in data
	weakSlot          // a secret only if the value is plainly random
	tokenSlot         // a secret if the value is opaque
	passwordSlot      // a secret unless the value is a placeholder
)

// slotKeywords holds a part of every name that is a slot.
var slotKeywords = [...]string{"key", "token", "secret", "pass", "pwd", "auth", "cookie", "credential", "bearer", "jwt", "sig"}

// slotOf reads a name however it is spelt: apiKey, X-API-Key, API key, API_KEY_2.
func slotOf(name string) slot {
	var buffer [64]byte
	letters := buffer[:0]
	for i := max(0, len(name)-len(buffer)); i < len(name); i++ {
		if isLetter(name[i]) {
			letters = append(letters, name[i]|0x20)
		}
	}
	name = string(letters)
	for _, tail := range [...]string{"value", "header", "string", "prod", "production", "staging", "live", "test", "dev"} {
		name = strings.TrimSuffix(name, tail)
	}
	if qualifier, ok := strings.CutSuffix(name, "key"); ok {
		return keySlot(qualifier)
	}
	if qualifier, ok := strings.CutSuffix(name, "token"); ok {
		if endsInAny(qualifier, "page", "next", "continuation", "pagination", "cursor", "sync", "skip", "delta", "postman",
			"idempotency", "request", "resume", "max", "tracking") {
			return noSlot
		}
		return tokenSlot
	}
	switch {
	case endsInAny(name, "password", "passwort", "passwd", "passphrase", "secret", "pwd"), name == "pass",
		endsInAny(name, "dbpass", "smtppass", "mailpass", "ftppass", "userpass", "authpass", "adminpass"):
		return passwordSlot
	case endsInAny(name, "authorization", "authorisation", "bearer", "jwt"):
		return tokenSlot
	case endsInAny(name, "auth", "cookie", "cookies", "credential", "credentials"), name == "sig":
		return weakSlot
	case containsAny(name, "apikey", "secret", "token", "password") && !containsAny(name, "tokeniz", "tokenis", "secretar") && !namesIdentifier(name):
		return weakSlot // TOKEN_SLACK, apiKeyForTheShop
	}
	return noSlot
}

// namesIdentifier reports whether a lower-case name is for something about a
// secret, or that merely looks like one.
func namesIdentifier(name string) bool {
	return endsInAny(name, "id", "ids", "url", "uri", "endpoint", "path", "file", "name", "type", "hash", "digest", "sha", "sha256",
		"fingerprint", "arn", "ref", "address", "account", "mint", "contract", "count", "limit", "usage", "expiry", "expiresat", "tokens", "used")
}

func keySlot(qualifier string) slot {
	switch {
	case qualifier == "":
		return bareKeySlot
	case endsInAny(qualifier, "api", "access", "secret", "private", "auth", "license", "licence", "subscription",
		"encryption", "signing", "master", "admin", "app", "application", "consumer", "service", "functions", "hmac"):
		return tokenSlot
	case strings.Contains(qualifier, "idempoten"), endsInAny(qualifier, "mon", "don", "tur", "hoc", "whis", "hot"):
		return noSlot // in any language; and words that only end in "key"
	case endsInAny(qualifier, "payment", "customer", "invoice", "correlation", "business", "job", "task", "idem", "dedup", "dedupe", "deduplication", "session", "cache",
		"primary", "foreign", "sort", "partition", "row", "record", "unique", "public", "publishable", "site", "object",
		"file", "resource", "issue", "project", "item", "order", "event", "message", "request", "thread", "field", "property",
		"output", "input", "data", "memory", "lock", "group", "lookup", "hash", "websocket", "with", "no", "same", "new"):
		return noSlot
	}
	return weakSlot
}

// secretsIn calls found with the bounds of each secret in a slot's whole value,
// which may be "Bearer …", a list of cookies or an n8n expression.
func (s slot) secretsIn(value string, found func(start, end int)) {
	if s == noSlot || len(value) > maxSecret {
		return
	}
	start := 0
	if strings.HasPrefix(value, "=") {
		start = 1
	}
	if whole := value[start:]; s == passwordSlot && !strings.Contains(whole, "{{") && password(whole) ||
		s >= tokenSlot && strings.ContainsAny(whole, "!@#$^&*") && !strings.ContainsAny(whole, " {(") && s.holds(whole) {
		found(start, len(value))
		return
	}
	inExpression := false
	for start < len(value) {
		if rest := value[start:]; strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}") {
			inExpression = rest[0] == '{'
		}
		end := start + tokenLen(value[start:])
		if end > start && isLiteral(value[:start], inExpression) && s.holds(value[start:end]) {
			found(start, end)
		}
		start = max(end, start+1)
	}
}

// isLiteral reports whether what follows before is data, not a variable's or a
// node's name.
func isLiteral(before string, inExpression bool) bool {
	if !inExpression {
		return !endsInAny(before, "$", "${")
	}
	return endsInAny(before, `'`, `"`, "`", "Bearer ") && !endsInAny(before[:len(before)-1], "$(", "[", "$fromAI(")
}

// holds reports whether a single token in the slot is a secret.
func (s slot) holds(token string) bool {
	if len(token) < 10 || placeholder(token) || strings.Contains(token, "://") || isTime(token) {
		return false
	}
	if secret, isLogin := decodeBasic(token); isLogin {
		return secret // not the base64 of "username:password"
	}
	return s >= tokenSlot && opaque(token) || s > noSlot && random(token) && !isFilePath(token)
}

// isFilePath recognises the key of a stored object, such as uploads/1f3c….pdf.
func isFilePath(s string) bool {
	extension := suffixLen(s, isLower)
	return extension >= 2 && extension <= 4 && strings.HasSuffix(s[:len(s)-extension], ".") && strings.Contains(s, "/")
}

func isTime(s string) bool {
	return len(s) >= 10 && len(s) <= 35 && prefixLen(s, isDigit) == 4 && s[4] == '-' && s[7] == '-'
}

// isTokenByte reports whether c can be part of a token in any common encoding.
func isTokenByte(c byte) bool {
	return isAlnum(c) || c == '-' || c == '_' || c == '.' || c == '+' || c == '/' || c == '~' || c == ':' || c == '%'
}

// tokenLen returns the length of the token that s begins with, taking in
// base64 padding but not the full stop of a sentence.
func tokenLen(s string) int {
	n := prefixLen(s[:min(len(s), maxSecret)], isTokenByte)
	if padded := n + prefixLen(s[n:min(len(s), n+2)], func(c byte) bool { return c == '=' }); n > 0 && padded > n &&
		(padded == len(s) || !isAlnum(s[padded])) {
		return padded
	}
	return len(strings.TrimRight(s[:n], ".:"))
}

// IsSecretName reports whether a header, query parameter or form field of that
// name may hold a secret, whatever its value looks like.
func IsSecretName(name string) bool { return slotOf(name) != noSlot }
