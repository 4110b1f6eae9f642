package schema

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// maxDigits keeps every integer within an int64.
const maxDigits = 18

// Each error completes a sentence that starts with the cell.
var (
	errBlank    = errors.New("is empty, and the column needs a value")
	errInteger  = errors.New("is not a plain integer, such as 12")
	errCounter  = errors.New("is not between 0 and 2147483647")
	errDecimal  = errors.New("is not a plain number, such as 12 or -0.5")
	errBoolean  = errors.New("is neither true nor false")
	errDateTime = errors.New("is not a time in UTC, such as 2027-01-31T09:30:00.000Z")
	errFormula  = errors.New("starts like a spreadsheet formula, and lacks the leading apostrophe")
)

// Parse checks a cell as it is written against the column's type. It returns
// the value of an integer, the [Timestamp] of a time, and otherwise 0.
func (c *Column) Parse(cell []byte) (int64, error) {
	if len(cell) == 0 {
		if c.Blank {
			return 0, nil
		}
		return 0, errBlank
	}
	switch c.Type {
	case Integer:
		n, ok := parseInteger(cell)
		if !ok {
			return 0, errInteger
		}
		if c.Counter && (n < 0 || n > math.MaxInt32) {
			return 0, errCounter
		}
		return n, nil
	case DateTime:
		return parseTime(cell)
	case Decimal:
		return 0, checkDecimal(cell)
	case Boolean:
		if string(cell) != "true" && string(cell) != "false" {
			return 0, errBoolean
		}
		return 0, nil
	default:
		return 0, c.checkString(cell)
	}
}

func (c *Column) checkString(cell []byte) error {
	if c.Enum == nil {
		if StartsLikeFormula(cell) {
			return errFormula
		}
		return nil
	}
	if slices.Contains(c.Enum, string(cell)) {
		return nil
	}
	return fmt.Errorf("is not one of %s", strings.Join(c.Enum, ", "))
}

// parseInteger reads only the one way to write each integer, where strconv
// would also take "+1", "010" and "-0".
func parseInteger(cell []byte) (int64, bool) {
	digits, sign := cell, int64(1)
	if cell[0] == '-' {
		digits, sign = cell[1:], -1
	}
	n, ok := parseDigits(digits)
	return sign * n, ok && (digits[0] != '0' || len(cell) == 1)
}

func parseDigits(digits []byte) (n int64, ok bool) {
	for _, digit := range digits {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		n = n*10 + int64(digit-'0')
	}
	return n, len(digits) > 0 && len(digits) <= maxDigits
}

func checkDecimal(cell []byte) error {
	whole, fraction, hasFraction := bytes.Cut(bytes.TrimPrefix(cell, []byte("-")), []byte("."))
	_, wholeOK := parseDigits(whole)
	_, fractionOK := parseDigits(fraction)
	if !wholeOK || (whole[0] == '0' && len(whole) > 1) || (hasFraction && !fractionOK) {
		return errDecimal
	}
	return nil
}

func parseTime(cell []byte) (int64, error) {
	// UnmarshalText has a fast path that time.Parse with a layout lacks, but
	// takes any RFC 3339 time; the length and the two marks narrow it to ours.
	var t time.Time
	if len(cell) != len(TimeLayout) || cell[19] != '.' || cell[23] != 'Z' || t.UnmarshalText(cell) != nil {
		return 0, errDateTime
	}
	return t.UnixMilli(), nil
}
