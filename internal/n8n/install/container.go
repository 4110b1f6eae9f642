package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"

	"evidence/internal/hint"
	"evidence/internal/n8n/process"
)

const imagePrefix = "docker:"

// probe finds n8n inside an image.
const probe = `
const fs = require('fs'), path = require('path');
const program = process.env.PATH.split(':').map(dir => path.join(dir, 'n8n')).find(fs.existsSync);
if (!program) throw 'there is no n8n on its PATH';
const dir = path.resolve(fs.realpathSync(program), '../..');
JSON.stringify({
  Version: require(dir + '/package.json').version, Package: dir,
  NodeVersion: process.versions.node, Node: process.execPath,
})`

func container(ctx context.Context, image string, progress io.Writer) (*Install, error) {
	if image == "" || strings.HasPrefix(image, "-") || strings.ContainsAny(image, " \t\n") {
		return nil, hint.With(fmt.Errorf("%q is not the name of an image", image), "write it as in docker:n8nio/n8n:"+Pinned)
	}
	in := &Install{Image: image}
	if err := in.findEngine(ctx); err != nil {
		return nil, err
	}
	if in.inspect(ctx) != nil {
		fmt.Fprintf(progress, "Pulling %s, which may be 2 GB or more.\n", image)
		if err := step(ctx, progress, "pulling the image", exec.Command(in.Engine, "pull", image)); err != nil {
			return nil, hint.With(err, "check the name; Podman wants the registry in it too")
		}
		if err := in.inspect(ctx); err != nil {
			return nil, err
		}
	}
	found, err := in.inImage(ctx, "node", "-p", probe)
	if err == nil {
		err = json.Unmarshal(found, in)
	}
	if err != nil {
		return nil, fmt.Errorf("looking for n8n in %s: %w", image, err)
	}
	return in, nil
}

// findEngine takes the first of Docker and Podman that answers.
func (in *Install) findEngine(ctx context.Context) error {
	var failure error
	for _, name := range []string{"docker", "podman"} {
		var err error
		if in.Engine, err = exec.LookPath(name); err != nil {
			continue
		}
		out, err := output(ctx, name+" info", exec.Command(in.Engine, "info", "--format", "{{json .}}"))
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		// A program called docker may be Podman, so both forms are read.
		var info struct {
			ServerErrors    []string
			OperatingSystem string
			SecurityOptions []string
			Host            struct {
				Security struct {
					Rootless bool `json:"rootless"`
				} `json:"security"`
			} `json:"host"`
		}
		if err := json.Unmarshal(out, &info); err != nil || len(info.ServerErrors) > 0 {
			failure = cmp.Or(failure, err, fmt.Errorf("%s info: %s", name, strings.Join(info.ServerErrors, "; ")))
			continue
		}
		in.Rootless = info.Host.Security.Rootless || strings.Contains(strings.Join(info.SecurityOptions, ","), "rootless")
		in.Desktop = runtime.GOOS != "linux" || strings.Contains(info.OperatingSystem, "Docker Desktop")
		return nil
	}
	if failure != nil {
		return hint.With(failure, "start the container engine, and check that you may use it")
	}
	return hint.With(errors.New("an image needs Docker or Podman, and neither is on PATH"),
		"install one, or give a version such as "+Pinned+" to run n8n without a container")
}

// inspect fills in the identity of an image that the engine has.
func (in *Install) inspect(ctx context.Context) error {
	out, err := output(ctx, "inspecting the image", exec.Command(in.Engine, "image", "inspect", in.Image))
	if err != nil {
		return err
	}
	var images []struct {
		ID          string `json:"Id"`
		RepoDigests []string
	}
	if err := json.Unmarshal(out, &images); err != nil || len(images) != 1 {
		return errors.Join(fmt.Errorf("%s did not describe one image", in.Engine), err)
	}
	in.ImageID = images[0].ID
	in.Digest = "sha256:" + strings.TrimPrefix(in.ImageID, "sha256:") // Podman leaves the prefix out
	if _, pinned, ok := strings.Cut(in.Image, "@"); ok {
		in.Digest = pinned
	} else if len(images[0].RepoDigests) > 0 {
		_, in.Digest, _ = strings.Cut(images[0].RepoDigests[0], "@")
	}
	return nil
}

// inImage runs a program of the image, without a network.
func (in *Install) inImage(ctx context.Context, program string, args ...string) ([]byte, error) {
	run := []string{"run", "--rm", "--network", "none", "--entrypoint", program, in.ImageID}
	return output(ctx, "running the image", exec.Command(in.Engine, append(run, args...)...))
}

func output(ctx context.Context, name string, cmd *exec.Cmd) ([]byte, error) {
	var out bytes.Buffer
	cmd.Stdout = &out
	err := process.Run(ctx, name, cmd)
	return out.Bytes(), err
}
