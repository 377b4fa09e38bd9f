package launch

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"retrylint/timeline"
)

type fakeProxy struct{ Proxy }

func (*fakeProxy) Address() string                { return "127.0.0.1:8000" }
func (*fakeProxy) Certificate() *x509.Certificate { return &x509.Certificate{Raw: []byte("ours")} }
func (*fakeProxy) NoProxy(bool) string            { return "" }

func newInterceptor(t *testing.T, options Options, proxy Proxy) *Interceptor {
	t.Helper()
	interceptor, err := NewInterceptor(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(interceptor.Close)
	if err := interceptor.Attach(proxy); err != nil {
		t.Fatal(err)
	}
	return interceptor
}

func TestEnvironmentKeepsTheUsersRootsButNoKey(t *testing.T) {
	corporate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("corporate")})
	path := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(path, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY"}), corporate...), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("REQUESTS_CA_BUNDLE", path)
	t.Setenv("NODE_EXTRA_CA_CERTS", path)
	t.Setenv("GODEBUG", "http2client=0")
	t.Setenv("JAVA_TOOL_OPTIONS", "-Xmx1g")
	interceptor := newInterceptor(t, Options{}, &fakeProxy{})
	env := map[string]string{}
	for _, variable := range interceptor.Environment() {
		env[variable.Name] = variable.Value
	}
	ours, _ := os.ReadFile(interceptor.Certificate())
	for _, name := range []string{"REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "HTTPLIB2_CA_CERTS", "npm_config_cafile"} {
		bundle, _ := os.ReadFile(env[name])
		if text := string(bundle); !strings.Contains(text, string(corporate)) || !strings.HasSuffix(text, string(ours)) || strings.Contains(text, "PRIVATE") {
			t.Errorf("%s names the wrong bundle", name)
		}
	}
	if env["http_proxy"] != "http://127.0.0.1:8000" || env["GODEBUG"] != "http2client=0,x509sslcertoverrideplatform=1" ||
		!strings.HasPrefix(env["JAVA_TOOL_OPTIONS"], "-Xmx1g -Dhttp.proxyHost=127.0.0.1") {
		t.Errorf("got %v", env)
	}
	interceptor.Close()
	if _, err := os.Stat(filepath.Dir(interceptor.Certificate())); err == nil {
		t.Error("the files were left behind")
	}
}

func TestAdviceFitsTheRuntime(t *testing.T) {
	for _, args := range [][]string{{"/usr/bin/python3.12", "app"}, {"./app.py"}, {"sh", "-c", "cd app && pytest -q"}} {
		if got := BypassAdvice(args, timeline.Variables); len(got) != 2 || !strings.HasPrefix(got[0], "Python") {
			t.Errorf("for %q: %q", args, got)
		}
	}
	if got := CertificateAdvice([]string{"./app"}); len(got) != len(runtimes)+1 {
		t.Errorf("for an unknown program: %q", got)
	}
}
