package instance

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"evidence/internal/hint"
)

// Offline holds the settings that keep n8n from calling anyone by itself.
var Offline = []string{
	"N8N_DIAGNOSTICS_ENABLED=false",
	"N8N_VERSION_NOTIFICATIONS_ENABLED=false",
	"N8N_TEMPLATES_ENABLED=false",
	"N8N_LICENSE_AUTO_RENEW_ENABLED=false",
	"N8N_DYNAMIC_BANNERS_ENABLED=false",
	"N8N_COMMUNITY_PACKAGES_ENABLED=false",
	"N8N_VERIFIED_PACKAGES_ENABLED=false",
	"N8N_PERSONALIZATION_ENABLED=false",
}

// settings are the same for every process of every private n8n.
var settings = []string{
	"NODE_ENV=production",
	"N8N_SECURE_COOKIE=false",
	"N8N_DISABLE_UI=true",
	"N8N_PUBLIC_API_SWAGGERUI_DISABLED=true",
	"N8N_BLOCK_ENV_ACCESS_IN_NODE=false",
	"N8N_PYTHON_ENABLED=false",
	"NODE_FUNCTION_ALLOW_BUILTIN=crypto", // it reaches nothing, and Code nodes sign requests with it
	"NO_COLOR=1",

	// It loads nothing that has no part in an execution. Not "otel", though:
	// without it, every execution on 2.35 fails.
	"N8N_DISABLED_MODULES=agents,breaking-changes,chat-hub,community-packages,dynamic-credentials," +
		"external-secrets,favorites,insights,instance-ai,instance-registry,instance-version-history,ldap," +
		"log-streaming,mcp,mcp-registry,n8n-packages,oauth-jwe,oauth-server,provisioning,quick-connect," +
		"source-control,sso-oidc,sso-saml,token-exchange,workflow-builder,workflow-reviews",

	// A workflow is live by the time that publishing it returns.
	"N8N_USE_WORKFLOW_PUBLICATION_SERVICE=false",

	// Each execution gets a new isolate for its expressions. This makes one
	// cheaper to set up, and changes nothing that an expression can see.
	"N8N_EXPRESSION_ENGINE_COMPILE_CACHE=true",

	// Without pruning, an execution that is not to be saved goes at once.
	"EXECUTIONS_DATA_PRUNE=false",
	"EXECUTIONS_TIMEOUT_MAX=2000000",
}

// guardConfig is what guard.js reads.
type guardConfig struct {
	Own       []int     `json:"own"`
	Allow     []int     `json:"allow"`
	Host      string    `json:"host"`
	Intercept *endpoint `json:"intercept"`
}

type endpoint struct {
	Host string `json:"host"`
	Port uint16 `json:"port"`
}

// environment is the whole environment of one process, but for what depends on
// where it runs: see [site].
func (in *Instance) environment(at site, home string, ports ports) ([]string, error) {
	guard := guardConfig{Own: []int{ports.main, ports.broker}, Allow: in.options.Allow, Host: in.install.Host()}
	if in.intercept.IsValid() {
		guard.Intercept = &endpoint{in.intercept.Addr().String(), in.intercept.Port()}
		if !in.install.SharesLoopback() {
			guard.Intercept.Host = guard.Host
		}
	}
	config, err := json.Marshal(guard)
	if err != nil {
		return nil, err
	}
	listen := "127.0.0.1"
	if !in.install.SharesLoopback() {
		listen = "0.0.0.0" // of the container, whose port is published on loopback only
	}
	// NODE_OPTIONS knows quotes and backslashes, and no other escapes.
	guardPath := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(at.path(guardFile))

	env := append(slices.Concat(Offline, settings),
		"N8N_USER_FOLDER="+at.path(home),
		"N8N_ENCRYPTION_KEY="+in.startup.EncryptionKey,
		"N8N_LISTEN_ADDRESS="+listen,
		"N8N_PORT="+strconv.Itoa(ports.main),
		"N8N_RUNNERS_BROKER_PORT="+strconv.Itoa(ports.broker),
		`NODE_OPTIONS=--require "`+guardPath+`"`,
		"NODE_COMPILE_CACHE="+at.compileCache,
		"EVIDENCE_GUARD="+string(config),
		"EVIDENCE_VALUES="+at.path(home, valuesFile),
	)
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"} {
		env = append(env, name+"="+at.path(home))
	}
	if len(in.options.CACert) > 0 {
		env = append(env, "NODE_EXTRA_CA_CERTS="+at.path(trustFile))
	}
	if root, ok := os.LookupEnv("SystemRoot"); ok { // sockets do not work on Windows without it
		env = append(env, "SystemRoot="+root)
	}
	return env, nil
}

// reserved matches, by their beginnings, the names that n8n, its libraries,
// Node, the loader or the guard read. A final "=" marks a whole name.
var reserved = []string{
	"EVIDENCE_", "N8N_", "NODE_", "NODES_", "NODEJS_", "NPM_", "DOTENV_",
	"DB_TYPE=", "DB_TABLE_PREFIX=", "DB_SQLITE_", "DB_POSTGRESDB_", "DB_MYSQLDB_", "DB_LOGGING_",
	"DB_PING_", "DB_RECOVERY_", "DB_STARTUP_", "DB_CONNECTION_ACQUISITION_",
	"EXECUTIONS_", "QUEUE_BULL_", "QUEUE_HEALTH_", "QUEUE_WORKER_", "OFFLOAD_MANUAL_", "WORKFLOWS_",
	"CREDENTIALS_OVERWRITE_", "CREDENTIALS_DEFAULT_", "EXTERNAL_HOOK_", "EXTERNAL_FRONTEND_",
	"CODE_ENABLE_STDOUT=", "E2E_TESTS=", "WEBHOOK_URL=", "GENERIC_TIMEZONE=", "VUE_APP_",
	"LANGCHAIN_", "LANGSMITH_", "OTEL_", "SENTRY_", "TYPEORM_", "SQLITE_",
	"HTTP_PROXY=", "HTTPS_PROXY=", "ALL_PROXY=", "NO_PROXY=",
	"LD_", "DYLD_", "GCONV_", "GLIBC_", "OPENSSL_", "SSL_CERT_", "UV_", "GIT_", "PYTHON", "BASH_", "XDG_",
	"PATH=", "PATHEXT=", "HOME=", "USERPROFILE=", "TMPDIR=", "TEMP=", "TMP=", "TZ=",
	"SHELL=", "COMSPEC=", "SYSTEMROOT=", "DEBUG=", "NO_COLOR=", "FORCE_COLOR=", "__",
}

// CheckEnv refuses names for $env that would configure n8n, Node or the guard.
func CheckEnv(env map[string]string) error {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	for _, name := range slices.Sorted(maps.Keys(env)) {
		upper := strings.ToUpper(name) // as Windows compares them
		switch {
		case name == "" || strings.Trim(upper, letters+"0123456789") != "" || !strings.Contains(letters, upper[:1]):
			return hint.With(fmt.Errorf("%q is not a name for $env", name), "use letters, digits and underscores")
		case strings.ContainsRune(env[name], 0):
			return fmt.Errorf("$env.%s holds a NUL character, which no environment can", name)
		case slices.ContainsFunc(reserved, func(prefix string) bool { return strings.HasPrefix(upper+"=", prefix) }):
			return hint.With(fmt.Errorf("$env.%s would configure n8n itself", name),
				"give the variable another name, in the workflow too, such as MY_"+name)
		}
	}
	return nil
}
