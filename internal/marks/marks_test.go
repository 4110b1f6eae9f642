package marks

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

var values = Values{
	Figures: map[string]string{"ratio": "2.714", "sent": "70"},
	Tables: map[string]Table{
		"results": {Header: []string{"strategy", "requests"}, Rows: [][]string{{"no_retry", "70"}, {"retry", "190"}}},
		"hostile": {Header: []string{"*", ""}, Rows: [][]string{
			{"a|b\\|c\\", "<script>&amp;</script><!--/table-->"},
			{"![x](//x.invalid) `c` _e_ ~~s~~", "two\nlines\x1b[2J 中文"},
		}},
	},
}

// expand spells out the shorthand of the test cases.
var expand = strings.NewReplacer(
	"RIGHT", "<!--figure:ratio-->2.714<!--/figure-->",
	"WRONG", "<!--figure:ratio-->2.7<!--/figure-->",
	"OPEN", "<!--table:results-->", "CLOSE", "<!--/table-->",
	"PIPES", "|strategy|requests|\n|-|-|\n|no_retry|70|\n|retry|190|",
	"ROWS", "<tr><th>strategy<th>requests<tr><td>no_retry<td>70<tr><td>retry<td>190",
	"'", "`",
).Replace

func TestCheckPasses(t *testing.T) {
	for _, tc := range []struct {
		name, doc string
		checked   int
	}{
		{"none.md", "No marks.", 0},
		{"figures.md", "RIGHT and RIGHT\n\n# RIGHT\n\n> - RIGHT", 4},
		{"comments.md", "<!-- Figure 1: the plan --> <!-- table of contents --> <!-- tabs:start --> <!DOCTYPE html>", 0},
		{"span.md", "Write 'WRONG' or '' ' WRONG '' to get RIGHT.", 1},
		{"wrapped span.md", "A 'long\nspan' then RIGHT and 'more'.", 1},
		{"lone backticks.md", "A ' here\n\nRIGHT and ' there\n- '\n- RIGHT '", 2},
		{"backticks in rows.md", "|a|b|\n|-|-|\n|'|x|\n|RIGHT|'|", 1},
		{"escapes.md", `\<!--figure:x--> \'RIGHT\' \\RIGHT`, 2},
		{"fences.md", "'''\nWRONG\n'''\nRIGHT\n~~~~\n~~~\nWRONG\n~~~~\n> '''\n> WRONG\n\nRIGHT", 2},
		{"indented.md", "!!! note\n\n    RIGHT", 1},
		{"backticks.html", "<p>'RIGHT'</p>", 1},
		{"table.md", "OPEN\nPIPES\nCLOSE", 1},
		{"formatted.md", "OPEN\r\n\r\nstrategy  | requests\r\n:--- | --:\r\nno\\_retry |   70\r\nretry | 190\r\n\r\nCLOSE", 1},
		{"html table.md", "OPEN<table>ROWS</table>CLOSE", 1},
		{"wrapped.HTML", "OPEN<div class=x><table><tbody>ROWS</tbody></table></div><!-- end -->CLOSE", 1},
		{"byte order mark.md", "\ufeff'''\nWRONG\n'''\nRIGHT", 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if checked, problems := Check(tc.name, []byte(expand(tc.doc)), values); checked != tc.checked || problems != nil {
				t.Errorf("checked %d, want %d; problems %v", checked, tc.checked, problems)
			}
		})
	}
}

