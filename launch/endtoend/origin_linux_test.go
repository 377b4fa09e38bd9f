package endtoend

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// mailPort has a server that speaks first, and echoes.
const mailPort = "2525"

// arrivals holds each request that reached our server, with its head, and each line sent to mailPort.
var arrivals struct {
	sync.Mutex
	texts []string
}

func arrive(text string) {
	arrivals.Lock()
	defer arrivals.Unlock()
	arrivals.texts = append(arrivals.texts, text)
}

// arrived returns what reached the server with a test's own word in it.
func arrived(word string) []string {
	arrivals.Lock()
	defer arrivals.Unlock()
	return slices.DeleteFunc(slices.Clone(arrivals.texts), func(text string) bool { return !strings.Contains(text, word) })
}

func originCertificate() string { return filepath.Join(scratch, "origin.pem") }

func serveOrigin(w http.ResponseWriter, r *http.Request) {
	arrive(fmt.Sprintln(r.Method, r.Host, r.RequestURI, r.Header))
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, `{"from":"origin"}`)
}

// startOrigin serves on every address of the namespace until the tests end.
func startOrigin() error {
	for _, port := range []string{"80", "8080", "443", "8443", mailPort} {
		listener, err := net.Listen("tcp", ":"+port)
		if err != nil {
			return err
		}
		server := &httptest.Server{Listener: listener, EnableHTTP2: true, Config: &http.Server{
			Handler: http.HandlerFunc(serveOrigin), ErrorLog: log.New(io.Discard, "", 0),
		}}
		switch port {
		case mailPort:
			go serveMail(listener)
		case "80", "8080":
			server.Start()
		default:
			server.StartTLS()
			certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
			if err := os.WriteFile(originCertificate(), certificate, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

func serveMail(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go func(conn net.Conn) {
			defer conn.Close()
			fmt.Fprintln(conn, "220 ready")
			line, _ := bufio.NewReader(conn).ReadString('\n')
			arrive(line)
			fmt.Fprint(conn, "250 "+line)
		}(conn)
	}
}
