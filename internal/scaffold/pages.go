package scaffold

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// The groups are a negation, the steps into the body and, last, a literal that it is compared with.
var bodyPattern = lazyPattern(`(!?)\$response\.body` + steps + `(?:\s*===?\s*(true|false|null|\d+|"[^"]*"|'[^']*'))?`)

// paginate makes the replies to a node that asks for page after page come to an
// end. n8n fails a node that keeps getting the same page.
func (c *Call) paginate(n *workflow.Node) {
	paging := n.Parameter("options", "pagination", "pagination")
	if paging == nil || paging.Get("paginationMode").Text() == "off" {
		return
	}
	body := c.Reply.Ensure("body")
	if next := bodyPattern().FindStringSubmatch(paging.Get("nextURL").Text()); next != nil && !workflow.IsExpression(n.Parameter("url").Text()) {
		withField(body, "", field{parsePath(next[2]), n.Parameter("url")})
	}

	c.LastPage = object()
	c.LastPage.Set("status", http.StatusOK)
	switch paging.Get("paginationCompleteWhen").Text() {
	case "other":
		last := body.Clone()
		for _, match := range bodyPattern().FindAllStringSubmatch(paging.Get("completeExpression").Text(), -1) {
			last = ending(last, match)
		}
		c.LastPage.Set("body", last)
	case "receiveSpecificStatusCodes":
		first, _, _ := strings.Cut(paging.Get("statusCodesWhenComplete").Text(), ",")
		status, _ := strconv.Atoi(strings.TrimSpace(first))
		c.LastPage.Set("status", cmp.Or(status, http.StatusOK))
	default:
		c.LastPage.Set("body", []string{})
	}
}

// ending changes a body so that a match of [bodyPattern] comes out true.
func ending(body *jsontree.Value, match []string) *jsontree.Value {
	path := parsePath(match[2])
	value, err := jsontree.Parse([]byte(strings.ReplaceAll(match[len(match)-1], "'", `"`)))
	switch {
	case strings.HasSuffix(match[2], ".length"), strings.HasSuffix(match[2], ".isEmpty("):
		value = jsontree.Of([]string{})
	case err != nil:
		value = jsontree.Of(match[1] == "")
	}
	if len(path) == 0 {
		return value
	}
	body.Ensure(path[:len(path)-1]...).Set(lastName(path), value)
	return body
}
