// This posts twice to a URL through a transport of its own. With "storm" after
// the URL, 600 such pairs open new connections while signals rain on them.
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
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	post := func(times int) {
		for range times {
			response, err := client.Post(os.Args[1], "application/json", strings.NewReader("{}"))
			if err != nil {
				log.Fatal(err)
			}
			response.Body.Close()
		}
	}
	switch len(os.Args) {
	case 2:
		post(2)
	case 3:
		go func() {
			// Each collection pre-empts every thread with a signal.
			for range 100000 {
				runtime.GC()
			}
		}()
		var workers sync.WaitGroup
		for range 20 {
			workers.Go(func() { post(60) })
		}
		workers.Wait()
	}
}
