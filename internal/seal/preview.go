package seal

// Preview says how f differs from the seal in dir, or gives nil. It has no key
// and believes a forged seal, so it serves to warn and never to accept.
func Preview(dir string, f Files) *Mismatch {
	sealed, err := peek(dir)
	m := compare(sealed.Files, f)
	if m.unsealed = err; len(m.Changed) == 0 && !m.Binary {
		return nil
	}
	return m
}
