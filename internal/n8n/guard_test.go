package n8n_test

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"evidence/internal/n8n"
	"evidence/internal/n8n/n8ntest"
)

// bystander listens on loopback, as a service of the user's would, and fails the
// test if anything connects.
func bystander(t *testing.T) int {
	t.Helper()
	listener := listen(t)
	var reached atomic.Int32
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			reached.Add(1)
			conn.Close()
		}
	}()
	t.Cleanup(func() {
		if n := reached.Load(); n > 0 {
			t.Errorf("%d connections got past the guard", n)
		}
	})
	return portOf(listener)
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// interceptor notes each preamble, and answers HTTP with the path it was sent.
type interceptor struct {
	net.Listener
	tls    *tls.Config
	caCert []byte

	mu        sync.Mutex
	preambles []string
}

func intercept(t *testing.T) *interceptor {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{DNSNames: []string{"shop.invalid", "localhost"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		t.Fatal(err)
	}
	i := &interceptor{
		Listener: listen(t),
		tls:      &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: key}}},
		caCert:   pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
	}
	go func() {
		for {
			conn, err := i.Accept()
			if err != nil {
				return
			}
			go i.serve(conn)
		}
	}()
	return i
}

func (i *interceptor) serve(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * time.Second)) // a client of another protocol waits for ever
	var line []byte
	for b := []byte{0}; ; line = append(line, b[0]) {
		if _, err := io.ReadFull(conn, b); err != nil || b[0] == '\n' {
			break
		}
	}
	i.mu.Lock()
	i.preambles = append(i.preambles, string(line))
	i.mu.Unlock()
	if strings.HasSuffix(string(line), " tls") {
		conn = tls.Server(conn, i.tls)
	}
	if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
		body := fmt.Sprintf(`{"saw":%q}`, request.URL.Path)
		fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	}
}

// take returns the different preambles since it was last called.
func (i *interceptor) take() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	taken := slices.Compact(i.preambles)
	i.preambles = nil
	return strings.Join(taken, ", ")
}

// wayOut is a node that connects to something, and where the guard should say it was bound.
type wayOut struct{ name, node, preamble, output string }

func waysOut(port int) ([]wayOut, []n8n.Credential) {
	local := fmt.Sprintf("localhost:%d", port)
	uses := func(kind string) string { return fmt.Sprintf(`"credentials": {%q: {"id": %[1]q, "name": "x"}}`, kind) }
	credential := func(kind, data string) n8n.Credential {
		return n8n.Credential{ID: kind, Name: "x", Type: kind, Data: []byte(data)}
	}
	return []wayOut{
		{"HTTPS", get("Out", "https://shop.invalid/orders"), "shop.invalid 443 tls", `[[{"saw":"/orders"}]]`},
		{"HTTPS to localhost", get("Out", "https://"+local+"/a"), fmt.Sprintf("localhost %d tls", port), `[[{"saw":"/a"}]]`},
		{"localhost", get("Out", "http://"+local+"/a"), fmt.Sprintf("localhost %d tcp", port), `[[{"saw":"/a"}]]`},
		{"an address", get("Out", fmt.Sprintf("http://127.0.0.1:%d/a", port)), fmt.Sprintf("127.0.0.1 %d tcp", port), `[[{"saw":"/a"}]]`},
		{
			"a node's own proxy",
			node("Out", "httpRequest", 4.2, `"url": "http://shop.invalid/a", "options": {"proxy": "http://`+local+`"}`),
			fmt.Sprintf("localhost %d tcp", port), "",
		},
		{
			"a vendor's node",
			node("Out", "gitlab", 1, `"resource": "repository", "operation": "get", "owner": "a", "repository": "b"`, uses("gitlabApi")),
			fmt.Sprintf("localhost %d tls", port), `[[{"saw":"/api/v4/projects/a/b"}]]`,
		},
		{
			"an AI node",
			node("Out", "@n8n/n8n-nodes-langchain.openAi", 1.8, `"operation": "classify", "input": "a"`, uses("openAiApi")),
			fmt.Sprintf("localhost %d tls", port), "",
		},
		{
			"a Code node's proxy",
			code("Out", fmt.Sprintf(`return [await this.helpers.httpRequest({url: 'http://shop.invalid/a', proxy: {host: '127.0.0.1', port: %d}})]`, port)),
			fmt.Sprintf("127.0.0.1 %d tcp", port), "",
		},
		{
			"a database's driver",
			node("Out", "postgres", 2.5, `"operation": "executeQuery", "query": "select 1"`, uses("postgres")),
			fmt.Sprintf("localhost %d tcp", port), "",
		},
		{
			"mail, which looks the name up first",
			node("Out", "emailSend", 2.1, `"fromEmail": "a@example.invalid", "toEmail": "b@example.invalid"`, uses("smtp")),
			"mail.invalid 587 tcp", "",
		},
	}, []n8n.Credential{
		credential("gitlabApi", `{"server": "https://`+local+`", "accessToken": "x"}`),
		credential("openAiApi", `{"url": "https://`+local+`/v1", "apiKey": "x", "header": false}`),
		credential("postgres", fmt.Sprintf(`{"host": "localhost", "port": %d, "allowUnauthorizedCerts": false, "ssl": "disable", "sshTunnel": false}`, port)),
		credential("smtp", `{"host": "mail.invalid", "port": 587, "secure": false, "disableStartTls": true}`),
	}
}

func TestGuardHandsEveryConnectionOver(t *testing.T) {
	install, fixture := n8ntest.Install(t), intercept(t)
	ways, credentials := waysOut(bystander(t))
	d, err := n8n.StartServer(t.Context(), install, n8n.Options{Intercept: fixture.Addr().String(), CACert: fixture.caCert})
	started(t, d, err)

	setup := n8n.Setup{Credentials: credentials}
	for _, way := range ways {
		setup.Workflows = append(setup.Workflows, chain(manual, way.node))
	}
	loaded := load(t, d, setup)
	if own := fixture.take(); own != "" {
		t.Errorf("n8n called out by itself: %s", own)
	}
	for i, way := range ways {
		t.Run(way.name, func(t *testing.T) {
			e := execute(t, d, loaded[i], n8n.Input{})
			if got := fixture.take(); got != way.preamble {
				t.Errorf("the preamble is %q, want %q; the execution's error is %q", got, way.preamble, e.Error)
			}
			if way.output != "" {
				wantOutput(t, e, "Out", way.output)
			}
		})
	}
}

func TestGuardIsOnUnderTheCommandLine(t *testing.T) {
	install, port := n8ntest.Install(t), bystander(t)
	d, err := n8n.StartCLI(t.Context(), install, n8n.Options{})
	started(t, d, err)
	e := execute(t, d, load(t, d, only(chain(manual, get("Out", fmt.Sprintf("http://127.0.0.1:%d", port)))))[0], n8n.Input{})
	if e.FailedNode != "Out" || !strings.Contains(e.Error, "refused") {
		t.Errorf("got %+v", e)
	}
}
