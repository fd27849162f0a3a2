// Package demo runs a real engine and a real agent against two toy services,
// breaks the services, and narrates what is done about it.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"golang.org/x/sync/errgroup"

	"rouse/agent"
	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/cmd/rouse/internal/shop"
	"rouse/infra/standalone"
	"rouse/shared/console/signin"
	"rouse/shared/protocol"
)

//go:embed definitions.yaml
var definitions string

// The names in definitions.yaml that the scenario depends on.
const (
	serverName = "web1"
	sourceName = "Prometheus"
	lastPaged  = "it-manager@example.com"
)

// FreeAddress returns preferred if it can be listened on, or else an address
// that takes any free port.
func FreeAddress(preferred string) string {
	listener, err := net.Listen("tcp", preferred)
	if err != nil {
		return "127.0.0.1:0"
	}
	listener.Close()
	return preferred
}

// Run plays the demo to out, then keeps serving until ctx ends. It leaves no
// file and no process behind. It calls show with the URL that opens the console.
func Run(ctx context.Context, listen string, out io.Writer, show func(url string), log *slog.Logger) (err error) {
	dir, err := os.MkdirTemp("", "rouse-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	server, err := standalone.Start(standalone.Config{
		DataDir: filepath.Join(dir, "engine"), Listen: listen, Log: log, Demo: true,
		SMTP: "inbox:", From: "rouse@example.com", Fallback: "fallback@example.com",
	})
	if err != nil {
		return err
	}
	// The engine stops after the agent, which has its last results to report.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	group, playing := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Wait(serving) })
	group.Go(func() error {
		defer stopServing()
		err := play(playing, &scenario{screen: screen.New(out), server: server, show: show}, dir, log)
		if ctx.Err() != nil {
			return nil // An interrupt is how the demo ends.
		}
		return err
	})
	return group.Wait()
}

// play sets up the shop with its agent and the order queue with its sender, and runs the scenario.
func play(ctx context.Context, s *scenario, dir string, log *slog.Logger) error {
	s.shop = shop.Shop{Dir: filepath.Join(dir, "shop")}
	installed, err := s.shop.Install()
	if err != nil {
		return err
	}
	defer installed.Close()
	if s.orders, err = openOrderQueue(); err != nil {
		return err
	}
	defer s.orders.server.Close()
	if err := s.becomeAdministrator(); err != nil {
		return err
	}
	if err := define(ctx, s.engine, s.shop, s.orders.url); err != nil {
		return err
	}
	token, err := s.engine.CreateToken(ctx, protocol.Subject{Server: serverName})
	if err != nil {
		return err
	}
	agentClient, err := client.New(s.server.URL(), token.Secret)
	if err != nil {
		return err
	}
	if err := s.openShop(); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return agent.Run(ctx, agent.Config{Client: agentClient, Server: serverName, DataDir: filepath.Join(dir, "agent"), Log: log})
	})
	group.Go(func() error { return s.run(ctx) })
	return group.Wait()
}

func (s *scenario) becomeAdministrator() error {
	saved, err := os.ReadFile(s.server.AdminTokenFile())
	if err != nil {
		return err
	}
	token := strings.TrimSpace(string(saved))
	s.console = s.server.URL() + signin.DemoPath + token
	s.engine, err = client.New(s.server.URL(), token)
	return err
}

func define(ctx context.Context, engine *client.Client, toy shop.Shop, ordersURL string) error {
	check, checkErr := toy.ShellCommand("check")
	start, startErr := toy.ShellCommand("start")
	if err := errors.Join(checkErr, startErr); err != nil {
		return err
	}
	var filled strings.Builder
	values := struct{ Check, Start, Orders string }{check, start, ordersURL}
	if err := template.Must(template.New("").Parse(definitions)).Execute(&filled, values); err != nil {
		return err
	}
	_, err := engine.Apply(ctx, protocol.ApplyRequest{Files: []protocol.File{{Name: "demo.yaml", Content: filled.String()}}})
	return err
}
