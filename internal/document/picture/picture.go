// Package picture prepares images for models. Only Recognise may be called
// outside a confined process.
package picture

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // registers its format
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff" // registers its format
	_ "golang.org/x/image/webp" // registers its format

	"albert/internal/model"
)

const (
	// LongestSide is the size past which providers scale an image down themselves.
	LongestSide = 1568
	maxPixels   = 120_000_000
	usualBytes  = 600 << 10
)

// Recognise reports whether head begins a PNG, JPEG, GIF, TIFF or WebP file.
func Recognise(head []byte) bool {
	for _, mark := range []string{"\x89PNG\r\n", "\xff\xd8\xff", "II*\x00", "MM\x00*"} {
		if bytes.HasPrefix(head, []byte(mark)) {
			return true
		}
	}
	if len(head) < 12 {
		return false
	}
	gif := (string(head[:6]) == "GIF87a" || string(head[:6]) == "GIF89a") && bytes.IndexByte(head, 0) > 0
	return gif || string(head[:4]) == "RIFF" && string(head[8:12]) == "WEBP"
}

// Prepared is an image, and what it was made from.
type Prepared struct {
	Image         model.Image
	Format        string
	Width, Height int
}

// Prepare decodes an image and encodes it anew.
func Prepare(data []byte) (Prepared, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Prepared{}, damaged(err)
	}
	if pixels := int64(config.Width) * int64(config.Height); pixels <= 0 || pixels > maxPixels {
		return Prepared{}, fmt.Errorf("it has %d by %d pixels, and the limit is %d million", config.Width, config.Height, maxPixels/1_000_000)
	}
	source, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return Prepared{}, damaged(err)
	}
	turn := orientation(data)
	if turn >= firstSideways {
		config.Width, config.Height = config.Height, config.Width
	}
	encoded, err := Encode(upright(shrink(source), turn), format != "jpeg")
	return Prepared{encoded, format, config.Width, config.Height}, err
}

func damaged(cause error) error {
	return fmt.Errorf("the image is damaged, or of a rare kind (%w)", cause)
}

// shrink fits an image within LongestSide, on white.
func shrink(source image.Image) *image.RGBA {
	size := source.Bounds().Size()
	longest := max(size.X, size.Y, LongestSide)
	fitted := image.NewRGBA(image.Rect(0, 0, max(size.X*LongestSide/longest, 1), max(size.Y*LongestSide/longest, 1)))
	draw.Draw(fitted, fitted.Rect, image.White, image.Point{}, draw.Src)
	if longest == LongestSide {
		draw.Draw(fitted, fitted.Rect, source, source.Bounds().Min, draw.Over)
	} else {
		draw.BiLinear.Scale(fitted, fitted.Rect, source, source.Bounds(), draw.Over, nil)
	}
	return fitted
}

// Encode gives a PNG for a sharp image that stays small as one, and else a JPEG.
func Encode(source image.Image, sharp bool) (model.Image, error) {
	var out bytes.Buffer
	if sharp {
		if err := png.Encode(&out, source); err != nil || out.Len() <= usualBytes {
			return model.Image{MediaType: "image/png", Data: out.Bytes()}, err
		}
	}
	for quality := 85; ; quality -= 20 {
		out.Reset()
		if err := jpeg.Encode(&out, source, &jpeg.Options{Quality: quality}); err != nil || out.Len() <= usualBytes || quality < 30 {
			return model.Image{MediaType: "image/jpeg", Data: out.Bytes()}, err
		}
	}
}
