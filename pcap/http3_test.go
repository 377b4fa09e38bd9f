package pcap_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/quic-go/testutils/simnet"

	"retrylint/internal/netwrite"
)

type datagram struct {
	fromClient bool
	payload    []byte
}

// A tappedSocket records a client's datagrams.
type tappedSocket struct {
	net.PacketConn
	tap
	datagrams []datagram
}

func (s *tappedSocket) keep(fromClient bool, payload []byte) {
	s.Lock()
	defer s.Unlock()
	s.datagrams = append(s.datagrams, datagram{fromClient, bytes.Clone(payload)})
}

func (s *tappedSocket) WriteTo(payload []byte, to net.Addr) (int, error) {
	s.keep(true, payload)
	return s.PacketConn.WriteTo(payload, to)
}

func (s *tappedSocket) ReadFrom(payload []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(payload)
	if err == nil {
		s.keep(false, payload[:n])
	}
	return n, from, err
}

type quicSetup struct {
	version           quic.Version
	retry, reject0RTT bool
	// hangUp makes the server close after a second, and never answer /stall.
	hangUp bool
}

// recordQUIC returns the datagrams and the key log of quic-go's client and
// server. Their network and clock are simulated, so that what is sent before
// the handshake ends does not depend on the machine's load.
func recordQUIC(t *testing.T, setup quicSetup, use func(testing.TB, http.RoundTripper)) (datagrams []datagram, keys string) {
	t.Helper()
	t.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true")
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	socket := &tappedSocket{}
	synctest.Test(t, func(t *testing.T) {
		network := &simnet.Simnet{Router: &simnet.PerfectRouter{}}
		defer network.Close()
		link := simnet.NodeBiDiLinkSettings{Latency: 5 * time.Millisecond}
		server := network.NewEndpoint(&net.UDPAddr{IP: net.IP{10, 0, 0, 2}, Port: 443}, link)
		defer serveQUIC(t, server, certified.TLS, setup)()

		socket.PacketConn = network.NewEndpoint(&net.UDPAddr{IP: net.IP{10, 0, 0, 1}, Port: 40000}, link)
		client := &quic.Transport{Conn: socket}
		transport := &http3.Transport{
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true, KeyLogWriter: socket, ClientSessionCache: tls.NewLRUClientSessionCache(1)},
			QUICConfig:      &quic.Config{Versions: []quic.Version{max(setup.version, quic.Version1)}},
			Dial: func(ctx context.Context, _ string, tlsConfig *tls.Config, config *quic.Config) (*quic.Conn, error) {
				return client.DialEarly(ctx, server.LocalAddr(), tlsConfig, config)
			},
		}
		defer client.Close()
		defer transport.Close()
		use(t, transport)
	})
	return socket.datagrams, socket.keys.String()
}

func serveQUIC(t *testing.T, socket net.PacketConn, config *tls.Config, setup quicSetup) (stop func()) {
	t.Helper()
	transport := &quic.Transport{Conn: socket, VerifySourceAddress: func(net.Addr) bool { return setup.retry }}
	var connections atomic.Int32
	listener, err := transport.ListenEarly(http3.ConfigureTLSConfig(config), &quic.Config{
		GetConfigForClient: func(*quic.ClientInfo) (*quic.Config, error) {
			return &quic.Config{Allow0RTT: connections.Add(1) == 1 || !setup.reject0RTT}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	server := &http3.Server{Handler: http.HandlerFunc(throttleAPI)}
	if setup.hangUp {
		server.Handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/stall" {
				<-r.Context().Done()
			}
		})
		time.AfterFunc(time.Second, func() { _ = server.Close() })
	}
	go func() { _ = server.ServeListener(listener) }()
	return func() {
		_ = server.Close()
		_ = transport.Close()
	}
}

func encodeDatagrams(tb testing.TB, datagrams []datagram) []byte {
	tb.Helper()
	return encodeDatagramsTo(tb, 443, datagrams)
}

