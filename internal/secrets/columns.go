package secrets

import (
	"slices"
	"strings"
)

// columns finds the secrets in a table whose header names a slot, such as a
// column "api_key". It stops after the first line of any other file.
type columns struct {
	off       bool
	separator byte
	header    []string
	slots     []slot // nil until the header has been read

	line, column int
	quoted       bool
	cell         []byte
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
		case !c.quoted && (b == c.separator && b != 0 || c.separator == 0 && (b == ',' || b == ';' || b == '\t')):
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
	for _, name := range c.header {
		s := slotOf(name)
		// "key" holds idempotency keys in records.csv; a sentence is no column name.
		if s == bareKeySlot || strings.Count(name, " ") > 2 || strings.ContainsAny(name, "=:{#") {
			s = noSlot
		}
		c.slots = append(c.slots, s)
	}
	c.off = len(c.header) < 2 || slices.Max(c.slots) == noSlot
}

func (c *columns) endCell(found func(s span, line int)) {
	if c.slots == nil {
		c.header = append(c.header, strings.TrimSpace(string(c.cell)))
	} else if c.column < len(c.slots) && c.slots[c.column] != noSlot {
		cell := strings.TrimSpace(string(c.cell))
		c.slots[c.column].secretsIn(cell, func(start, end int) {
			found(span{rule: NamedValue, slot: c.header[c.column], value: cell[start:end]}, c.line+1)
		})
	}
	c.cell, c.column = c.cell[:0], c.column+1
}
