package main

import (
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
// format. One that cannot be opened does not keep the others from being checked.
func reportEach(c *cli.Context, check func(path string) (*verify.Report, error)) error {
	out, err := output.New(c.String("format"), c.App.Writer)
	if err != nil {
		return usageError(c, err)
	}
	var trouble, verdict error
	for _, path := range c.Args().Slice() {
		report, err := check(path)
		if err == nil {
			err = out.Add(report)
			if !report.OK {
				verdict = errFindings
			}
		}
		trouble = errors.Join(trouble, err)
	}
	if err := errors.Join(trouble, out.Close()); err != nil {
		return err
	}
	return verdict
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
