// Mastodon posts one status with go-mastodon, whose version go.mod chooses.
package main

import (
	"context"
	"log"

	"github.com/mattn/go-mastodon"
)

func main() {
	client := mastodon.NewClient(&mastodon.Config{Server: "https://mastodon.example", AccessToken: "dummy"})
	if _, err := client.PostStatus(context.Background(), &mastodon.Toot{Status: "Hello"}); err != nil {
		log.Fatal(err)
	}
}
