//go:build unix

package main

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

func proxyTable() table {
	return table{
		[]string{"Row", "Requests/s", "Added latency", "Memory", "mitmdump's requests/s", "Its latency", "Its memory", "Speed ratio"},
		[]row{{"proxy", compareProxies}},
	}
}

// A proxyCommand starts a proxy on a loopback port, trusting one certificate.
type proxyCommand func(port, certificate string) []string

// compareProxies sends small HTTPS requests to a server on loopback.
func compareProxies(b *bench) ([]string, error) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, loadReply)
	}))
	defer server.Close()

	ours, cells, err := b.timeProxy(server, func(port, certificate string) []string {
		return []string{"env", "SSL_CERT_FILE=" + certificate, b.binary, "proxy", "--listen", "127.0.0.1:" + port, "--scenario", "none"}
	})
	if err != nil || !b.has([]string{"mitmdump", "--version"}) {
		return append(cells, "not run", absent, absent, absent), err
	}
	theirs, theirCells, err := b.timeProxy(server, func(port, certificate string) []string {
		return []string{
			"mitmdump", "--quiet", "--listen-host", "127.0.0.1", "--listen-port", port,
			"--set", "confdir=" + filepath.Join(b.scratch, "mitmproxy"), "--set", "ssl_verify_upstream_trusted_ca=" + certificate,
		}
	})
	return append(append(cells, theirCells...), formatRatio(ours/theirs)), err
}

// timeProxy returns the requests per second, and cells for that, the latency
// added at the median, and memory.
func (b *bench) timeProxy(server *httptest.Server, command proxyCommand) (float64, []string, error) {
	certificate := filepath.Join(b.scratch, "server.pem")
	if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644); err != nil {
		return 0, nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return 0, nil, err
	}
	proxy, err := b.start(command(fmt.Sprint(address.Port), certificate))
	if err != nil {
		return 0, nil, err
	}
	rate, added, err := loadProxy(server.URL, address.String())
	err = errors.Join(err, proxy.interrupt())
	used, exitErr := proxy.wait(0)
	return rate, []string{fmt.Sprintf("%.0f", rate), fmt.Sprintf("%.2f ms", added.Seconds()*1e3), formatBytes(used.Memory)}, errors.Join(err, exitErr)
}

func loadProxy(target, address string) (rate float64, added time.Duration, err error) {
	const clients = 16
	if err := awaitListener(address); err != nil {
		return 0, 0, err
	}
	proxy := &url.URL{Scheme: "http", Host: address}
	direct, directErr := load(target, nil, 1, time.Second/2)
	single, singleErr := load(target, proxy, 1, time.Second)
	many, manyErr := load(target, proxy, clients, 3*time.Second)
	return many.rate, single.median - direct.median, errors.Join(directErr, singleErr, manyErr)
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func awaitListener(address string) (err error) {
	for range 300 {
		var conn net.Conn
		if conn, err = net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}
