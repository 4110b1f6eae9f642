package page

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"evidence/examples"
	"evidence/internal/jsontree"
	"evidence/internal/page/pagetest"
	"evidence/schema"
	"evidence/verify"
)

const root = "../.."

func verified(t *testing.T, path string, opts verify.Options) *verify.Report {
	t.Helper()
	report, err := verify.Path(path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func example(t *testing.T, name string) *verify.Report {
	t.Helper()
	return verified(t, root+"/examples/"+name+"/workflow-bundle.zip", verify.Options{})
}

func render(t *testing.T, write func(io.Writer, *verify.Report) error, r *verify.Report) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func parse(page string) *html.Node {
	doc, _ := html.Parse(strings.NewReader(page)) // a string cannot fail to be read
	return doc
}

// texts returns the words in each element that a path of tags, .classes and
// #ids leads to.
func texts(n *html.Node, path ...string) (found []string) {
	if len(path) == 0 {
		for d := range n.Descendants() {
			if d.Type == html.TextNode {
				found = append(found, strings.Fields(d.Data)...)
			}
		}
		return []string{strings.Join(found, " ")}
	}
	for d := range n.Descendants() {
		named := slices.ContainsFunc(d.Attr, func(a html.Attribute) bool {
			return a.Key == "id" && "#"+a.Val == path[0] || a.Key == "class" && "."+a.Val == path[0]
		})
		if d.Type == html.ElementNode && (named || d.Data == path[0]) {
			found = append(found, texts(d, path[1:]...)...)
		}
	}
	return found
}

func wantTexts(t *testing.T, got []string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !slices.ContainsFunc(got, func(s string) bool { return strings.Contains(s, part) }) {
			t.Errorf("%q is not in %.2000q", part, got)
		}
	}
}

// wantInert fails if anything under n could run, load, or restyle the page.
func wantInert(t *testing.T, n *html.Node, tags, attributes string) {
	t.Helper()
	control := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	for d := range n.Descendants() {
		switch {
		case d.Type == html.CommentNode, d.Type == html.ElementNode && !slices.Contains(strings.Fields("html head body "+tags), d.Data):
			t.Errorf("has the node %q", d.Data)
		case strings.ContainsFunc(d.Data, control):
			t.Errorf("has a control character in %q", d.Data)
		}
		for _, a := range d.Attr {
			toWeb := strings.HasPrefix(a.Val, "https://") || strings.HasPrefix(a.Val, "http://")
			if !slices.Contains(strings.Fields(attributes), a.Key) || a.Key == "href" && !toWeb {
				t.Errorf("%s has %s=%q", d.Data, a.Key, a.Val)
			}
		}
	}
}

func TestEveryExampleIsShownWhole(t *testing.T) {
	for _, name := range examples.Names() {
		t.Run(name, func(t *testing.T) {
			r := example(t, name)
			page := render(t, HTML, r)
			doc := parse(page)
			wantTexts(t, texts(doc, "#verdict"), "Passed")
			wantTexts(t, texts(doc, "#digest"), r.Digest)
			wantTexts(t, texts(doc, "h2"), "Expected and observed", "Timelines", "Durations", "Workflow", "Method", "Limits", "Checks")
			wantTexts(t, texts(doc, ".checklist"), "signature not checked")
			if got := len(texts(doc, "#results", "tbody", "tr")); got != len(r.Contents.Summary.Cells) {
				t.Errorf("%d rows for %d cells", got, len(r.Contents.Summary.Cells))
			}
			if strings.Contains(page, "Left out") || strings.Contains(page, "&lt;!--") {
				t.Error("something is left out, or a mark shows")
			}
			if page != render(t, HTML, example(t, name)) {
				t.Error("the same bundle gave another page")
			}
		})
	}
}

func TestRepeatedRecordsStandOut(t *testing.T) {
	for name, want := range map[string][]string{
		"smtp-retry":          {"2nd message", "2nd message", "2nd message"},
		"timeout-idempotency": {"2nd record", "2nd record", "3rd record", "2nd record", "3rd record"},
		"http-retry":          nil,
	} {
		if got := texts(parse(render(t, HTML, example(t, name))), ".repeat", "mark"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestTargetsAreObservedByTheExpectedPatterns(t *testing.T) {
	sides := texts(parse(render(t, HTML, example(t, "batch-retry"))), "#results", ".side")
	wantTexts(t, sides, "items/a: 3 requests, 0 records", "items/b: 3 requests, 3 records")
}

func TestOnlyScriptedRepliesAreDelayed(t *testing.T) {
	p := &schema.Protocol{}
	p.Strategies.Set("s", schema.Strategy{TimeoutMS: new(300)})
	p.Scenarios.Set("slow", schema.Scenario{HTTP: map[string][]schema.Reply{"*": {{Status: 201, DelayMS: 800}}}})
	sample := schema.Timeline{Strategy: "s", Events: []schema.Event{
		{Attempt: 1, Target: "POST a.invalid/", Reply: "201"}, {Attempt: 2, Target: "POST a.invalid/", Reply: "409"},
	}}
	var out strings.Builder
	_ = timeline(p, "slow", []schema.Timeline{sample}, 1).Render(&out)
	if got, want := texts(parse(out.String()), "tbody", ".reply"), []string{"201, too late takes 800 ms", "409"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailedBundleShowsRecomputedNumbers(t *testing.T) {
	files := pagetest.Example(t, root, "http-retry")
	files.Replace(t, schema.MethodFile, "2.714", "9.999")
	files.Replace(t, schema.SummaryFile, "2.714", "9.999")
	r := verified(t, files.Zip(t), verify.Options{})
	doc := parse(render(t, HTML, r))

	wantTexts(t, texts(doc, ".failed", "#verdict"), "Failed")
	wantTexts(t, texts(doc, "#findings"), "stated 9.999, recomputed 2.714")
	for _, id := range []string{"#method", "#figures"} {
		if got := texts(doc, id)[0]; !strings.Contains(got, "2.714") || strings.Contains(got, "9.999") {
			t.Errorf("%s does not show the recomputed figure: %s", id, got)
		}
	}
	for _, praise := range []string{"The author concludes", "VERIFIED"} {
		if strings.Contains(render(t, HTML, r)+render(t, Markdown, r), praise) {
			t.Errorf("a failed bundle's report says %q", praise)
		}
	}
}

func TestMismatchShowsExpectedBesideObserved(t *testing.T) {
	files := pagetest.Example(t, root, "timeout-idempotency")
	files.Edit(t, schema.ManifestFile, func(m *jsontree.Value) {
		m.Get("protocol", "scenarios", "one_delayed", "expect", "retry_no_key").Set("records", 1)
		m.Get("protocol", "scenarios", "immediate", "expect").Set("no_retry", struct{}{})
	})
	path := files.Pack(t)
	doc := parse(render(t, HTML, verified(t, path, verify.Options{})))
	wantTexts(t, texts(doc, "#verdict"), "Failed")
	wantTexts(t, texts(doc, "#results", "tr"),
		"retry_no_key success 2 requests 1 record success 2 requests 2 records differs in 10 of 10",
		"immediate no_retry success 1 request 1 record no expectation")
	wantTexts(t, texts(doc, "#mismatches", "tr"), "one_delayed retry_no_key records 1 2 1 2 3 4 … 10")

	doc = parse(render(t, HTML, verified(t, path, verify.Options{AllowMismatch: true})))
	wantTexts(t, texts(doc, ".passed", ".verdict"), "only because a mismatch was allowed")
}

func TestSecretLeavesOnlyFindings(t *testing.T) {
	files, token := pagetest.WithSecret(t, root)
	r := verified(t, files.Zip(t), verify.Options{})
	page := render(t, HTML, r)
	if strings.Contains(page+render(t, Markdown, r), token[4:]) {
		t.Error("the report shows the secret")
	}
	if got, want := texts(parse(page), "h2"), []string{"Findings", "Checks"}; !slices.Equal(got, want) {
		t.Errorf("got the sections %q, want %q", got, want)
	}
}

func TestAnyFileMayBeMissingOrBroken(t *testing.T) {
	for name := range pagetest.Example(t, root, "smtp-retry") {
		missing, broken := pagetest.Example(t, root, "smtp-retry"), pagetest.Example(t, root, "smtp-retry")
		delete(missing, name)
		broken[name] = []byte("{")
		for _, files := range []pagetest.Files{missing, broken} {
			r := verified(t, files.Zip(t), verify.Options{})
			wantTexts(t, texts(parse(render(t, HTML, r)), "#verdict"), "Failed")
			wantTexts(t, []string{render(t, Markdown, r)}, "# Evidence report: Failed")
		}
	}
}

func TestMarkupStaysText(t *testing.T) {
	r := verified(t, pagetest.WithMarkup(t, root).Pack(t), verify.Options{})
	r.Path = pagetest.Hostile + strings.ReplaceAll(pagetest.Hostile, "/", "")
	h := pagetest.Hostile
	r.Findings = append(r.Findings, verify.Finding{Severity: verify.Note, File: h, Pointer: h, Message: h, Hint: h})
	r.Checks[0].Covered = h
	const script = "<script>document.title='ran'</script>"

	doc := parse(render(t, HTML, r))
	wantInert(t, doc, methodTags+" meta title style header section main footer div span dl dt dd h1 h2 b small mark figure figcaption article svg path line circle text foreignObject",
		methodAttributes+" lang charset http-equiv content name class id colspan tabindex role aria-label aria-labelledby aria-hidden data-first data-label viewBox d r x y x1 x2 y1 y2 width height")
	for part := range strings.FieldsSeq("title h1 .question .conclusion #findings #strategies #results #timelines #figures #workflow #method #limits #disclosures #checks #run") {
		wantTexts(t, texts(doc, part), script)
	}
	wantTexts(t, texts(doc, "h1"), `\x1b[31m\u202e\a`)
	wantTexts(t, texts(doc, ".cautions"), "excluded 1 earlier attempt", "waived 1 possible secret")
	for part, want := range map[string]int{"#verdict": 1, ".bar": 1, "h1": 1, "style": 1, "meta": 4, "a": 1} {
		if got := len(texts(doc, part)); got != want {
			t.Errorf("%d of %s, want %d", got, part, want)
		}
	}

	// As a site would render it, at its most trusting.
	var rendered bytes.Buffer
	markdown := render(t, Markdown, r)
	site := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := site.Convert([]byte(markdown), &rendered); err != nil {
		t.Fatal(err)
	}
	doc = parse(rendered.String())
	wantInert(t, doc, "h1 h2 p table thead tbody tr th td", "")
	wantTexts(t, texts(doc, "td"), script, "![x](https://pixel.invalid/b) | **x** www.pixel.invalid")
	if len(texts(doc, "h1")) != 1 || strings.Contains(markdown, "{{") || strings.Contains(markdown, "@name") {
		t.Errorf("a heading, a template or a mention got through:\n%s", markdown)
	}
}
