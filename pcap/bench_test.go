package pcap_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"retrylint/pcap"
	"retrylint/timeline"
)

type counter int

func (c *counter) Exchange(*timeline.Exchange) { *c++ }
func (c *counter) Note(timeline.Note)          {}

func BenchmarkRead(b *testing.B) {
	for _, shape := range []struct {
		name                      string
		connections, rounds, body int
	}{
		{"small exchanges", 200, 100, 700},
		{"bulk", 8, 4, 1 << 20},
		{"10,000 connections", 10_000, 2, 10},
		{"100,000 connections", 100_000, 2, 10},
	} {
		b.Run(shape.name, func(b *testing.B) {
			capture := encode(b, busyTraffic(shape.connections, shape.rounds, shape.body))
			b.SetBytes(int64(len(capture)))
			b.ReportAllocs()
			for b.Loop() {
				var count counter
				if err := pcap.Read(bytes.NewReader(capture), pcap.Options{Policy: keepErrors{}}, &count); err != nil || int(count) != shape.connections*shape.rounds {
					b.Fatalf("read %d exchanges, with error %v", count, err)
				}
			}
		})
	}
}

func busyTraffic(connections, rounds, bodySize int) []packet {
	const segmentSize = 1448
	fields := "\r\n" + strings.Repeat("X-Some-Field: some value of the usual length\r\n", 6)
	request := strings.Replace(get("/v1/items/12345?page=2"), "\r\n", fields, 1)
	var response []string
	for segment := range slices.Chunk([]byte(strings.Replace(reply(200, strings.Repeat("x", bodySize)), "\r\n", fields, 1)), segmentSize) {
		response = append(response, string(segment))
	}
	w := &wire{}
	clients := make([]*peer, connections)
	for i := range clients {
		clients[i], _ = w.dialFrom(fmt.Sprintf("10.0.1.%d:%d", i/50000, 10000+i%50000))
	}
	for range rounds {
		for _, client := range clients {
			client.send(request)
		}
		for _, client := range clients {
			client.other.send(response...)
		}
	}
	return w.packets
}
