//go:build unix

package n8ntest

import (
	"os"
	"os/exec"
	"syscall"
)

// withoutRoot has the commands work in dir as an ordinary user, as PostgreSQL requires.
func withoutRoot(dir string, commands ...*exec.Cmd) error {
	if os.Geteuid() != 0 {
		return nil
	}
	const nobody = 65534
	for _, cmd := range commands {
		cmd.Dir = dir
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return os.Chown(dir, nobody, nobody)
}
