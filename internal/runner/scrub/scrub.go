// Package scrub makes what n8n and the fixtures recorded fit to publish, and the
// same from run to run. It takes out stack traces and secrets, and masks this
// machine's paths, names and addresses and the ids that a run makes up.
//
// Whatever the experiment's own files spell out is published anyway, and stays,
// so that an expectation can name it.
package scrub

import (
	"cmp"
	"encoding/json/jsontext"
	"net/netip"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/secrets"
)

// Scrubber cleans the values of one run. It is safe for concurrent use.
type Scrubber struct {
	authored string
	frames   *regexp.Regexp
	masks    []mask
}

type mask struct {
	pattern *regexp.Regexp
	with    string
	applies func(match string) bool // nil means always
}

// Machine is what must not be published about where a run took place.
type Machine struct {
	Folders []string // paths below these are masked
	Names   []string // of users and hosts
}

// ThisMachine returns the home and temporary folders, the user and the host.
// What the system will not tell cannot turn up in a run either.
func ThisMachine() Machine {
	home, _ := os.UserHomeDir()
	host, _ := os.Hostname()
	m := Machine{Folders: []string{home, os.TempDir()}, Names: []string{host}}
	if current, err := user.Current(); err == nil {
		m.Names = append(m.Names, current.Username[strings.LastIndexByte(current.Username, '\\')+1:])
	}
	return m
}

// New returns a scrubber for an experiment whose files hold the text authored.
func New(authored string, machine Machine) *Scrubber {
	const rest = `[^\s"'()<>]*`
	s := &Scrubber{authored: authored, frames: regexp.MustCompile(`\n\s+at (?:.+:\d+:\d+\)?|.+ \((?:<anonymous>|index \d+)\))`)}
	add := func(pattern, with string, applies func(string) bool) {
		s.masks = append(s.masks, mask{regexp.MustCompile(pattern), with, applies})
	}
	add(rest+`[/\\]node_modules[/\\]`+rest, "[path]", nil)
	for _, folder := range longestFirst(machine.Folders) {
		add(`(?:\B|\b[A-Za-z]:)`+regexp.QuoteMeta(strings.TrimRight(folder[len(volume(folder)):], `/\`))+`(?:[/\\]`+rest+`|\b)`, "[path]", nil)
	}
	for _, name := range longestFirst(machine.Names) {
		add(`(?i)\b`+regexp.QuoteMeta(name)+`\b(?::\d+)?`, "[name]", nil)
	}
	add(`\b\d{1,3}(?:\.\d{1,3}){3}\b(?::\d+)?|\[[0-9a-f:]+\](?::\d+)?|\blocalhost:\d+`, "[address]", isPrivate)
	add(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`, "[id]", nil)
	return s
}

// volume returns the drive with which a Windows path begins, or "".
func volume(path string) string {
	if len(path) > 1 && path[1] == ':' {
		return path[:2]
	}
	return ""
}

// longestFirst leaves out what is too short to give anything away.
func longestFirst(all []string) []string {
	all = slices.DeleteFunc(slices.Clone(all), func(s string) bool { return len(s) < 3 })
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return all
}

func isPrivate(address string) bool {
	ip, err := netip.ParseAddr(strings.Trim(address, "[]"))
	if withPort, portErr := netip.ParseAddrPort(address); portErr == nil {
		ip, err = withPort.Addr(), nil
	}
	return err == nil && (ip.IsPrivate() || !ip.IsGlobalUnicast()) || strings.HasPrefix(address, "localhost")
}

// Text returns s cleaned.
func (s *Scrubber) Text(text string) string {
	text = s.frames.ReplaceAllString(text, "")
	for _, m := range s.masks {
		text = m.pattern.ReplaceAllStringFunc(text, func(match string) string {
			if m.applies != nil && !m.applies(match) || strings.Contains(s.authored, match) {
				return match
			}
			return m.with
		})
	}
	return secrets.Redact(text)
}

// JSON returns a value cleaned, after restore has been applied to its strings.
// One that is too large or deep to be read is replaced by a note.
func (s *Scrubber) JSON(value jsontext.Value, restore *strings.Replacer) jsontext.Value {
	tree, err := jsontree.Parse(value)
	if err != nil {
		return jsontext.Value(`{"evidence":"not kept: too large or too deeply nested"}`)
	}
	tree.Strings(func(v *jsontree.Value) { v.SetText(s.Text(restore.Replace(v.Text()))) })
	secrets.RedactJSON(tree)
	cleaned, _ := tree.MarshalJSON() // a tree always has a JSON form
	_ = (*jsontext.Value)(&cleaned).Format(jsontext.AllowInvalidUTF8(true))
	return cleaned
}
