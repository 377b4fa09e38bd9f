package tcp

import (
	"net/netip"
	"slices"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// fallbackTime is how soon after a refusal a client turns to a name's next address.
	fallbackTime = 50 * time.Millisecond
	// answerTime is how long that address may take to refuse it too.
	answerTime = time.Second
	// maxFallbacks bounds the addresses of one name, and maxRounds the passes
	// through them that are followed at once.
	maxFallbacks = 16
	maxRounds    = 64
)

// refusals reports the connections that a server refused. A client goes through
// all of a name's addresses before it fails, so only the last of them counts.
type refusals struct{ rounds []round }

// A round is one pass through the addresses of a name.
type round struct {
	client netip.Addr
	port   uint16
	tried  []netip.Addr
	// refusal is of the address tried last. It is nil while that has not answered.
	refusal *timeline.Exchange
	conn    *stream.Conn
	until   timeline.Instant
}

// refused takes a connection whose SYN was answered with a reset.
func (r *refusals) refused(conn *stream.Conn, syn, reset stream.Stamp) {
	if stream.IsOtherService(conn.Server().Port()) {
		return
	}
	i := slices.IndexFunc(r.rounds, func(other round) bool { return other.conn == conn })
	if i < 0 {
		if len(r.rounds) == maxRounds {
			r.end(0)
		}
		i, r.rounds = len(r.rounds), append(r.rounds, round{client: conn.Client().Addr(), port: conn.Server().Port(), tried: []netip.Addr{conn.Server().Addr()}})
	}
	r.rounds[i].conn, r.rounds[i].refusal, r.rounds[i].until = conn, conn.BeginRefused(syn, reset), reset.Time.Add(fallbackTime)
}

// opened takes a new connection, which may be the fallback from a refused one.
func (r *refusals) opened(conn *stream.Conn) {
	client, server := conn.Client().Addr(), conn.Server().Addr()
	for i := range r.rounds {
		round := &r.rounds[i]
		// An IPv4 fallback from IPv6 comes from another address of the client.
		sameClient := round.client == client || round.client.Is4() != client.Is4()
		if round.refusal != nil && round.port == conn.Server().Port() && sameClient && len(round.tried) < maxFallbacks && !slices.Contains(round.tried, server) {
			round.conn.Release(round.refusal.Sent)
			round.client, round.tried, round.conn, round.refusal = client, append(round.tried, server), conn, nil
			round.until = round.until.Add(answerTime)
			return
		}
	}
}

// expire ends the rounds that no fallback can continue any more.
func (r *refusals) expire(now timeline.Instant) {
	for i := 0; i < len(r.rounds); {
		if r.rounds[i].until < now {
			r.end(i)
		} else {
			i++
		}
	}
}

func (r *refusals) end(i int) {
	if round := &r.rounds[i]; round.refusal != nil {
		round.conn.Deliver(round.refusal)
	}
	r.rounds = slices.Delete(r.rounds, i, i+1)
}
