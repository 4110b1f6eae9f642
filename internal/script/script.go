// Package script decides what a scenario answers and commits. It is pure: the
// fixtures call it to serve a request, and the verifier calls it again to
// replay the rows, so the two cannot drift apart.
package script

import (
	"cmp"
	"slices"

	"evidence/schema"
)

// Script is a scenario's replies, ready for matching. It never changes, and is
// safe for concurrent use.
type Script struct {
	http, smtp  []rule
	idempotency *schema.Idempotency
}

type rule struct {
	pattern Pattern
	replies []schema.Reply
}

// New prepares the script of a scenario.
func New(setting schema.Setting) *Script {
	return &Script{http: rules(setting.HTTP), smtp: rules(setting.SMTP), idempotency: setting.Idempotency}
}

func rules(byPattern map[string][]schema.Reply) []rule {
	list := make([]rule, 0, len(byPattern))
	for pattern, replies := range byPattern {
		list = append(list, rule{ParsePattern(pattern), replies})
	}
	slices.SortFunc(list, func(a, b rule) int { return moreSpecific(a.pattern, b.pattern) })
	return list
}

func firstMatch(rules []rule, t target) *rule {
	for i := range rules {
		if rules[i].pattern.match(t) {
			return &rules[i]
		}
	}
	return nil
}

// KeyHeader returns the header that carries idempotency keys.
func (s *Script) KeyHeader() string {
	if s.idempotency != nil && s.idempotency.Header != "" {
		return s.idempotency.Header
	}
	return "Idempotency-Key"
}

// Route is the part of a script that answers one target.
type Route struct {
	target    string
	pattern   string // as written
	replies   []schema.Reply
	status    int // for a reply that gives none
	recipient bool
}

// Route finds the replies for a target. Callers with many requests keep it.
func (s *Script) Route(name string) *Route {
	route := &Route{target: name, status: 250, recipient: IsRecipient(name)}
	t := parseTarget(name)
	var match *rule
	switch {
	case IsHTTP(name):
		route.status, match = 200, firstMatch(s.http, t)
	case name == schema.SMTPGreeting:
		route.status, match = 220, firstMatch(s.smtp, t)
	case t.recipient != "":
		match = firstMatch(s.smtp, t)
	}
	if match != nil {
		route.pattern, route.replies = match.pattern.text, match.replies
	}
	return route
}

// Scripted reports whether the script has replies for the target. Requests to
// other targets are refused, except that an unscripted SMTP greeting or MAIL
// is accepted, and not logged.
func (r *Route) Scripted() bool { return len(r.replies) > 0 }

// Reply returns the scripted reply to an attempt, counted from 1, with its
// status filled in.
func (r *Route) Reply(attempt int) schema.Reply {
	if !r.Scripted() {
		return schema.Reply{Fault: schema.Refused}
	}
	i := 0
	for ; i < len(r.replies)-1; i++ {
		if attempt -= max(r.replies[i].Times, 1); attempt <= 0 {
			break
		}
	}
	reply := r.replies[i]
	reply.Status = cmp.Or(reply.Status, r.status)
	return reply
}
