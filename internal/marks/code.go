package marks

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Quotes and lists past these limits are read as prose. The time to parse a
// line grows with its depth, and each block takes memory.
const (
	maxDepth  = 32
	maxBlocks = 2 * MaxLines
)

// blankCode overwrites the fenced code, code spans and escaped characters of a
// Markdown document with spaces. It returns the offsets of the figure marks
// that a renderer would take for the start of an HTML block.
//
// Indented code is left in: several dialects indent prose, and a mark that is
// checked needlessly does less harm than one that is skipped.
func blankCode(doc []byte) (opensBlock map[int]bool) {
	g := &guard{opensBlock: make(map[int]bool)}
	blocks := parser.DefaultBlockParsers()
	for i := range blocks {
		blocks[i].Value = guardedParser{blocks[i].Value.(parser.BlockParser), g}
	}
	// Goldmark's inline parsers take quadratic time on some input.
	root := parser.NewParser(parser.WithBlockParsers(blocks...)).Parse(text.NewReader(doc))

	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // never fails
		if !entering || n.Type() != ast.TypeBlock || n.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		lines := n.Lines()
		block := doc[lines.At(0).Start:lines.At(lines.Len()-1).Stop]
		switch n.Kind() {
		case ast.KindHTMLBlock: // where backticks mean nothing
		case ast.KindFencedCodeBlock:
			blank(block)
		default:
			blankInline(block)
		}
		return ast.WalkSkipChildren, nil
	})
	return g.opensBlock
}

// A guardedParser opens no block past the limits, and none at a figure mark.
type guardedParser struct {
	parser.BlockParser
	*guard
}

type guard struct {
	blocks     int
	opensBlock map[int]bool
}

func (p guardedParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	if trigger := p.Trigger(); bytes.Equal(trigger, []byte("<")) {
		if rest := bytes.TrimLeft(line, " \t"); bytes.HasPrefix(rest, []byte("<!--figure:")) {
			p.opensBlock[segment.Stop-len(rest)] = true
			return nil, parser.NoChildren
		}
	} else if trigger != nil && (len(pc.OpenedBlocks()) >= maxDepth || p.blocks >= maxBlocks) && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		p.blocks++
	}
	return node, state
}

// blankInline blanks the code spans of a block. In a table, none reaches past
// its row.
func blankInline(block []byte) {
	lines := slices.Collect(bytes.Lines(block))
	if !slices.ContainsFunc(lines, func(line []byte) bool { return isDelimiterRow(string(line)) }) {
		lines = [][]byte{block}
	}
	for _, line := range lines {
		blankSpans(line)
	}
}

// blankSpans follows CommonMark, section 6.1: a span ends at the next run of
// backticks as long as the one that opened it, and without one it is no span.
func blankSpans(s []byte) {
	runLength := func(at int) int { return len(s) - at - len(bytes.TrimLeft(s[at:], "`")) }
	runs := make(map[int][]int32) // where the runs of each length start
	for at := 0; at < len(s); at++ {
		if n := runLength(at); n > 0 {
			runs[n] = append(runs[n], int32(at))
			at += n
		}
	}
	for at := 0; at < len(s); {
		switch n := runLength(at); {
		case s[at] == '\\' && at+1 < len(s):
			if s[at+1] == '<' {
				s[at+1] = ' '
			}
			at += 2
		case n == 0:
			at++
		default:
			end := at + n
			if next, _ := slices.BinarySearch(runs[n], int32(end)); next < len(runs[n]) {
				end = int(runs[n][next]) + n
				blank(s[at:end])
			}
			at = end
		}
	}
}

func blank(s []byte) {
	for i := range s {
		s[i] = ' '
	}
}
