package guest

import "albert/internal/sandbox/parser"

// Main returns at once unless this process was started to parse something, and
// then never returns. A sandbox's guest does not get this far.
func Main() { parser.Main() }
