// Client gets each URL in its arguments, with go-retryablehttp's defaults.
package main

import (
	"log"
	"net/http"
	"os"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

func main() {
	for _, url := range os.Args[1:] {
		response, err := retryablehttp.Get(url)
		if err != nil {
			log.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			log.Fatal(response.Status)
		}
		time.Sleep(300 * time.Millisecond)
	}
}
