package bundle_test

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"log"
	"time"

	"golang.org/x/crypto/ssh"

	"evidence/bundle"
	"evidence/schema"
)

func Example() {
	var archive bytes.Buffer
	err := bundle.Write(&archive, []bundle.File{
		bundle.Bytes("manifest.json", []byte("{}\n")),
		bundle.Bytes("method.md", []byte("# Method\n")),
	})
	if err != nil {
		log.Fatal(err)
	}

	b := bundle.ReadZip(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	for _, f := range b.Files {
		fmt.Println(f.Name, f.Size)
	}
	file, _ := b.File(schema.ManifestFile)
	manifest, err := file.ReadAll(1 << 20)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bundle.Digest(manifest))
	// Output:
	// manifest.json 3
	// method.md 9
	// ca3d163bab055381827226140568f3bef7eaac187cebd76878e0b63e9e442356
}

func ExampleNew() {
	b := bundle.New(bundle.Bytes("../runs.csv", nil), bundle.Bytes(".DS_Store", nil))
	for _, p := range b.Problems {
		fmt.Printf("%s: %s (note: %t)\n", p.File, p.Message, p.Note)
	}
	// Output:
	// ../runs.csv: the name leads out of its folder with .. (note: false)
	// .DS_Store: left by a file manager, and no part of the evidence (note: true)
}

func ExampleSign() {
	_, private, _ := ed25519.GenerateKey(nil)
	key, _ := ssh.NewSignerFromKey(private)
	manifest := []byte("{}\n")

	// The author:
	signature, err := bundle.Sign(manifest, key)
	if err != nil {
		log.Fatal(err)
	}

	// A reader, who got the public key by another way than the bundle:
	signers, err := bundle.ParseSigners(append([]byte("author@example.invalid "), ssh.MarshalAuthorizedKey(key.PublicKey())...))
	if err != nil {
		log.Fatal(err)
	}
	signer, err := bundle.SignedBy(manifest, signature)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(signers.Identify(signer, time.Now()))
	// Output: author@example.invalid <nil>
}
