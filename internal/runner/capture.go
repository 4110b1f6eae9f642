package runner

import (
	"encoding/json/jsontext"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/n8n"
	"evidence/schema"
)

// capture returns what the protocol keeps of an observation, or nil.
func (s *stage) capture(id schema.Observation, executions []*n8n.Execution, sent []schema.Sent, addresses map[string]string) *schema.Captured {
	wanted := s.protocol.CaptureFor(id.Cell)
	if wanted.IsEmpty() {
		return nil
	}
	// An observation's address is followed by the published host and path.
	var pairs []string
	for _, address := range addresses {
		pairs = append(pairs, address+"/", "http://", address[strings.LastIndexByte(address, '/'):], "")
	}
	restore := strings.NewReplacer(pairs...)
	clean := func(value jsontext.Value) jsontext.Value {
		if len(value) == 0 {
			return nil
		}
		return s.scrubber.JSON(value, restore)
	}

	captured := &schema.Captured{Observation: id, Outputs: map[string]schema.Items{}}
	for _, execution := range executions {
		for _, node := range wanted.Outputs {
			items := captured.Outputs[node]
			for _, item := range itemsOf(execution, node) {
				items = append(items, clean(item))
			}
			captured.Outputs[node] = items
		}
		if response := execution.Response; wanted.Response && response != nil {
			captured.Responses = append(captured.Responses, schema.Response{Status: response.Status, Body: clean(bodyValue(response.Body))})
		}
	}
	for _, one := range sent {
		for _, fields := range []map[string]string{one.Query, one.Headers} {
			for name, value := range fields {
				fields[name] = s.scrubber.Text(restore.Replace(value))
			}
		}
		one.Body = clean(one.Body)
		captured.Sent = append(captured.Sent, one)
	}
	return captured
}

// bodyValue returns a body that is JSON as it is, and any other as a string.
func bodyValue(body []byte) jsontext.Value {
	if len(body) == 0 || jsontext.Value(body).IsValid() {
		return body
	}
	return jsontree.Of(string(body)).Indented()
}
