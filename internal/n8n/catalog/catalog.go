// Package catalog reads which node and credential types an n8n has.
package catalog

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"evidence/internal/n8n/install"
)

// packages are those that hold n8n's own nodes.
var packages = []string{"n8n-nodes-base", "@n8n/n8n-nodes-langchain"}

// Catalog holds the types of one install.
type Catalog struct {
	credentials map[string]credentialType
	nodes       map[string][]nodeType // a description for each group of versions
}

// Read reads the types of an install. That takes some tenths of a second, so
// call it only where it is needed, or while n8n starts.
func Read(ctx context.Context, n8n *install.Install) (*Catalog, error) {
	c := &Catalog{map[string]credentialType{}, map[string][]nodeType{}}
	for _, pkg := range packages {
		credentials, err := readTypes[credentialType](ctx, n8n, pkg, "credentials")
		if err != nil {
			return nil, err
		}
		for _, credential := range credentials {
			c.credentials[credential.Name] = credential
		}
		nodes, err := readTypes[nodeType](ctx, n8n, pkg, "nodes")
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			name := pkg + "." + node.Name
			c.nodes[name] = append(c.nodes[name], node)
		}
	}
	return c, nil
}

func readTypes[T any](ctx context.Context, n8n *install.Install, pkg, kind string) (types []T, err error) {
	content, err := n8n.ReadFile(ctx, pkg+"/dist/types/"+kind+".json")
	if err == nil {
		// n8n wrote the file, so the search for repeated names would only cost time.
		err = json.Unmarshal(content, &types, jsontext.AllowDuplicateNames(true))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the %s of %s: %w", kind, pkg, err)
	}
	return types, nil
}

// Credential is a type of credential.
type Credential struct {
	Name    string
	Extends []string // all that it descends from, nearest first, such as "oAuth2Api"
	Fields  []Field  // the inherited ones too
}

// Field is a field of a credential.
type Field struct {
	Name        string
	Type        string // "string", "number", "boolean", "options", "hidden", "json" ...
	Default     jsontext.Value
	Required    bool
	Placeholder string // the example that the editor shows
}

type credentialType struct {
	Name       string   `json:"name"`
	Extends    []string `json:"extends"`
	Properties []struct {
		Name        string         `json:"name"`
		Type        string         `json:"type"`
		Default     jsontext.Value `json:"default"`
		Required    bool           `json:"required"`
		Placeholder string         `json:"placeholder"`
	} `json:"properties"`
}

// Credential returns the credential type of that name.
func (c *Catalog) Credential(name string) (Credential, bool) {
	if _, ok := c.credentials[name]; !ok {
		return Credential{}, false
	}
	lineage := []string{name}
	for i := 0; i < len(lineage); i++ {
		for _, parent := range c.credentials[lineage[i]].Extends {
			if !slices.Contains(lineage, parent) {
				lineage = append(lineage, parent)
			}
		}
	}
	credential := Credential{Name: name, Extends: lineage[1:]}
	for _, ancestor := range slices.Backward(lineage) {
		for _, p := range c.credentials[ancestor].Properties {
			field := Field{p.Name, p.Type, p.Default, p.Required, p.Placeholder}
			if i := slices.IndexFunc(credential.Fields, func(f Field) bool { return f.Name == p.Name }); i >= 0 {
				credential.Fields[i] = field
			} else {
				credential.Fields = append(credential.Fields, field)
			}
		}
	}
	return credential, true
}

// Needs returns the credential types that a node uses, given its type, such as
// "n8n-nodes-base.gitlab", its typeVersion and its parameters. It reports false
// if the install has no such type of node.
func (c *Catalog) Needs(typeName string, version float64, parameters jsontext.Value) ([]string, bool) {
	descriptions, ok := c.nodes[typeName]
	if !ok { // n8n derives a tool for AI agents from many a node
		descriptions, ok = c.nodes[strings.TrimSuffix(strings.TrimSuffix(typeName, "Tool"), "Hitl")]
	}
	if !ok {
		return nil, false
	}
	i := slices.IndexFunc(descriptions, func(d nodeType) bool { return d.has(version) })
	n := node{nodeType: descriptions[max(i, 0)], version: version}
	_ = json.Unmarshal(parameters, &n.parameters) // without them, the defaults apply
	return n.credentialTypes(), true
}
