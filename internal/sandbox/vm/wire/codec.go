package wire

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
)

// A message is its length, and then its fields in order: numbers as varints,
// and strings and lists after their lengths. Both ends are the same binary, so
// there are no tags or versions. JSON would alter file names that are not
// UTF-8, and gob is not meant for hostile input.

// The longest messages that each side accepts.
const (
	FromGuest = 64 << 10
	FromHost  = 16 << 20
)

// Send writes one message, which is a struct, with a single call to Write.
func Send(to io.Writer, message any) error {
	data := encode(make([]byte, 4, 128), reflect.ValueOf(message))
	binary.BigEndian.PutUint32(data, uint32(len(data)-4))
	_, err := to.Write(data)
	return err
}

// Receive reads one message of at most limit bytes, and nothing after it.
func Receive[T any](from io.Reader, limit uint32) (message T, err error) {
	var header [4]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return message, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > limit {
		return message, fmt.Errorf("%w: a message of %d bytes", ErrViolation, size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(from, data); err != nil {
		return message, err
	}
	if rest, ok := decode(data, reflect.ValueOf(&message).Elem()); !ok || len(rest) > 0 {
		return *new(T), fmt.Errorf("%w: a malformed message", ErrViolation)
	}
	return message, nil
}

func encode(data []byte, value reflect.Value) []byte {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			data = encode(data, value.Field(i))
		}
		return data
	case reflect.String:
		return append(binary.AppendVarint(data, int64(value.Len())), value.String()...)
	case reflect.Slice:
		data = binary.AppendVarint(data, int64(value.Len()))
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return append(data, value.Bytes()...)
		}
		for i := range value.Len() {
			data = encode(data, value.Index(i))
		}
		return data
	case reflect.Bool:
		if value.Bool() {
			return binary.AppendVarint(data, 1)
		}
		return binary.AppendVarint(data, 0)
	case reflect.Uint32, reflect.Uint64:
		return binary.AppendVarint(data, int64(value.Uint()))
	default:
		return binary.AppendVarint(data, value.Int())
	}
}

func decode(data []byte, value reflect.Value) (rest []byte, ok bool) {
	if value.Kind() == reflect.Struct {
		return decodeEach(data, value.NumField(), value.Field)
	}
	number, size := binary.Varint(data)
	if size <= 0 {
		return nil, false
	}
	data = data[size:]
	switch value.Kind() {
	case reflect.String, reflect.Slice:
		// Every element takes a byte at least, so a false length allocates nothing.
		if number < 0 || number > int64(len(data)) {
			return nil, false
		}
		return decodeList(data, int(number), value)
	case reflect.Bool:
		value.SetBool(number != 0)
		return data, true
	case reflect.Uint32, reflect.Uint64:
		value.SetUint(uint64(number))
		return data, !value.OverflowUint(uint64(number))
	default:
		value.SetInt(number)
		return data, !value.OverflowInt(number)
	}
}

func decodeList(data []byte, length int, value reflect.Value) (rest []byte, ok bool) {
	switch {
	case length == 0:
	case value.Kind() == reflect.String:
		value.SetString(string(data[:length]))
	case value.Type().Elem().Kind() == reflect.Uint8:
		value.SetBytes(data[:length:length])
	default:
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		return decodeEach(data, length, value.Index)
	}
	return data[length:], true
}

func decodeEach(data []byte, count int, part func(int) reflect.Value) (rest []byte, ok bool) {
	for i := range count {
		if data, ok = decode(data, part(i)); !ok {
			return nil, false
		}
	}
	return data, true
}
