package bundle

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"evidence/schema"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// Namespace keeps a signature on a bundle apart from one that the same key made
// for another purpose. It is the -n option of ssh-keygen -Y.
const Namespace = "evidence"

// MaxSignatureBytes bounds the signature file.
const MaxSignatureBytes = 64 << 10

// Sign returns the content of [schema.SignatureFile] for the given manifest, in
// OpenSSH's format.
func Sign(manifest []byte, key ssh.Signer) ([]byte, error) {
	signature, err := sshsig.Sign(bytes.NewReader(manifest), key, sshsig.HashSHA512, Namespace)
	if err != nil {
		return nil, err
	}
	armoured := sshsig.Armor(signature)
	if _, err := SignedBy(manifest, armoured); err != nil {
		return nil, fmt.Errorf("this key makes a signature that %w", err)
	}
	return armoured, nil
}

// SignedBy returns the key that signed the manifest. Whose key that is, only
// [Signers] can say. An error completes a sentence about the signature.
func SignedBy(manifest, armoured []byte) (ssh.PublicKey, error) {
	signature, ok := parseSignature(armoured)
	switch {
	case !ok:
		return nil, errors.New("is not one well-formed SSH signature")
	case signature.Namespace != Namespace:
		return nil, fmt.Errorf("was made for another purpose: its namespace is not %q", Namespace)
	case usesSHA1(signature.Signature):
		return nil, errors.New("relies on SHA-1")
	}
	if sshsig.Verify(bytes.NewReader(manifest), signature, signature.PublicKey, signature.HashAlgorithm, Namespace) != nil {
		return nil, errors.New("does not match " + schema.ManifestFile)
	}
	return signature.PublicKey, nil
}

// parseSignature accepts a signature and nothing else. No hash covers this
// file, and [sshsig.Unarmor] would let anyone add text to a signed bundle.
func parseSignature(armoured []byte) (*sshsig.Signature, bool) {
	body, begins := strings.CutPrefix(string(armoured), "-----BEGIN "+sshsig.PEMType+"-----")
	body, ends := strings.CutSuffix(strings.TrimSpace(body), "-----END "+sshsig.PEMType+"-----")
	blob, err := base64.StdEncoding.DecodeString(body)
	if len(armoured) > MaxSignatureBytes || !begins || !ends || err != nil {
		return nil, false
	}
	signature, err := sshsig.ParseSignature(blob)
	if err != nil || !bytes.Equal(signature.Marshal(), blob) {
		return nil, false
	}
	// Only a security key adds anything, its flags and counter.
	return signature, len(signature.Signature.Rest) == 0 || strings.HasPrefix(signature.PublicKey.Type(), "sk-")
}

func usesSHA1(s *ssh.Signature) bool { return s.Format == ssh.KeyAlgoRSA || s.Format == "ssh-dss" }
