//go:build !linux

package confined

import "errors"

var errNotLinux = errors.New("a process can be confined only on Linux")

func prepareChild() (string, error) { return "", errNotLinux }

func confine(int, int, ...string) error { return errNotLinux }
