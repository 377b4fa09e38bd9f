// Client makes two calls with go-retryablehttp's defaults.
package main

import (
	"log"
	"net/http"

	"github.com/hashicorp/go-retryablehttp"
)

func main() {
	for _, page := range []string{"users", "orders"} {
		response, err := retryablehttp.Get("https://api.example.com/" + page)
		if err != nil {
			log.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			log.Fatal(response.Status)
		}
	}
}
