// Package secrets finds credentials in files, and keeps them out of what the
// program prints and publishes.
//
// A secret is an opaque value in a slot whose name calls for one, or text in a
// vendor's token format anywhere. The formats are gitleaks' rules; the slots,
// and what only looks like a secret, are worked out here. Nothing in the
// scanned content or its name can switch a rule off.
package secrets

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/text"
)

// MaxMatches is the most matches kept for one file. One more, of the rule
// [TooMany], stands for the rest.
const MaxMatches = 1000

// The rules that are not a vendor's token format.
const (
	NamedValue       = "named-value"
	BearerToken      = "bearer-token"
	BasicAuth        = "basic-auth"
	URLPassword      = "url-password"
	PrivateKey       = "private-key"
	CredentialExport = "n8n-credential-export"
	TooMany          = "too-many"
)

// FingerprintLength is the number of hexadecimal digits in a fingerprint.
const FingerprintLength = 16

// Match is one secret at one place. It is safe to print, except that a Pointer
// is made of the file's own keys and should go through a [Redactor].
type Match struct {
	Rule    string
	Slot    string // the name that the value stands under, if any
	Node    string // the workflow node it is in, if any; redact it like Pointer
	Line    int
	Pointer string // in a JSON file
	// Fingerprint identifies the match for a waiver. It is empty for TooMany.
	Fingerprint string

	value *string // behind a pointer, so that no verb of package fmt prints it
}

// What names the kind of secret for a message, as a noun phrase.
func (m Match) What() string {
	switch m.Rule {
	case NamedValue:
		if m.Slot == "" {
			return "a secret value"
		}
		return `a secret under "` + m.Slot + `"`
	case BearerToken:
		return "a bearer token"
	case BasicAuth:
		return "a user name and password"
	case URLPassword:
		return "a password in a URL"
	case PrivateKey:
		return "a private key"
	case CredentialExport:
		return "stored n8n credentials"
	case TooMany:
		return "more secrets than can be listed"
	}
	return "a secret (" + m.Rule + ")"
}

// Scan returns the secrets in a whole file, as it was saved. JSON is read
// value by value; anything else, broken JSON included, as text. The file's
// name only goes into some fingerprints.
func Scan(name string, saved []byte) []Match {
	if mayBeJSON(saved) {
		if tree, err := jsontree.Parse(text.Decode(saved)); err == nil {
			return ScanJSON(tree)
		}
	}
	s := Scanner{name: name, streaming: true}
	_, _ = s.Write(saved)
	return s.Matches()
}

func mayBeJSON(start []byte) bool {
	trimmed := strings.TrimLeft(string(text.Decode(start[:min(len(start), 256)])), " \t\r\n")
	return trimmed == "" || trimmed[0] == '{' || trimmed[0] == '['
}

// collector gathers the matches of one file.
type collector struct {
	matches []Match
	seen    map[[2]string]bool
}

// add records m unless its value is already known at that pointer, or in a
// text file at all. The place is what a guessable value is identified by.
func (c *collector) add(m Match, value, place string) {
	if c.full() || c.seen[[2]string{m.Pointer, value}] && !guessable(value) {
		return
	}
	value = strings.Clone(value)
	m.value, m.Fingerprint = &value, fingerprint(m.Rule, value, place)
	if c.seen[[2]string{m.Pointer, m.Fingerprint + value}] {
		return
	}
	if len(c.matches) == MaxMatches {
		c.matches = append(c.matches, Match{Rule: TooMany, Line: m.Line})
		return
	}
	if c.seen == nil {
		c.seen = map[[2]string]bool{}
	}
	c.seen[[2]string{m.Pointer, value}] = true
	c.seen[[2]string{m.Pointer, m.Fingerprint + value}] = true
	if m.Slot = strings.Clone(m.Slot); len(m.Slot) > 60 || noise(m.Slot) > 6 || strings.Contains(m.Slot, value) {
		m.Slot = "" // the name may be a secret too
	}
	c.matches = append(c.matches, m)
}

func (c *collector) full() bool { return len(c.matches) > MaxMatches }

// fingerprint hashes a value that is too random to guess. The hash of any
// other would let a reader test guesses, so its place is hashed instead.
func fingerprint(rule, value, place string) string {
	input := "value\x00" + value
	if guessable(value) || rule == BasicAuth { // base64 only makes a password look random
		input = "place\x00" + rule + "\x00" + place
	}
	sum := sha256.Sum256([]byte(input))
	return hex.EncodeToString(sum[:])[:FingerprintLength]
}
