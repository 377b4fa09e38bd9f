//go:build unix

package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

const loadReply = `{"id":"8f21","status":"ok"}`

type loadResult struct {
	// rate is in requests per second.
	rate   float64
	median time.Duration
}

// load has each client send requests, one after another on its own connection.
// With a nil proxy they go direct.
func load(target string, proxy *url.URL, clients int, duration time.Duration) (loadResult, error) {
	latencies, errs := make([][]time.Duration, clients), make([]error, clients)
	start := time.Now()
	var group sync.WaitGroup
	for i := range clients {
		group.Go(func() { latencies[i], errs[i] = sendUntil(start.Add(duration), target, proxy) })
	}
	group.Wait()
	elapsed := time.Since(start)
	if err := errors.Join(errs...); err != nil {
		return loadResult{}, err
	}
	all := slices.Concat(latencies...)
	slices.Sort(all)
	return loadResult{rate: float64(len(all)) / elapsed.Seconds(), median: all[len(all)/2]}, nil
}

// sendUntil sends at least one request.
func sendUntil(end time.Time, target string, proxy *url.URL) (latencies []time.Duration, err error) {
	// Each proxy signs with an authority of its own, and all of it is on loopback.
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	defer transport.CloseIdleConnections()
	client := &http.Client{Transport: transport, Timeout: 10 * time.Second}
	for len(latencies) == 0 || time.Now().Before(end) {
		start := time.Now()
		if err := fetch(client, fmt.Sprintf("%s/v1/orders/%d", target, len(latencies))); err != nil {
			return nil, err
		}
		latencies = append(latencies, time.Since(start))
	}
	return latencies, nil
}

func fetch(client *http.Client, url string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && string(body) != loadReply {
		err = fmt.Errorf("got %s and %.200q instead of the server's reply", response.Status, body)
	}
	return err
}
