package picture

import (
	"bytes"
	"image"
	"os"
	"slices"
	"testing"

	"albert/internal/home/hometest"
)

func FuzzAnyOrientationKeepsEveryPixel(f *testing.F) {
	f.Add(hometest.Value(os.ReadFile("../testdata/sideways.jpg")))
	f.Add([]byte("Exif\x00\x00II*\x00\x08\x00\x00\x00\xff\xff\x12\x01\x03\x00\x01\x00\x00\x00\x07\x00\x00\x00"))
	f.Add([]byte("Exif\x00\x00MM\x00*\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		source := image.NewRGBA(image.Rect(0, 0, 3, 2))
		for i := range source.Pix {
			source.Pix[i] = byte(i)
		}
		turn := orientation(data)
		turned := upright(source, turn)
		if turn > 8 || (turned.Rect.Dx() == 2) != (turn >= firstSideways) || !bytes.Equal(slices.Sorted(slices.Values(turned.Pix)), source.Pix) {
			t.Errorf("orientation %d gave %v", turn, turned)
		}
	})
}
