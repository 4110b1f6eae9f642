package scaffold

import (
	"strings"

	"evidence/internal/workflow"
)

// api is where a vendor's node calls, and a reply that it can make sense of.
// Where the host comes from a credential, the pattern goes by the path.
type api struct{ pattern, body string }

var (
	chatCompletions = api{"POST */*chat/completions", `{"id": "1", "object": "chat.completion", "choices": [
		{"index": 0, "message": {"role": "assistant", "content": "` + plainAnswer + `"}, "finish_reason": "stop"}]}`}
	responses = api{"POST */*responses", `{"id": "1", "object": "response", "status": "completed", "output": [
		{"type": "message", "id": "1", "role": "assistant", "content": [{"type": "output_text", "text": "` + plainAnswer + `", "annotations": []}]}]}`}
	messages = api{"POST */*v1/messages", `{"id": "1", "type": "message", "role": "assistant",
		"content": [{"type": "text", "text": "` + plainAnswer + `"}], "stop_reason": "end_turn", "usage": {"input_tokens": 1, "output_tokens": 1}}`}
	generateContent = api{"POST */*:generateContent", `{"candidates": [
		{"index": 0, "content": {"role": "model", "parts": [{"text": "` + plainAnswer + `"}]}, "finishReason": "STOP"}]}`}
	ollamaChat = api{"POST */*api/chat", `{"message": {"role": "assistant", "content": "` + plainAnswer + `"}, "done": true}`}
)

// apiOf knows the nodes that workflows use most. Calls of any other fall to the
// script's catch-all, where a first run shows them.
func apiOf(n *workflow.Node) (api, bool) {
	if name, ok := strings.CutPrefix(n.Type(), workflow.LangChain); ok {
		found := modelAPI(name, n)
		return found, found.pattern != ""
	}
	found, ok := vendorAPIs()[strings.TrimSuffix(strings.TrimPrefix(n.Type(), workflow.Base), "Tool")]
	return found, ok
}

func modelAPI(name string, n *workflow.Node) api {
	isText := n.Parameter("resource").Empty() || n.Parameter("resource").Text() == "text"
	switch name {
	case "lmChatOpenAi":
		if n.Version() >= 1.3 && n.Parameter("responsesApiEnabled").Text() != "false" {
			return responses
		}
		return chatCompletions
	case "openAi":
		switch {
		case !isText || n.Parameter("operation").Text() == "classify":
			return api{pattern: "api.openai.com"}
		case n.Version() >= 2:
			return responses
		}
		return chatCompletions
	case "lmChatAzureOpenAi", "lmChatDeepSeek", "lmChatGroq", "lmChatMistralCloud", "lmChatOpenRouter", "lmChatXAiGrok":
		return chatCompletions
	case "lmChatAnthropic", "anthropic":
		return messages
	case "lmChatGoogleGemini", "googleGemini":
		return generateContent
	case "lmChatOllama", "ollama":
		return ollamaChat
	case "embeddingsOpenAi", "embeddingsAzureOpenAi": // their client asks for 32-bit floats in base64
		return api{"POST */*embeddings", `{"data": [{"index": 0, "embedding": "mpkZP83MTD8="}]}`}
	case "embeddingsMistralCloud":
		return api{"POST */*embeddings", `{"data": [{"index": 0, "embedding": [0.6, 0.8]}]}`}
	case "toolWikipedia":
		return api{pattern: "*.wikipedia.org"}
	}
	return api{}
}

func vendorAPIs() map[string]api {
	return map[string]api{
		"airtable":       {"api.airtable.com", `{"records": [{"id": "1", "fields": {}}]}`},
		"asana":          {"app.asana.com", `{"data": {"gid": "1"}}`},
		"clickUp":        {"api.clickup.com", ""},
		"dropbox":        {"*.dropboxapi.com", ""},
		"github":         {"api.github.com", ""},
		"gitlab":         {"gitlab.com", ""},
		"gmail":          {"www.googleapis.com/gmail/*", `{"id": "1", "threadId": "1"}`},
		"googleCalendar": {"www.googleapis.com/calendar/*", `{"id": "1", "items": []}`},
		"googleDocs":     {"docs.googleapis.com", ""},
		"googleDrive":    {"www.googleapis.com/*drive/*", `{"id": "1", "name": "example", "mimeType": "text/plain", "files": []}`},
		"googleSheets":   {"sheets.googleapis.com", `{"sheets": [], "values": [["name"], ["example"]]}`},
		"hubspot":        {"api.hubapi.com", ""},
		"jira":           {"*/rest/api/*", `[{"id": "1", "key": "DEMO-1"}]`}, // it first lists the issue types
		"linear":         {"api.linear.app", ""},
		"linkedIn":       {"api.linkedin.com", ""},
		"mattermost":     {"*/api/v4/*", `{"id": "1"}`},
		"mondayCom":      {"api.monday.com", ""},
		"notion":         {"api.notion.com", `{"id": "1", "object": "page", "properties": {}, "results": []}`},
		"sendGrid":       {"api.sendgrid.com", ""},
		"slack":          {"slack.com", `{"ok": true}`},
		"stripe":         {"api.stripe.com", ""},
		"supabase":       {"*/rest/v1/*", `[{"id": 1}]`},
		"telegram":       {"*/bot*/*", `{"ok": true, "result": {"message_id": 1}}`},
		"todoist":        {"api.todoist.com", ""},
		"trello":         {"api.trello.com", ""},
		"twilio":         {"api.twilio.com", ""},
		"whatsApp":       {"graph.facebook.com", ""},
		"wordpress":      {"*/wp-json/*", ""},
		"youTube":        {"www.googleapis.com/*youtube/*", `{"items": []}`},
	}
}
