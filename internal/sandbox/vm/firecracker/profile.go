package firecracker

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
)

// Firecracker finds its files by these names in its own folder, which under the
// jailer is its root. A snapshot records them, so it fits every machine's folder.
const (
	kernelFile    = "vmlinux"
	initramfsFile = "initramfs"
	rootFile      = "root.img"
	inputFile     = "input.img"
	outputFile    = "output.img"
	stateFile     = "state"
	memoryFile    = "memory"
	apiSocket     = "api.sock"
	vsockSocket   = "vsock.sock"
)

// tier0File is released: a change goes in a new file with the next version.
//
//go:embed tier0-v1.json
var tier0File []byte

// profile is all that a machine has.
type profile struct {
	Version int `json:"version"`
	// Channel tells the guest how it is spoken to.
	Channel string `json:"channel"`
	Config  config `json:"config"`
}

// config is the part of Firecracker's configuration that a profile can set. It
// has no room for a network interface or MMDS, so no request can ask for one.
type config struct {
	Machine machineConfig `json:"machine-config"`
	Drives  []drive       `json:"drives"`
	Vsock   *vsock        `json:"vsock"`
}

type machineConfig struct {
	CPUs     int `json:"vcpu_count"`
	MemoryMB int `json:"mem_size_mib"`
}

type drive struct {
	ID       string `json:"drive_id"`
	Path     string `json:"path_on_host"`
	Root     bool   `json:"is_root_device"`
	ReadOnly bool   `json:"is_read_only"`
}

type vsock struct {
	CID  int    `json:"guest_cid"`
	Path string `json:"uds_path"`
}

func tier0Profile() (p profile, err error) {
	err = json.Unmarshal(tier0File, &p)
	return p, err
}

// sandboxProfile has the read-only root, and one vsock device for the stream to the host.
func sandboxProfile(memoryMB int) profile {
	const mostCPUs, firstGuestCID = 4, 3
	return profile{Version: 1, Channel: "vsock", Config: config{
		// The API's description allows one CPU or an even number.
		Machine: machineConfig{CPUs: max(min(runtime.NumCPU(), mostCPUs)&^1, 1), MemoryMB: memoryMB},
		Drives:  []drive{{ID: "root", Path: rootFile, Root: true, ReadOnly: true}},
		Vsock:   &vsock{CID: firstGuestCID, Path: vsockSocket},
	}}
}

// admits holds an answer to GET /vm/config to c. Whatever else the machine has is
// refused, even a kind of device that a later Firecracker adds.
func (c config) admits(answer []byte) error {
	var sections map[string]any
	var running config
	if err := cmp.Or(json.Unmarshal(answer, &sections), json.Unmarshal(answer, &running)); err != nil {
		return fmt.Errorf("its configuration is unreadable: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		list, isList := sections[name].([]any)
		absent := sections[name] == nil || isList && len(list) == 0
		if !absent && !slices.Contains([]string{"boot-source", "machine-config", "drives", "vsock"}, name) {
			return fmt.Errorf("it has %q", name)
		}
	}
	byID := func(drives []drive) []drive {
		return slices.SortedFunc(slices.Values(drives), func(a, b drive) int { return cmp.Compare(a.ID, b.ID) })
	}
	switch {
	case running.Machine != c.Machine:
		return fmt.Errorf("its size is %+v, not %+v", running.Machine, c.Machine)
	case !slices.Equal(byID(running.Drives), byID(c.Drives)):
		return fmt.Errorf("its drives are %#v", running.Drives)
	case (running.Vsock == nil) != (c.Vsock == nil) || c.Vsock != nil && *running.Vsock != *c.Vsock:
		return fmt.Errorf("its vsock device is %#v", running.Vsock)
	}
	return nil
}
