package probe

import (
	"bytes"
	"fmt"
	"io"
)

const maxOutput = 2000

// lastOutput keeps the end of a command's output, which often says why it
// never reached the proxy.
type lastOutput struct{ text []byte }

func (o *lastOutput) Write(p []byte) (int, error) {
	o.text = append(o.text, p...)
	o.text = o.text[max(len(o.text)-maxOutput, 0):]
	return len(p), nil
}

func (o *lastOutput) show(w io.Writer) {
	if text := bytes.TrimSpace(o.text); len(text) > 0 {
		fmt.Fprintf(w, "\nThe command's last output:\n%s\n", text)
	}
}
