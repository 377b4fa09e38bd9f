// Server gives real programs real answers: the files under a folder, and Git's
// smart protocol for the repositories under its git folder.
//
// Usage: server FOLDER ADDRESS
package main

import (
	"log"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: server FOLDER ADDRESS")
	}
	root := os.Args[1]
	git, err := exec.LookPath("git")
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/git/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}})
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		// An API's paths have no extension, and may have others below them.
		name := filepath.Join(root, filepath.Clean("/"+r.URL.Path))
		if _, err := os.Stat(name + ".json"); err == nil {
			name += ".json"
		}
		http.ServeFile(w, r, name)
	})
	server := &http.Server{Addr: os.Args[2], ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
