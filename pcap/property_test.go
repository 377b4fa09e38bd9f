package pcap_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"retrylint/internal/testenv"
	"retrylint/timeline"
)

func seeds() uint64 {
	if testenv.IsLong() {
		return 200
	}
	return 25
}

// randomTraffic has connections whose every request names the status that it
// gets, so that a wrong pairing shows.
func randomTraffic(random *rand.Rand) []packet {
	w := &wire{}
	var clients []*peer
	for i := range 3 {
		client, _ := w.dialFrom(fmt.Sprintf("10.0.0.1:%d", 40000+i))
		clients = append(clients, client)
	}
	for status := 400; status < 430; {
		which := random.IntN(len(clients))
		client, depth := clients[which], 1
		if pipelines := which == 0; pipelines {
			depth += random.IntN(3)
		}
		for i := range depth {
			client.send(split(random, post(fmt.Sprint("/", status+i), strings.Repeat("q", random.IntN(40))), 2)...)
		}
		for range depth {
			client.other.send(split(random, randomReply(random, status), 3)...)
			status++
		}
		client.send("")
		w.wait(time.Duration(random.IntN(3)) * time.Second)
	}
	for _, client := range clients {
		client.close()
		client.other.close()
	}
	return w.packets
}

func randomReply(random *rand.Rand, status int) string {
	body := strings.Repeat("r", 1+random.IntN(60))
	if random.IntN(2) == 0 {
		return reply(status, body)
	}
	return fmt.Sprintf("HTTP/1.1 %d X\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", status, len(body), body)
}

// split cuts text into at most that many pieces.
func split(random *rand.Rand, text string, most int) (pieces []string) {
	for range random.IntN(most) {
		if len(text) > 1 {
			at := 1 + random.IntN(min(len(text)-1, 1+2*len(text)/most))
			pieces, text = append(pieces, text[:at]), text[at:]
		}
	}
	return append(pieces, text)
}

func resegment(random *rand.Rand, packets []packet) (changed []packet) {
	for _, p := range packets {
		for _, piece := range split(random, string(p.Payload), 40) {
			p.Payload = []byte(piece)
			changed = append(changed, p)
			p.Seq += uint32(len(piece))
		}
	}
	return changed
}

func reorder(random *rand.Rand, packets []packet) []packet {
	packets = slices.Clone(packets)
	for window := range slices.Chunk(packets, 2+random.IntN(6)) {
		random.Shuffle(len(window), func(i, j int) { window[i], window[j] = window[j], window[i] })
	}
	return packets
}

func duplicate(random *rand.Rand, packets []packet) (changed []packet) {
	for i, p := range packets {
		// The copy is cut differently, as a retransmission may be.
		again := resegment(random, []packet{packets[max(i-random.IntN(4), 0)]})[0]
		again.at = p.at
		changed = append(changed, p, again)
	}
	return changed
}

func drop(random *rand.Rand, packets []packet) []packet {
	oneIn := 3 + random.IntN(30)
	return slices.DeleteFunc(slices.Clone(packets), func(packet) bool { return random.IntN(oneIn) == 0 })
}

func snap(random *rand.Rand, packets []packet) []packet {
	packets, length := slices.Clone(packets), random.IntN(100)
	for i := range packets {
		packets[i].Cut = max(len(packets[i].Payload)-length, 0)
	}
	return packets
}

func oneSided(random *rand.Rand, packets []packet) []packet {
	fromServer := random.IntN(2) == 0
	return slices.DeleteFunc(slices.Clone(packets), func(p packet) bool { return (p.Src.Port() == 8080) == fromServer })
}

type change func(*rand.Rand, []packet) []packet

func both(first, second change) change {
	return func(random *rand.Rand, packets []packet) []packet { return second(random, first(random, packets)) }
}

func forEachSeed(t *testing.T, changes map[string]change, check func(t *testing.T, whole, changed *result)) {
	t.Helper()
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			for seed := range seeds() {
				random := rand.New(rand.NewPCG(seed, 0))
				packets := randomTraffic(random)
				if check(t, read(t, packets), read(t, change(random, packets))); t.Failed() {
					t.Fatalf("with seed %d", seed)
				}
			}
		})
	}
}

func timed(exchanges []*timeline.Exchange) (lines []string) {
	for _, e := range exchanges {
		lines = append(lines, fmt.Sprintln(e.Sent, e.Received, e.Finished, describe(e)))
	}
	slices.Sort(lines)
	return lines
}

func TestPacketBoundariesAndOrderChangeNothing(t *testing.T) {
	changes := map[string]change{
		"resegment": resegment, "reorder": reorder, "duplicate": duplicate, "all": both(both(resegment, duplicate), reorder),
	}
	forEachSeed(t, changes, func(t *testing.T, whole, changed *result) {
		// Enough packets out of place around a pause do look like a step.
		changed.notes = slices.DeleteFunc(changed.notes, func(note timeline.Note) bool { return note.Kind == timeline.ClockStep })
		if got, want := changed.summary(), whole.summary(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestPacketBoundariesAndOrderMoveNoTime(t *testing.T) {
	forEachSeed(t, map[string]change{"resegment": resegment, "reorder": reorder, "duplicate": duplicate}, func(t *testing.T, whole, changed *result) {
		if got, want := timed(changed.exchanges), timed(whole.exchanges); !slices.Equal(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestLossInventsNothing(t *testing.T) {
	changes := map[string]change{"drop": drop, "snap": snap, "one-sided": oneSided, "drop and reorder": both(drop, reorder)}
	forEachSeed(t, changes, func(t *testing.T, whole, changed *result) {
		seen := map[string]bool{}
		for _, e := range changed.exchanges {
			mispaired := e.Outcome == timeline.Answered && e.Request.Target != fmt.Sprint("/", e.Response.Status)
			if mispaired || e.Outcome != timeline.Answered && e.Outcome != timeline.Lost || seen[e.Request.Target] {
				t.Errorf("invented %s", describe(e))
			}
			seen[e.Request.Target] = true
		}
		if len(changed.notes) == 0 && changed.summary() != whole.summary() {
			t.Errorf("no note explains %s", changed.summary())
		}
	})
}

func TestHorizonIsKept(t *testing.T) {
	forEachSeed(t, map[string]change{"resegment": resegment, "drop": drop}, func(t *testing.T, whole, changed *result) {
		var horizon timeline.Instant
		for _, e := range changed.exchanges {
			if e.Sent < horizon {
				t.Errorf("%s was sent %v before the horizon", describe(e), horizon.Sub(e.Sent))
			}
			horizon = max(horizon, e.Horizon)
		}
		if last := whole.exchanges[len(whole.exchanges)-1]; last.Sent.Sub(last.Horizon) > time.Second {
			t.Errorf("the last horizon lags by %v", last.Sent.Sub(last.Horizon))
		}
	})
}

func TestCuttingTheFileAnywhereIsNoDamage(t *testing.T) {
	const fileHeader = 24
	capture := encode(t, randomTraffic(rand.New(rand.NewPCG(1, 0))))
	before := 0
	for size := fileHeader; size < len(capture); size += 37 {
		r, err := readBytes(capture[:size])
		if err != nil || len(r.exchanges) < before {
			t.Fatalf("%d bytes gave %d exchanges after %d, and error %v", size, len(r.exchanges), before, err)
		}
		before = len(r.exchanges)
	}
}
