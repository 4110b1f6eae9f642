package secrets

import (
	"slices"
	"strings"
)

// columns finds the secrets in a table whose header names a slot, such as a
// column "api_key", or whose column "value" follows a slot's name. It stops
// after the first line of any other file.
type columns struct {
	off       bool
	isCSV     bool // by its name, so it may have titles, and bars for separators
	separator byte
	header    []string
	slots     []slot // nil until the header has been read

	line, column int
	quoted       bool
	cell         []byte
	previous     string // the cell before a column "value"
}

// maxTitleLines is how far down a CSV file its header may stand.
const maxTitleLines = 50

func newColumns(name string) columns {
	return columns{isCSV: endsInAny(strings.ToLower(name), ".csv", ".tsv")}
}

// read takes the next part of the file.
func (c *columns) read(text string, found func(s span, line int)) {
	for i := 0; i < len(text) && !c.off; i++ {
		switch b := text[i]; {
		case b == '"':
			c.quoted = !c.quoted
		case b == '\n':
			if !c.quoted {
				c.end(found)
			}
			c.line++
		case !c.quoted && (b == c.separator && b != 0 || c.separator == 0 && (b == ',' || b == ';' || b == '\t' || b == '|' && c.isCSV)):
			c.separator = b
			c.endCell(found)
		case b != 0 && b != '\r' && len(c.cell) < maxSecret:
			c.cell = append(c.cell, b)
		}
		if c.slots == nil && (len(c.cell) > 100 || len(c.header) > 1000) {
			c.off = true
		}
	}
}

// end ends a row.
func (c *columns) end(found func(s span, line int)) {
	if c.off {
		return
	}
	c.endCell(found)
	c.column = 0
	if c.slots != nil {
		return
	}
	named := 0
	for _, name := range c.header {
		c.slots = append(c.slots, columnSlot(name))
		named += min(len(name), 1)
	}
	if named < 2 && c.isCSV && c.line < maxTitleLines {
		c.separator, c.header, c.slots = 0, nil, nil // a title
		return
	}
	c.off = len(c.header) < 2 || slices.Max(c.slots) == noSlot && !slices.ContainsFunc(c.header, isValueColumn)
}

func columnSlot(name string) slot {
	// "key" holds idempotency keys in records.csv; a sentence is no column name.
	if s := slotOf(name); s != bareKeySlot && strings.Count(name, " ") <= 2 && !strings.ContainsAny(name, "=:{#") {
		return s
	}
	return noSlot
}

func isValueColumn(name string) bool { return strings.EqualFold(name, "value") }

func (c *columns) endCell(found func(s span, line int)) {
	if c.slots == nil {
		c.header = append(c.header, strings.TrimSpace(string(c.cell)))
	} else if c.column < len(c.slots) {
		name, s := c.header[c.column], c.slots[c.column]
		if isValueColumn(name) {
			name, s = c.previous, columnSlot(c.previous)
		} else if c.column+1 < len(c.header) && isValueColumn(c.header[c.column+1]) {
			c.previous = strings.TrimSpace(string(c.cell))
		}
		if s != noSlot {
			cell := strings.TrimSpace(string(c.cell))
			s.secretsIn(cell, func(start, end int) {
				found(span{rule: NamedValue, slot: name, value: cell[start:end]}, c.line+1)
			})
		}
	}
	c.cell, c.column = c.cell[:0], c.column+1
}
