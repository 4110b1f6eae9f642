//go:build unix

package process

import (
	"os"
	"syscall"
)

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // fails only if none is left
}

// killOrphans ends what outlived leader: a group lasts as long as any member.
func killOrphans(leader *os.Process) { killGroup(leader) }
