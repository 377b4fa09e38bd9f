package proxy

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"retrylint/provider"
	"retrylint/proxy/fault"
	"retrylint/timeline"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a proxy with a client that uses it, and the sink of its exchanges.
type rig struct {
	*Server
	t         testing.TB
	transport *http.Transport
	exchanges []*timeline.Exchange
	// finish closes the proxy, after which exchanges may be read.
	finish func() Account
}

func (r *rig) Exchange(e *timeline.Exchange) { r.exchanges = append(r.exchanges, e) }
func (r *rig) Note(timeline.Note)            {}

func newRig(t testing.TB, options Options) *rig {
	t.Helper()
	r := &rig{t: t}
	options.Dialects = provider.NewSet()
	if options.Sink == nil {
		options.Sink = r
	}
	var err error
	if r.Server, err = Start(options); err != nil {
		t.Fatal(err)
	}
	r.transport = &http.Transport{
		Proxy:               http.ProxyURL(&url.URL{Scheme: "http", Host: r.Address()}),
		TLSClientConfig:     &tls.Config{RootCAs: poolOf(r.Certificate())},
		DisableCompression:  true,
		MaxIdleConnsPerHost: 100,
	}
	r.finish = sync.OnceValue(r.Close)
	t.Cleanup(func() {
		r.finish()
		r.transport.CloseIdleConnections()
	})
	return r
}

func poolOf(certificate *x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(certificate)
	return pool
}

// newOrigin starts a TLS server, and returns options under which it is trusted.
func newOrigin(t testing.TB, handler http.HandlerFunc) (*httptest.Server, Options) {
	origin := httptest.NewUnstartedServer(handler)
	origin.EnableHTTP2, origin.Config.ErrorLog = true, silentLog()
	origin.StartTLS()
	t.Cleanup(origin.Close)
	return origin, Options{UpstreamRoots: poolOf(origin.Certificate())}
}

func planOf(t testing.TB, name string) fault.Plan {
	scenario, err := fault.ScenarioNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	return scenario.Plan(fault.Options{})
}

type answer struct {
	status, proto int
	header        http.Header
	body          string
}

func (r *rig) try(method, url, body string, header ...string) (answer, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.ProtoMajor, response.Header, string(text)}, err
}

func (r *rig) send(method, url, body string, header ...string) answer {
	r.t.Helper()
	got, err := r.try(method, url, body, header...)
	if err != nil {
		r.t.Fatal(err)
	}
	return got
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
