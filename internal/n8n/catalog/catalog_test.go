package catalog_test

import (
	"slices"
	"testing"

	"evidence/internal/n8n/catalog"
	"evidence/internal/n8n/n8ntest"
)

func TestCatalog(t *testing.T) {
	c, err := catalog.Read(t.Context(), n8ntest.Install(t))
	if err != nil {
		t.Fatal(err)
	}

	t.Run("needs", func(t *testing.T) {
		const base = "n8n-nodes-base."
		for _, test := range []struct {
			nodeType   string
			version    float64
			parameters string
			want       []string
		}{
			{base + "emailSend", 2.1, `{}`, []string{"smtp"}},
			{base + "set", 3.4, `{}`, nil},
			{base + "gitlab", 1, ``, []string{"gitlabApi"}},
			{base + "gitlab", 1, `{"authentication": "oAuth2"}`, []string{"gitlabOAuth2Api"}},
			{base + "gitlab", 1, `{"authentication": {"odd": []}}`, nil},
			{base + "gmailTool", 2.1, `{}`, []string{"gmailOAuth2"}},
			{base + "googleSheets", 4.5, `{}`, []string{"googleSheetsOAuth2Api"}},
			{base + "httpRequest", 4.2, `{}`, nil},
			{base + "httpRequest", 4.2, `{"genericAuthType": "httpBasicAuth"}`, nil},
			{base + "httpRequest", 4.2, `{"authentication": "genericCredentialType", "genericAuthType": "httpHeaderAuth"}`, []string{"httpHeaderAuth"}},
			{base + "httpRequest", 4.2, `{"authentication": "predefinedCredentialType", "nodeCredentialType": "slackApi"}`, []string{"slackApi"}},
			{base + "httpRequest", 1, `{"authentication": "basicAuth"}`, []string{"httpBasicAuth"}},
			{"@n8n/n8n-nodes-langchain.lmChatOpenAi", 1.2, `{}`, []string{"openAiApi"}},
		} {
			got, ok := c.Needs(test.nodeType, test.version, []byte(test.parameters))
			if !ok || !slices.Equal(got, test.want) {
				t.Errorf("%s %s needs %v, %v; want %v", test.nodeType, test.parameters, got, ok, test.want)
			}
		}
		if _, ok := c.Needs("n8n-nodes-other.thing", 1, nil); ok {
			t.Error("a community node is known")
		}
	})

	t.Run("inherited fields", func(t *testing.T) {
		gmail, _ := c.Credential("gmailOAuth2")
		if want := []string{"googleOAuth2Api", "oAuth2Api"}; !slices.Equal(gmail.Extends, want) {
			t.Errorf("extends %v, want %v", gmail.Extends, want)
		}
		fields := map[string]catalog.Field{}
		for _, field := range gmail.Fields {
			fields[field.Name] = field
		}
		if secret := fields["clientSecret"]; !secret.Required {
			t.Errorf("clientSecret is %+v", secret)
		}
		if grant := fields["grantType"]; grant.Type != "hidden" || string(grant.Default) != `"authorizationCode"` {
			t.Errorf("grantType is %+v, not the nearer type's", grant)
		}
		if _, ok := c.Credential("nothing"); ok {
			t.Error("an unknown type is known")
		}
	})
}
