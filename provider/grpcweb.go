package provider

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"strings"

	"retrylint/timeline"
)

const (
	grpcFrameHead   = 5
	webTrailersFlag = 0x80
)

// webTrailers reads the trailer frame that ends a gRPC-Web body. Only the
// body's end is at hand, so the frame is known by reaching exactly that far.
func webTrailers(tail []byte, isText bool) timeline.Header {
	if isText {
		tail = decodeWebText(tail)
	}
	var trailers timeline.HeaderBuilder
	for at := len(tail) - grpcFrameHead; at >= 0; at-- {
		frame := tail[at+grpcFrameHead:]
		if tail[at] != webTrailersFlag || int(binary.BigEndian.Uint32(tail[at+1:])) != len(frame) {
			continue
		}
		for line := range bytes.Lines(frame) {
			name, value, _ := bytes.Cut(line, []byte(":"))
			trailers.Add(name, value)
		}
		break
	}
	return trailers.Build()
}

// decodeWebText decodes base64 a group at a time, because each frame may be
// padded on its own and the tail may start inside a group.
func decodeWebText(tail []byte) []byte {
	const group = 4
	decoded := make([]byte, 0, len(tail))
	for tail = tail[len(tail)%group:]; len(tail) > 0; tail = tail[group:] {
		var err error
		if decoded, err = base64.StdEncoding.AppendDecode(decoded, tail[:group]); err != nil {
			return nil
		}
	}
	return decoded
}

func isGRPCWebText(contentType string) bool {
	return strings.HasPrefix(contentType, "application/grpc-web-text")
}
