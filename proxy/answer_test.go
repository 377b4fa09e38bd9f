package proxy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/proxy/replay"
	"retrylint/timeline"
)

// isHeld sends a request that should get no answer, and hangs up once it is held.
func (r *rig) isHeld(method, url, body string) bool {
	answered := make(chan error, 1)
	go func() {
		_, err := r.try(method, url, body, "Content-Type", "application/octet-stream")
		answered <- err
	}()
	for r.HeldAt().IsZero() {
		select {
		case err := <-answered:
			r.t.Log("not held:", err)
			return false
		case <-time.After(time.Millisecond):
		}
	}
	r.finish()
	return <-answered != nil
}

func TestRecordedAnswersServeAnotherRun(t *testing.T) {
	var reached atomic.Int32
	origin, options := newOrigin(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Turn", fmt.Sprint(reached.Add(1)))
		if r.URL.Path == "/private" && r.Header.Get("Authorization") == "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.RequestURI, len(body))
	})
	upload := strings.Repeat("x", 2<<20)
	run := func(r *rig) (got []string) {
		for _, c := range [][]string{
			{"GET", "/items?page=1", ""}, {"HEAD", "/file", ""}, {"PUT", "/file", upload + "a"},
			{"GET", "/private", ""}, {"GET", "/private", "", "Authorization", "Basic dTpw"},
		} {
			a := r.send(c[0], origin.URL+c[1], c[2], append(c[3:], "Content-Type", "application/octet-stream")...)
			got = append(got, fmt.Sprint(a.status, a.body, a.header["X-Turn"], a.header["Content-Length"]))
		}
		return got
	}
	options.Record = replay.New(provider.NewSet(), attempt.Options{})
	control := newRig(t, options)
	want := fmt.Sprint(run(control))
	control.finish()

	options.Replay, options.Record, options.Writes = options.Record, nil, HoldWrites
	r := newRig(t, options)
	equal(t, "answers", fmt.Sprint(run(r)), want)
	equal(t, "a page that was not recorded", r.send("GET", origin.URL+"/items?page=2", "").body, "/items?page=20")
	equal(t, "another write of the same size is held", r.isHeld("PUT", origin.URL+"/file", upload+"b"), true)
	equal(t, "requests at the API", reached.Load(), 6)
	equal(t, "account", fmt.Sprint(r.finish().Held), "[{PUT "+origin.Listener.Addr().String()+"/file true}]")
}

func TestSavedRecordingHasNoSecretAndStillReplays(t *testing.T) {
	const digest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
	origin, options := newOrigin(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Set-Cookie", "id=CANARY-cookie; Path=/")
		if r.Method == http.MethodPost {
			fmt.Fprint(w, `{"access_token":"CANARY-1","refresh_token":"CANARY-2","expires_in":3600}`)
			return
		}
		fmt.Fprintf(w, `{"you":%q,"path":%q,"next":"/blobs/%s"}`, r.Header.Get("Authorization")+r.FormValue("api_key"), r.URL.Path, digest)
	})
	options.Record = replay.New(provider.NewSet(), attempt.Options{})
	run := func(r *rig) string {
		return r.send("POST", origin.URL+"/oauth/token", "grant_type=password&password=CANARY", "Content-Type", "application/x-www-form-urlencoded").body +
			r.send("GET", origin.URL+"/me?api_key=CANARY-3&sig=CANARY", "", "Authorization", "Bearer CANARY-1", "X-Own", "CANARY-4").body +
			r.send("GET", origin.URL+"/blobs/"+digest, "").body
	}
	control := newRig(t, options)
	run(control)
	control.finish()
	var file bytes.Buffer
	if err := options.Record.Save(&file, "1"); err != nil || strings.Contains(file.String(), "CANARY") {
		t.Fatalf("%v in:\n%s", err, &file)
	}
	path := filepath.Join(t.TempDir(), "answers.har")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	saved, err := replay.Load(path, provider.NewSet(), attempt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := run(newRig(t, Options{Offline: true, Replay: saved, TokenLife: time.Minute}))
	for _, want := range []string{`"access_token":"REDACTED-`, `"expires_in":60}`, `"path":"/me"`, `"path":"/blobs/` + digest} {
		equal(t, want+" in "+got, strings.Contains(got, want), true)
	}
}

func TestOfflineHoldsARequestForAFile(t *testing.T) {
	r := newRig(t, Options{Offline: true})
	equal(t, "held", r.isHeld("GET", "https://repo.test/demo-1.pom", ""), true)
	equal(t, "outcome", r.exchanges[0].Outcome, timeline.Lost)
}

func TestResetDropsTheConnectionOnce(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		r := newRig(t, Options{Offline: true, Plan: planOf(t, "reset")})
		r.transport.ForceAttemptHTTP2 = http2
		_, err := r.try("POST", "https://api.test/orders", "{}")
		equal(t, "dropped", err != nil, true)
		equal(t, "the next", r.send("POST", "https://api.test/orders", "{}").status, 200)
		r.finish()
		equal(t, "outcome", r.exchanges[0].Outcome, timeline.Dropped)
		equal(t, "same connection", r.exchanges[0].Connection == r.exchanges[1].Connection, false)
	}
}

func TestAWebSocketMeetsOnlyAHangUp(t *testing.T) {
	for scenario, want := range map[string]timeline.StreamEnd{"hang-up": timeline.EndedByServer, "outage": timeline.StillOpen} {
		r := newRig(t, Options{Offline: true, Plan: planOf(t, scenario)})
		request, _ := http.NewRequest(http.MethodGet, "https://api.test/socket", nil)
		// The key and its answer are those of RFC 6455, section 1.3.
		request.Header = http.Header{"Upgrade": {"websocket"}, "Connection": {"Upgrade"}, "Sec-Websocket-Key": {"dGhlIHNhbXBsZSBub25jZQ=="}}
		response, err := r.transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "accept", response.Header.Get("Sec-WebSocket-Accept"), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
		if want == timeline.StillOpen {
			fmt.Fprint(response.Body.(io.Writer), "\x88\x80mask")
		}
		frames, _ := io.ReadAll(bufio.NewReader(response.Body))
		response.Body.Close()
		equal(t, "frames", string(frames), closeFrame)
		r.finish()
		equal(t, "end", r.exchanges[0].Response.Body.End, want)
	}
}
