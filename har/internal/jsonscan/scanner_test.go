package jsonscan

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"encoding/json/v2"
)

// scan returns a scanner that is fed blocks of this size. Each block is
// overwritten by the next, which exposes any use of a stale one.
func scan(input string, blockSize int) *Scanner {
	reader, block := strings.NewReader(input), make([]byte, blockSize)
	return New(func() ([]byte, error) {
		clear(block)
		n, err := reader.Read(block)
		return block[:n], err
	})
}

// decode builds what a conforming decoder would.
func decode(s *Scanner) any {
	switch first := s.Peek(); first {
	case '{':
		object := map[string]any{}
		for key := range s.Members() {
			name := string(key)
			object[name] = decode(s)
		}
		return object
	case '[':
		array := []any{}
		for range s.Elements() {
			array = append(array, decode(s))
		}
		return array
	case '"':
		return string(s.Text())
	case 't', 'f':
		return string(s.Text()) == "true"
	}
	if number, ok := s.Number(); ok {
		return number
	}
	return nil
}

// FuzzScanner holds the scanner to a conforming decoder on all valid JSON,
// however it is cut into blocks.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,false,null,{}],"b" : {"c":[]}}`,
		"[\r\n\t\"\",\n                   \"\\u00e9\\ud83d\\ude00\\n\\/\\\\\"]",
		`["{\"id\":\"1\",\"path\":\"C:\\\\\",\"in\":\"{\\\"a\\\":1}\"}\\\\","\"\"\"\"\"\"\"\"\"\"\"\"\"\"\"\"\\","x"]`,
		`{"k\u0065y":"\"0123456789abcdef","next":"\"0123456789abcdefg"}`,
		"{\n  \"é#\": 1,\n  \"]\":{\"a\":null,\"b\" :  2},\r\n\"\\\":\": true\n}",
		`[-1,-10,0.6539999998793937,0.9007199254740993,18446744073709551617,1.5e1]`,
		`{"a":1,}`, `{"a"`, `"\ud800"`, "[\x00]",
	} {
		for size := range uint8(40) {
			f.Add(seed, size)
		}
		f.Add(seed, uint8(255))
	}
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		reading, skipping := scan(input, int(size)+1), scan(input, int(size)+1)
		got := decode(reading)
		raw, _ := skipping.AppendRaw(nil)
		if (reading.Err() == nil) != (skipping.Err() == nil) {
			t.Fatalf("reading gave %v, but skipping gave %v", reading.Err(), skipping.Err())
		}
		var want any
		if json.Unmarshal([]byte(input), &want) != nil {
			return
		}
		if reading.Err() != nil || reading.More() || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v (%v), want %#v", got, reading.Err(), want)
		}
		if string(raw) != strings.TrimSpace(input) {
			t.Errorf("raw value is %q", raw)
		}
		if line, want := reading.Line(), 1+strings.Count(input, "\n"); line != want {
			t.Errorf("ended on line %d, want %d", line, want)
		}
	})
}

func TestErrors(t *testing.T) {
	for input, want := range map[string]string{
		`{"a":1 "b":2}`:                 "expected a comma or }",
		`[1}`:                           "expected a comma or ]",
		`{a:1}`:                         "expected a key",
		`{"a" 1}`:                       "expected a colon",
		`[,]`:                           "expected a value",
		`["a\"]`:                        "unexpected EOF",
		`{"a":[`:                        "unexpected EOF",
		strings.Repeat("[", MaxDepth+1): "nests deeper",
	} {
		s := scan(input, 3)
		if s.Skip(); s.Err() == nil || !strings.Contains(s.Err().Error(), want) {
			t.Errorf("%.20s: got %v, want %q", input, s.Err(), want)
		}
	}
}

func TestReadingIsHeldToTheSameDepthAsSkipping(t *testing.T) {
	s := scan(strings.Repeat(`{"a":`, 2*MaxDepth), 1<<20)
	if decode(s); s.Err() == nil || !strings.Contains(s.Err().Error(), "nests deeper") {
		t.Errorf("got %v", s.Err())
	}
}

func TestSourceErrorIsNotEndOfInput(t *testing.T) {
	s := New(func() ([]byte, error) { return nil, io.ErrClosedPipe })
	if s.Skip(); !errors.Is(s.Err(), io.ErrClosedPipe) {
		t.Errorf("got %v", s.Err())
	}
}

func TestSloppyJSONIsRead(t *testing.T) {
	s := scan("[NaN, \"a\tb\\x\\ud800\xff\", ]", 64)
	var got []string
	for range s.Elements() {
		got = append(got, string(s.Text()))
	}
	if want := []string{"NaN", "a\tb\\x\\ud800\xff"}; s.Err() != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, s.Err(), want)
	}
}

func TestHugeValueIsCutAndPassed(t *testing.T) {
	s := scan(`"`+string(bytes.Repeat([]byte{'x'}, MaxValue))+`" 7`, 1<<20)
	if raw, whole := s.AppendRaw(nil); whole || len(raw) != MaxValue {
		t.Errorf("kept %d bytes, whole = %v", len(raw), whole)
	}
	if next, _ := s.Number(); next != 7 {
		t.Errorf("the next value is %v (%v)", next, s.Err())
	}
}
