//go:build unix && !linux

package process

import "syscall"

func ownGroup(attr *syscall.SysProcAttr) { attr.Setpgid = true }
