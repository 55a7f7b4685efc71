package terminal

import "golang.org/x/sys/unix"

type termFlags = uint32

const getTermios, setTermios = unix.TCGETS, unix.TCSETS
