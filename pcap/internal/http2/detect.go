package http2

import (
	"bytes"

	"golang.org/x/net/http2"
)

// Detect reports whether the bytes begin the client's preface. Four are
// enough, as the method PRI is reserved for it.
func Detect(clientBytes []byte) bool { return bytes.HasPrefix(clientBytes, []byte("PRI ")) }

// DetectSettings reports whether the bytes begin the server's preface.
func DetectSettings(data []byte) bool {
	const settingSize = 6
	if len(data) < frameHeaderSize {
		return false
	}
	var f frame
	f.parseHeader(data)
	return f.kind == http2.FrameSettings && f.id == 0 && f.remaining%settingSize == 0
}

// DetectFrames reports whether data is whole frames, one of them the head of a
// request or a response.
func DetectFrames(data []byte) bool {
	hasHead := false
	for len(data) >= frameHeaderSize {
		var f frame
		if f.parseHeader(data); frameHeaderSize+f.remaining > len(data) || f.kind > http2.FrameContinuation {
			return false
		}
		hasHead = hasHead || f.kind == http2.FrameHeaders && f.id%2 == 1
		data = data[frameHeaderSize+f.remaining:]
	}
	return hasHead && len(data) == 0
}
