package instance

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"

	"evidence/internal/hint"
	"evidence/internal/n8n/cache"
	"evidence/internal/n8n/install"
)

// startup is a cache entry that spares each instance most of n8n's start: a
// database that is migrated and has an owner, and Node's compile cache. No
// workflow ever enters that database; instances work on copies.
type startup struct {
	dir string

	EncryptionKey string `json:"encryptionKey"`
	APIKey        string `json:"apiKey"`
}

const keysFile = "keys.json"

func (s startup) compileCache() string { return filepath.Join(s.dir, "compiled") }

func prepareStartup(ctx context.Context, n8n *install.Install) (startup, error) {
	identity := sha256.Sum256(fmt.Appendln(nil, n8n.Package, n8n.ImageID, settings))
	entry, err := cache.At(cache.Startup, fmt.Sprintf("%s-%x", n8n.Version, identity[:4]))
	if err != nil {
		return startup{}, err
	}
	if err := entry.Ensure(ctx, io.Discard, func() error { return buildStartup(ctx, n8n, entry.Dir) }); err != nil {
		return startup{}, err
	}
	s := startup{dir: entry.Dir}
	keys, err := os.ReadFile(filepath.Join(entry.Dir, keysFile))
	if err == nil {
		err = json.Unmarshal(keys, &s)
	}
	return s, hint.With(err, `the cache is damaged; "evidence cache remove startup" mends it`)
}

func buildStartup(ctx context.Context, n8n *install.Install, dir string) (err error) {
	s := startup{dir: dir, EncryptionKey: rand.Text()}
	if err := os.MkdirAll(s.compileCache(), 0o700); err != nil {
		return err
	}
	in, err := empty(ctx, n8n, Options{}, s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()

	server, err := in.Serve()
	if err != nil {
		return err
	}
	if s.APIKey, err = SetUpOwner(server.Life, server.URL); err != nil {
		return err
	}
	in.end(errClosed)
	in.running.Wait()

	keys, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return errors.Join(copyDatabase(dir, in.path(mainHome)), os.WriteFile(filepath.Join(dir, keysFile), keys, 0o600))
}

// SetUpOwner gives the new n8n at url an owner whose password no one keeps, and
// returns a key to the public API. Only the editor's own API can do that.
func SetUpOwner(ctx context.Context, url string) (apiKey string, err error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return "", err
	}
	client := &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
	call := func(method, path string, body, data any) error {
		var content []byte
		if body != nil {
			if content, err = json.Marshal(body); err != nil {
				return err
			}
		}
		request, err := http.NewRequestWithContext(ctx, method, url+"/rest/"+path, bytes.NewReader(content))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s %s: %s", method, path, response.Status)
		}
		return json.UnmarshalRead(response.Body, &struct {
			Data any `json:"data"`
		}{data})
	}

	owner := map[string]string{
		"email": "owner@example.invalid", "firstName": "Private", "lastName": "Instance", "password": "Aa1" + rand.Text(),
	}
	request := struct {
		Label     string   `json:"label"`
		Scopes    []string `json:"scopes"`
		ExpiresAt *int     `json:"expiresAt"`
	}{Label: "evidence"}
	var key struct {
		Raw string `json:"rawApiKey"`
	}
	if err = call(http.MethodPost, "owner/setup", owner, nil); err == nil {
		if err = call(http.MethodGet, "api-keys/scopes", nil, &request.Scopes); err == nil {
			err = call(http.MethodPost, "api-keys", request, &key)
		}
	}
	if err != nil {
		return "", hint.With(fmt.Errorf("giving n8n an owner: %w", err), "this release is tested on n8n "+install.Pinned)
	}
	return key.Raw, nil
}
