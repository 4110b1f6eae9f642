// Package sshkey finds the means to sign with an SSH key: the key's file, the
// SSH agent, or the file and its passphrase.
package sshkey

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"evidence/internal/hint"
	"evidence/internal/text"
)

// A Key can sign until it is closed.
type Key struct {
	ssh.Signer
	agent io.Closer // nil for a key read from its file
}

// Close ends the connection to the agent, if there is one.
func (k *Key) Close() error {
	if k.agent == nil {
		return nil
	}
	return k.agent.Close()
}

// Load returns the key whose private or public half is at path. It asks for a
// passphrase only if the key needs one and the agent does not hold it.
func Load(path string, passphrase func() ([]byte, error)) (*Key, error) {
	saved, err := text.ReadFile(path)
	if err != nil {
		return nil, err
	}
	content := text.Decode(saved)

	if public, _, _, _, err := ssh.ParseAuthorizedKey(content); err == nil {
		if key := fromAgent(public); key != nil {
			return key, nil
		}
		if private, ok := strings.CutSuffix(path, ".pub"); ok && exists(private) {
			return Load(private, passphrase)
		}
		return nil, hint.With(fmt.Errorf("%s is a public key, and no SSH agent holds its private half", path),
			"add the key with ssh-add, or give the private key's file")
	}

	signer, err := ssh.ParsePrivateKey(content)
	if err != nil {
		if key := fromAgent(publicHalf(path, err)); key != nil {
			return key, nil
		}
	}
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		var secret []byte
		if secret, err = passphrase(); err != nil {
			return nil, err
		}
		if signer, err = ssh.ParsePrivateKeyWithPassphrase(content, secret); errors.Is(err, x509.IncorrectPasswordError) {
			return nil, fmt.Errorf("wrong passphrase for %s", path)
		}
	}
	if err != nil {
		return nil, hint.With(fmt.Errorf("%s cannot be read as an SSH key: %w", path, err),
			"give a key made by ssh-keygen; one on a security token must be added with ssh-add first")
	}
	return &Key{Signer: signer}, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// publicHalf returns the public key of a private key that could not be parsed,
// or nil.
func publicHalf(path string, parsing error) ssh.PublicKey {
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](parsing); ok && locked.PublicKey != nil {
		return locked.PublicKey
	}
	content, _ := text.ReadFile(path + ".pub")
	public, _, _, _, _ := ssh.ParseAuthorizedKey(text.Decode(content))
	return public
}

// fromAgent returns the agent's signer for a key. It returns nil if there is no
// agent or it lacks the key, since the key's file may still do.
func fromAgent(public ssh.PublicKey) *Key {
	if public == nil {
		return nil
	}
	connection, err := dialAgent()
	if err != nil {
		return nil
	}
	signers, _ := agent.NewClient(connection).Signers()
	for _, signer := range signers {
		if bytes.Equal(signer.PublicKey().Marshal(), public.Marshal()) {
			return &Key{Signer: signer, agent: connection}
		}
	}
	connection.Close()
	return nil
}
