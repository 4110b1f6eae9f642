package main

import (
	"github.com/urfave/cli/v2"

	"evidence/verify"
)

func scanCommand() *cli.Command {
	return &cli.Command{
		Name:      "scan",
		Usage:     "look for secrets, programs and unsafe workflows in any file, folder or zip",
		ArgsUsage: "PATH...",
		Description: `In a loose file or a repository, a secret or a program fails; credential
references, private metadata, live triggers and shell nodes are warnings. A zip,
or an unzipped bundle, is held to the rules for bundles. No number is checked.

Example:
   evidence scan workflows/`,
		Flags:  []cli.Flag{formatFlag(), strictFlag(), waiveFlag(), acceptWaiversFlag()},
		Action: func(c *cli.Context) error { return reportEach(c, verify.Scan) },
	}
}
