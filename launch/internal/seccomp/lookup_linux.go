package seccomp

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	dnsPort = 53
	// maxLookups bounds the sockets that we remember, since we are not told of a close.
	maxLookups = 512
	// answerMillis is how long a blocking receive waits for our name server.
	answerMillis = 1000
)

var resolverSockets = []string{"/run/nscd/socket", "/run/systemd/resolve/io.systemd.Resolve"}

// lookups lead DNS queries to our own name server. Resolvers such as musl's and
// c-ares check where an answer came from, so we also receive for them.
type lookups struct {
	port   uint16
	recent []*lookup
}

// A lookup is a socket that has been used to ask a name server.
type lookup struct {
	kind
	id string
	// server is the one that the caller believes it asked.
	server netip.AddrPort
	// replacement is our descriptor of a socket that cannot be borrowed, or -1.
	replacement int
}

func (l *lookups) takes(k kind, to netip.AddrPort) bool {
	return l.port != 0 && k.network == "udp" && to.Port() == dnsPort
}

func (l *lookups) find(c *call) *lookup {
	if len(l.recent) == 0 {
		return nil
	}
	id := c.socketID()
	if i := slices.IndexFunc(l.recent, func(known *lookup) bool { return known.id == id }); i >= 0 {
		return l.recent[i]
	}
	return nil
}

// open returns a descriptor, which the caller must close, for the socket that
// is about to ask a server.
func (l *lookups) open(c *call, k kind, server netip.AddrPort) (int, error) {
	if known := l.find(c); known != nil {
		known.server = server
		return known.socket(c)
	}
	added := &lookup{kind: k, server: server, replacement: -1}
	socket, err := c.borrowSocket()
	if err != nil {
		if added.replacement, err = newSocket(k); err != nil {
			return 0, err
		}
		if err = c.replaceSocket(added.replacement); err == nil {
			socket, err = added.socket(c)
		}
	}
	if err != nil {
		added.close()
		return 0, err
	}
	if len(l.recent) == maxLookups {
		l.recent[0].close()
		l.recent = l.recent[1:]
	}
	added.id = c.socketID()
	l.recent = append(l.recent, added)
	return socket, nil
}

func (l *lookup) socket(c *call) (int, error) {
	if l.replacement < 0 {
		return c.borrowSocket()
	}
	return unix.FcntlInt(uintptr(l.replacement), unix.F_DUPFD_CLOEXEC, 0)
}

func (l *lookup) close() {
	if l.replacement >= 0 {
		_ = unix.Close(l.replacement)
	}
}

func (l *lookups) close() {
	for _, known := range l.recent {
		known.close()
	}
}

func (l *lookups) connect(c *call, k kind, server netip.AddrPort) answer {
	socket, err := l.open(c, k, server)
	if err != nil {
		return outcome(0, err)
	}
	defer unix.Close(socket)
	return outcome(0, connectLocally(socket, k, l.port))
}

// connectLocal keeps glibc from the daemons that would look names up for it.
// It then asks a name server itself.
func (l *lookups) connectLocal(c *call) answer {
	if l.port == 0 {
		return proceed
	}
	raw, _ := c.read(c.args[1], int(min(uint32(c.args[2]), unix.SizeofSockaddrUnix)))
	if len(raw) > 2 && slices.Contains(resolverSockets, strings.TrimPrefix(unix.ByteSliceToString(raw[2:]), "/var")) {
		return outcome(0, unix.ENOENT)
	}
	return proceed
}

func (l *lookups) send(c *call, k kind, m message) answer {
	query, err := c.readData(m)
	if err != nil {
		return outcome(0, err)
	}
	socket, err := l.open(c, k, m.to)
	if err != nil {
		return outcome(0, err)
	}
	defer unix.Close(socket)
	allowIPv4(socket, k)
	err = unix.Sendto(socket, query, unix.MSG_DONTWAIT, loopbackAddress(k.family, l.port))
	if err == nil && c.number == native.sendmmsg {
		return outcome(1, c.writeUint32(c.args[1]+sentLengthField, len(query)))
	}
	return outcome(len(query), err)
}

// receive carries out recvfrom or recvmsg, if the socket has asked a name server.
func (l *lookups) receive(c *call) answer {
	flags := int(c.args[2])
	if c.number == native.recvfrom {
		flags = int(c.args[3])
	}
	known := l.find(c)
	if known == nil || flags&unix.MSG_ERRQUEUE != 0 {
		return proceed
	}
	socket, err := known.socket(c)
	if err != nil {
		return proceed
	}
	defer unix.Close(socket)
	mode, _ := c.socketFlags()
	blocks := mode&unix.O_NONBLOCK == 0 && flags&unix.MSG_DONTWAIT == 0
	for err = unix.EINTR; blocks && errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, answerMillis)
	}
	data := make([]byte, maxDatagram)
	n, from, err := unix.Recvfrom(socket, data, flags|unix.MSG_DONTWAIT)
	switch {
	case blocks && errors.Is(err, unix.EAGAIN):
		return proceed
	case err != nil:
		return outcome(0, err)
	}
	source := addressOf(from)
	if source.Port() == l.port {
		source = known.server
	}
	return outcome(c.deliver(data[:n], encodeAddress(known.family, source)))
}

// deliver hands a datagram and its source to a call of recvfrom or recvmsg.
func (c *call) deliver(data, source []byte) (int, error) {
	var m message
	nameLength := c.args[5]
	if c.number == native.recvfrom {
		room, err := c.read(nameLength, 4)
		if err != nil {
			return 0, err
		}
		m = message{name: span{c.args[4], uint64(binary.LittleEndian.Uint32(room))}, data: span{c.args[1], c.args[2]}}
	} else {
		header, err := c.read(c.args[1], sizeofMsghdr)
		if err != nil {
			return 0, err
		}
		m, nameLength = decodeHeader(header), c.args[1]+nameLengthField
		// There is no control data, and there are no flags.
		if err := c.write(c.args[1]+controlLengthField, make([]byte, flagsField+4-controlLengthField)); err != nil {
			return 0, err
		}
	}
	if m.name.address != 0 {
		if errors.Join(c.write(m.name.address, source[:min(uint64(len(source)), m.name.size)]), c.writeUint32(nameLength, len(source))) != nil {
			return 0, unix.EFAULT
		}
	}
	return c.writeData(m, data)
}
