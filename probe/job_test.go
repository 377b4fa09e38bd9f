package probe_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// TestMain lets the test binary double as the program under test:
// job PROGRAM BUG URL.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "job" {
		os.Exit(m.Run())
	}
	proxy, _ := url.Parse(os.Getenv("HTTP_PROXY"))
	j := &job{bug: os.Args[3], api: os.Args[4], transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
	if err := programs[os.Args[2]](j); err != nil {
		fmt.Println("::error::", err, "with Authorization: Bearer", issuedToken, "\n\x1b[2J")
		os.Exit(1)
	}
}

// A job is a client that does everything right but for its bug.
type job struct {
	bug, api, token string
	transport       *http.Transport
}

var programs = map[string]func(*job) error{
	"sync": (*job).sync, "export": (*job).export, "poll": (*job).poll, "mirror": (*job).mirror, "serve": (*job).serve,
	"listen": (*job).listen,
	"health": func(j *job) error { return errorOf(j.call("GET", "/health", "")) },
	"get":    func(j *job) error { return errorOf(j.call("GET", "/items", "")) },
	"once": func(j *job) error {
		if err := os.Mkdir(j.bug, 0o700); err != nil {
			return nil // The work has been done.
		}
		return errorOf(j.call("GET", "/items", ""))
	},
	"keep": func(j *job) error { return errors.Join(errorOf(j.call("GET", "/items", "")), os.Mkdir(j.bug, 0o700)) },
	"workers": func(j *job) error {
		failures := make([]error, 6)
		var group sync.WaitGroup
		for i := range failures {
			group.Go(func() { _, failures[i] = j.call("GET", "/items", "") })
		}
		group.Wait()
		return errors.Join(failures...)
	},
	"many": func(j *job) (err error) {
		for name := range strings.SplitSeq("abcdefghi", "") {
			err = errors.Join(err, errorOf(j.call("GET", "/"+name, "")))
		}
		return errors.Join(err, errorOf(j.call("DELETE", "/z", "")))
	},
}

func errorOf(_ []byte, err error) error { return err }

// sync signs in, reads two pages, writes a record for each, and reports that it is done.
func (j *job) sync() error {
	if err := j.signIn(); err != nil {
		return err
	}
	var names []string
	for next := "/items"; next != ""; {
		body, err := j.call("GET", next, "")
		var page struct{ Name, Next string }
		if err := errors.Join(err, json.Unmarshal(body, &page)); err != nil || page.Name == "" {
			return fmt.Errorf("no page: %w", err)
		}
		names, next = append(names, page.Name), page.Next
	}
	for _, name := range names {
		if j.bug == "nonce" {
			name += rand.Text()
		}
		if _, err := j.call("POST", "/records", `{"name":"`+name+`"}`); err != nil && j.bug != "swallow" {
			return err
		}
	}
	return errorOf(j.call("PUT", "/status", `{"done":true}`))
}

func (j *job) signIn() error {
	body, err := j.call("POST", "/oauth/token", `{"grant_type":"client_credentials","client_secret":"`+clientSecret+`"}`)
	var grant struct {
		Token string `json:"access_token"`
	}
	err = errors.Join(err, json.Unmarshal(body, &grant))
	j.token = grant.Token
	return err
}

// export ships three batches, whose items differ from run to run.
func (j *job) export() error {
	var items []string
	for range map[bool]int{false: 3, true: 100}[j.bug == "drop-for-ever"] {
		items = append(items, `"`+rand.Text()+`"`)
		for range 3 {
			body := `{"items":[` + strings.Join(items, ",") + `]}`
			if j.bug == "rebuild" {
				body = `{"item":"` + rand.Text() + `"}`
			}
			status, _, _, _ := j.send("POST", "/events", body)
			if status == http.StatusOK || strings.HasPrefix(j.bug, "drop") {
				items = nil
			}
			if time.Sleep(1100 * time.Millisecond); status == http.StatusOK || j.bug != "rebuild" {
				break
			}
		}
	}
	return nil
}

func (j *job) poll() error {
	for range 3 {
		_, _, _, _ = j.send("GET", "/items", "")
		time.Sleep(1100 * time.Millisecond)
	}
	return nil
}

// listen opens an event stream again whenever it ends.
func (j *job) listen() error {
	for attempt := range 100 {
		request, _ := http.NewRequest(http.MethodGet, j.api+"/events", nil)
		request.Header.Set("Accept", "text/event-stream")
		response, err := j.transport.RoundTrip(request)
		if err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		if j.bug == "storm" {
			attempt = 0
		}
		time.Sleep(600 * time.Millisecond << attempt)
	}
	return nil
}

func (j *job) mirror() error {
	if status, _, _, _ := j.send("GET", "/items", ""); status != http.StatusOK {
		time.Sleep(1100 * time.Millisecond)
		return errorOf(j.call("GET", "/mirror/items", ""))
	}
	return nil
}

// serve is a server that calls the API for each request. It writes its address to a file.
func (j *job) serve() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if err := os.WriteFile(os.Getenv("ADDRESS_FILE"), []byte(listener.Addr().String()), 0o600); err != nil {
		return err
	}
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if _, err := j.call("GET", "/items", ""); err != nil {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
}
