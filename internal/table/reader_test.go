package table

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/schema"
)

var orders = schema.Table{Name: "orders", Columns: []schema.Column{
	{Name: "item", Type: schema.String},
	{Name: "unit_count", Type: schema.Integer},
	{Name: "price", Type: schema.Decimal, Blank: true},
	{Name: "paid", Type: schema.Boolean},
	{Name: "at", Type: schema.DateTime, Omissible: true},
}}

const (
	header   = "item,unit_count,price,paid,at\n"
	firstRow = "'=1+1,12,2.5,true,2027-01-31T09:30:00.000Z\n"
	strict   = header + firstRow + "\"a, \"\"b\"\"\nc\",-3,,false,2027-01-31T09:30:00.250Z\n"
)

func read(content string) (rows [][]string, problems schema.Problems) {
	r := NewReader(strings.NewReader(content), int64(len(content)), orders)
	for row := range r.Rows {
		var cells []string
		for i := range orders.Columns {
			cells = append(cells, string(row.Text(i)))
		}
		rows = append(rows, cells)
	}
	return rows, r.Problems()
}

func TestRowsComeInTheTablesOrder(t *testing.T) {
	for content, want := range map[string][][]string{
		strict: {{"=1+1", "12", "2.5", "true", "2027-01-31T09:30:00.000Z"}, {"a, \"b\"\nc", "-3", "", "false", "2027-01-31T09:30:00.250Z"}},
		"paid,price,unit_count,item\ntrue,1,2,'t Hooft\n": {{"'t Hooft", "2", "1", "true", ""}},
	} {
		got, problems := read(content)
		if diff := cmp.Diff(want, got); diff != "" || problems != nil {
			t.Error(diff, problems)
		}
	}
}

func TestAFileHasOneReading(t *testing.T) {
	for _, c := range []struct {
		old, new string
		line     int
		want     string
	}{
		{",12,", ",NaN,", 2, "not a plain integer"},
		{",12,", ",1e9999999,", 2, "not a plain integer"},
		{",12,", ",010,", 2, "not a plain integer"},
		{",12,", ",-0,", 2, "not a plain integer"},
		{",12,", ",1.9,", 2, "not a plain integer"},
		{",12,", ",18446744073709551628,", 2, "not a plain integer"},
		{",12,", ",,", 2, "is empty"},
		{",2.5,", ",.5,", 2, "not a plain number"},
		{",true,", ",TRUE,", 2, "neither true nor false"},
		{"01-31T09:30:00.000Z", "02-31T09:30:00.000Z", 2, "not a time"},
		{"00.000Z", "00+00:00", 2, "not a time"},
		{"'=", "=", 2, "formula"},
		{"'=", "\xff", 2, "not UTF-8"},
		{",true,", ",", 2, "this row has 4"},
		{firstRow, "\n", 2, "this row has 1"},
		{"'=1+1", `a"b"`, 2, "quote"},
		{"c\",", "c\"d,", 3, "quote"},
		{"c\",", "c,", 3, "quote"},
		{"250Z\n", "250Z", 3, ""},
		{"'=", strings.Repeat("x", schema.MaxRowBytes), 2, "longer than the limit"},
		{"'=", `"` + strings.Repeat("x\n", schema.MaxRowBytes), 2, "longer than the limit"},
		{"at\n", "at\r\n", 1, "CRLF"},
		{"item", "\ufeffitem", 1, "spreadsheet"},
		{",at\n", ",paid\n", 1, "appears twice"},
		{",at\n", ",when\n", 1, "unknown column"},
		{"price,", "", 1, "is missing"},
		{strict, "", 1, "empty"},
	} {
		_, problems := read(strings.Replace(strict, c.old, c.new, 1))
		if len(problems) != 1 || problems[0].Line != c.line || !strings.Contains(problems[0].Message+problems[0].Hint, c.want) {
			t.Errorf("%.30q: got %v, want %q on line %d", c.new, problems, c.want, c.line)
		}
	}
}

// Whatever the splitter accepts, encoding/csv must read in the same way.
func FuzzSplit(f *testing.F) {
	f.Add([]byte(strict))
	f.Fuzz(func(t *testing.T, content []byte) {
		_, _ = read(string(content))
		if bytes.Contains(content, []byte("\r\n")) {
			return // which encoding/csv changes even between quotes
		}
		reference := csv.NewReader(bytes.NewReader(content))
		reference.FieldsPerRecord = -1
		for s := newSplitter(bytes.NewReader(content), int64(len(content))); ; {
			before := s.offset
			got, err := s.split()
			if err != nil {
				return
			}
			if s.offset == before+1 {
				continue // encoding/csv skips empty lines
			}
			want, err := reference.Read()
			if err != nil || !slices.EqualFunc(got, want, func(a []byte, b string) bool { return string(a) == b }) {
				t.Fatalf("got %q, want %q, %v", got, want, err)
			}
		}
	})
}