func TestCheckFails(t *testing.T) {
	pipes := func(old, changed string) string {
		return "OPEN\n" + strings.Replace(expand("PIPES"), old, changed, 1) + "\nCLOSE"
	}
	for doc, want := range map[string]string{
		"It is 1RIGHT.":                                          "1: figure ratio runs into digits",
		"It is RIGHT0.":                                          "1: figure ratio runs into digits",
		"It is 0.RIGHT":                                          "1: figure ratio runs into digits",
		"It is RIGHT.5":                                          "1: figure ratio runs into digits",
		"'''\n\n'''\nWRONG":                                      `4: figure ratio states "2.7", recomputed "2.714"`,
		"<!--figure:sent-->70.0<!--/figure-->":                   `states "70.0"`,
		"<!--figure:sent--> 70<!--/figure-->":                    `states " 70"`,
		"<!--figure:sent-->'1'70<!--/figure-->":                  "states \"`1`70\"",
		"<!--figure:snet-->70<!--/figure-->":                     `no figure "snet" the bundle's figures are: ratio, sent`,
		"<!--table:sent--><!--/table-->":                         `no table "sent"`,
		"<!--figure:sent-->70":                                   "not closed",
		"<!--figure:sent-->70<!--figure-->":                      "not closed",
		"<!--figure:sent-->70CLOSE":                              "not closed",
		"OPEN RIGHT CLOSE":                                       "not closed",
		"<!--figrue:snet-->70<!--/figure-->":                     "closes no mark",
		"<!-- figure:sent -->7<!-- /figure -->":                  "exactly <!--figure:sent-->",
		"<!--Figure:x-->7<!--/Figure-->":                         "well-formed",
		"<!--figure: sent-->70<!--/figure-->":                    "well-formed",
		"<!--figure sent-->7<!--end-->":                          "well-formed",
		"<!--fig:sent-->7<!--/fig-->":                            "well-formed",
		"<!–figure:sent–>7<!–/figure–>":                          "well-formed",
		"<!--figure:sent->70<!--/figure-->":                      "well-formed",
		"<!--figure:sent-->70<!--\\figure-->":                    "well-formed",
		"<!--figure:-->70<!--/figure-->":                         "well-formed",
		"OPENCLOSE":                                              "is empty",
		pipes("190", strings.Repeat("|", 99)):                    "too many",
		"OPEN<table><tr>" + strings.Repeat("<td>", 99) + "CLOSE": "too many",
		pipes("190", "19"):                                       `5: table results states "19" under "requests", recomputed "190"`,
		pipes("requests", "errors"):                              `2: table results states "errors"`,
		pipes("\n|retry|190|", ""):                               "states 1 row, recomputed 2",
		pipes("190|", "190|0|"):                                  "a row of 3 cells",
		pipes("190|", "190|\n\nAll passed."):                     "not in a cell",
		pipes("70|", "70|\n"):                                    "not in a cell",
		pipes("|-|-|", "|-|0|"):                                  "row of hyphens",
		pipes("190", "~~190~~"):                                  `states "~~190~~"`,
		"OPEN<table>ROWS0</table>CLOSE":                          `states "1900"`,
		"OPEN<table>ROWS</table>All passed.CLOSE":                "not in a cell",
		"OPEN<table>ROWS<img src=x></table>CLOSE":                `element "img"`,
		"OPEN<table hidden>ROWS</table>CLOSE":                    "uses hidden",
		"OPEN<table>ROWS</table><table>CLOSE":                    "second table",
	} {
		_, problems := Check("a.md", []byte(expand(doc)), values)
		var got strings.Builder
		for _, p := range problems {
			fmt.Fprintf(&got, "%d: %s %s\n", p.Line, p.Message, p.Hint)
		}
		if !strings.Contains(got.String(), want) {
			t.Errorf("%q: got problems %v, want %q", doc, got.String(), want)
		}
	}
	if _, problems := Check("a.html", []byte(expand("OPEN\nPIPES\nCLOSE")), values); problems == nil {
		t.Error("a Markdown table passes in HTML, where it does not render")
	}
}

func fill(t *testing.T, name, doc string) string {
	t.Helper()
	filled, count, problems := Fill(name, []byte(expand(doc)), values)
	if checked, wrong := Check(name, filled, values); count == 0 || checked != count || problems != nil || wrong != nil {
		t.Fatalf("filled %d with problems %v, checked %d with problems %v:\n%s", count, problems, checked, wrong, filled)
	}
	if again, _, _ := Fill(name, filled, values); !bytes.Equal(again, filled) {
		t.Errorf("filling again turns\n%s\ninto\n%s", filled, again)
	}
	return string(filled)
}

