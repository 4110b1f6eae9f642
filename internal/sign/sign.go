// Package sign adds a signature to a bundle on disk.
package sign

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"

	"evidence/bundle"
	"evidence/internal/atomicfile"
	"evidence/internal/hint"
	"evidence/schema"
	"evidence/verify"
)

// Options says what the signer agrees to.
type Options struct {
	Replace       bool // a valid signature by another key
	AcceptWaivers bool // as in [verify.Options]
}

// Path verifies the zip or folder at path and, only if the report is OK, signs
// it. A mismatch is no reason to refuse: it is evidence too. An earlier
// signature gives way if it is broken, is by the same key, or opts says so.
func Path(path string, key ssh.Signer, opts Options) (*verify.Report, error) {
	// The bundle is replaced by renaming, which would replace a link instead.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	b, err := bundle.Open(target)
	if err != nil {
		return nil, err
	}
	defer b.Close()

	earlier, wasSigned := b.File(schema.SignatureFile)
	b.Files = slices.DeleteFunc(b.Files, func(f bundle.File) bool { return f.Name == schema.SignatureFile })
	report := verify.Bundle(path, b, verify.Options{AllowMismatch: true, AcceptWaivers: opts.AcceptWaivers})
	if !report.OK {
		return report, nil
	}

	file, _ := b.File(schema.ManifestFile)
	manifest, err := file.ReadAll(schema.MaxDocumentBytes)
	if err != nil {
		return nil, err
	}
	if bundle.Digest(manifest) != report.Digest {
		return nil, fmt.Errorf("%s changed while it was being verified", path)
	}
	if other := signer(manifest, earlier, wasSigned); other != nil && !opts.Replace && !bytes.Equal(other.Marshal(), key.PublicKey().Marshal()) {
		return nil, hint.With(fmt.Errorf("%s is already signed by another key, %s", path, ssh.FingerprintSHA256(other)),
			"a bundle holds one signature; sign a copy, or pass --replace")
	}
	signature, err := bundle.Sign(manifest, key)
	if err != nil {
		return nil, err
	}
	return report, save(target, b, signature)
}

// signer returns the key of a valid signature, or nil.
func signer(manifest []byte, signature bundle.File, exists bool) ssh.PublicKey {
	if !exists {
		return nil
	}
	armoured, _ := signature.ReadAll(bundle.MaxSignatureBytes)
	key, _ := bundle.SignedBy(manifest, armoured)
	return key
}

func save(path string, b *bundle.Bundle, signature []byte) error {
	if b.Kind == bundle.Folder {
		// Root is normalised, so it need not be the name on disk.
		folder := filepath.Join(path, b.Root)
		if _, err := os.Stat(folder); err != nil {
			return hint.With(err, "give the folder that holds "+schema.ManifestFile)
		}
		return atomicfile.WriteBytes(filepath.Join(folder, schema.SignatureFile), signature)
	}
	files := slices.DeleteFunc(b.Files, func(f bundle.File) bool { return f.Clutter })
	files = append(files, bundle.Bytes(schema.SignatureFile, signature))
	return atomicfile.Write(path, func(w io.Writer) error {
		// Windows cannot replace a file that is open.
		return errors.Join(bundle.Write(w, files), b.Close())
	})
}
