package script

import (
	"strings"

	"evidence/schema"
)

// bodyClause introduces the text that a pattern looks for in a body.
const bodyClause = " body~"

// connectionMethod stands in for the method of a connection that spoke neither
// HTTP nor SMTP. Being in lower case, it is no method that a pattern can name.
const connectionMethod = "tcp"

// A target names what a request was aimed at. It has one of these forms:
//
//	POST api.shop.invalid/orders            an HTTP request
//	POST api.shop.invalid/orders body~A-1   one whose script was chosen by its body
//	first@example.invalid                   an SMTP recipient
//	greeting, mail                          an earlier step of SMTP
//	tcp db.invalid:5432                     anything else
//
// A target is all that the choice of a script depends on, so the rows can be
// replayed without the bodies.
type target struct {
	method, host, path, body string
	recipient                string // set for SMTP, and then alone
}

func parseTarget(s string) target {
	method, address, isHTTP := strings.Cut(s, " ")
	if !isHTTP {
		return target{recipient: s}
	}
	t := target{method: method}
	address, t.body, _ = strings.Cut(address, bodyClause)
	t.host, t.path = cutPath(address)
	return t
}

func cutPath(address string) (host, path string) {
	if i := strings.IndexByte(address, '/'); i >= 0 {
		return address[:i], address[i:]
	}
	return address, ""
}

// HTTPTarget names an HTTP request. The host has a port unless that is the
// scheme's default; the path is escaped, and has no query.
func (s *Script) HTTPTarget(method, host, path string, body []byte) string {
	t := target{method: method, host: strings.ToLower(host), path: path, body: string(body)}
	name := method + " " + t.host + path
	if r := firstMatch(s.http, t); r != nil && r.pattern.body != "" {
		name += bodyClause + r.pattern.body
	}
	return name
}

// SMTPTarget names a recipient.
func SMTPTarget(recipient string) string {
	name := strings.ReplaceAll(recipient, " ", "%20")
	if name == "" || isSMTPStep(name) {
		return "<" + name + ">"
	}
	return name
}

// ConnectionTarget names a connection to HOST:PORT that no fixture can answer.
// No script matches it.
func ConnectionTarget(address string) string { return connectionMethod + " " + address }

// IsHTTP reports whether target names an HTTP request.
func IsHTTP(target string) bool {
	method, _, found := strings.Cut(target, " ")
	return found && method != connectionMethod
}

// IsRecipient reports whether target names an SMTP recipient.
func IsRecipient(target string) bool {
	return !strings.Contains(target, " ") && !isSMTPStep(target)
}

func isSMTPStep(name string) bool { return name == schema.SMTPGreeting || name == schema.SMTPMail }
