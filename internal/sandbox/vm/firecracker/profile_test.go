package firecracker

import (
	"encoding/json"
	"strings"
	"testing"
)

// The file must say what the manual says, whatever the code does with it.
func TestTier0FileIsClosed(t *testing.T) {
	var file struct {
		Version int
		Config  json.RawMessage
	}
	p, err := tier0Profile()
	if err != nil || json.Unmarshal(tier0File, &file) != nil || file.Version != 1 {
		t.Fatalf("version %d, %v", file.Version, err)
	}
	if err := p.Config.admits(file.Config); err != nil || p.Config.Vsock != nil {
		t.Errorf("it has more than drives: %v, %v", p.Config.Vsock, err)
	}
	for _, d := range p.Config.Drives {
		if d.ReadOnly == (d.ID == "output") || d.Root != (d.ID == "root") {
			t.Errorf("drive %+v", d)
		}
	}
}

func TestRunningConfigurationIsHeldToTier0(t *testing.T) {
	const running = `{"balloon":null,"drives":[
		{"drive_id":"output","is_root_device":false,"cache_type":"Unsafe","is_read_only":false,"path_on_host":"output.img"},
		{"drive_id":"root","is_root_device":true,"is_read_only":true,"path_on_host":"root.img"},
		{"drive_id":"input","is_root_device":false,"is_read_only":true,"path_on_host":"input.img"}],
		"boot-source":{"kernel_image_path":"vmlinux"},"machine-config":{"vcpu_count":1,"mem_size_mib":768,"smt":false},
		"mmds-config":null,"network-interfaces":[],"vsock":null,"entropy":null,"pmem":[]}`
	p, _ := tier0Profile()
	if err := p.Config.admits([]byte(running)); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ from, to, want string }{
		{`"network-interfaces":[]`, `"network-interfaces":[{"iface_id":"eth0"}]`, "network-interfaces"},
		{`"mmds-config":null`, `"mmds-config":{}`, "mmds-config"},
		{`"vsock":null`, `"vsock":{"guest_cid":3,"uds_path":"vsock.sock"}`, "vsock"},
		{`"pmem":[]`, `"pmem":[{}]`, "pmem"},
		{`"balloon":null`, `"shared-folder":"/"`, "shared-folder"},
		{`true,"is_read_only":true`, `true,"is_read_only":false`, "drives"},
		{`true,"is_read_only":true`, `true`, "drives"},
		{`"input.img"`, `"/etc/passwd"`, "drives"},
		{`"drives":[`, `"drives":[{"drive_id":"more"},`, "drives"},
		{`768`, `769`, "size"},
		{running, `{}`, "size"},
		{running, `[`, "unreadable"},
	} {
		if err := p.Config.admits([]byte(strings.Replace(running, tc.from, tc.to, 1))); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %s: got %v", tc.to, err)
		}
	}
}
