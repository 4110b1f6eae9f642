package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"evidence/examples"
	"evidence/internal/hint"
	"evidence/schema"
)

func examplesCommand() *cli.Command {
	return &cli.Command{
		Name:      "examples",
		Usage:     "list the built-in experiments, or copy one into a new folder",
		ArgsUsage: "[NAME [DIR]]",
		Description: `Any of them runs by name, from anywhere. Copy one to change it.

Example:
   evidence examples
   evidence examples http-retry my-retry && evidence run my-retry`,
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 0, 2); err != nil {
				return err
			}
			if !c.Args().Present() {
				return listExamples(c.App.Writer)
			}
			name := c.Args().First()
			return copyExample(c.App.Writer, name, cmp.Or(c.Args().Get(1), name))
		},
	}
}

func listExamples(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, name := range examples.Names() {
		folder, _ := examples.Open(name)
		source, err := fs.ReadFile(folder, schema.ProtocolFile)
		if err != nil {
			return err
		}
		protocol, err := schema.ParseProtocol(source)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%s\n", name, protocol.Title)
	}
	return table.Flush()
}

func copyExample(w io.Writer, name, dir string) error {
	folder, found := examples.Open(name)
	if !found {
		return hint.With(fmt.Errorf("there is no example called %q", name), "evidence examples lists them")
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return hint.With(errors.New(dir+" is not empty"), "name a new folder: evidence examples "+name+" DIR")
	}
	if err := os.CopyFS(dir, folder); err != nil {
		return err
	}
	fmt.Fprintf(w, "Copied %s to %s\n", name, dir)
	return nil
}
