package table

import (
	"encoding/csv"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"evidence/schema"
)

func clean(saved string) (string, error) {
	var out strings.Builder
	err := Clean(&out, strings.NewReader(saved), orders, schema.Elsewhere)
	return out.String(), err
}

func TestSavedFormsGiveTheStrictOne(t *testing.T) {
	const row = "=1+1,12,2.5,true,2027-01-31T09:30:00Z"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(header + firstRow)
	for name, saved := range map[string]string{
		"strict":          header + firstRow,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(header+firstRow, "\n", "\r\n"),
		"UTF-16":          utf16,
		"no last newline": header + row,
		"semicolons":      "sep=;\nitem;unit_count;price;paid;at\n=1+1;12,00;2,5;TRUE;31.01.2027 09:30\n",
		"tabs":            "item\tunit_count\tprice\tpaid\tat\n=1+1\t+12\t25E-1\tTrue\t1/31/2027 9:30:00 AM\n",
		"title":           "Orders, January\n,,\n" + header + "\n,,,,\n" + row + "\n \n",
		"header case":     " Item , Unit Count,PRICE,Paid,At,,\n =1+1 , \"012\",2.5 ,true,2027-01-31 10:30:00+01:00,,\n",
		"column order":    ",at,paid,price,unit_count,item\n,31/01/2027 09:30,true,2.5,12.0,=1+1\n",
	} {
		if got, err := clean(saved); got != header+firstRow || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if got, err := clean(strict); got != strict || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCellsAreQuotedAsARunQuotesThem(t *testing.T) {
	for _, item := range []string{"a b", "a,b", `a "b"`, "a\nb", "a\rb", `\.`, "a;b"} {
		var want strings.Builder
		w := csv.NewWriter(&want)
		_ = w.WriteAll([][]string{{"item", "unit_count", "price", "paid"}, {item, "1", "2", "true"}})
		saved := "item;unit_count;price;paid\r\n \"" + strings.NewReplacer(`"`, `""`, "\n", "\r\n").Replace(item) + "\";1;2;true\r\n"
		if got, err := clean(saved); got != want.String() || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, &want)
		}
	}
}

func TestGroupedDigits(t *testing.T) {
	for saved, want := range map[string]string{
		"1,234,567": "1234567", "1.234.567": "1234567", "1,234.5": "1234.5", "1.234,5": "1234.5",
		"1\u202f234,5": "1234.5", "1'234": "1234", "0,125": "0.125", "1234,567": "1234.567", "−,5": "-0.5", "1.234": "1.234",
	} {
		if got, err := cleanCell(&orders.Columns[2], []byte(saved), ','); string(got) != want || err != nil {
			t.Errorf("%s: got %q, %v", saved, got, err)
		}
	}
}

func TestTimes(t *testing.T) {
	for saved, want := range map[string]string{
		"2027-01-31": "00:00:00.000", "31/01/2027": "00:00:00.000", "31.1.2027": "00:00:00.000",
		"1/31/2027 9:30 pm": "21:30:00.000", "1/31/2027, 9:30:05\u202fAM": "09:30:05.000",
		"2027-01-31 10:30:00.25 +0100": "09:30:00.250", "2027-01-31T09:30Z": "09:30:00.000", "2027-01-31 09:30:00 UTC": "09:30:00.000",
	} {
		if got, err := cleanCell(&orders.Columns[4], []byte(saved), ','); string(got) != "2027-01-31T"+want+"Z" || err != nil {
			t.Errorf("%s: got %q, %v", saved, got, err)
		}
	}
}

func TestARunsSpacesAreNoPadding(t *testing.T) {
	const rows = "item,unit_count,price,paid\nCall ,1,2,true\n\" Call\",1,2,true\n"
	var got strings.Builder
	if err := Clean(&got, strings.NewReader(rows), orders, schema.Rehearsal); got.String() != rows || err != nil {
		t.Errorf("got %q, %v", &got, err)
	}
}

func TestDoubtIsAnErrorThatNamesTheCell(t *testing.T) {
	for rows, want := range map[string]string{
		header + `a,"1,234",1,true,2027-01-31 09:30`:                        `orders.csv:3: unit_count: "1,234" is ambiguous`,
		header + `a,1.000,1,true,2027-01-31 09:30`:                          `orders.csv:3: unit_count: "1.000" is ambiguous`,
		"item;unit_count;price;paid\na;1;1.234;true":                        `orders.csv:3: price: "1.234" is ambiguous`,
		header + `a,1,1,true,03/04/2027 09:30`:                              `orders.csv:3: at: "03/04/2027 09:30" is ambiguous`,
		header + `a,1,1,true,03/04/2027`:                                    `orders.csv:3: at: "03/04/2027" is ambiguous`,
		header + `a,1.23457E+11,1,true,2027-01-31 9:30`:                     `unit_count: "1.23457E+11" has lost digits`,
		header + `a,1.9,1,true,2027-01-31 09:30`:                            `unit_count: "1.9" is not a plain integer`,
		header + `a,1,2,5,true,2027-01-31 09:30`:                            `orders.csv:3: the header has 5 columns, and this row has 6`,
		header + "caf\xe9,1,1,true,2027-01-31 09:30":                        `not UTF-8`,
		header + `"a,1,1,true,2027-01-31 09:30`:                             `orders.csv:3: a quote is misplaced`,
		",item,unit_count,price,paid\n0,a,1,1,true":                         `column 1 has a value and no header`,
		"item,unit_count,price,paid,note\n":                                 `orders.csv:2: unknown column "note"`,
		"item,unit_count,price,paid\ra,1,1,true\r":                          `the lines end in CR alone`,
		"item\tunit_count\tprice\tpaid\na\t1\t2,5\ttrue\nb\t1\t1.234\ttrue": `orders.csv:4: price: "1.234" is ambiguous, since line 3 has a decimal comma`,
		"item,unit_count,price,paid\na,1,1.234,true\nb,1,\"2,5\",true":      `orders.csv:4: price: "2,5" has a decimal comma, so the point on line 3`,
		header + `a,1,1.2345678901234567e-05,true,2027-01-31`:               `has more than 18 digits`,
		"a,1,1,true\n": `no line is a header`,
		header + `"` + strings.Repeat("x\n", 1<<20): `orders.csv:3: a quote is misplaced, or the row is longer than the limit`,
		header + strings.Repeat("x", 2<<20):         `longer than the limit`,
	} {
		_, err := clean("A title\n" + rows)
		if _, ok := errors.AsType[schema.Problems](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add(strict)
	f.Add("Title\nItem;Unit count;price;paid;at\n-a;1 200;2,5;TRUE;31.01.2027 09:30\n")
	f.Fuzz(func(t *testing.T, saved string) {
		once, err := clean(saved)
		if err != nil {
			return
		}
		if _, problems := read(once); problems != nil {
			t.Errorf("%q is not strict: %v", once, problems)
		}
	})
}
