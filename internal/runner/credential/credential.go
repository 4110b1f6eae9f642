// Package credential makes up the credentials that a workflow's nodes need.
// A published workflow refers to none, so the needs are read from the nodes'
// types and parameters. The values open nothing: they are plainly fake, and
// any address among them is the type's default or under .invalid.
package credential

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json/jsontext"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"sync"

	"evidence/internal/hint"
	"evidence/internal/jsontree"
	"evidence/internal/n8n"
	"evidence/internal/n8n/catalog"
	"evidence/internal/workflow"
)

// Secret is the value of every made-up password, key and token.
const Secret = "synthetic-placeholder"

// SMTP is the type of credential that Send Email uses.
const SMTP = "smtp"

// Catalog knows an n8n's types, as a [catalog.Catalog] does.
type Catalog interface {
	Credential(name string) (catalog.Credential, bool)
	Needs(nodeType string, version float64, parameters jsontext.Value) ([]string, bool)
}

// Mailbox is where Send Email nodes deliver.
type Mailbox struct {
	Host     string
	Port     int
	Password string // empty where the server asks for none
}

// Need is a node's need of a type of credential.
type Need struct{ Node, Type string }

// Set is the credentials that have been made up so far.
type Set struct {
	// Catalog may be nil, and then only the needs of Send Email and the generic
	// ones of HTTP Request can be met.
	Catalog Catalog

	All []n8n.Credential
}

// Attach makes each enabled node of w refer to the credentials that it needs,
// and adds those to the set.
func (s *Set) Attach(w *workflow.Workflow, mailbox Mailbox) ([]Need, error) {
	var needs []Need
	for _, n := range w.Nodes() {
		if n.Disabled() || n.Trigger() != workflow.NoTrigger {
			continue
		}
		if inline, _ := n.Inline(); inline != nil {
			inner, err := s.Attach(inline, mailbox)
			if err != nil {
				return nil, err
			}
			n.SetInline(inline)
			needs = append(needs, inner...)
		}
		types, err := s.needs(n)
		if err != nil {
			return nil, err
		}
		for _, kind := range types {
			id, err := s.add(kind, mailbox)
			if err != nil {
				return nil, fmt.Errorf("node %q: %w", n.Name(), err)
			}
			n.JSON.Ensure("credentials").Set(kind, map[string]string{"id": id, "name": id})
			needs = append(needs, Need{n.Name(), kind})
		}
	}
	return needs, nil
}

func (s *Set) needs(n *workflow.Node) ([]string, error) {
	types := n.CredentialTypes()
	if strings.HasPrefix(n.Type(), workflow.Base+"emailSend") {
		types = append(types, SMTP)
	}
	if s.Catalog != nil {
		declared, known := s.Catalog.Needs(n.Type(), n.Version(), n.Parameters().Indented())
		if !known {
			return nil, hint.With(fmt.Errorf("node %q is of the type %s, which this n8n does not have", n.Name(), n.Type()),
				"choose another version of n8n with --n8n, or give the node's output under canned in the protocol")
		}
		types = append(types, declared...)
	}
	slices.Sort(types)
	return slices.Compact(types), nil
}

// add returns the id of the set's credential of that type.
func (s *Set) add(kind string, mailbox Mailbox) (string, error) {
	id := "synthetic-" + kind
	if kind == SMTP {
		id = fmt.Sprintf("%s-%d", id, mailbox.Port)
	}
	if slices.ContainsFunc(s.All, func(c n8n.Credential) bool { return c.ID == id }) {
		return id, nil
	}
	data := fixedData(kind, mailbox)
	if data == nil && s.Catalog != nil {
		if described, ok := s.Catalog.Credential(kind); ok {
			data = dataFor(described)
		}
	}
	if data == nil {
		return "", fmt.Errorf("cannot make up a credential of the unknown type %q", kind)
	}
	s.All = append(s.All, n8n.Credential{ID: id, Name: id, Type: kind, Data: jsontree.Of(data).Indented()})
	return id, nil
}

// fields is the content of a credential, whose shape is up to its type.
type fields map[string]any

// fixedData covers the types whose fields must fit together.
func fixedData(kind string, mailbox Mailbox) fields {
	const customAuth = `{"headers": {"Authorization": "` + Secret + `"}}`
	switch kind {
	case SMTP:
		data := fields{"host": mailbox.Host, "port": mailbox.Port, "secure": false, "disableStartTls": true, "user": "", "password": ""}
		if mailbox.Password != "" {
			data["user"], data["password"] = "synthetic", mailbox.Password
		}
		return data
	case "httpBasicAuth", "httpDigestAuth":
		return fields{"user": "synthetic", "password": Secret}
	case "httpBearerAuth":
		return fields{"token": Secret}
	case "httpHeaderAuth":
		return fields{"name": "Authorization", "value": Secret}
	case "httpQueryAuth":
		return fields{"name": "api_key", "value": Secret}
	case "httpCustomAuth":
		return fields{"json": customAuth}
	case "httpTemplatedCustomAuth":
		return fields{"template": customAuth}
	case "httpSslAuth":
		return fields{} // the fixtures ask for no client certificate
	}
	return nil
}

// dataFor fills in the text fields that have no default. n8n supplies the other
// defaults, though its API wants those of required fields stated.
func dataFor(described catalog.Credential) fields {
	data := fields{}
	for _, field := range described.Fields {
		switch {
		case field.Type == "string" && jsontree.Of(field.Default).Empty():
			data[field.Name] = valueFor(described.Name, field)
		case field.Required:
			data[field.Name] = field.Default
		}
	}
	switch family := append([]string{described.Name}, described.Extends...); {
	case slices.Contains(family, "oAuth2Api"):
		data["oauthTokenData"] = fields{"access_token": Secret, "refresh_token": Secret, "token_type": "Bearer"}
	case slices.Contains(family, "oAuth1Api"):
		data["oauthTokenData"] = fields{"oauth_token": Secret, "oauth_token_secret": Secret}
	}
	return data
}

func valueFor(kind string, field catalog.Field) string {
	name := strings.ToLower(field.Name)
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	host := strings.ToLower(cmp.Or(strings.TrimSuffix(strings.TrimSuffix(kind, "Api"), "OAuth2"), kind)) + ".invalid"
	switch {
	case ends("accesstokenurl"):
		return "https://" + host + "/token"
	case ends("url", "uri", "endpoint", "server"), strings.HasPrefix(field.Placeholder, "http"): // Jira's "domain" is a URL
		return "https://" + host
	case ends("subdomain"):
		return "synthetic"
	case ends("host", "hostname", "domain"):
		return host
	case ends("email"):
		return "synthetic@example.invalid"
	case ends("privatekey"):
		return privateKey()
	case ends("passphrase", "parameters", "domains", "scope", "scopes", "certificate"):
		return "" // options that are right as they are
	}
	return Secret
}

// privateKey must be real, since nodes sign with it. It never leaves the run.
var privateKey = sync.OnceValue(func() string {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // fails only for a size that is too small
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
})
