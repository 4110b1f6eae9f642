//go:build unix

package main

import (
	"os"
	"syscall"
)

// endSignals returns the signals on which a long command tidies up and ends.
func endSignals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} }
