// Command docker stands in for Docker's client in tests. Its one image is an
// n8n on this machine, which it really runs: with only the environment that it
// is given, and with the paths of volumes turned back into this machine's.
// It isolates nothing.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const imageID = "sha256:1111111111111111111111111111111111111111111111111111111111111111"

// What n8ntest.StandInDocker tells this program.
var (
	image  = os.Getenv("STANDIN_IMAGE")
	digest = os.Getenv("STANDIN_DIGEST")
	path   = os.Getenv("STANDIN_PATH")   // the image's PATH
	pulled = os.Getenv("STANDIN_PULLED") // a file that exists once the image is pulled
)

func main() {
	err := docker(os.Args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "docker:", err)
		os.Exit(125)
	}
}

func docker(args []string) error {
	switch {
	case slices.Equal(args, []string{"info", "--format", "{{json .}}"}):
		fmt.Println(`{"OperatingSystem": "a stand-in", "SecurityOptions": []}`)
	case slices.Equal(args, []string{"pull", image}):
		return os.WriteFile(pulled, nil, 0o600)
	case slices.Equal(args, []string{"image", "inspect", image}):
		if _, err := os.Stat(pulled); err != nil {
			return errors.New("no such image")
		}
		fmt.Printf(`[{"Id": %q, "RepoDigests": ["n8n@%s"]}]`, imageID, digest)
	case len(args) > 0 && args[0] == "run":
		return run(args[1:])
	default:
		return fmt.Errorf("cannot %s", strings.Join(args, " "))
	}
	return nil
}

func run(args []string) error {
	var env, volumes []string
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	flags.Bool("rm", false, "")
	flags.String("name", "", "")
	flags.String("user", "", "")
	interactive, network := flags.Bool("interactive", false, ""), flags.String("network", "", "")
	workDir, entrypoint := flags.String("workdir", "", ""), flags.String("entrypoint", "", "")
	flags.Func("env", "", func(variable string) error {
		env = append(env, variable)
		return nil
	})
	flags.Func("volume", "", func(volume string) error {
		host, inside, _ := strings.Cut(strings.TrimSuffix(volume, ":z"), ":")
		volumes = append(volumes, inside, host)
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.Arg(0) != imageID || *network != "host" && *network != "none" {
		return fmt.Errorf("cannot run %q on the network %q", flags.Arg(0), *network)
	}

	toHost := strings.NewReplacer(volumes...).Replace
	if !filepath.IsAbs(*entrypoint) {
		*entrypoint = filepath.Join(filepath.SplitList(path)[0], *entrypoint)
	}
	cmd := exec.Command(*entrypoint)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = toHost(*workDir), []string{"PATH=" + path}, os.Stdout, os.Stderr
	if *interactive {
		cmd.Stdin = os.Stdin
	}
	for _, arg := range flags.Args()[1:] {
		cmd.Args = append(cmd.Args, toHost(arg))
	}
	for _, variable := range env {
		cmd.Env = append(cmd.Env, toHost(variable))
	}
	return cmd.Run()
}
