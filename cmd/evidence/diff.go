package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"evidence/internal/diff"
	"evidence/internal/output"
	"evidence/verify"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare the results of two bundles, and how they were obtained",
		ArgsUsage: "A B",
		Description: `Both bundles are verified first. Counts and outcomes must be equal. Timings are
judged only with --tolerance. The status is 0 if the results agree, whatever
differs in the protocols, workflows or environments.

Example:
   evidence diff before.zip after.zip
   evidence diff before.zip after.zip --tolerance 20%+50ms --format markdown`,
		Flags:  comparisonFlags(),
		Action: runDiff,
	}
}

func runDiff(c *cli.Context) error {
	if err := needArgs(c, 2, 2); err != nil {
		return err
	}
	how, err := readComparisonFlags(c)
	if err != nil {
		return err
	}
	var (
		reports   [2]*verify.Report
		failures  [2]error
		verifying sync.WaitGroup
	)
	for i, path := range c.Args().Slice() {
		verifying.Go(func() { reports[i], failures[i] = verify.Path(path, how.verify) })
	}
	verifying.Wait()
	if err := errors.Join(failures[:]...); err != nil {
		return err
	}
	if err := how.needSound(c, reports[:]...); err != nil {
		return err
	}
	return how.compare(reports[0], reports[1])
}

// comparison is how the caller wants two bundles checked, compared and shown.
type comparison struct {
	verify    verify.Options
	tolerance diff.Tolerance
	format    string
	results   io.Writer
}

func comparisonFlags() []cli.Flag {
	formats := output.ComparisonFormats
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Value: formats[0], Usage: "print as `FORMAT`: " + strings.Join(formats, ", ")},
		&cli.StringFlag{Name: "tolerance", Usage: "also judge timings, which may differ by `AMOUNT`: 20%, 50ms, or 20%+50ms"},
		waiveFlag(),
		acceptWaiversFlag(),
	}
}

func readComparisonFlags(c *cli.Context) (how comparison, err error) {
	how.results = c.App.Writer
	if how.format = c.String("format"); !slices.Contains(output.ComparisonFormats, how.format) {
		return how, usageError(c, fmt.Errorf("unknown format %q", how.format))
	}
	if c.IsSet("tolerance") {
		if how.tolerance, err = diff.ParseTolerance(c.String("tolerance")); err != nil {
			return how, err
		}
	}
	how.verify = verify.Options{AllowMismatch: true, AcceptWaivers: c.Bool("accept-waivers")}
	how.verify.Waivers, err = waivers(c)
	return how, err
}

// needSound prints the report of each bundle that has failed its checks, and
// returns an error if there is one.
func (how comparison) needSound(c *cli.Context, reports ...*verify.Report) error {
	failed := slices.DeleteFunc(slices.Clone(reports), func(r *verify.Report) bool { return r.OK })
	if len(failed) == 0 {
		return nil
	}
	format, w := how.format, how.results
	if format == "markdown" { // a plain report is not safe to render
		fmt.Fprintln(w, "FAILED  A bundle did not pass `evidence verify`, so nothing was compared.")
		format, w = "text", c.App.ErrWriter
	}
	out, err := output.New(format, w)
	if err != nil {
		return err
	}
	for _, report := range failed {
		err = errors.Join(err, out.Add(report))
	}
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	fmt.Fprintln(c.App.ErrWriter, "Nothing was compared.")
	return errFindings
}

func (how comparison) compare(a, b *verify.Report) error {
	result, err := diff.Compare(a, b, how.tolerance)
	if err != nil {
		return err
	}
	if err := output.Comparison(how.format, how.results, result); err != nil || result.OK {
		return err
	}
	return errFindings
}
