package verify

import (
	"time"

	"golang.org/x/crypto/ssh"

	"evidence/bundle"
	"evidence/schema"
)

// checkSignature holds a signature against the manifest, and its key against
// the signers that the caller trusts.
func checkSignature(s *subject, p *pass) {
	at, signature := inFile(schema.SignatureFile), s.byName[schema.SignatureFile]
	if signature == nil {
		p.covered, p.skipped = "not signed", true
		if len(s.files) == 0 {
			p.covered = "no file could be read"
		}
		if s.opts.Signers != nil {
			p.errorf(at, "ask its author for a signed bundle; evidence sign makes one", "missing, and a signature by an allowed signer is required")
		}
		return
	}
	if s.manifestFile == nil || s.manifestFile.content == nil || signature.content == nil {
		// Another check says why, and fails.
		p.skip("the signature or the manifest could not be read")
		return
	}

	key, err := bundle.SignedBy(s.manifestFile.content, signature.content)
	if err != nil {
		p.errorf(at, "get the bundle afresh; if it is yours, sign it again with evidence sign", "the signature %v", err)
		p.cover("broken")
		return
	}
	fingerprint := ssh.FingerprintSHA256(key)
	p.cover("valid, but from an unknown signer, %s", fingerprint)
	if s.opts.Signers == nil {
		return
	}
	switch name, err := s.opts.Signers.Identify(key, time.Now()); {
	case err != nil:
		p.errorf(at, "ask the author for their public key by another way than this bundle", "signed by %s, which %v", fingerprint, err)
	case name == "":
		p.cover("signed by an allowed signer, %s", fingerprint)
	default:
		p.cover("signed by %s, %s", name, fingerprint)
	}
}
