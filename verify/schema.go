package verify

import (
	"slices"
	"strings"
	"unicode/utf8"

	"evidence/internal/text"
	"evidence/schema"
)

// checkSchema reports what was malformed when the files were read.
func checkSchema(s *subject, p *pass) {
	var documents, tables int
	for _, f := range s.files {
		p.problems(f.problems, "see docs/format.md for the form of this file")
		switch {
		case f.content != nil && strings.HasSuffix(f.Name, ".json"):
			documents++
		case f.content != nil && f.Name == schema.ResultsFile:
			tables++
		case f.Name == schema.MethodFile && !utf8.Valid(f.content):
			p.errorf(inFile(f.Name), "save it as UTF-8", "not UTF-8")
		case s.tables != nil && s.tables.Wants(f.Name):
			tables++
		}
	}
	if reason := s.noProtocol(); reason != "" {
		p.skip(reason)
		return
	}
	if s.noRows() == "" && !s.fromElsewhere() {
		checkAllColumns(s, p)
	}
	p.cover("%s and %s", text.Count(documents, "JSON file"), text.Count(tables, "table"))
}

// checkAllColumns keeps a bundle from escaping a check by dropping the column
// that it needs.
func checkAllColumns(s *subject, p *pass) {
	for _, t := range s.protocol.RawTables() {
		header := s.tables.Header(t.File())
		for _, column := range t.Columns {
			if header != nil && !slices.Contains(header, column.Name) {
				p.errorf(atLine(t.File(), 1), "only rows collected elsewhere may lack it", "the column %q is missing", column.Name)
			}
		}
	}
}
