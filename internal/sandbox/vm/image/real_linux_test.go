package image_test

import (
	"testing"

	"albert/internal/sandbox/vm/image/imagetest"
)

func TestBuiltImage(t *testing.T) { t.Log(imagetest.Image(t)) }
