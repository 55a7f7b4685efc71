package vmm

import (
	"bytes"
	"strings"
	"sync"

	"albert/internal/guest/vmguest"
	"albert/internal/visible"
)

const consoleLimit = 4096

// console keeps the end of what a monitor and its guest print.
type console struct {
	ready chan struct{} // closed when the guest says so

	mu       sync.Mutex
	tail     []byte
	wasReady bool
}

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tail = append(c.tail, p...)
	// With the line's end sent, none of it is left over for every restored copy.
	if !c.wasReady && bytes.Contains(c.tail, []byte(vmguest.Ready+"\r\n")) {
		c.wasReady = true
		close(c.ready)
	}
	c.tail = append(c.tail[:0], c.tail[max(len(c.tail)-consoleLimit, 0):]...)
	return len(p), nil
}

// String is safe to show in a terminal.
func (c *console) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return visible.Text(strings.TrimSpace(strings.ReplaceAll(string(c.tail), "\r\n", "\n")))
}
