// Package importrules holds the test that keeps each dangerous ability in the
// packages that are reviewed for it. It has no code of its own.
package importrules
