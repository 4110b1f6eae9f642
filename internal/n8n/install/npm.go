package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"evidence/internal/hint"
	"evidence/internal/n8n/process"
)

// fromNPM installs n8n into dir. npm keeps the user's environment, which holds
// their registry and proxy, but runs only one package's install script: that of
// sqlite3, without which n8n has no database.
func fromNPM(ctx context.Context, version, dir string, node node, progress io.Writer) error {
	bin := filepath.Dir(node.path)
	program, ok := firstOnPath(filepath.Join(bin, "npm"), "npm")
	if !ok {
		return hint.With(errors.New("installing n8n needs npm, and there is none beside Node.js or on PATH"), "install npm")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	npm := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append(args, "--prefix", dir, "--loglevel", "error")...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		return cmd
	}

	fmt.Fprintf(progress, "Installing n8n %s into %s.\nThis happens once, takes a few minutes and needs about 3 GB.\n", version, dir)
	download := npm("install", "--ignore-scripts", "--no-audit", "--no-fund", "n8n@"+version)
	if err := step(ctx, progress, "downloading n8n", download); err != nil {
		return hint.With(err, "check the version number, the network and the free disk space; or name an existing install with --n8n")
	}

	// The script fetches a prebuilt module, and failing that compiles one. With
	// Node's own headers at hand, compiling needs no network.
	build := npm("rebuild", "sqlite3", "--ignore-scripts=false")
	prefix := filepath.Dir(bin)
	if _, err := os.Stat(filepath.Join(prefix, "include", "node", "node.h")); err == nil {
		build.Env = append(build.Env, "npm_config_nodedir="+prefix, "CPATH="+filepath.Join(prefix, "include"), "JOBS=max")
	}
	if err := step(ctx, progress, "building SQLite", build); err != nil {
		return hint.With(err, "where no prebuilt module can be fetched, this needs Python, make and a C++ compiler")
	}
	// npm may skip a script by policy and still report success.
	check := exec.Command(node.path, "-e", "require('sqlite3')")
	check.Dir = filepath.Join(dir, "node_modules", "n8n")
	return process.Run(ctx, "loading SQLite", check)
}

// step runs one slow command, and shows now and then that it is still at work.
func step(ctx context.Context, progress io.Writer, name string, cmd *exec.Cmd) error {
	fmt.Fprintf(progress, "  %s\n", name)
	done := make(chan error)
	go func() { done <- process.Run(ctx, name, cmd) }()

	start, tick := time.Now(), time.Tick(15*time.Second)
	for {
		select {
		case err := <-done:
			return err
		case <-tick:
			fmt.Fprintf(progress, "  %s, %s so far\n", name, time.Since(start).Round(time.Second))
		}
	}
}
