package sshkey

import (
	"cmp"
	"io"
	"os"
	"strings"
)

// dialAgent opens the named pipe on which Windows' OpenSSH agent listens.
func dialAgent() (io.ReadWriteCloser, error) {
	const pipes = `\\.\pipe\`
	name := cmp.Or(os.Getenv("SSH_AUTH_SOCK"), pipes+"openssh-ssh-agent")
	if !strings.HasPrefix(name, pipes) {
		return nil, os.ErrNotExist // Git Bash names an ordinary file, which must not be written to
	}
	return os.OpenFile(name, os.O_RDWR, 0)
}
