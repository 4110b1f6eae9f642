package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"evidence/bundle"
	"evidence/internal/hint"
	"evidence/internal/output"
	"evidence/internal/scaffold"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

func adoptCommand() *cli.Command {
	return &cli.Command{
		Name:      "adopt",
		Usage:     "write what a run observed into the protocol, as expectations",
		ArgsUsage: "DIR [BUNDLE]",
		Description: `Only cells that have no expectation, and whose repetitions agree, get one. The
rest of protocol.yaml stays as it is. BUNDLE defaults to workflow-bundle.zip.

Example:
   evidence run orders
   evidence adopt orders`,
		Flags:  []cli.Flag{waiveFlag()},
		Action: runAdopt,
	}
}

func runAdopt(c *cli.Context) error {
	if err := needArgs(c, 1, 2); err != nil {
		return err
	}
	waived, err := waivers(c)
	if err != nil {
		return err
	}
	dir, path := c.Args().First(), cmp.Or(c.Args().Get(1), "workflow-bundle.zip")
	b, err := bundle.Open(path)
	if err != nil {
		return hint.With(err, "name the bundle that evidence run wrote")
	}
	defer b.Close()
	if report := verify.Bundle(path, b, verify.Options{AllowMismatch: true, Waivers: waived}); !report.OK {
		return refuse(c, path, report)
	}
	adoptions, err := scaffold.Adopt(dir, b)
	if err != nil {
		return err
	}

	adopted := 0
	for _, a := range adoptions {
		line := fmt.Sprintf("left     %v: %s", a.Cell, a.Left)
		if a.Left == "" {
			line = fmt.Sprintf("adopted  %v: %s", a.Cell, a.Adopted)
			adopted++
		}
		fmt.Fprintln(c.App.Writer, output.Line(line))
	}
	protocol := output.Line(filepath.Join(dir, schema.ProtocolFile))
	if adopted == 0 {
		fmt.Fprintf(c.App.Writer, "%s is unchanged.\n", protocol)
	} else {
		fmt.Fprintf(c.App.Writer, "Wrote %s to %s. They say what happened; check that it is what should.\n", text.Count(adopted, "expectation"), protocol)
	}
	return nil
}
