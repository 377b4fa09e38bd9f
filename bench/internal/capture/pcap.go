package capture

import (
	"fmt"
	"io"
	"net/http"

	"retrylint/bench/internal/workload"
	"retrylint/internal/netwrite"
)

// HTTP1 is a pcap with one keep-alive connection for each worker.
func HTTP1(file, _ io.Writer) Recording { return newPcap(file, openHTTP1) }

// HTTP1NG is HTTP1 as pcapng.
func HTTP1NG(file, _ io.Writer) Recording { return newPacketFile(file, netwrite.NewPcapNG, openHTTP1) }

// A session carries the exchanges of one connection.
type session interface {
	request(*workload.Exchange)
	respond(*workload.Exchange)
	close()
}

type opener func(w *wire, number int) session

type packetFile struct {
	wire
	open opener
	// workersPerSession is more than 1 where requests are multiplexed.
	workersPerSession int
	sessions          []session
}

func newPacketFile(file io.Writer, format func(io.Writer) *netwrite.Writer, open opener) *packetFile {
	out := newOutput(file)
	return &packetFile{output: out, packets: format(out), open: open, workersPerSession: 1}
}

func newPcap(file io.Writer, open opener) *packetFile {
	return newPacketFile(file, netwrite.NewPcap, open)
}

func (p *packetFile) Record(round []workload.Exchange) {
	for i := range round {
		p.now = round[i].Sent
		p.sessionOf(round[i].Worker).request(&round[i])
	}
	for i := range round {
		p.now = round[i].Received
		p.sessionOf(round[i].Worker).respond(&round[i])
	}
}

func (p *packetFile) sessionOf(worker int) session {
	number := worker / p.workersPerSession
	for len(p.sessions) <= number {
		p.sessions = append(p.sessions, p.open(&p.wire, len(p.sessions)))
	}
	return p.sessions[number]
}

func (p *packetFile) Close() error {
	for _, s := range p.sessions {
		s.close()
	}
	p.check(p.packets.Flush())
	return p.flush()
}

// A transport is TCP, or TLS over it.
type transport interface {
	send(from side, data []byte)
	close()
}

type http1Session struct{ transport }

func openHTTP1(w *wire, number int) session { return http1Session{w.dial(number, 80)} }

func (s http1Session) request(e *workload.Exchange) {
	s.sendMessage(client, fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: %s\r\n", e.Method, e.Target, workload.Host), e.Request)
}

func (s http1Session) respond(e *workload.Exchange) {
	s.sendMessage(server, fmt.Appendf(nil, "HTTP/1.1 %d %s\r\n", e.Status, http.StatusText(e.Status)), e.Response)
}

func (s http1Session) sendMessage(from side, head []byte, message workload.Message) {
	for _, field := range message.Header {
		head = append(head, field.Name+": "+field.Value+"\r\n"...)
	}
	s.send(from, append(append(head, "\r\n"...), message.Body...))
}
