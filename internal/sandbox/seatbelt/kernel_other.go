//go:build !darwin

package seatbelt

import (
	"errors"
	"os"
)

func thisKernel() kernel { return nil }

func clone(*os.File, folder, string) error { return errors.ErrUnsupported }

func unlock(folder, string) {}
