package page

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	goldtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	g "maragu.dev/gomponents"

	"evidence/internal/marks"
	"evidence/internal/tally"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

// Limits on the method. Markdown can be written to take quadratic time and
// space, so one that is past any but the first is shown as its source.
const (
	maxMethod     = 48 << 10 // bytes shown; escaped in full, they fit in methodBudget
	maxLine       = 4000     // bytes
	maxIndent     = 200      // bytes of a line that may be indentation or markers, which bounds the nesting of blocks
	maxDelimiters = 4000     // characters that may open emphasis, code or a link
	maxTableCells = 50_000
)

const maxURL = 500 // bytes; a longer address is no link

func methodSection(c verify.Contents) g.Node {
	if len(c.Method) == 0 {
		return nil
	}
	source, filled := c.Method, false
	lead := "The author's text. Its marks are left showing, since they could not all be recomputed."
	if c.Summary != nil {
		if recomputed, _, problems := marks.Fill(schema.MethodFile, source, tally.Marks(c.Summary)); len(problems) == 0 {
			source, filled = recomputed, true
			lead = "The author's text. The figures and tables that the author marked are recomputed; no other statement in it was checked."
		}
	}
	shown := source[:min(len(source), maxMethod)]
	if end := bytes.LastIndexByte(shown, '\n'); len(shown) < len(source) && end > 0 {
		shown = shown[:end+1] // never half a number
	}
	return section("method", "Method", lead,
		el("article", el("p.kicker", g.Text(schema.MethodFile+", by the author")), renderMethod(shown, filled)),
		note(omission(len(source)-len(shown), "byte", schema.MethodFile)))
}

func renderMethod(source []byte, hideMarks bool) g.Node {
	if !intricate(source) {
		var out strings.Builder
		markdown := newMarkdown(hideMarks)
		root := markdown.Parser().Parse(goldtext.NewReader(source))
		tame(root, source)
		_ = markdown.Renderer().Render(&out, source, root) // a builder takes everything
		// Only now, since a character reference can spell a control character.
		if html := printableLines(out.String()); len(html) <= methodBudget {
			return g.Raw(html)
		}
	}
	return el("pre", g.Text(printableLines(string(source))))
}

func intricate(source []byte) bool {
	var lines, columns, delimiters int
	for line := range bytes.Lines(source) {
		if indent := len(line) - len(bytes.TrimLeft(line, " \t>-+*.)0123456789")); len(line) > maxLine || indent > maxIndent {
			return true
		}
		lines, columns = lines+1, max(columns, bytes.Count(line, []byte("|")))
		for _, delimiter := range []byte("*_`[") {
			delimiters += bytes.Count(line, []byte{delimiter})
		}
	}
	return delimiters > maxDelimiters || lines*columns > maxTableCells
}

func printableLines(s string) string {
	lines := strings.Split(strings.NewReplacer("\t", "    ", "\r\n", "\n").Replace(s), "\n")
	for i, line := range lines {
		lines[i] = text.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// newMarkdown returns CommonMark with tables, less its two parsers of HTML, so
// that a tag or comment is text like any other.
func newMarkdown(hideMarks bool) goldmark.Markdown {
	inline := []util.PrioritizedValue{
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewEmphasisParser(), 500),
	}
	if hideMarks {
		inline = append(inline, util.Prioritized(markParser{}, 250))
	}
	var blocks []util.PrioritizedValue
	for _, block := range parser.DefaultBlockParsers() {
		if string(block.Value.(parser.BlockParser).Trigger()) != "<" {
			blocks = append(blocks, block)
		}
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inline...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		// The page's policy forbids style attributes.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))))
}

// markParser swallows the tags of marks, all of which are known to be well formed.
type markParser struct{}

func (markParser) Trigger() []byte { return []byte("<") }

func (markParser) Parse(_ ast.Node, block goldtext.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	tag := markTag().Find(line)
	if tag == nil {
		return nil
	}
	block.Advance(len(tag))
	return ast.NewString(nil)
}

// markTag includes the <wbr> that filling puts before a mark that starts a line.
var markTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:<wbr>)?<!--(?:(?:figure|table):[^\s<>]+|/figure|/table)-->`)
})

// tame leaves nothing in a document that loads, runs, or outranks the page's own headings.
func tame(root ast.Node, source []byte) {
	var unlinked []ast.Node
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Heading:
			n.Level = min(n.Level+2, 6)
		case *ast.FencedCodeBlock:
			n.Info = nil // it would become a class
		case *ast.Image:
			n.InsertBefore(n, n.FirstChild(), plain("image: "))
			n.AppendChild(n, plain(" ("+clip(string(n.Destination), maxLabel)+")"))
			unlinked = append(unlinked, n)
		case *ast.Link:
			if n.Title = nil; !allowLink(n, n.Destination) {
				n.AppendChild(n, plain(" ("+clip(string(n.Destination), maxLabel)+")"))
				unlinked = append(unlinked, n)
			}
		case *ast.AutoLink:
			if !allowLink(n, n.URL(source)) {
				n.AppendChild(n, plain("<"+string(n.Label(source))+">"))
				unlinked = append(unlinked, n)
			}
		}
		return ast.WalkContinue, nil
	})
	for _, n := range unlinked {
		for n.HasChildren() {
			n.Parent().InsertBefore(n.Parent(), n, n.FirstChild())
		}
		n.Parent().RemoveChild(n.Parent(), n)
	}
}

// allowLink reports whether a link leads to the web, and if so has it open apart.
func allowLink(link ast.Node, url []byte) bool {
	link.SetAttributeString("target", "_blank")
	link.SetAttributeString("rel", "noopener noreferrer nofollow")
	return len(url) <= maxURL && (bytes.HasPrefix(url, []byte("https://")) || bytes.HasPrefix(url, []byte("http://")))
}

// plain returns a node that is escaped, and not interpreted.
func plain(s string) ast.Node {
	n := ast.NewString([]byte(s))
	n.SetRaw(true)
	return n
}
