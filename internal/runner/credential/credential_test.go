package credential

import (
	"encoding/json/jsontext"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/internal/jsontree"
	"evidence/internal/n8n/catalog"
	"evidence/internal/n8n/n8ntest"
	"evidence/internal/secrets"
	"evidence/internal/workflow"
)

func parse(t *testing.T, nodes string) *workflow.Workflow {
	t.Helper()
	w, err := workflow.Parse([]byte(`{"nodes": [` + strings.ReplaceAll(nodes, "base.", workflow.Base) + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestWithoutACatalog(t *testing.T) {
	const nodes = `{"name": "Mail", "type": "base.emailSend"},
		{"name": "Off", "type": "base.emailSend", "disabled": true},
		{"name": "Call", "type": "base.httpRequest", "parameters": {"authentication": "genericCredentialType", "genericAuthType": "httpBasicAuth"}}`
	var set Set
	for _, port := range []int{2525, 2526} {
		w := parse(t, nodes)
		needs, err := set.Attach(w, Mailbox{Host: "127.0.0.1", Port: port})
		if diff := cmp.Diff([]Need{{"Mail", "smtp"}, {"Call", "httpBasicAuth"}}, needs); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		last := set.All[len(set.All)-1]
		if port == 2526 && (w.Node("Mail").Credentials()[0].ID != last.ID || !strings.Contains(string(last.Data), "2526")) {
			t.Errorf("the second mailbox has no credential of its own: %s", last.Data)
		}
	}
	if len(set.All) != 3 {
		t.Errorf("got %d credentials, want one for each mailbox and one for HTTP", len(set.All))
	}

	w := parse(t, `{"name": "Call", "type": "base.httpRequest", "parameters": {"authentication": "predefinedCredentialType", "nodeCredentialType": "shopApi"}}`)
	if _, err := set.Attach(w, Mailbox{}); err == nil || !strings.Contains(err.Error(), `"Call"`) {
		t.Errorf("got %v, want the node named", err)
	}
}

func TestValuesAreFake(t *testing.T) {
	described := catalog.Credential{Name: "shopOAuth2Api", Extends: []string{"oAuth2Api"}}
	for _, name := range []string{"baseUrl", "host", "subdomain", "email", "clientSecret", "scope"} {
		described.Fields = append(described.Fields, catalog.Field{Name: name, Type: "string", Default: jsontext.Value(`""`)})
	}
	described.Fields = append(described.Fields,
		catalog.Field{Name: "server", Type: "string", Default: jsontext.Value(`"https://default.invalid"`)},
		catalog.Field{Name: "domain", Type: "string", Default: jsontext.Value(`""`), Placeholder: "https://you.shop.invalid"},
		catalog.Field{Name: "port", Type: "number", Default: jsontext.Value(`443`), Required: true},
		catalog.Field{Name: "sessionToken", Type: "hidden"})

	data := dataFor(described)
	want := fields{
		"baseUrl": "https://shop.invalid", "domain": "https://shop.invalid", "host": "shop.invalid", "subdomain": "synthetic",
		"email": "synthetic@example.invalid", "clientSecret": Secret, "scope": "", "port": jsontext.Value(`443`),
		"oauthTokenData": fields{"access_token": Secret, "refresh_token": Secret, "token_type": "Bearer"},
	}
	if diff := cmp.Diff(want, data); diff != "" {
		t.Error(diff)
	}
	if found := secrets.ScanJSON(jsontree.Of([]any{data, fields{"password": Secret, "Authorization": "Bearer " + Secret}})); len(found) > 0 {
		t.Errorf("the scanner takes %d made-up values for secrets", len(found))
	}
}

func TestNeedsComeFromTheInstall(t *testing.T) {
	types, err := catalog.Read(t.Context(), n8ntest.Install(t))
	if err != nil {
		t.Fatal(err)
	}
	set := Set{Catalog: types}
	needs, err := set.Attach(parse(t, `{"name": "Token", "type": "base.gitlab"},
		{"name": "OAuth2", "type": "base.gitlab", "parameters": {"authentication": "oAuth2"}},
		{"name": "Key", "type": "base.googleSheets", "typeVersion": 4.5, "parameters": {"authentication": "serviceAccount"}}`), Mailbox{})
	if diff := cmp.Diff([]Need{{"Token", "gitlabApi"}, {"OAuth2", "gitlabOAuth2Api"}, {"Key", "googleApi"}}, needs); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	if !strings.Contains(string(set.All[1].Data), "access_token") || !strings.Contains(string(set.All[2].Data), "-----BEGIN") {
		t.Error("want a token for OAuth2, and a key to sign with for a service account")
	}

	if _, err := set.Attach(parse(t, `{"name": "New", "type": "base.fromTheFuture"}`), Mailbox{}); err == nil || !strings.Contains(err.Error(), `"New"`) {
		t.Errorf("got %v, want the node of an unknown type named", err)
	}
}
