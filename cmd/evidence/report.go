package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/internal/atomicfile"
	"evidence/internal/hint"
	"evidence/internal/output"
	"evidence/internal/page"
	"evidence/verify"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "verify a bundle, and write its verdict and results as a page with plots",
		ArgsUsage: "BUNDLE",
		Description: `The page is one file, with no script, and shows only what was recomputed. A .md
file gets tables instead. The exit status is that of verify, and the report of a
failed bundle is written too.

Example:
   evidence report workflow-bundle.zip -o report.html
   evidence report workflow-bundle.zip -o summary.md`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "report.html", Usage: "write the report to `FILE`, an .html or a .md", TakesFile: true},
		}, verifyFlags()...),
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 1, 1); err != nil {
				return err
			}
			source, path := c.Args().First(), c.String("output")
			write := map[string]func(io.Writer, *verify.Report) error{
				".html": page.HTML, ".htm": page.HTML, ".md": page.Markdown,
			}[strings.ToLower(filepath.Ext(path))]
			if write == nil {
				return usageError(c, errors.New("--output takes the name of an .html or a .md file"))
			}
			if isWithin(path, source) {
				return hint.With(fmt.Errorf("writing %s would change the bundle", path), "name a file outside it with -o")
			}
			opts, err := verifyOptions(c)
			if err != nil {
				return err
			}
			report, err := verify.Path(source, opts)
			if err != nil {
				return err
			}
			if err := atomicfile.Write(path, func(w io.Writer) error { return write(w, report) }); err != nil {
				return err
			}
			if !report.OK {
				fmt.Fprintln(c.App.Writer, output.Line("FAILED  "+source+"; the findings are in "+path))
				return errFindings
			}
			fmt.Fprintln(c.App.Writer, output.Line("PASSED  "+source+"; the report is in "+path))
			return nil
		},
	}
}

// isWithin reports whether path, which need not exist, is the file or folder
// called source, or lies under it.
func isWithin(path, source string) bool {
	want, err := os.Stat(source)
	if err != nil {
		return false // verifying it will say why
	}
	for path, _ = filepath.Abs(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, want) {
			return true
		}
	}
	return false
}
