package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"evidence/internal/hint"
	"evidence/internal/output"
	"evidence/internal/sign"
	"evidence/internal/sshkey"
)

func signCommand() *cli.Command {
	return &cli.Command{
		Name:      "sign",
		Usage:     "sign a bundle with an SSH key",
		ArgsUsage: "BUNDLE",
		Description: `Verifies a zip or folder, and adds a signature of its manifest. The digest stays the same.
A passphrase is asked for, or read from standard input, unless the SSH agent holds the key.

Example:
   evidence sign workflow-bundle.zip --key ~/.ssh/id_ed25519`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "key", TakesFile: true, Usage: "sign with the private key in `FILE`, or the agent's key for that public key"},
			&cli.BoolFlag{Name: "replace", Usage: "replace a signature by another key", DisableDefaultText: true},
			acceptWaiversFlag(),
		},
		Action: signBundle,
	}
}

func signBundle(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	if c.String("key") == "" {
		return usageError(c, errors.New("--key is required"))
	}
	key, err := sshkey.Load(c.String("key"), func() ([]byte, error) { return readPassphrase(c) })
	if err != nil {
		return err
	}
	defer key.Close()

	report, err := sign.Path(c.Args().First(), key.Signer, sign.Options{Replace: c.Bool("replace"), AcceptWaivers: c.Bool("accept-waivers")})
	if err != nil {
		return err
	}
	if !report.OK {
		return refuse(c, report.Path, report)
	}
	fmt.Fprintf(c.App.Writer, "%s\n  digest  %s\n  key     %s\n",
		output.Line("Signed "+report.Path), report.Digest, ssh.FingerprintSHA256(key.PublicKey()))
	return nil
}

func readPassphrase(c *cli.Context) ([]byte, error) {
	if in, ok := c.App.Reader.(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		// Unlike term.ReadPassword, this restores the echo after Ctrl-C.
		state, err := term.MakeRaw(int(in.Fd()))
		if err != nil {
			return nil, err
		}
		defer func() { _ = term.Restore(int(in.Fd()), state) }()
		terminal := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{in, c.App.ErrWriter}, "")
		typed, err := terminal.ReadPassword("Passphrase: ")
		if errors.Is(err, io.EOF) {
			err = errors.New("no passphrase was given")
		}
		return []byte(typed), err
	}
	line, _ := bufio.NewReader(c.App.Reader).ReadString('\n')
	if line = strings.TrimRight(line, "\r\n"); line == "" {
		return nil, hint.With(errors.New("the key needs a passphrase"), "add the key to the agent with ssh-add, or pipe the passphrase in")
	}
	return []byte(line), nil
}
