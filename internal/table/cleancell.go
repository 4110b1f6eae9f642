package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"evidence/internal/hint"
	"evidence/schema"
)

// Each error completes a sentence that starts with the cell.
var (
	errSeparator = hint.With(errors.New("is ambiguous: its mark may separate thousands or decimals"),
		"format the column without a thousands separator, and with a decimal point")
	errDayOrMonth = hint.With(errors.New("is ambiguous: the day or the month may come first"),
		"write times as 2027-01-31T09:30:00.000Z")
	errDigits   = hint.With(errors.New("has more than 18 digits before or after the point"), "round the column")
	errExponent = hint.With(errors.New("has lost digits to scientific notation"), "format the column as a plain number")
)

// cleanCell returns the strict form of a cell, and never guesses.
func cleanCell(column *schema.Column, saved []byte, separator byte) ([]byte, error) {
	if column.Type == schema.Decimal && separator == ';' && bytes.ContainsRune(saved, '.') && isAmbiguous(string(saved)) {
		return nil, errSeparator // where semicolons separate, a point usually groups thousands
	}
	_, strictErr := column.Parse(saved)
	if strictErr == nil {
		return saved, nil
	}

	cell := string(saved)
	var err error
	switch {
	case column.Type == schema.Integer, column.Type == schema.Decimal:
		cell, err = cleanNumber(cell, column.Type == schema.Integer)
	case column.Type == schema.DateTime:
		cell, err = cleanTime(cell)
	case column.Type == schema.Boolean, column.Enum != nil:
		cell = strings.ToLower(cell)
	default:
		cell, _ = schema.Text(cell).MarshalCSV()
	}
	if err != nil {
		return nil, err
	}
	if _, err := column.Parse([]byte(cell)); err != nil {
		if len(cell) > 18 && column.Type == schema.Decimal && strings.Trim(cell, "-.0123456789") == "" && strings.Count(cell, ".") <= 1 {
			return nil, errDigits
		}
		return nil, hint.With(strictErr, adviceOn(cell))
	}
	return []byte(cell), nil
}

func adviceOn(cell string) string {
	if cell == "" {
		return "fill it in, or remove the row if it is a total or a note; a declared column may be empty if its type ends in ?, as in number?"
	}
	return "write the value alone, without a unit or a remark; remove a row of units or totals"
}

// numberForms are the ways to write a number with grouped digits or either
// decimal mark. Each captures the sign, the whole part and the fraction.
var numberForms = sync.OnceValue(func() []*regexp.Regexp {
	var forms []*regexp.Regexp
	for _, form := range []string{
		`(\d*)(?:[.,](\d+))?`,
		`(\d{1,3}(?:[ '’\x{a0}\x{202f}]\d{3})+)(?:[.,](\d+))?`,
		`(\d{1,3}(?:,\d{3})+)(?:\.(\d+))?`,
		`(\d{1,3}(?:\.\d{3})+)(?:,(\d+))?`,
	} {
		forms = append(forms, regexp.MustCompile(`^(?:([-−])|\+)?`+form+`$`))
	}
	return forms
})

// isAmbiguous reports whether a number is written like 1,234 or 1.234.
func isAmbiguous(cell string) bool {
	digits := strings.TrimLeft(cell, "+-−")
	mark := strings.IndexAny(digits, ".,")
	_, err := strconv.ParseUint(digits[:max(mark, 0)]+digits[mark+1:], 10, 64)
	return err == nil && mark >= 1 && mark <= 3 && len(digits) == mark+4 && digits[0] != '0'
}

// decimalMarks finds a file in which 1.234 cannot be taken at its word, because
// another number has a decimal comma.
type decimalMarks struct{ commaLine, doubtfulLine int }

func (m *decimalMarks) see(number []byte, line int) error {
	comma, point := bytes.LastIndexByte(number, ','), bytes.LastIndexByte(number, '.')
	switch {
	case comma > point && bytes.Count(number, []byte(",")) == 1:
		if m.commaLine = line; m.doubtfulLine > 0 {
			return hint.With(fmt.Errorf("has a decimal comma, so the point on line %d may separate thousands", m.doubtfulLine), hint.Of(errSeparator))
		}
	case point > 0 && len(number) == point+4 && isAmbiguous(string(number)):
		if m.doubtfulLine = line; m.commaLine > 0 {
			return hint.With(fmt.Errorf("is ambiguous, since line %d has a decimal comma", m.commaLine), hint.Of(errSeparator))
		}
	}
	return nil
}

func cleanNumber(cell string, integer bool) (string, error) {
	if isAmbiguous(cell) {
		return "", errSeparator
	}
	if float, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil && strings.ContainsAny(cell, "eE") {
		if integer {
			return "", errExponent
		}
		return strconv.FormatFloat(float, 'f', -1, 64), nil
	}
	for _, form := range numberForms() {
		if m := form.FindStringSubmatch(cell); m != nil && m[2]+m[3] != "" {
			return joinNumber(m[1] != "", m[2], m[3], integer), nil
		}
	}
	return cell, nil
}

func joinNumber(negative bool, whole, fraction string, integer bool) string {
	whole = strings.Join(strings.FieldsFunc(whole, func(r rune) bool { return r < '0' || r > '9' }), "")
	number := cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if integer {
		fraction = strings.TrimRight(fraction, "0")
	}
	if fraction != "" {
		number += "." + fraction
	}
	if negative && number != "0" {
		return "-" + number
	}
	return number
}

// cleanTime reads ISO 8601 and the usual forms of spreadsheets. A time with no
// zone is in UTC, and a date alone is its midnight.
func cleanTime(cell string) (string, error) {
	// Browsers and Google Sheets put a comma after the date, and a narrow space before AM.
	date, clock, _ := strings.Cut(timeSpelling.Replace(strings.ToUpper(cell)), " ")
	if day, rest, isISO := strings.Cut(date, "T"); isISO && clock == "" {
		date, clock = day, rest
	}
	var readings []time.Time
	for _, dateLayout := range []string{"2006-1-2", "2006/1/2", "2.1.2006", "2/1/2006", "1/2/2006"} {
		if _, err := time.Parse(dateLayout, date); err != nil {
			continue
		}
		for _, clockLayout := range []string{"15:04:05Z07:00", "15:04:05", "15:04", "", "15:04:05Z0700", "15:04:05Z07", "15:04:05 Z07:00",
			"15:04:05 Z0700", "15:04:05 UTC", "15:04Z07:00", "3:04:05 PM", "3:04 PM"} {
			if t, err := time.Parse(dateLayout+"T"+clockLayout, date+"T"+clock); err == nil {
				readings = append(readings, t)
				break
			}
		}
	}
	switch {
	case len(readings) == 0:
		return cell, nil
	case !readings[0].Equal(readings[len(readings)-1]):
		return "", errDayOrMonth
	}
	return schema.Timestamp(readings[0].UnixMilli()).String(), nil
}

var timeSpelling = strings.NewReplacer(", ", " ", "\u202f", " ", "\u00a0", " ")
