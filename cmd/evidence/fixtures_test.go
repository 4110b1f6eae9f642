package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestFixturesServeUntilInterrupted(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stdin, keyboard := io.Pipe()
	screen, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- run(ctx, strings.Fields("evidence fixtures http-retry --scenario recover_429 --port "+port), stdin, stdout, t.Output())
	}()
	lines := bufio.NewScanner(screen)
	await := func(text string) {
		t.Helper()
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("it never printed %q", text)
	}

	await("Import http-retry-fixtures.json")
	go func() {
		if response, err := http.Get("http://127.0.0.1:" + port + "/retry/a.invalid/"); err == nil {
			response.Body.Close()
		}
		_, _ = io.WriteString(keyboard, "\n")
		keyboard.Close()
	}()
	await("attempt 1  429      GET a.invalid/")
	await("retry: 1 request (expected 3)")
	await("start again")
	interrupt()
	await("retry: 0 requests (expected 3)")
	if got := <-status; got != exitPassed {
		t.Errorf("exit status %d", got)
	}
}
