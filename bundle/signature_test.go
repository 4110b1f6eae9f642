package bundle

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"evidence/internal/testenv"
)

var manifest = []byte("{}\n")

func newKey(tb testing.TB) ssh.Signer {
	tb.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	must(tb, err)
	key, err := ssh.NewSignerFromKey(private)
	must(tb, err)
	return key
}

func publicLine(key ssh.Signer) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key.PublicKey())))
}

func TestSignedBy(t *testing.T) {
	key := newKey(t)
	good, err := Sign(manifest, key)
	must(t, err)
	for _, armoured := range [][]byte{good, bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n"))} {
		if got, err := SignedBy(manifest, armoured); err != nil || !bytes.Equal(got.Marshal(), key.PublicKey().Marshal()) {
			t.Errorf("got key %v and error %v", got, err)
		}
	}

	made := func(message, namespace string, edit func(*sshsig.Signature)) string {
		signature, err := sshsig.Sign(strings.NewReader(message), key, sshsig.HashSHA256, namespace)
		must(t, err)
		edit(signature)
		return string(sshsig.Armor(signature))
	}
	asIs := func(*sshsig.Signature) {}
	block, _ := pem.Decode(good)
	block.Bytes = bytes.Replace(block.Bytes, []byte(Namespace+"\x00\x00\x00\x00"), []byte(Namespace+"\x00\x00\x00\x02hi"), 1)

	for name, tc := range map[string]struct{ armoured, want string }{
		"another manifest":  {made("{ }\n", Namespace, asIs), "does not match"},
		"another key":       {made("{}\n", Namespace, func(s *sshsig.Signature) { s.PublicKey = newKey(t).PublicKey() }), "does not match"},
		"another namespace": {made("{}\n", "git", asIs), "another purpose"},
		"hidden bytes":      {made("{}\n", Namespace, func(s *sshsig.Signature) { s.Signature.Rest = []byte("hi") }), "well-formed"},
		"reserved field":    {string(pem.EncodeToMemory(block)), "well-formed"},
		"text before":       {"Approved.\n" + string(good), "well-formed"},
		"text after":        {string(good) + "Approved.\n", "well-formed"},
		"two":               {string(good) + string(good), "well-formed"},
		"empty":             {"", "well-formed"},
	} {
		if _, err := SignedBy(manifest, []byte(tc.armoured)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
}

func certify(t *testing.T, key, authority ssh.Signer, edit func(*ssh.Certificate)) *ssh.Certificate {
	t.Helper()
	certificate := &ssh.Certificate{
		Key: key.PublicKey(), CertType: ssh.UserCert, ValidBefore: ssh.CertTimeInfinity,
		ValidPrincipals: []string{"root", "author@example.invalid"},
	}
	edit(certificate)
	must(t, certificate.SignCert(rand.Reader, authority))
	return certificate
}

func TestSHA1IsRefused(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	must(t, err)
	key, err := ssh.NewSignerFromKey(private)
	must(t, err)
	// The library signs with SHA-1 when an RSA key comes as a certificate.
	certified, err := ssh.NewCertSigner(certify(t, key, newKey(t), func(*ssh.Certificate) {}), key)
	must(t, err)
	if _, err := Sign(manifest, certified); err == nil || !strings.Contains(err.Error(), "SHA-1") {
		t.Errorf("got %v", err)
	}
}

// identify returns the name that the signers give key in 2027, or their error.
func identify(signers string, key ssh.PublicKey) string {
	parsed, err := ParseSigners([]byte(signers))
	name := ""
	if err == nil {
		name, err = parsed.Identify(key, time.Date(2027, 6, 15, 12, 0, 0, 0, time.UTC))
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return "name: " + name + "."
}

func TestSigners(t *testing.T) {
	key := newKey(t)
	expand := strings.NewReplacer("KEY", publicLine(key), "OTHER", publicLine(newKey(t))).Replace
	for signers, want := range map[string]string{
		"KEY":                 "name: .",
		"OTHER\nKEY a laptop": "name: a laptop.",
		"\ufeff# authors\r\n\r\n  a@x.invalid,b@x.invalid\tKEY old\r\n": "name: a@x.invalid,b@x.invalid.",
		`"the author" KEY`: "name: the author.",
		`a Namespaces="git,evi*",valid-after="20270615Z",valid-before="202706151201Z" KEY`: "name: a.",
		"a valid-before=\"20200101\" KEY\nb KEY":                                           "name: b.",
		"a OTHER":                                                                          "not among",
		"a OTHER KEY":                                                                      "not among",
		"# KEY\nOTHER":                                                                     "not among",
		"a cert-authority KEY":                                                             "not among",
		`a namespaces="git" KEY`:                                                           "not allowed to sign",
		`a namespaces="*,!evidence" KEY`:                                                   "not allowed to sign",
		`a namespaces="" KEY`:                                                              "not allowed to sign",
		`a valid-after="20270615120001Z" KEY`:                                              "not allowed until",
		`a valid-before="20270101" KEY`:                                                    "only until",
		`a valid-before="2027-01-01" KEY`:                                                  "line 1: \"2027-01-01\" is not a time",
		`a namespace="git" KEY`:                                                            "unknown option",
		`a namespaces="git",namespaces="*" KEY`:                                            "repeated",
		"KEY\nssh-ed25519 AAAA":                                                            "line 2: no public key",
		"# nobody\n":                                                                       "no key is listed",
	} {
		if got := identify(expand(signers), key.PublicKey()); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", signers, got, want)
		}
	}
	if got := identify(string(pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY"})), key.PublicKey()); !strings.Contains(got, "private key") {
		t.Errorf("got %q", got)
	}
}

func TestCertificates(t *testing.T) {
	key, authority := newKey(t), newKey(t)
	signers := "*@example.invalid cert-authority " + publicLine(authority)
	forged := certify(t, key, newKey(t), func(*ssh.Certificate) {})
	forged.SignatureKey = authority.PublicKey()

	for certificate, want := range map[*ssh.Certificate]string{
		certify(t, key, authority, func(*ssh.Certificate) {}):                                      "name: author@example.invalid.",
		certify(t, key, newKey(t), func(*ssh.Certificate) {}):                                      "not among",
		certify(t, key, authority, func(c *ssh.Certificate) { c.ValidPrincipals = []string{"x"} }): "no user certificate",
		certify(t, key, authority, func(c *ssh.Certificate) { c.CertType = ssh.HostCert }):         "no user certificate",
		certify(t, key, authority, func(c *ssh.Certificate) { c.ValidBefore = 1 }):                 "expired",
		forged: "does not verify",
	} {
		if got := identify(signers, certificate); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWithSSHKeygen(t *testing.T) {
	program := testenv.Tool(t, "ssh-keygen")
	for _, keyType := range []string{"ed25519", "ecdsa", "rsa"} {
		t.Run(keyType, func(t *testing.T) {
			dir := t.TempDir()
			keygen := func(args ...string) []byte {
				cmd := exec.Command(program, args...)
				cmd.Dir, cmd.Stdin, cmd.Env = dir, bytes.NewReader(manifest), append(os.Environ(), "SSH_AUTH_SOCK=")
				out, err := cmd.Output()
				if err != nil {
					t.Fatalf("ssh-keygen %s: %v", args, err)
				}
				return out
			}
			keygen("-t", keyType, "-N", "", "-f", "key")
			keygen("-s", "key", "-I", "id", "-n", "certified", "key.pub")
			private, err := os.ReadFile(filepath.Join(dir, "key"))
			must(t, err)
			key, err := ssh.ParsePrivateKey(private)
			must(t, err)
			signers := fmt.Sprintf("plain namespaces=\"evidence\" %s\ncert* cert-authority %[1]s\n", publicLine(key))

			ours, err := Sign(manifest, key)
			must(t, err)
			keygen("-Y", "verify", "-n", Namespace, "-I", "plain", "-f", saved(t, "signers", []byte(signers)), "-s", saved(t, "sig", ours))

			for file, name := range map[string]string{"key": "plain", "key-cert.pub": "certified"} {
				theirs, err := SignedBy(manifest, keygen("-Y", "sign", "-n", Namespace, "-f", file))
				must(t, err)
				if got := identify(signers, theirs); got != "name: "+name+"." {
					t.Errorf("%s: got %q", file, got)
				}
			}
		})
	}
}

func FuzzSignature(f *testing.F) {
	key := newKey(f)
	armoured, err := Sign(manifest, key)
	must(f, err)
	block, _ := pem.Decode(armoured)
	f.Add(block.Bytes, `"a b" cert-authority,namespaces="e*",valid-after="20270101Z" `+publicLine(key))
	f.Fuzz(func(t *testing.T, blob []byte, signers string) {
		identify(signers, key.PublicKey())
		if _, err := SignedBy([]byte("never signed"), pem.EncodeToMemory(&pem.Block{Type: sshsig.PEMType, Bytes: blob})); err == nil {
			t.Error("accepted")
		}
	})
}