func TestFillKeepsLineEndsAndByteOrderMark(t *testing.T) {
	got := fill(t, "a.md", "\ufeffIt is WRONG, not 'WRONG'.\r\n\r\nOPEN…CLOSE\r\n")
	want := expand("\ufeffIt is RIGHT, not 'WRONG'.\r\n\r\nOPEN\r\n\r\n" +
		"| strategy | requests |\r\n" +
		"| -------- | -------: |\r\n" +
		"| no_retry |       70 |\r\n" +
		"| retry    |      190 |\r\n\r\nCLOSE\r\n")
	if got != want {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
}

func TestUTF16(t *testing.T) {
	saved := []byte("\xff\xfe")
	for _, c := range []byte(expand("Is WRONG")) {
		saved = append(saved, c, 0)
	}
	if got, _, _ := Fill("a.md", saved, values); string(got) != expand("\ufeffIs RIGHT") {
		t.Errorf("got %q", got)
	}
}

func TestFilledMarkdownRenders(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	for doc, want := range map[string]string{
		"WRONG times *more*":                        "<p><wbr>RIGHT times <em>more</em></p>",
		"It takes\nWRONG times\n*more*":             "<p>It takes\n<wbr>RIGHT times\n<em>more</em></p>",
		"-\tWRONG *more*":                           "<li><wbr>RIGHT <em>more</em></li>",
		"Results:\nOPENCLOSE\n*Next*":               "</table>\nCLOSE\n<p><em>Next</em></p>",
		"See OPENCLOSE and *more*":                  "<p>and <em>more</em></p>",
		"> OPENCLOSE":                               "</table>\nCLOSE</blockquote>",
		"1. > - OPENCLOSE\n2. next":                 "</table>\nCLOSE\n</li>\n</ul>\n</blockquote>\n</li>\n<li>",
		"<details>\nOPENCLOSE\n</details>":          "<td>no_retry</td>",
		"<!--table:hostile--><!--/table-->":         "<td>![x](//x.invalid) 'c' _e_ ~~s~~</td>",
		"OPEN\n|old|\n|-|\n|table|\nCLOSE\n\nWRONG": "<th>strategy</th>",
	} {
		var page bytes.Buffer
		if err := markdown.Convert([]byte(fill(t, "a.md", doc)), &page); err != nil {
			t.Fatal(err)
		}
		if checked, problems := Check("a.html", page.Bytes(), values); checked == 0 || problems != nil || !strings.Contains(page.String(), expand(want)) {
			t.Errorf("%q renders as\n%s\nwith problems %v; want %q in it", doc, &page, problems, want)
		}
	}
}

func TestFilledHTMLStaysText(t *testing.T) {
	if got := fill(t, "a.html", "WRONG<!--table:hostile--><!--/table-->"); strings.Contains(got, "<script") || strings.Contains(got, "<wbr") {
		t.Errorf("got %s", got)
	}
}

func TestFillLosesNoProse(t *testing.T) {
	prose := strings.Repeat("A sentence. ", 10)
	for _, doc := range []string{
		"<!--figure:sent-->" + prose + "<!--/figure-->",
		"OPEN\nPIPES\n\n" + prose + "CLOSE",
		"<!--figure:sent-->7 and WRONG",
	} {
		if got, count, problems := Fill("a.md", []byte(expand(doc)), values); string(got) != expand(doc) || count != 0 || problems == nil {
			t.Errorf("%q became %q, with problems %v", doc, got, problems)
		}
	}
}

func TestFillingKeepsToTheLimits(t *testing.T) {
	long := Values{Tables: map[string]Table{"results": {Header: []string{"n"}, Rows: slices.Repeat([][]string{{strings.Repeat("x", 1000)}}, 1000)}}}
	doc := []byte(strings.Repeat(expand("OPENCLOSE\n"), 50_000)) // 50 GB if all were filled
	filled, count, problems := Fill("a.md", doc, long)
	if !bytes.Equal(filled, doc) || count != 0 || len(problems) != 1 || !strings.Contains(problems[0].Message, "once filled") {
		t.Errorf("filled %d marks, with problems %v", count, problems)
	}
}

func TestLimits(t *testing.T) {
	for _, doc := range []string{strings.Repeat("x", MaxBytes), strings.Repeat("\n", MaxLines+1)} {
		if checked, problems := Check("a.md", []byte(doc+expand("RIGHT")), values); checked != 0 || len(problems) != 1 {
			t.Errorf("checked %d, with problems %v", checked, problems)
		}
	}
	if _, problems := Check("a.md", bytes.Repeat([]byte(expand("WRONG CLOSE")), 2*maxProblems), values); len(problems) != maxProblems {
		t.Errorf("got %d problems", len(problems))
	}
}

// BenchmarkAwkward shows that no shape of input is much slower than another.
func BenchmarkAwkward(b *testing.B) {
	for _, unit := range []string{"text\n", "<!", "<!--", "> ", "- ", "- a\n  ", "'", "' '' ", "[a](", "RIGHT", "RIGHT\n", "OPENCLOSE ", "OPEN", "a|b\n-|-\n", "\n", " ", "\t>"} {
		doc := bytes.Repeat([]byte(expand(unit)), MaxLines/2)
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(doc)))
			for b.Loop() {
				_, _, _ = Fill("a.md", doc, values)
			}
		})
	}
}

// FuzzFill holds that an article without marks in it is left alone, and that a
// filled table passes whatever its cells hold.
func FuzzFill(f *testing.F) {
	f.Add(expand("> WRONG 'x'\n\nOPEN\nPIPES\nCLOSE\n'''\n- OPEN<table>ROWS</table>CLOSE"), "a|b")
	f.Fuzz(func(t *testing.T, doc, cell string) {
		v := Values{Tables: map[string]Table{"t": {Header: []string{cell, cell}, Rows: [][]string{{"1", cell}}}}}
		for _, name := range []string{"a.md", "a.html"} {
			_, _ = Check(name, []byte(doc), values)
			filled, count, _ := Fill(name, []byte("x"+doc), values)
			if count == 0 && string(filled) != "x"+doc {
				t.Errorf("%s: filled nothing, yet got %q", name, filled)
			}
			filled, _, _ = Fill(name, []byte("<!--table:t--><!--/table-->"), v)
			if checked, problems := Check(name, filled, v); checked != 1 || problems != nil {
				t.Errorf("%s: %s\nhas problems %v", name, filled, problems)
			}
		}
	})
}
