package n8ntest

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"evidence/internal/n8n/instance"
	"evidence/internal/n8n/process"
	"evidence/internal/testenv"
)

// Cluster is an n8n in queue mode: a main process and two workers, on Redis and
// PostgreSQL, all on loopback. Like anyone's own instance, it has no socket guard.
type Cluster struct {
	URL    string
	APIKey string
}

// StartCluster starts a cluster that ends with the test. It needs redis-server,
// initdb and postgres on PATH.
func StartCluster(tb testing.TB) Cluster {
	tb.Helper()
	redis, initdb, postgres := testenv.Tool(tb, "redis-server"), testenv.Tool(tb, "initdb"), testenv.Tool(tb, "postgres")
	n8n := Install(tb)
	free, err := instance.FreePorts(6)
	if err != nil {
		tb.Fatal(err)
	}
	port := func(i int) string { return strconv.Itoa(free[i]) }
	redisPort, postgresPort, mainPort := port(0), port(1), port(2)

	startPostgres(tb, initdb, postgres, postgresPort)
	serve(tb, exec.Command(redis, "--bind", "127.0.0.1", "--port", redisPort, "--save", "", "--dir", tb.TempDir()), "Ready to accept connections")()

	shared := append(slices.Clone(instance.Offline),
		"PATH="+filepath.Dir(n8n.Node), "N8N_ENCRYPTION_KEY="+rand.Text(),
		"N8N_DISABLED_MODULES=mcp-registry,instance-ai,chat-hub,insights", // these call out, or are slow
		"N8N_DISABLE_UI=true", "N8N_SECURE_COOKIE=false", "N8N_LISTEN_ADDRESS=127.0.0.1", "N8N_PORT="+mainPort,
		"EXECUTIONS_MODE=queue", "QUEUE_BULL_REDIS_HOST=127.0.0.1", "QUEUE_BULL_REDIS_PORT="+redisPort,
		"DB_TYPE=postgresdb", "DB_POSTGRESDB_HOST=127.0.0.1", "DB_POSTGRESDB_PORT="+postgresPort,
		"DB_POSTGRESDB_DATABASE=postgres", "DB_POSTGRESDB_USER=n8n",
	)
	member := func(command, brokerPort string) *exec.Cmd {
		cmd := exec.Command(n8n.Node, filepath.Join(n8n.Package, "bin", "n8n"), command)
		cmd.Dir = tb.TempDir()
		cmd.Env = append(slices.Clone(shared), "HOME="+cmd.Dir, "N8N_USER_FOLDER="+cmd.Dir, "N8N_RUNNERS_BROKER_PORT="+brokerPort)
		return cmd
	}
	serve(tb, member("start", port(3)), instance.Ready)() // alone, since it migrates the database
	const workerReady = "worker is now ready"
	first, second := serve(tb, member("worker", port(4)), workerReady), serve(tb, member("worker", port(5)), workerReady)
	first()
	second()

	cluster := Cluster{URL: "http://127.0.0.1:" + mainPort}
	if cluster.APIKey, err = instance.SetUpOwner(tb.Context(), cluster.URL); err != nil {
		tb.Fatal(err)
	}
	return cluster
}

func startPostgres(tb testing.TB, initdb, postgres, port string) {
	tb.Helper()
	dir, err := os.MkdirTemp("", "postgres") //nolint:usetesting // another user cannot enter tb.TempDir
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { os.RemoveAll(dir) })
	create := exec.Command(initdb, "--pgdata", dir, "--username", "n8n", "--auth", "trust", "--no-sync", "--no-locale", "--encoding", "UTF8")
	server := exec.Command(postgres, "-D", dir, "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	if err := withoutRoot(dir, create, server); err != nil {
		tb.Fatal(err)
	}
	if err := process.Run(tb.Context(), "initdb", create); err != nil {
		tb.Fatal(err)
	}
	serve(tb, server, "ready to accept connections")()
	// Killed outright, it would leave its shared memory behind.
	tb.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		for begun := time.Now(); time.Since(begun) < 10*time.Second; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(dir, "postmaster.pid")); err != nil {
				return
			}
		}
	})
}

// serve starts a server for the rest of the test, and returns a function that
// waits until it has said that it is ready.
func serve(tb testing.TB, cmd *exec.Cmd, ready string) (await func()) {
	tb.Helper()
	server, err := process.Start(context.WithoutCancel(tb.Context()), cmd)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { server.Stop(0) })
	return func() {
		ctx, cancel := context.WithTimeout(tb.Context(), 5*time.Minute)
		defer cancel()
		if err := server.Await(ctx, cmd.String(), ready); err != nil {
			tb.Fatal(err)
		}
	}
}
