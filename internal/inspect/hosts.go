package inspect

import (
	"strings"

	"evidence/internal/jsontree"
	"evidence/internal/workflow"
)

// RunTime stands in the list of hosts for an address that an expression decides.
const RunTime = "(decided at run time)"

// hostsOf returns the hosts that a node's address parameters and its code name.
func hostsOf(n *workflow.Node) []string {
	if n.Kind() == workflow.Local {
		return nil
	}
	var hosts []string
	eachText(n.Parameter(), "", func(name, value string) {
		switch name = strings.ToLower(name); {
		case strings.HasSuffix(name, "code"):
			hosts = append(hosts, hostsIn(value)...)
		case isAddress(name):
			// What precedes the scheme in an expression may change the host too.
			named := hostsIn(value)
			switch address := strings.TrimSpace(strings.TrimPrefix(value, "=")); {
			case strings.HasPrefix(address, "{{"):
				hosts = append(append(hosts, named...), RunTime)
			case len(named) > 0:
				hosts = append(hosts, named[0])
			case address != "" && !strings.HasPrefix(address, "/"):
				hosts = append(hosts, hostsIn("://"+address)...)
			}
		}
	})
	return hosts
}

func isAddress(name string) bool {
	return name != "cachedresulturl" && (strings.HasSuffix(name, "url") || strings.HasSuffix(name, "uri") ||
		strings.HasSuffix(name, "endpoint") || name == "proxy" || name == "host")
}

// hostsIn returns the host and port of every URL in s.
func hostsIn(s string) []string {
	var hosts []string
	for _, rest := range strings.Split(s, "://")[1:] {
		authority := rest
		if end := strings.IndexAny(rest, "/\\?# \t\n'\"`),;"); end >= 0 {
			authority = rest[:end]
		}
		switch host := authority[strings.LastIndexByte(authority, '@')+1:]; {
		case strings.Contains(authority, "{"):
			hosts = append(hosts, RunTime)
		case host != "":
			hosts = append(hosts, strings.ToLower(host))
		}
	}
	return hosts
}

// eachText calls visit with every string in v and the name it stands under.
func eachText(v *jsontree.Value, name string, visit func(name, value string)) {
	if v.Kind() == jsontree.String {
		visit(name, v.Text())
	}
	for _, item := range v.Items() {
		eachText(item, name, visit)
	}
	for _, m := range v.Members() {
		eachText(m.Value, m.Name, visit)
	}
}
