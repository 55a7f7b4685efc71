package terminal

import "golang.org/x/sys/unix"

type termFlags = uint64

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA
