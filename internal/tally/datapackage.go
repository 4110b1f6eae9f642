package tally

import (
	"slices"
	"strings"
	"unicode"

	"evidence/schema"
)

// The types below are the part of Data Package 2.0 that a bundle needs.

type dataPackage struct {
	Schema    string     `json:"$schema"`
	Name      string     `json:"name"`
	Title     string     `json:"title"`
	Resources []resource `json:"resources"`
}

type resource struct {
	Name      string      `json:"name"`
	Path      string      `json:"path"`
	Type      string      `json:"type"`
	Format    string      `json:"format"`
	MediaType string      `json:"mediatype"`
	Encoding  string      `json:"encoding"`
	Bytes     int64       `json:"bytes"`
	Hash      string      `json:"hash"`
	Dialect   dialect     `json:"dialect"`
	Schema    tableSchema `json:"schema"`
}

type dialect struct {
	Delimiter      string `json:"delimiter"`
	LineTerminator string `json:"lineTerminator"`
}

type tableSchema struct {
	Fields      []field      `json:"fields"`
	PrimaryKey  []string     `json:"primaryKey,omitempty"`
	ForeignKeys []foreignKey `json:"foreignKeys,omitempty"`
}

type field struct {
	Name        string      `json:"name"`
	Type        schema.Type `json:"type"`
	Constraints constraints `json:"constraints,omitzero"`
}

type constraints struct {
	Required bool     `json:"required,omitzero"`
	Enum     []string `json:"enum,omitempty"`
}

type foreignKey struct {
	Fields    []string  `json:"fields"`
	Reference reference `json:"reference"`
}

type reference struct {
	Resource string   `json:"resource"`
	Fields   []string `json:"fields"`
}

func (r *Reader) dataPackage(listed []schema.Listed, results []byte) dataPackage {
	t := schema.ResultsTable()
	resources := []resource{r.resource(t, t.Header(), schema.List(t.File(), results))}
	for _, file := range listed {
		if raw := r.table(file.Path); raw != nil {
			resources = append(resources, r.resource(raw.Table, raw.header, file))
		}
	}
	slices.SortFunc(resources, func(a, b resource) int { return strings.Compare(a.Name, b.Name) })
	return dataPackage{"https://datapackage.org/profiles/2.0/datapackage.json", packageName(r.protocol.ID), r.protocol.Title, resources}
}

// packageName keeps to the characters that data tools allow in a name.
func packageName(id string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '-'
		}
		return unicode.ToLower(r)
	}, id)
}

func (r *Reader) resource(t schema.Table, header []string, file schema.Listed) resource {
	var s tableSchema
	for _, name := range header {
		column, _ := t.Column(name)
		s.Fields = append(s.Fields, field{name, column.Type, constraints{!column.Blank, column.Enum}})
	}

	key := func(more ...string) []string { return append([]string{"scenario", "strategy"}, more...) }
	ofRun := foreignKey{key("repetition"), reference{schema.RunsTable, key("repetition")}}
	switch t.Name {
	case schema.ResultsTable().Name:
		s.PrimaryKey = key()
	case schema.RunsTable:
		s.PrimaryKey = key("repetition")
	case schema.RequestsTable:
		s.PrimaryKey, s.ForeignKeys = key("repetition", "seq"), []foreignKey{ofRun}
	case schema.RecordsTable:
		s.PrimaryKey, s.ForeignKeys = key("repetition", "request_seq"), []foreignKey{ofRun}
		if r.Rows.Requests.Present() {
			s.ForeignKeys = []foreignKey{{s.PrimaryKey, reference{schema.RequestsTable, key("repetition", "seq")}}}
		}
	}
	return resource{
		Name: t.Name, Path: t.File(), Type: "table", Format: "csv", MediaType: "text/csv", Encoding: "utf-8",
		Bytes: file.Bytes, Hash: "sha256:" + file.SHA256, Dialect: dialect{",", "\n"}, Schema: s,
	}
}
