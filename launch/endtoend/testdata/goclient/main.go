// This posts twice to a URL through a transport of its own. With "burst" after
// the URL, workers race to open connections, of which HTTP/2 keeps one. With
// "storm", they open 1,200 while signals rain on them.
package main

import (
	"log"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
)

func main() {
	mode := os.Args[len(os.Args)-1]
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: mode == "storm"}}
	post := func(times int) {
		for range times {
			response, err := client.Post(os.Args[1], "application/json", strings.NewReader("{}"))
			if err != nil {
				log.Fatal(err)
			}
			response.Body.Close()
		}
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	switch {
	case mode == "burst":
		for range 60 {
			workers.Go(func() { post(1) })
		}
	case mode == "storm":
		go func() {
			// Each collection pre-empts every thread with a signal.
			for range 100000 {
				runtime.GC()
			}
		}()
		for range 20 {
			workers.Go(func() { post(60) })
		}
	case len(os.Args) > 1:
		post(2)
	}
}
