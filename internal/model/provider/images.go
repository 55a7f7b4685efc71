package provider

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"sync"

	"albert/internal/model"
)

const (
	// A request holds fewer than twice this many images. The oldest go this many
	// at a time, so that the start of the request seldom changes.
	imageBatch = 10

	refusedNote = "\n[An image is left out here: this model did not accept it. Tell the owner that you cannot see it; do not guess what it shows.]"
	oldNote     = "\n[An older image is left out here. Read it again if you need it.]"
)

var errImages = errors.New("the provider may have rejected the images")

type imageSum = [sha256.Size]byte

// refusedImages holds the images without which a rejected request went through.
// Each new image gets a try, so that one bad image does not blind a model.
type refusedImages struct{ sums sync.Map }

func (r *refusedImages) add(sums []imageSum) {
	for _, sum := range sums {
		r.sums.Store(sum, true)
	}
}

// sendable leaves out refused and old images, and lists those that stay.
func (r *refusedImages) sendable(messages []model.Message) (_ []model.Message, kept []imageSum) {
	total := 0
	replaceImages(messages, func(model.Image) string { total++; return "" })
	old := (total/imageBatch - 1) * imageBatch
	messages = replaceImages(messages, func(image model.Image) string {
		if old--; old >= 0 {
			return oldNote
		}
		sum := sha256.Sum256(image.Data)
		if _, refused := r.sums.Load(sum); refused {
			return refusedNote
		}
		kept = append(kept, sum)
		return ""
	})
	return messages, kept
}

func withoutImages(messages []model.Message) []model.Message {
	return replaceImages(messages, func(model.Image) string { return refusedNote })
}

// replaceImages returns a copy with a note in place of each image that has one.
func replaceImages(messages []model.Message, noteFor func(model.Image) string) []model.Message {
	hasImages := func(result model.Result) bool { return len(result.Images) > 0 }
	if !slices.ContainsFunc(messages, func(m model.Message) bool { return slices.ContainsFunc(m.Results, hasImages) }) {
		return messages
	}
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Results = slices.Clone(messages[i].Results)
		for j := range messages[i].Results {
			result := &messages[i].Results[j]
			result.Images = slices.DeleteFunc(slices.Clone(result.Images), func(image model.Image) bool {
				note := noteFor(image)
				result.Text += note
				return note != ""
			})
		}
	}
	return messages
}

func dataURL(image model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
