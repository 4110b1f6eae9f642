package secrets

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// A rule is a token format, in the form of gitleaks' configuration.
type rule struct {
	ID          string   `toml:"id"`
	Regex       string   `toml:"regex"`
	Keywords    []string `toml:"keywords"`
	SecretGroup int      `toml:"secretGroup"`
	Entropy     float64  `toml:"entropy"`
	Path        string   `toml:"path"`
	Allowlists  []struct {
		Regexes []string `toml:"regexes"`
	} `toml:"allowlists"`

	shape    func() shape
	anchored func() *regexp.Regexp
	anywhere func() *regexp.Regexp
	allowed  func() []*regexp.Regexp
}

// Two idioms of gitleaks' patterns.
const (
	// vendorOperator marks a rule for "vendor_name = value".
	vendorOperator = `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)`
	// vendorEnd would miss a token before a comma, "&" or a bracket.
	vendorEnd = `(?:[\x60'"\s;]|\\[nr]|$)`
)

// modelKey is the rule for the "sk-" that many model providers have copied.
const modelKey = "model-api-key"

// ownRules are the formats met in n8n workflows that gitleaks lacks, or finds
// only near the vendor's name.
func ownRules() []*rule {
	own := func(id, regex string, keywords ...string) *rule {
		return &rule{ID: id, Regex: regex, Keywords: keywords, Entropy: 2.5}
	}
	return []*rule{
		own(CredentialExport, `U2FsdGVkX1[A-Za-z0-9+/]{32,}={0,2}`, "u2fsdgvkx1"),
		own(CredentialExport, `CREATE TABLE (?:IF NOT EXISTS )?(?:public\.)?"?credentials_entity`, "create table"),
		own("n8n-api-key", `n8n_api_[0-9a-f]{40,}`, "n8n_api_"),
		own("slack-webhook-url", `hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]+/){2,3}([A-Za-z0-9]{20,})`, "hooks.slack.com"),
		own("discord-webhook-url", `/webhooks/\d{16,20}/([\w-]{40,})`, "/webhooks/"),
		own("microsoft-teams-webhook", `/IncomingWebhook/([0-9a-f]{32}/[0-9a-f-]{36}(?:/[\w-]{20,})?)`, "/incomingwebhook/"),
		own("chat-webhook-url", `/hooks/([a-z0-9]{26}\b|[A-Za-z0-9]{17,24}/[A-Za-z0-9]{40,})`, "/hooks/"), // Mattermost, Rocket.Chat
		own("lark-webhook-url", `/bot/v2/hook/([0-9a-f-]{36})`, "/bot/v2/hook/"),
		own("telegram-bot-token", `\d{8,12}:AA[\w-]{33}`, ":aa"),
		own("airtable-personal-access-token", `\bpat[A-Za-z0-9]{14}\.[a-f0-9]{64}`, "pat"),
		own("openweather-api-key", `appid["']? ?[=:] ?["']?([0-9a-f]{32})\b`, "appid"),
		own(modelKey, `\b(?:sk-(?:[a-z0-9]{2,7}-){0,2}[A-Za-z0-9_][\w-]{31,}|gsk_[A-Za-z0-9]{48,})`, "sk-", "gsk_"),
	}
}

// leftOut reports whether a rule of gitleaks is not used.
func (r *rule) leftOut() bool {
	switch r.ID {
	case "generic-api-key", "curl-auth-header", "curl-auth-user", "private-key", "slack-webhook-url",
		"microsoft-teams-webhook", "airtable-personnal-access-token":
		return true // done here, knowing more
	}
	// Rules for other kinds of file, and for values that are public by design.
	return r.Path != "" || endsInAny(r.ID, "-client-id", "-access-id", "-api-id", "-pub-key", "-pub-api-key", "-public-key")
}

// rules returns every token format, with nothing compiled yet.
var rules = sync.OnceValue(func() []*rule {
	var config struct {
		Rules []*rule `toml:"rules"`
	}
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		panic(err) // a constant, which the tests read
	}
	all := append(slices.DeleteFunc(config.Rules, (*rule).leftOut), ownRules()...)
	for _, r := range all {
		pattern := func() string { return strings.ReplaceAll(r.Regex, vendorEnd, `(?:[^\w-]|$)`) }
		r.shape = sync.OnceValue(func() shape { return shapeOf(pattern()) })
		r.anchored = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern() + `)`) })
		r.anywhere = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern()) })
		r.allowed = sync.OnceValue(r.compileAllowlists)
	}
	return all
})

