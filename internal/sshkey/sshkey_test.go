//go:build unix

package sshkey

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"evidence/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serveAgent starts an agent that holds key, and returns its socket.
func serveAgent(t *testing.T, key ed25519.PrivateKey) string {
	t.Helper()
	keyring := agent.NewKeyring()
	if err := keyring.Add(agent.AddedKey{PrivateKey: key}); err != nil {
		t.Fatal(err)
	}
	listener := must(net.Listen("unix", filepath.Join(t.TempDir(), "a")))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { _ = agent.ServeAgent(keyring, connection) }() // until the client closes
		}
	}()
	return listener.Addr().String()
}

func TestLoad(t *testing.T) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := must(ssh.NewPublicKey(private.Public()))
	plain := pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, "")))
	t.Chdir(t.TempDir())
	for name, content := range map[string][]byte{
		"plain":     plain,
		"plain.pub": ssh.MarshalAuthorizedKey(public),
		"notepad":   append([]byte("\ufeff"), bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))...),
		"locked":    pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("right")))),
		"only.pub":  ssh.MarshalAuthorizedKey(public),
		"token":     []byte("a handle that only the agent can use"),
		"disk.img":  make([]byte, schema.MaxDocumentBytes+1),
		"token.pub": ssh.MarshalAuthorizedKey(public),
	} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	holding := serveAgent(t, private)
	another := serveAgent(t, ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize)))

	for name, tc := range map[string]struct{ file, agent, typed, wantErr string }{
		"plain":                    {file: "plain"},
		"saved on Windows":         {file: "notepad"},
		"public beside private":    {file: "plain.pub"},
		"passphrase":               {file: "locked", agent: another, typed: "right"},
		"wrong passphrase":         {file: "locked", typed: "wrong", wantErr: "wrong passphrase"},
		"locked, in the agent":     {file: "locked", agent: holding},
		"public, in the agent":     {file: "only.pub", agent: holding},
		"public, not in the agent": {file: "only.pub", agent: another, wantErr: "no SSH agent holds"},
		"token, in the agent":      {file: "token", agent: holding},
		"far too large":            {file: "disk.img", wantErr: "larger than the limit"},
		"token, no agent":          {file: "token", wantErr: "cannot be read as an SSH key"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("SSH_AUTH_SOCK", tc.agent)
			key, err := Load(tc.file, func() ([]byte, error) {
				if tc.typed == "" {
					return nil, errors.New("asked for a passphrase")
				}
				return []byte(tc.typed), nil
			})
			if err != nil || tc.wantErr != "" {
				if err == nil || tc.wantErr == "" || !strings.Contains(err.Error(), tc.wantErr) {
					t.Fatalf("got error %v, want %q", err, tc.wantErr)
				}
				return
			}
			defer key.Close()
			if err := public.Verify([]byte("text"), must(key.Sign(nil, []byte("text")))); err != nil {
				t.Error(err)
			}
		})
	}
}
