package hooks

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

const (
	questionTimeout = 30 * time.Second
	maxQuestion     = 1 << 10
)

// A Router makes every decision for the hooks, so that they hold no rules.
type Router interface {
	// DivertHost returns the port of 127.0.0.1 to connect to instead, or 0.
	DivertHost(host string, port uint16) (uint16, error)
	// Resolve returns the address to use for a name, or an invalid one.
	Resolve(name string) netip.Addr
}

// Redirect has the hooks ask the router before each connection and lookup.
func (h *Hooks) Redirect(router Router) (err error) {
	if h.questions, err = net.Listen("tcp4", "127.0.0.1:0"); err != nil {
		return err
	}
	go func() {
		for {
			switch conn, err := h.questions.Accept(); {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(10 * time.Millisecond) // Descriptors may come free.
			default:
				go serve(conn, router)
			}
		}
	}()
	return nil
}

func serve(conn net.Conn, router Router) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(questionTimeout))
	if question, err := bufio.NewReader(io.LimitReader(conn, maxQuestion)).ReadString('\n'); err == nil {
		fmt.Fprintln(conn, answer(question, router))
	}
}

// answer takes "connect HOST PORT" or "resolve NAME". It returns "" for "go
// ahead as you meant to", and "unreachable" for a connection that is to fail.
func answer(question string, router Router) string {
	switch words := strings.Fields(question); {
	case len(words) == 2 && words[0] == "resolve":
		if address := router.Resolve(words[1]); address.IsValid() {
			return address.String()
		}
	case len(words) == 3 && words[0] == "connect":
		port, err := strconv.ParseUint(words[2], 10, 16)
		if err != nil {
			return ""
		}
		diverted, err := router.DivertHost(strings.ToLower(words[1]), uint16(port))
		if err != nil {
			return "unreachable"
		}
		if diverted != 0 {
			return strconv.Itoa(int(diverted))
		}
	}
	return ""
}
