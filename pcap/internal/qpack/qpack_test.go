package qpack

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"
)

func unhex(text string) []byte {
	data, _ := hex.DecodeString(text)
	return data
}

func decode(d *Decoder, section []byte) (string, error) {
	var fields []string
	err := d.Decode(section, func(name, value string) { fields = append(fields, name+"="+value) })
	return strings.Join(fields, " "), err
}

// The bytes are the examples in appendix B of RFC 9204, but for the last step.
var steps = []struct{ encoder, section, want string }{
	{"", "0000510b2f696e6465782e68746d6c", ":path=/index.html"},
	{"3fbd01c00f7777772e6578616d706c652e636f6dc10c2f73616d706c652f70617468", "03811011", ":authority=www.example.com :path=/sample/path"},
	{"4a637573746f6d2d6b65790c637573746f6d2d76616c756502", "050080c181", ":authority=www.example.com :path=/ custom-key=custom-value"},
	{"810d637573746f6d2d76616c756532", "0680" + "10" + "000161" + "400162" + "21780163" + "ff23",
		"custom-key=custom-value2 custom-key=a :authority=b x=c x-frame-options=sameorigin"},
}

func TestDynamicTable(t *testing.T) {
	var d Decoder
	d.SetMaxCapacity(220)
	for _, step := range steps {
		if _, err := decode(&d, unhex(step.section)); step.encoder != "" && !errors.Is(err, ErrBlocked) {
			t.Errorf("before its entries, %s gave %v", step.section, err)
		}
		for _, b := range unhex(step.encoder) {
			if err := d.Update([]byte{b}); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := decode(&d, unhex(step.section)); got != step.want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, step.want)
		}
	}
	if got, err := decode(&d, unhex("020080")); err == nil {
		t.Errorf("an evicted entry gave %q", got)
	}
}

func TestInsertCountWrapsAround(t *testing.T) {
	var d Decoder
	d.SetMaxCapacity(100)
	_ = d.Update(unhex("3f45"))
	for count := byte(1); count <= 26; count++ {
		_ = d.Update([]byte{0xc1, 1, '`' + count})
		if got, err := decode(&d, []byte{count%6 + 1, 0, 0x80}); got != ":path="+string(rune('`'+count)) {
			t.Fatalf("entry %d: %q, %v", count, got, err)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	for _, step := range steps {
		f.Add(unhex(steps[1].encoder+step.encoder), unhex(step.section))
	}
	f.Fuzz(func(t *testing.T, encoder, section []byte) {
		var d Decoder
		d.SetMaxCapacity(220)
		_ = d.Update(encoder)
		if fields, err := decode(&d, section); errors.Is(err, ErrBlocked) && fields != "" {
			t.Errorf("a blocked section emitted %q", fields)
		}
	})
}
