package main

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"evidence/internal/atomicfile"
	"evidence/internal/marks"
	"evidence/internal/output"
	"evidence/internal/secrets"
	"evidence/internal/tally"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

func fillCommand() *cli.Command {
	return &cli.Command{
		Name:      "fill",
		Usage:     "write a bundle's figures and tables into the marks of an article",
		ArgsUsage: "ARTICLE",
		Description: `Verifies the bundle, and fills each <!--figure:NAME--><!--/figure--> and <!--table:NAME--><!--/table-->
of a Markdown or HTML file with its recomputed value. If any mark has a problem, the file is left as it was.

Example:
   evidence fill post.md --from workflow-bundle.zip`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "from", Value: "workflow-bundle.zip", TakesFile: true, Usage: "take the values from `BUNDLE`"},
			allowMismatchFlag(),
			acceptWaiversFlag(),
		},
		Action: fillArticle,
	}
}

func fillArticle(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	name := c.Args().First()
	article, err := text.ReadFile(name)
	if err != nil {
		return err
	}
	opts, err := verifyOptions(c)
	if err != nil {
		return err
	}
	report, err := verify.Path(c.String("from"), opts)
	if err != nil {
		return err
	}
	if !report.OK {
		return refuse(c, report.Path, report)
	}
	if report.Contents.Summary == nil {
		return errors.New("the bundle gives no values to fill in")
	}

	filled, count, problems := marks.Fill(name, article, tally.Marks(report.Contents.Summary))
	if count == 0 && problems == nil {
		problems = schema.Problems{{File: name, Line: 1, Message: "has no marks", Hint: "write each number as <!--figure:NAME--><!--/figure-->"}}
	}
	var redactor secrets.Redactor
	redactor.Learn(secrets.Scan(name, article)...)
	for _, p := range problems {
		fmt.Fprintf(c.App.Writer, "%s\n  hint: %s\n", output.Line(redactor.Redact(p.String())), output.Line(p.Hint))
	}
	if problems != nil {
		fmt.Fprintln(c.App.ErrWriter, "Nothing was filled.")
		return errFindings
	}
	if !bytes.Equal(filled, article) {
		if err := atomicfile.WriteBytes(name, filled); err != nil {
			return err
		}
	}
	fmt.Fprintln(c.App.Writer, output.Line(fmt.Sprintf("Filled %s in %s from digest %s", text.Count(count, "mark"), name, report.Digest)))
	return nil
}
