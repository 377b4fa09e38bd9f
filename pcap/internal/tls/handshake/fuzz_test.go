package handshake

import (
	"crypto/tls"
	"slices"
	"testing"
)

// FuzzReader checks that where records end changes nothing.
func FuzzReader(f *testing.F) {
	client := tls.QUICClient(&tls.QUICConfig{TLSConfig: &tls.Config{ServerName: "API.test", NextProtos: []string{"h3"}, MinVersion: tls.VersionTLS13}})
	defer client.Close()
	client.SetTransportParameters(nil)
	if err := client.Start(f.Context()); err != nil {
		f.Fatal(err)
	}
	hello := client.NextEvent().Data
	var state State
	if new(Reader).Read(&state, hello); state.ServerName != "api.test" || !state.OffersHTTP3 {
		f.Fatalf("misread Go's hello: %+v", state)
	}
	f.Add(hello)
	f.Fuzz(func(t *testing.T, messages []byte) {
		var whole, inPieces State
		var reader Reader
		new(Reader).Read(&whole, messages)
		for piece := range slices.Chunk(messages, 3) {
			reader.Read(&inPieces, piece)
		}
		if whole != inPieces {
			t.Errorf("whole: %+v\nin pieces: %+v", whole, inPieces)
		}
	})
}
