//go:build !unix

package main

import "os"

// endSignals returns the signals on which a long command tidies up and ends.
func endSignals() []os.Signal { return []os.Signal{os.Interrupt} }
