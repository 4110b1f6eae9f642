package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/internal/output"
	"evidence/verify"
)

func formatFlag() cli.Flag {
	return &cli.StringFlag{Name: "format", Value: output.Formats[0], Usage: "print as `FORMAT`: " + strings.Join(output.Formats, ", ")}
}

func strictFlag() cli.Flag {
	return &cli.BoolFlag{Name: "strict", Usage: "also fail on warnings, and on a check that applies but could not run", DisableDefaultText: true}
}

func allowMismatchFlag() cli.Flag {
	return &cli.BoolFlag{Name: "allow-mismatch", Usage: "accept an honest bundle whose observations differ from its expectations", DisableDefaultText: true}
}

// reportEach checks every argument, and prints the reports in the chosen
// format. One that cannot be checked does not keep the others from it, and is
// an error in the report as well as on standard error.
func reportEach(c *cli.Context, check func(string, verify.Options) (*verify.Report, error)) error {
	if err := needArgs(c, 1, -1); err != nil {
		return err
	}
	out, err := output.New(c.String("format"), c.App.Writer)
	if err != nil {
		return usageError(c, err)
	}
	opts, badOption := verifyOptions(c)
	trouble, verdict := []error{badOption}, error(nil)
	for _, path := range c.Args().Slice() {
		var report *verify.Report
		if badOption != nil {
			report = output.Unchecked(path, badOption)
		} else if report, err = check(path, opts); err != nil {
			report, trouble = output.Unchecked(path, err), append(trouble, err)
		}
		if !report.OK {
			verdict = errFindings
		}
		if err := out.Add(report); err != nil {
			return err
		}
	}
	return cmp.Or(errors.Join(append(trouble, out.Close())...), verdict)
}

// refuse prints a failed report as text, for a command that cannot go on.
func refuse(c *cli.Context, name string, report *verify.Report) error {
	report.Path = name
	out, err := output.New("text", c.App.Writer)
	if err != nil {
		return err
	}
	if err := errors.Join(out.Add(report), out.Close()); err != nil {
		return err
	}
	return errFindings
}
