package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/internal/hint"
)

// tame turns off the library's habits that would let a gate pass by accident:
// taking a file called "help" or "h" for a request for help, and printing help
// among the results.
func tame(commands []*cli.Command) {
	for _, command := range commands {
		command.HideHelpCommand = true
		command.OnUsageError = badFlag
		if command.Action == nil {
			command.Action = unknownCommand
		}
		tame(command.Subcommands)
	}
}

// flagsFirst moves a command's flags before its arguments, since the library
// silently ignores those that come after.
func flagsFirst(commands []*cli.Command, args []string) []string {
	if len(args) < 2 {
		return args
	}
	i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[1]) })
	if i < 0 {
		return args
	}
	command := commands[i]
	if len(command.Subcommands) > 0 {
		return append([]string{args[0]}, flagsFirst(command.Subcommands, args[1:])...)
	}

	flags, operands := slices.Clone(args[:2]), []string{"--"}
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch arg := rest[0]; {
		case arg == "--":
			return slices.Concat(flags, operands, rest[1:])
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case len(rest) == 1:
			return append(flags, arg) // for the library to say that the value is missing
		default:
			flags, rest = append(flags, arg, rest[1]), rest[1:]
		}
	}
	return slices.Concat(flags, operands)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		described, ok := flag.(cli.DocGenerationFlag)
		return ok && described.TakesValue() && slices.Contains(flag.Names(), name)
	})
}

func unknownCommand(c *cli.Context) error {
	if c.Args().Present() {
		return usageError(c, fmt.Errorf("unknown command %q", c.Args().First()))
	}
	return usageError(c, errors.New("no command given"))
}

func badFlag(c *cli.Context, err error, _ bool) error { return usageError(c, err) }

// usageError points to the help of the running command.
func usageError(c *cli.Context, err error) error {
	return hint.With(err, "see "+c.Command.HelpName+" --help")
}

// needArgs fails unless the command has from least to most arguments. A
// negative most means any number.
func needArgs(c *cli.Context, least, most int) error {
	if n := c.NArg(); n < least || (most >= 0 && n > most) {
		return usageError(c, fmt.Errorf("usage: %s %s", c.Command.HelpName, c.Command.ArgsUsage))
	}
	return nil
}
