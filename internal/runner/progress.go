package runner

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// progress counts observations: in place on a terminal, and else in a line for
// each fifth of the run.
type progress struct {
	w           io.Writer
	inPlace     bool
	done, total int
}

func newProgress(w io.Writer, total int) *progress {
	file, isFile := w.(*os.File)
	p := &progress{w: w, inPlace: isFile && term.IsTerminal(int(file.Fd())), total: total}
	p.show()
	return p
}

func (p *progress) advance() {
	const lines = 5
	p.done++
	if p.inPlace || p.done*lines/p.total > (p.done-1)*lines/p.total {
		p.show()
	}
}

func (p *progress) show() {
	format := "Observed %d of %d\n"
	if p.inPlace {
		format = "\rObserved %d of %d"
	}
	fmt.Fprintf(p.w, format, p.done, p.total)
}

func (p *progress) finish() {
	if p.inPlace {
		fmt.Fprintln(p.w)
	}
}
