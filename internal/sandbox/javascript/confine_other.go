//go:build !linux

package javascript

import "errors"

var errNotLinux = errors.New("scripts run only on Linux, where their engine can be confined")

func prepareChild() (string, error) { return "", errNotLinux }

func confine(int, int) error { return errNotLinux }
