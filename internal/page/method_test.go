package page

import (
	"strings"
	"testing"

	"evidence/internal/page/pagetest"
	"evidence/schema"
	"evidence/verify"
)

// All that a method may turn into.
const (
	methodTags       = "h3 h4 h5 h6 p br hr ul ol li blockquote pre code em strong a table thead tbody tr th td"
	methodAttributes = "href target rel align start"
)

func method(source string) string {
	var out strings.Builder
	_ = renderMethod([]byte(source), true).Render(&out)
	return strings.TrimSpace(out.String())
}

func TestMethod(t *testing.T) {
	const apart = ` target="_blank" rel="noopener noreferrer nofollow"`
	for source, want := range map[string]string{
		"# Passed":                      "<h3>Passed</h3>",
		"<b>x</b> <!-- y -->":           "<p>&lt;b&gt;x&lt;/b&gt; &lt;!-- y --&gt;</p>",
		"![a *b*](https://a.invalid/b)": "<p>image: a <em>b</em> (https://a.invalid/b)</p>",
		"![](x)":                        "<p>image:  (x)</p>",
		`[a](https://a.invalid "b")`:    `<p><a href="https://a.invalid"` + apart + `>a</a></p>`,
		"<https://a.invalid>":           `<p><a href="https://a.invalid"` + apart + `>https://a.invalid</a></p>`,
		"[a](javascript:b)":             "<p>a (javascript:b)</p>",
		"[a](#verdict)":                 "<p>a (#verdict)</p>",
		"<file:///a>":                   "<p>&lt;file:///a&gt;</p>",
		"&#x202e;&#27;\x07":             `<p>\u202e\x1b\a</p>`,
		"~~~x&#32;bar\n~~~":             "<pre><code></code></pre>",
		"<wbr><!--figure:n-->3<!--/figure--> *times*": "<p>3 <em>times</em></p>",
		"`<!--figure:n-->`":                           "<p><code>&lt;!--figure:n--&gt;</code></p>",
		"<!--figure: out <!-- y -->":                  "<p>&lt;!--figure: out &lt;!-- y --&gt;</p>",
	} {
		if got := method(source); got != want {
			t.Errorf("%q\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestMarksShowUnlessRecomputed(t *testing.T) {
	const source = "<!--figure:unknown-->3<!--/figure-->"
	for _, summary := range []*schema.Summary{nil, {}} {
		var out strings.Builder
		_ = methodSection(verify.Contents{Method: []byte(source), Summary: summary}).Render(&out)
		wantTexts(t, texts(parse(out.String()), "#method"), source, "could not all be recomputed")
	}
}

func TestIntricateMethodIsShownAsSource(t *testing.T) {
	for name, source := range map[string]string{
		"long line":       strings.Repeat("<a", maxLine),
		"deep list":       strings.Repeat("- ", 1000) + "a" + strings.Repeat("\n", 40_000),
		"open links":      strings.Repeat("[a](\n", maxMethod/5),
		"padded table":    strings.Repeat("a|", 1000) + "\n" + strings.Repeat("-|", 1000) + "\n" + strings.Repeat("a\n", 10_000),
		"one link, often": "[a]: https://a.invalid/" + strings.Repeat("b", 400) + "\n\n" + strings.Repeat("[a]\n", 3000),
		"quotation marks": strings.Repeat(`"`, maxMethod),
	} {
		if got := method(source); !strings.HasPrefix(got, "<pre>") || len(got) > methodBudget {
			t.Errorf("%s: got %d bytes, starting %.40q", name, len(got), got)
		}
	}
}

func FuzzMethod(f *testing.F) {
	f.Add(pagetest.Hostile)
	f.Add("[a]: https://a.invalid\n\n| [![b](c)][a] |\n|--:|\n| <!--figure:n-->1<!--/figure--> <a@b.invalid> |\n\n2. ~~~x\n")
	f.Fuzz(func(t *testing.T, source string) {
		wantInert(t, parse(method(source[:min(len(source), maxMethod)])), methodTags, methodAttributes)
	})
}
