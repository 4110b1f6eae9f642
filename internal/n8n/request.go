package n8n

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"evidence/internal/hint"
	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// The headers that a driver adds to a webhook's request.
const (
	tokenHeader = "x-evidence-execution" // tells the execution from all others
	varsHeader  = "x-evidence-vars"
)

// request is the input of a Webhook trigger. It has the shape of that node's
// output, so an item from a real execution will do.
type request struct {
	Method  string
	Headers http.Header
	Params  url.Values
	Query   url.Values
	Body    *jsontree.Value
}

func (in Input) request() (request, error) {
	const advice = "give one item, with the members body, headers, query, params and method as needed"
	items, err := in.envelope()
	if err != nil {
		return request{}, err
	}
	if len(items.Items) > 1 {
		return request{}, hint.With(errors.New("a webhook takes one request, and the input has several items"), advice)
	}
	item, err := jsontree.Parse(items.Items[0])
	if err != nil {
		return request{}, err
	}
	for _, member := range item.Members() {
		if !slices.Contains([]string{"method", "headers", "params", "query", "body", "webhookUrl", "executionMode"}, member.Name) {
			return request{}, hint.With(fmt.Errorf("a webhook's request has no part called %q", member.Name), advice)
		}
	}
	r := request{
		Method: strings.ToUpper(item.Get("method").Text()), Headers: http.Header{},
		Params: valuesOf(item.Get("params")), Query: valuesOf(item.Get("query")), Body: item.Get("body"),
	}
	for name, values := range valuesOf(item.Get("headers")) {
		r.Headers[http.CanonicalHeaderKey(name)] = values
	}
	return r, nil
}

// valuesOf reads an object whose members are scalars, or lists of them.
func valuesOf(object *jsontree.Value) url.Values {
	values := url.Values{}
	for _, member := range object.Members() {
		list := member.Value.Items()
		if member.Value.Kind() != jsontree.Array {
			list = []*jsontree.Value{member.Value}
		}
		for _, value := range list {
			text := value.Text()
			if value.Kind() == jsontree.Object || value.Kind() == jsontree.Array {
				encoded, _ := value.MarshalJSON() // it was parsed from JSON
				text = string(encoded)
			}
			values.Add(member.Name, text)
		}
	}
	return values
}

// item is what a Webhook node would emit for the request.
func (r request) item() (jsontext.Value, error) {
	flat := func(values map[string][]string, key func(string) string) map[string]any {
		object := map[string]any{}
		for name, list := range values {
			object[key(name)] = list
			if len(list) == 1 {
				object[key(name)] = list[0]
			}
		}
		return object
	}
	return json.Marshal(struct {
		Headers map[string]any  `json:"headers"`
		Params  map[string]any  `json:"params"`
		Query   map[string]any  `json:"query"`
		Body    *jsontree.Value `json:"body"`
	}{
		flat(r.Headers, strings.ToLower), flat(r.Params, strings.Clone), flat(r.Query, strings.Clone),
		cmp.Or(r.Body, jsontree.Of(struct{}{})),
	}, json.Deterministic(true))
}

// content returns the body as it is sent, and the type it has unless the headers give one.
func (r request) content() (body []byte, contentType string, err error) {
	switch {
	case r.Body.Kind() == jsontree.Absent:
		return nil, "", nil
	case r.Body.Kind() == jsontree.String:
		return []byte(r.Body.Text()), "text/plain", nil
	case strings.HasPrefix(r.Headers.Get("Content-Type"), "application/x-www-form-urlencoded"):
		return []byte(valuesOf(r.Body).Encode()), "", nil
	}
	body, err = r.Body.MarshalJSON()
	return body, "application/json", err
}

// CheckInput refuses items that a trigger could not be started with.
func CheckInput(trigger *workflow.Node, items []jsontext.Value) error {
	s := start{trigger: trigger.Name(), methods: []string{http.MethodPost}}
	if trigger.Trigger() == workflow.Webhook {
		s.request, s.methods = true, methodsOf(trigger)
	}
	_, err := s.call(context.Background(), "http://"+hiddenHost, "", Input{Items: items})
	return err
}

// call returns the HTTP request that starts an execution marked with token.
func (s start) call(ctx context.Context, base, token string, in Input) (*http.Request, error) {
	r, err := s.requestFor(in)
	if err != nil {
		return nil, err
	}
	method := cmp.Or(r.Method, s.methods[0])
	if r.Method == "" && r.Body != nil && slices.Contains(s.methods, http.MethodPost) {
		method = http.MethodPost
	}
	if !slices.Contains(s.methods, method) {
		return nil, fmt.Errorf("node %q listens for %s, not %s", s.trigger, strings.Join(s.methods, " and "), method)
	}
	path := []string{base, "webhook", s.prefix}
	for segment := range strings.FieldsFuncSeq(s.route, func(c rune) bool { return c == '/' }) {
		if name, ok := strings.CutPrefix(segment, ":"); ok {
			segment = cmp.Or(r.Params.Get(name), name)
		}
		if segment == "." || segment == ".." { // a proxy would resolve it, to some other path
			return nil, fmt.Errorf("the path of node %q cannot hold %q", s.trigger, segment)
		}
		path = append(path, url.PathEscape(segment))
	}
	body, contentType, err := r.content()
	if err != nil {
		return nil, err
	}
	call, err := http.NewRequestWithContext(ctx, method, strings.Join(path, "/"), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	call.URL.RawQuery, call.Header = r.Query.Encode(), r.Headers
	call.Header.Del("Accept-Encoding") // the client's to set, which then decodes the response
	if contentType != "" && call.Header.Get("Content-Type") == "" {
		call.Header.Set("Content-Type", contentType)
	}
	call.Header.Set(tokenHeader, token)
	return call, nil
}

func (s start) requestFor(in Input) (request, error) {
	if !s.request {
		body, err := in.envelope()
		if err != nil {
			return request{}, err
		}
		content, err := json.Marshal(body)
		if err != nil {
			return request{}, err
		}
		return request{Headers: http.Header{"Content-Type": {"application/json"}}, Body: jsontree.Of(string(content))}, nil
	}
	r, err := in.request()
	if err != nil || len(in.Vars) == 0 {
		return r, err
	}
	vars, err := json.Marshal(in.Vars, json.Deterministic(true))
	r.Headers.Set(varsHeader, url.PathEscape(string(vars)))
	return r, err
}
