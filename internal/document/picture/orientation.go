package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// Exif numbers the orientations from 1 to 8. From this one on, rows are columns.
const firstSideways = 5

// orientation reads how a camera was held from a JPEG's Exif data.
func orientation(data []byte) int {
	const orientationTag, entryBytes = 0x112, 12
	_, exif, _ := bytes.Cut(data[:min(len(data), 128<<10)], []byte("Exif\x00\x00"))
	if len(exif) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := exif[min(int64(order.Uint32(exif[4:])), int64(len(exif))):]
	for i := 0; 2+(i+1)*entryBytes <= len(directory) && i < int(order.Uint16(directory)); i++ {
		entry := directory[2+i*entryBytes:]
		if turn := int(order.Uint16(entry[8:])); order.Uint16(entry) == orientationTag && turn <= 8 {
			return turn
		}
	}
	return 1
}

func upright(source *image.RGBA, turn int) *image.RGBA {
	if turn <= 1 {
		return source
	}
	width, height := source.Rect.Dx(), source.Rect.Dy()
	turned := image.NewRGBA(source.Rect)
	if turn >= firstSideways {
		turned = image.NewRGBA(image.Rect(0, 0, height, width))
	}
	mirrored := turn == 2 || turn == 3 || turn == 7 || turn == 8
	flipped := turn == 3 || turn == 4 || turn == 6 || turn == 7
	for y := range height {
		for x := range width {
			toX, toY := x, y
			if mirrored {
				toX = width - 1 - x
			}
			if flipped {
				toY = height - 1 - y
			}
			if turn >= firstSideways {
				toX, toY = toY, toX
			}
			turned.SetRGBA(toX, toY, source.RGBAAt(x, y))
		}
	}
	return turned
}
