package n8n_test

import (
	"strings"
	"testing"

	"evidence/internal/n8n"
	"evidence/internal/n8n/catalog"
	"evidence/internal/n8n/install"
	"evidence/internal/n8n/n8ntest"
)

func TestContainer(t *testing.T) {
	local := n8ntest.Install(t)
	n8ntest.StandInDocker(t)

	_, err := install.Locate(t.Context(), "docker:registry.invalid/other", nil)
	wantError(t, err, "pulling the image")

	var progress strings.Builder
	image, err := install.Locate(t.Context(), "docker:"+n8ntest.Image, &progress)
	if err != nil {
		t.Fatal(err)
	}
	if image.Image != n8ntest.Image || image.Digest != n8ntest.Digest || image.Version != local.Version || image.NodeVersion != local.NodeVersion {
		t.Errorf("located %+v", image)
	}
	if !strings.Contains(progress.String(), "Pulling "+n8ntest.Image) {
		t.Errorf("the progress was %q", &progress)
	}
	if types, err := catalog.Read(t.Context(), image); err != nil {
		t.Error(err)
	} else if _, ok := types.Credential("smtp"); !ok {
		t.Error("the image has no SMTP credential")
	}

	for name, start := range starters {
		t.Run(name, func(t *testing.T) {
			allowed, caught := echo(t), intercept(t)
			d, err := start(t.Context(), image, n8n.Options{
				Allow: []int{portOf(allowed.Listener)}, Intercept: caught.Addr().String(), CACert: caught.caCert,
			})
			started(t, d, err)
			w := chain(manual, get("Allowed", allowed.URL+"/a"), get("Caught", "https://shop.invalid/b"))
			e := execute(t, d, load(t, d, only(w))[0], n8n.Input{})
			wantOutput(t, e, "Allowed", `[[{"saw":"/a"}]]`)
			wantOutput(t, e, "Caught", `[[{"saw":"/b"}]]`)
		})
	}
}
