package verify

import (
	"crypto/ed25519"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"evidence/bundle"
	"evidence/schema"
)

func TestSignature(t *testing.T) {
	const manifest = "{}"
	newSigner := func() (bundle.File, *bundle.Signers) {
		_, private, _ := ed25519.GenerateKey(nil)
		key, _ := ssh.NewSignerFromKey(private)
		signature, err := bundle.Sign([]byte(manifest), key)
		if err != nil {
			t.Fatal(err)
		}
		signers, err := bundle.ParseSigners(append([]byte("author "), ssh.MarshalAuthorizedKey(key.PublicKey())...))
		if err != nil {
			t.Fatal(err)
		}
		return bundle.Bytes(schema.SignatureFile, signature), signers
	}
	signature, author := newSigner()
	_, stranger := newSigner()
	signed, edited := bundle.Bytes(schema.ManifestFile, []byte(manifest)), bundle.Bytes(schema.ManifestFile, []byte(manifest+" "))

	for name, tc := range map[string]struct {
		files   []bundle.File
		opts    Options
		ok      bool
		status  Status
		covered string
	}{
		"unsigned":           {[]bundle.File{signed}, Options{Strict: true}, true, NotChecked, "not signed"},
		"unsigned, required": {[]bundle.File{signed}, Options{Signers: author}, false, Failed, "not signed"},
		"unknown":            {[]bundle.File{signed, signature}, Options{Strict: true}, true, Passed, "unknown signer"},
		"allowed":            {[]bundle.File{signed, signature}, Options{Signers: author}, true, Passed, "signed by author"},
		"not allowed":        {[]bundle.File{signed, signature}, Options{Signers: stranger}, false, Failed, "unknown signer"},
		"broken":             {[]bundle.File{edited, signature}, Options{}, false, Failed, "broken"},
		"no manifest":        {[]bundle.File{signature}, Options{Strict: true}, false, NotChecked, "could not be read"},
	} {
		report := runAlone(check{Signature, checkSignature}, bundle.New(tc.files...), tc.opts)
		if got := report.Checks[0]; report.OK != tc.ok || got.Status != tc.status || !strings.Contains(got.Covered, tc.covered) {
			t.Errorf("%s: got ok %t and %+v", name, report.OK, got)
		}
	}
}