func encodeDatagramsTo(tb testing.TB, port uint16, datagrams []datagram) []byte {
	tb.Helper()
	var file bytes.Buffer
	writer := netwrite.NewPcap(&file)
	for i, d := range datagrams {
		src, dst := netip.MustParseAddrPort("10.0.0.1:40000"), netip.AddrPortFrom(netip.MustParseAddr("10.0.0.2"), port)
		if !d.fromClient {
			src, dst = dst, src
		}
		writer.UDP(epoch.Add(time.Duration(i)*time.Millisecond), src, dst, d.payload)
	}
	if err := writer.Flush(); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func TestHTTP3(t *testing.T) {
	for name, setup := range map[string]quicSetup{"version 1": {}, "version 2": {version: quic.Version2}, "retry": {retry: true}} {
		t.Run(name, func(t *testing.T) {
			datagrams, keys := recordQUIC(t, setup, makeThreeCalls)
			decrypt(t, encodeDatagrams(t, datagrams), keys).expect(t, threeCalls)
		})
	}
}

func TestQUICEarlyData(t *testing.T) {
	for rejected, want := range map[bool]string{
		// Go does not log the secret of 0-RTT data.
		false: "GET https://api.test/large 200, !keys-not-in-log, !orphan-response",
		true:  "GET https://api.test/large 200, GET https://api.test/limited 429",
	} {
		datagrams, keys := recordQUIC(t, quicSetup{reject0RTT: rejected}, func(tb testing.TB, r http.RoundTripper) {
			call(tb, r, http.MethodGet, "/large", "")
			r.(*http3.Transport).CloseIdleConnections()
			if rejected {
				// quic-go leaves it to its caller to send a rejected request again.
				request, _ := http.NewRequestWithContext(tb.Context(), http3.MethodGet0RTT, "https://api.test/limited", http.NoBody)
				if _, err := r.RoundTrip(request); !errors.Is(err, quic.Err0RTTRejected) { //nolint:bodyclose // There is no response.
					tb.Fatalf("0-RTT was not rejected: %v", err)
				}
				r.(*http3.Transport).TLSClientConfig.ClientSessionCache = nil
			}
			call(tb, r, http3.MethodGet0RTT, "/limited", "")
		})
		// quic-go may go on to reset the rejected stream, whose bytes are then missing.
		if got := decrypt(t, encodeDatagrams(t, datagrams), keys).summary(); strings.TrimSuffix(got, ", !gap") != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestQUICKeyUpdates(t *testing.T) {
	// quic-go first updates its keys after 100 packets.
	datagrams, keys := recordQUIC(t, quicSetup{}, func(tb testing.TB, r http.RoundTripper) {
		for i := range 5 {
			call(tb, r, http.MethodGet, fmt.Sprint("/large?", i), "")
		}
	})
	if r := decrypt(t, encodeDatagrams(t, datagrams), keys); strings.Count(r.summary(), " 200") != 5 || len(r.notes) > 0 {
		t.Error(r.summary())
	}
}

func TestQUICConnectionsThatShareASocket(t *testing.T) {
	datagrams, keys := recordQUIC(t, quicSetup{}, func(tb testing.TB, r http.RoundTripper) {
		first := r.(*http3.Transport)
		// A resumed session would begin with 0-RTT data, whose secret Go does not log.
		first.TLSClientConfig.ClientSessionCache = nil
		second := &http3.Transport{TLSClientConfig: first.TLSClientConfig, Dial: first.Dial}
		defer second.Close()
		call(tb, first, http.MethodPost, "/limited", "why")
		call(tb, second, http.MethodPost, "/large", "")
		call(tb, first, http.MethodPost, "/ok", "")
	})
	decrypt(t, encodeDatagrams(t, datagrams), keys).expect(t, threeCalls)
}

func TestQUICPacketOrderAndBatchingChangeNothing(t *testing.T) {
	datagrams, keys := recordQUIC(t, quicSetup{}, makeThreeCalls)
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		changed := slices.Clone(datagrams)
		for range 30 {
			// Only packets of one sender pass each other, and none passes its close.
			if i := random.IntN(len(changed) - 2); changed[i].fromClient == changed[i+1].fromClient {
				changed[i], changed[i+1] = changed[i+1], changed[i]
				changed = slices.Insert(changed, i+2, changed[i])
			}
		}
		decrypt(t, encodeDatagrams(t, changed), keys).expect(t, threeCalls)
	}

	var batched []datagram
	for i := 0; i < len(datagrams); i++ {
		batch, size := datagrams[i], len(datagrams[i].payload)
		for size >= 1200 && batch.payload[0] < 0x80 && len(batch.payload) < 8*size && i+1 < len(datagrams) &&
			datagrams[i+1].fromClient == batch.fromClient && len(datagrams[i+1].payload) == size {
			i++
			batch.payload = slices.Concat(batch.payload, datagrams[i].payload)
		}
		batched = append(batched, batch)
	}
	if len(batched) == len(datagrams) {
		t.Fatal("no packets could be batched")
	}
	decrypt(t, encodeDatagrams(t, batched), keys).expect(t, threeCalls)
}

func TestUnreadQUIC(t *testing.T) {
	datagrams, keys := recordQUIC(t, quicSetup{}, makeThreeCalls)
	capture := encodeDatagrams(t, datagrams)
	checkUnread(t, capture, keys)
	decrypt(t, encodeDatagrams(t, datagrams[20:]), keys).expect(t, "!undecryptable")
	withoutHello := datagrams[slices.IndexFunc(datagrams, func(d datagram) bool { return !d.fromClient }):]
	decrypt(t, encodeDatagramsTo(t, 4433, withoutHello), keys).expect(t, "!undecryptable")
	decryptLate(t, capture, keys).expect(t, threeCalls)
}

func TestLosingAnyQUICPacketIsDeclared(t *testing.T) {
	datagrams, keys := recordQUIC(t, quicSetup{}, makeThreeCalls)
	for i := range datagrams {
		checkDamage(t, i, decrypt(t, encodeDatagrams(t, slices.Delete(slices.Clone(datagrams), i, i+1)), keys))
	}
}

func TestServerClosingQUICDropsOnlyWhatItLeftUnanswered(t *testing.T) {
	record := func(target string) ([]datagram, string) {
		return recordQUIC(t, quicSetup{hangUp: true}, func(tb testing.TB, r http.RoundTripper) {
			request, _ := http.NewRequestWithContext(tb.Context(), http.MethodGet, "https://api.test"+target, http.NoBody)
			if response, err := r.RoundTrip(request); err == nil {
				defer response.Body.Close()
			}
			time.Sleep(2 * time.Second)
		})
	}
	datagrams, keys := record("/stall")
	decrypt(t, encodeDatagrams(t, datagrams), keys).expect(t, "GET https://api.test/stall dropped")
	datagrams, keys = record("/ok")
	for i := range datagrams {
		if r := decrypt(t, encodeDatagrams(t, slices.Delete(slices.Clone(datagrams), i, i+1)), keys); strings.Contains(r.summary(), "dropped") {
			t.Errorf("without packet %d: invented %s", i, r.summary())
		}
	}
}

func FuzzQUIC(f *testing.F) {
	capture, keys := readSample(f, "http3")
	f.Add(capture)
	f.Fuzz(func(_ *testing.T, capture []byte) { readDamaged(capture, keys) })
}
