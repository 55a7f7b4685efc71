// Package faults runs the real binary through crashes, full disks, a locked
// keychain, a wrong clock, cut streams, long use and homes of earlier releases.
// Its tests run a seeded slice, and with -full their whole size.
package faults
