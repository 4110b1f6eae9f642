package instance

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"evidence/internal/n8n/install"
	"evidence/internal/testenv"
)

// guarded runs the body of an async function under the guard, in plain Node,
// and returns what it returned or the code of what it threw.
func guarded(t *testing.T, options Options, script string) string {
	t.Helper()
	testenv.Slow(t)
	n8n, err := install.Locate(t.Context(), "", os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	// The quotes in NODE_OPTIONS must hold.
	temp := filepath.Join(t.TempDir(), "with space 雪")
	if err := os.Mkdir(temp, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temp)
	in, err := empty(t.Context(), n8n, options, startup{dir: temp})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()

	cmd := exec.CommandContext(t.Context(), n8n.Node, "-e", `const {once} = require('events');
		(async () => {`+script+`})().catch(e => e.cause?.code ?? e.code ?? e).then(v => { console.log(String(v)); process.exit() })`)
	if cmd.Env, err = in.environment(in.site(), mainHome, ports{}); err != nil {
		t.Fatal(err)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// deadliner is a listener that can be asked whether anyone is waiting.
type deadliner interface {
	net.Listener
	SetDeadline(time.Time) error
}

// untouched listens, and fails the test if anything has connected by its end.
func untouched(t *testing.T, network, address string) net.Addr {
	t.Helper()
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer listener.Close()
		_ = listener.(deadliner).SetDeadline(time.Now().Add(20 * time.Millisecond))
		if _, err := listener.Accept(); err == nil {
			t.Error("a connection got past the guard")
		}
	})
	return listener.Addr()
}

// firstLines answers each connection with an HTTP response that holds its first line.
func firstLines(t *testing.T) *net.TCPAddr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			lines := bufio.NewScanner(conn)
			lines.Scan()
			first := lines.Text()
			for lines.Scan() && lines.Text() != "" {
				continue
			}
			fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(first), first)
			conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr)
}

func TestGuardRoutesTCP(t *testing.T) {
	fixture := firstLines(t)
	port := untouched(t, "tcp", "127.0.0.1:0").(*net.TCPAddr).Port
	fetch := func(url string) string { return "return (await fetch(" + url + ")).text()" }
	local, preamble := fmt.Sprintf("'http://localhost:%d'", port), fmt.Sprintf("localhost %d tcp", port)
	intercepting := Options{Intercept: fixture.String()}

	for name, test := range map[string]struct {
		options      Options
		script, want string
	}{
		"fetch":        {intercepting, fetch(local), preamble},
		"no intercept": {Options{}, fetch(local), "ECONNREFUSED"},
		"allowed":      {Options{Allow: []int{fixture.Port}}, fetch(fmt.Sprintf("'http://localhost:%d'", fixture.Port)), "GET / HTTP/1.1"},
		"an allowed port on another host": {
			Options{Allow: []int{port}, Intercept: fixture.String()},
			fetch(fmt.Sprintf("'http://shop.invalid:%d'", port)), fmt.Sprintf("shop.invalid %d tcp", port),
		},
		"a name that was looked up": {
			intercepting, fetch("'http://' + (await require('dns/promises').resolve4('shop.invalid'))[0]"), "shop.invalid 80 tcp",
		},
		// This is how n8n starts the process for its Code nodes.
		"a child with its own environment": {
			intercepting,
			`const child = require('child_process').spawn(process.execPath, ['-e', "fetch(` + local + `).then(r => r.text()).then(console.log)"], {env: {}});
			return String(await once(child.stdout, 'data')).trim()`,
			preamble,
		},
		"a worker": {
			intercepting,
			`return once(new (require('worker_threads').Worker)("fetch(` + local + `).then(r => r.text()).then(t => require('worker_threads').parentPort.postMessage(t))", {eval: true}), 'message')`,
			preamble,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := guarded(t, test.options, test.script); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestGuardRefusesUnixSockets(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Node takes a path for a named pipe here")
	}
	path := untouched(t, "unix", filepath.Join(t.TempDir(), "s"))
	got := guarded(t, Options{Intercept: firstLines(t).String()}, fmt.Sprintf("await once(require('net').connect(%q), 'connect')", path))
	if got != "ECONNREFUSED" {
		t.Errorf("got %q", got)
	}
}

func TestGuardSendsNoDatagram(t *testing.T) {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	address := socket.LocalAddr().(*net.UDPAddr)

	for script, want := range map[string]string{
		fmt.Sprintf(`const s = require('dgram').createSocket('udp4'); s.send('x', %d, '127.0.0.1'); await once(s, 'never')`, address.Port): "EACCES",
		fmt.Sprintf(`const r = new (require('dns/promises').Resolver)(); r.setServers([%q]); await r.resolveMx('shop.invalid')`, address):  "ENODATA",
		fmt.Sprintf(`const dns = require('dns'); dns.setServers([%q]);
			return new Promise(done => dns.resolve4('shop.invalid', (_, found) => done(found)))`, address): "198.18.0.1",
	} {
		if got := guarded(t, Options{}, script); got != want {
			t.Errorf("%s\ngot %q, want %q", script, got, want)
		}
	}
	_ = socket.SetDeadline(time.Now().Add(20 * time.Millisecond))
	if _, err := socket.Read(make([]byte, 512)); err == nil {
		t.Error("a datagram got past the guard")
	}
}
