package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/examples"
	"evidence/internal/completion"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands, flags and file names in a shell",
		ArgsUsage: strings.Join(completion.Shells, "|"),
		Description: `Load it from your shell's start-up file.

Example:
   eval "$(evidence completion bash)"
   source <(evidence completion zsh)
   evidence completion fish | source
   evidence completion powershell | Out-String | Invoke-Expression`,
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 1, 1); err != nil {
				return err
			}
			operands := map[string][]string{"run": examples.Names(), "completion": completion.Shells}
			return completion.Write(c.App.Writer, c.Args().First(), c.App, operands)
		},
	}
}
