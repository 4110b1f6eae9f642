// Package secrets finds credentials in files, and keeps them out of what the
// program prints and publishes.
//
// A secret is an opaque value in a slot whose name calls for one, or text in a
// vendor's token format anywhere. The formats are gitleaks' rules; the slots,
// and what only looks like a secret, are worked out here. Nothing in the
// scanned content or its name can switch a rule off.
package secrets

import (
	"bytes"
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

// Result is the outcome of scanning a file. It hands on the JSON that it had to
// parse anyway.
type Result struct {
	Matches []Match
	JSON    *jsontree.Value // nil unless the file is JSON
	// Where a file begins like JSON and is not, NotJSON says why, and Text
	// holds the file unless it is too large.
	NotJSON error
	Text    []byte
}

// Scan returns the secrets in a whole file, as it was saved. JSON is read
// value by value; anything else, broken JSON included, as text. The file's
// name only goes into some fingerprints.
func Scan(name string, saved []byte) []Match { return scan(name, saved).Matches }

func scan(name string, saved []byte) Result {
	var r Result
	if mayBeJSON(saved) {
		r.Text = text.Decode(saved)
		if r.JSON, r.NotJSON = jsontree.Parse(r.Text); r.NotJSON == nil {
			return Result{Matches: ScanJSON(r.JSON), JSON: r.JSON}
		}
	}
	s := NewScanner(name)
	s.streaming = true
	_, _ = s.Write(saved)
	r.Matches = s.Result().Matches
	return r
}

// ScanName returns the secrets in a file's name.
func ScanName(name string) []Match {
	var c collector
	for _, s := range find(name) {
		c.add(Match{Rule: s.rule, Slot: s.slot}, s.value, "name\x00"+s.slot)
	}
	return c.matches
}

func mayBeJSON(start []byte) bool {
	trimmed := bytes.TrimLeft(text.Decode(start[:min(len(start), 256)]), " \t\r\n")
	return len(trimmed) == 0 || trimmed[0] == '{' || trimmed[0] == '['
}

// collector gathers the matches of one file.
type collector struct {
	matches   []Match
	unlimited bool // by MaxMatches
	seen      map[[3]string]bool
}

// add records m, unless the same secret is already known at that pointer, or
// anywhere in a text file. The place is what identifies a guessable value.
func (c *collector) add(m Match, value, place string) {
	m.Fingerprint = fingerprint(m.Rule, value, place)
	if c.full() || c.seen[[3]string{m.Pointer, m.Fingerprint, value}] {
		return
	}
	if len(c.matches) == MaxMatches && !c.unlimited {
		c.matches = append(c.matches, Match{Rule: TooMany, Line: m.Line})
		return
	}
	if c.seen == nil {
		c.seen = map[[3]string]bool{}
	}
	value = strings.Clone(value)
	m.value, c.seen[[3]string{m.Pointer, m.Fingerprint, value}] = &value, true
	if m.Slot = strings.Clone(m.Slot); len(m.Slot) > 60 || noise(m.Slot) > 6 || strings.Contains(m.Slot, value) {
		m.Slot = "" // the name may be a secret too
	}
	c.matches = append(c.matches, m)
}

func (c *collector) full() bool { return len(c.matches) > MaxMatches && !c.unlimited }

// fingerprint hashes a value that is too random to guess. The hash of any
// other would let a reader test guesses, so its place is hashed instead.
func fingerprint(rule, value, place string) string {
	input := "value\x00" + value
	if _, isLogin := decodeBasic(value); isLogin || guessable(value) { // base64 only makes a password look random
		input = "place\x00" + rule + "\x00" + place
	}
	sum := sha256.Sum256([]byte(input))
	return hex.EncodeToString(sum[:])[:FingerprintLength]
}
