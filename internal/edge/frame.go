package edge

import (
	"encoding/binary"
	"fmt"
	"io"
)

// writeFrame writes each field behind its length.
func writeFrame(to io.Writer, fields ...[]byte) error {
	var frame []byte
	for _, field := range fields {
		frame = append(binary.BigEndian.AppendUint32(frame, uint32(len(field))), field...)
	}
	_, err := to.Write(frame)
	return err
}

// readFrame reads one field for each limit.
func readFrame(from io.Reader, limits ...uint32) (fields [][]byte, err error) {
	for _, limit := range limits {
		var length uint32
		if err := binary.Read(from, binary.BigEndian, &length); err != nil {
			return nil, err
		}
		if length > limit {
			return nil, fmt.Errorf("it sent a field of %d bytes, and the limit is %d", length, limit)
		}
		field := make([]byte, length)
		if _, err := io.ReadFull(from, field); err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}
