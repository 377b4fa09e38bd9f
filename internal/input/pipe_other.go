//go:build !linux

package input

import "io"

func widen(io.Reader) {}
