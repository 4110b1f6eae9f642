package n8n

import (
	"context"
	"errors"

	"evidence/internal/n8n/install"
)

// StartServer starts one private n8n that stays warm and runs executions side
// by side. It ends with ctx, or on Close.
func StartServer(context.Context, *install.Install, Options) (Driver, error) {
	return nil, errors.ErrUnsupported
}

// StartCLI prepares a private n8n in which each execution is one
// "n8n execute". It refuses to load a workflow that starts from a Webhook node
// and answers through Respond to Webhook.
func StartCLI(context.Context, *install.Install, Options) (Driver, error) {
	return nil, errors.ErrUnsupported
}

// Connect returns a driver for the n8n at address, which it uses through the
// public API with key. No socket guard applies there. It cannot load
// sub-workflows.
func Connect(_ context.Context, address, key string) (Driver, error) {
	return nil, errors.ErrUnsupported
}

// CheckEnv refuses names that would configure n8n, Node or the guard.
func CheckEnv(map[string]string) error { return errors.ErrUnsupported }
