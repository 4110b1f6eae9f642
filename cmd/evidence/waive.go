package main

import (
	"encoding/hex"
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/internal/secrets"
	"evidence/schema"
)

func waiveFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "waive", Usage: "pass over a false alarm of the credentials check, as `FINGERPRINT=REASON`; may be repeated"}
}

// waivers reads --waive. Its errors do not repeat the argument, in case someone
// has given the secret in place of its fingerprint.
func waivers(c *cli.Context) ([]schema.Waiver, error) {
	var all []schema.Waiver
	for _, argument := range c.StringSlice("waive") {
		fingerprint, reason, _ := strings.Cut(argument, "=")
		w := schema.Waiver{Fingerprint: strings.ToLower(strings.TrimSpace(fingerprint)), Reason: strings.TrimSpace(reason)}
		if _, err := hex.DecodeString(w.Fingerprint); err != nil || len(w.Fingerprint) != secrets.FingerprintLength {
			return nil, usageError(c, errors.New("--waive takes the fingerprint that the finding shows, as FINGERPRINT=REASON"))
		}
		if w.Reason == "" {
			return nil, usageError(c, errors.New(`a waiver needs a reason, as in --waive `+w.Fingerprint+`="a public demo key"`))
		}
		all = append(all, w)
	}
	return all, nil
}

func acceptWaiversFlag() cli.Flag {
	return &cli.BoolFlag{Name: "accept-waivers", Usage: "also accept the waivers that a bundle's author packed it with", DisableDefaultText: true}
}