func (r *rule) compileAllowlists() []*regexp.Regexp {
	var allowed []*regexp.Regexp
	for _, list := range r.Allowlists {
		for _, pattern := range list.Regexes {
			allowed = append(allowed, regexp.MustCompile(pattern))
		}
	}
	return allowed
}

// detector returns the cheapest way to try the rule at one of its keywords.
func (r *rule) detector(keyword string) detector {
	// A few such rules have an alternative that is a whole token, with a keyword of its own.
	if strings.Contains(r.Regex, vendorOperator) && !strings.Contains(strings.ToLower(r.Regex), `\b(`+keyword) {
		return r.detectAssigned
	}
	leads := sync.OnceValue(func() bool { return r.shape().beginsWith(keyword) })
	wholeWord := strings.HasPrefix(strings.TrimPrefix(r.Regex, "(?i)"), `\b`)
	return func(f *finder, start, end int) {
		switch {
		case !leads():
			r.detectAround(f, start, end)
		case wholeWord && start > 0 && isAlnum(f.text[start-1]):
		case start < f.searched[r] || !r.shape().fits(f.text[start:]) || insideBase64(f.before(start, 48)):
		default:
			token := f.after(start, maxSecret/2)
			r.try(f, r.anchored(), start, token[:prefixLen(token, func(c byte) bool { return c >= ' ' && c != ',' })])
		}
	}
}

// insideBase64 reports whether before ends in the middle of an encoded file,
// where every short prefix turns up by chance.
func insideBase64(before string) bool {
	return len(before) == 48 && prefixLen(before, isBase64Byte) == len(before) && noise(before) > 36
}

// detectAround tries a rule whose keyword is somewhere inside the token.
func (r *rule) detectAround(f *finder, start, end int) {
	if end < f.searched[r]-maxBefore/2 {
		return
	}
	inToken := func(c byte) bool { return isTokenByte(c) || c == '@' || c == '|' || c == '=' }
	start -= suffixLen(f.before(start, maxBefore/2), inToken)
	end += prefixLen(f.after(end, maxBefore*2), inToken)
	if end-start >= len(r.shape()) && opaque(f.text[start:end]) {
		r.try(f, r.anywhere(), start, f.text[start:end])
	}
	if end-start > maxBefore {
		f.markSearched(r, end)
	}
}

// detectAssigned tries a rule for a vendor's name with a value assigned to it.
func (r *rule) detectAssigned(f *finder, start, end int) {
	if start < f.searched[r] {
		return
	}
	a, ok := f.assignment(start, end)
	if !ok || a.operator == ' ' || namesIdentifier(strings.ToLower(a.name)) {
		return
	}
	if value := f.after(a.value, tokenLen(f.after(a.value, maxBefore))); tokenSlot.holds(value) {
		r.try(f, r.anywhere(), start, f.text[start:a.value+len(value)])
		f.markSearched(r, a.value+len(value))
	}
}

// try reports the secrets that pattern finds in text, which begins at offset.
func (r *rule) try(f *finder, pattern *regexp.Regexp, offset int, text string) {
	for _, groups := range pattern.FindAllStringSubmatchIndex(text, -1) {
		start, end := r.secretOf(pattern, groups)
		f.markSearched(r, offset+end)
		secret := text[start:end]
		if entropy(secret) > r.Entropy && !placeholder(secret) && (opaque(secret) || r.ID != modelKey) &&
			!slices.ContainsFunc(r.allowed(), func(allow *regexp.Regexp) bool { return allow.MatchString(secret) }) {
			f.add(r.ID, "", offset+start, offset+end)
		}
	}
}

// secretOf picks the stated group, else the first that holds the better part
// of a token, else the whole match.
func (r *rule) secretOf(pattern *regexp.Regexp, groups []int) (start, end int) {
	for i := max(1, r.SecretGroup); i <= pattern.NumSubexp(); i++ {
		if groups[2*i+1]-groups[2*i] >= 12 && pattern.SubexpNames()[i] == "" {
			return groups[2*i], groups[2*i+1]
		}
	}
	return groups[0], groups[1]
}

func (f *finder) markSearched(r *rule, end int) {
	if f.searched == nil {
		f.searched = map[*rule]int{}
	}
	f.searched[r] = max(f.searched[r], end)
}

// entropy returns the Shannon entropy of s in bits for each byte.
func entropy(s string) float64 {
	var counts [256]float64
	for i := range len(s) {
		counts[s[i]]++
	}
	bits := 0.0
	for _, count := range counts {
		if p := count / float64(len(s)); count > 0 {
			bits -= p * math.Log2(p)
		}
	}
	return bits
}
