package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/crypto/ssh"

	"evidence/internal/hint"
	"evidence/internal/text"
)

// Signers are the keys that a reader trusts. They never come from a bundle.
type Signers struct{ entries []signer }

type signer struct {
	principals    string // patterns, or a plain key's comment
	key           ssh.PublicKey
	authority     bool
	namespaces    string
	after, before time.Time // zero if not set
}

var errNotListed = errors.New("is not among the allowed signers")

// ParseSigners reads a file in which each line is either in OpenSSH's allowed
// signers format (see ssh-keygen(1)) or a public key as in a .pub file.
func ParseSigners(file []byte) (*Signers, error) {
	const advice = "each line is a public key as in a .pub file, or an identity and then the key"
	if bytes.Contains(file, []byte("PRIVATE KEY-----")) {
		return nil, hint.With(errors.New("this is a private key"), "give the .pub file beside it")
	}
	var s Signers
	for i, line := range strings.Split(string(text.Decode(file)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		entry, err := parseSigner(line)
		if err != nil {
			return nil, hint.With(fmt.Errorf("line %d: %w", i+1, err), advice)
		}
		s.entries = append(s.entries, entry)
	}
	if len(s.entries) == 0 {
		return nil, hint.With(errors.New("no key is listed"), advice)
	}
	return &s, nil
}

func parseSigner(line string) (signer, error) {
	if key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line)); err == nil && len(options) == 0 {
		return signer{principals: comment, key: key, namespaces: "*"}, nil
	}
	principals, rest := cutField(line)
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(rest))
	if err != nil {
		return signer{}, errors.New("no public key can be read")
	}
	s := signer{principals: principals, key: key, namespaces: "*"}
	seen := make(map[string]bool)
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		name, value = strings.ToLower(name), strings.Trim(value, `"`)
		switch name {
		case "cert-authority":
			s.authority = true
		case "namespaces":
			s.namespaces = value
		case "valid-after":
			s.after, err = parseTime(value)
		case "valid-before":
			s.before, err = parseTime(value)
		default:
			// It may have been meant to restrict the key.
			err = fmt.Errorf("unknown option %q", name)
		}
		if seen[name] {
			err = fmt.Errorf("option %q is repeated", name)
		}
		if seen[name] = true; err != nil {
			return signer{}, err
		}
	}
	return s, nil
}

// cutField splits off the first field of a line, which may be in quotes.
func cutField(line string) (field, rest string) {
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		field, rest, _ = strings.Cut(quoted, `"`)
		return field, rest
	}
	end := max(0, strings.IndexFunc(line, unicode.IsSpace))
	return line[:end], line[end:]
}

func parseTime(value string) (time.Time, error) {
	const layout = "20060102150405"
	zone := time.Local
	digits, utc := strings.CutSuffix(strings.ToUpper(value), "Z")
	if utc {
		zone = time.UTC
	}
	if n := len(digits); n == 8 || n == 12 || n == 14 {
		if t, err := time.ParseInLocation(layout[:n], digits, zone); err == nil && t.Unix() > 0 {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time of the form YYYYMMDD[HHMM[SS]][Z]", value)
}

// Identify returns the name under which key is allowed to sign bundles at the
// given time; a plain key without a comment has none. An error completes a
// sentence about the key.
func (s *Signers) Identify(key ssh.PublicKey, now time.Time) (string, error) {
	refusal := errNotListed
	for _, entry := range s.entries {
		name, err := entry.identify(key, now)
		if err == nil {
			return name, nil
		}
		if !errors.Is(err, errNotListed) {
			refusal = err
		}
	}
	return "", refusal
}

func (s signer) identify(key ssh.PublicKey, now time.Time) (string, error) {
	certificate, certified := key.(*ssh.Certificate)
	if s.authority && certified {
		key = certificate.SignatureKey
	}
	switch {
	case s.authority && !certified, !bytes.Equal(key.Marshal(), s.key.Marshal()):
		return "", errNotListed
	case !matchesList(s.namespaces, Namespace):
		return "", fmt.Errorf("is not allowed to sign in the namespace %q", Namespace)
	case now.Before(s.after):
		return "", fmt.Errorf("is not allowed until %s", s.after.Format(time.RFC3339))
	case !s.before.IsZero() && now.After(s.before):
		return "", fmt.Errorf("was allowed only until %s", s.before.Format(time.RFC3339))
	case s.authority:
		return s.certifies(certificate, now)
	}
	return s.principals, nil
}

// certifies returns the first of a certificate's principals that the authority
// s is trusted for.
func (s signer) certifies(certificate *ssh.Certificate, now time.Time) (string, error) {
	i := slices.IndexFunc(certificate.ValidPrincipals, func(name string) bool { return matchesList(s.principals, name) })
	if i < 0 || certificate.CertType != ssh.UserCert {
		return "", fmt.Errorf("has no user certificate for %s", s.principals)
	}
	if usesSHA1(certificate.Signature) {
		return "", errors.New("has a certificate that relies on SHA-1")
	}
	name := certificate.ValidPrincipals[i]
	checker := ssh.CertChecker{Clock: func() time.Time { return now }}
	if err := checker.CheckCert(name, certificate); err != nil {
		return "", fmt.Errorf("has a certificate that is not valid (%w)", err)
	}
	return name, nil
}

// matchesList implements PATTERNS of ssh_config(5): some pattern matches, and
// no negated one.
func matchesList(patterns, name string) bool {
	// Only * and ? are special, and they match a slash too.
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "/", "\x00")
	matched := false
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if ok, _ := path.Match(literal.Replace(pattern), strings.ReplaceAll(name, "/", "\x00")); ok {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}
