package main

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/bundle"
	"evidence/internal/text"
	"evidence/verify"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check that a bundle is whole and clean, and that its numbers follow from its rows",
		ArgsUsage: "BUNDLE...",
		Description: `A bundle is a zip or an unzipped folder. Nothing is extracted, run or fetched.

Example:
   evidence verify workflow-bundle.zip
   evidence verify --strict --format github dist/*.zip`,
		Flags:  append([]cli.Flag{formatFlag()}, verifyFlags()...),
		Action: func(c *cli.Context) error { return reportEach(c, verify.Path) },
	}
}

// verifyFlags are the flags that verifyOptions reads.
func verifyFlags() []cli.Flag {
	return []cli.Flag{
		strictFlag(),
		allowMismatchFlag(),
		waiveFlag(),
		acceptWaiversFlag(),
		&cli.StringSliceFlag{Name: "article", Usage: "also check the marked figures in this Markdown or HTML `FILE`", TakesFile: true},
		&cli.GenericFlag{Name: "digest", Value: new(once), Usage: "fail unless the bundle has this digest, in `HEX`"},
		&cli.GenericFlag{Name: "frozen", Value: new(once), Usage: "fail unless the bundle keeps to the freeze published as `FILE`", TakesFile: true},
		&cli.GenericFlag{Name: "signers", Value: new(once), Usage: "fail unless the bundle is signed by a key in `FILE`: public keys, or allowed signers", TakesFile: true},
	}
}

// once is the value of a flag that asks for a check. The library would let a
// second value switch the first off.
type once struct{ value *string }

func (o *once) Set(value string) error {
	if o.value != nil {
		return errors.New("it can be given only once")
	}
	o.value = &value
	return nil
}

func (o *once) String() string {
	if o.value == nil {
		return ""
	}
	return *o.value
}

// verifyOptions asks whether a flag is set, not whether it is empty: an unset
// variable in a CI job must not switch a check off.
func verifyOptions(c *cli.Context) (verify.Options, error) {
	waived, err := waivers(c)
	if err != nil {
		return verify.Options{}, err
	}
	opts := verify.Options{
		Strict: c.Bool("strict"), AllowMismatch: c.Bool("allow-mismatch"),
		Waivers: waived, AcceptWaivers: c.Bool("accept-waivers"),
	}
	if c.IsSet("digest") {
		opts.Digest = strings.TrimPrefix(strings.TrimSpace(c.String("digest")), "sha256:")
		if sum, err := hex.DecodeString(opts.Digest); err != nil || len(sum) != 32 {
			return opts, usageError(c, errors.New("--digest takes the 64 hexadecimal digits that run, pack and verify print"))
		}
	}
	if c.IsSet("frozen") {
		saved, err := text.ReadFile(c.String("frozen"))
		if err != nil {
			return opts, err
		}
		if opts.Freeze, err = verify.ParseFreeze(text.Decode(saved)); err != nil {
			return opts, fmt.Errorf("%s: %w", c.String("frozen"), err)
		}
	}
	if c.IsSet("signers") {
		saved, err := text.ReadFile(c.String("signers"))
		if err != nil {
			return opts, err
		}
		if opts.Signers, err = bundle.ParseSigners(saved); err != nil {
			return opts, fmt.Errorf("%s: %w", c.String("signers"), err)
		}
	}
	for _, path := range c.StringSlice("article") {
		content, err := text.ReadFile(path)
		if err != nil {
			return opts, err
		}
		opts.Articles = append(opts.Articles, verify.Article{Name: path, Content: content})
	}
	return opts, nil
}
