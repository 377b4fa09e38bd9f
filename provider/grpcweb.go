package provider

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"strings"

	"retrylint/timeline"
)

// A frame's head is its flags and its length. One flag marks gRPC-Web's trailers.
const (
	GRPCFrameHead       = 5
	GRPCWebTrailersFlag = 0x80
)

// webTrailers reads the trailer frame that ends a gRPC-Web body. Only the
// body's end is at hand, so the frame is known by reaching exactly that far.
func webTrailers(tail []byte, isText bool) timeline.Header {
	if isText {
		tail = decodeWebText(tail)
	}
	var trailers timeline.HeaderBuilder
	for at := len(tail) - GRPCFrameHead; at >= 0; at-- {
		frame := tail[at+GRPCFrameHead:]
		if tail[at] != GRPCWebTrailersFlag || int(binary.BigEndian.Uint32(tail[at+1:])) != len(frame) {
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

// IsGRPCWebText reports whether a content type is that of gRPC-Web in base64.
func IsGRPCWebText(contentType string) bool {
	return strings.HasPrefix(contentType, "application/grpc-web-text")
}
