// Package catalog reads which node and credential types an n8n has.
package catalog

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"evidence/internal/n8n/install"
)

// Catalog holds the types of one install.
type Catalog struct{}

// Read reads the types of an install. That takes some tenths of a second, so
// call it only where it is needed, or while n8n starts.
func Read(context.Context, *install.Install) (*Catalog, error) { return nil, errors.ErrUnsupported }

// Credential is a type of credential.
type Credential struct {
	Name    string
	Extends []string // all that it descends from, nearest first, such as "oAuth2Api"
	Fields  []Field  // the inherited ones too
}

// Field is a field of a credential.
type Field struct {
	Name     string
	Type     string // "string", "number", "boolean", "options", "hidden", "json" ...
	Default  jsontext.Value
	Required bool
	Password bool
}

// Credential returns the credential type of that name.
func (c *Catalog) Credential(name string) (Credential, bool) { return Credential{}, false }

// Needs returns the credential types that a node uses, given its type, such as
// "n8n-nodes-base.gitlab", its typeVersion and its parameters. It reports false
// if the install has no such type of node.
func (c *Catalog) Needs(nodeType string, version float64, parameters jsontext.Value) ([]string, bool) {
	return nil, false
}
