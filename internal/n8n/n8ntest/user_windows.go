package n8ntest

import "os/exec"

func withoutRoot(string, ...*exec.Cmd) error { return nil }
