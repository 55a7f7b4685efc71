package workspace

// Scans counts the times that every declared folder was read.
func (t *Tree) Scans() int { return t.index.scans }
