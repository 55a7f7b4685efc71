package firecracker

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
)

const maxAnswerBytes = 64 << 10

// api speaks to one Firecracker process, a request at a time.
type api struct{ conn net.Conn }

// request is one call of the API. A nil body is not sent.
type request struct {
	method, path string
	body         any
}

type object = map[string]any

// bootRequests start a new machine.
func bootRequests(c config, kernelArguments string) []request {
	requests := []request{
		{http.MethodPut, "/machine-config", object{"vcpu_count": c.Machine.CPUs, "mem_size_mib": c.Machine.MemoryMB, "track_dirty_pages": true}},
		{http.MethodPut, "/boot-source", object{"kernel_image_path": kernelFile, "initrd_path": initramfsFile, "boot_args": kernelArguments}},
	}
	for _, d := range c.Drives {
		requests = append(requests, request{http.MethodPut, "/drives/" + d.ID, d})
	}
	if c.Vsock != nil {
		requests = append(requests, request{http.MethodPut, "/vsock", c.Vsock})
	}
	return append(requests, request{http.MethodPut, "/actions", object{"action_type": "InstanceStart"}})
}

// saveRequests write a snapshot. The first diff after a boot is complete, and
// unlike a full snapshot it takes no disk for memory that was never touched.
func saveRequests() []request {
	return []request{
		{http.MethodPatch, "/vm", object{"state": "Paused"}},
		{http.MethodPut, "/snapshot/create", object{"snapshot_type": "Diff", "snapshot_path": stateFile, "mem_file_path": memoryFile}},
	}
}

// loadRequest restores a snapshot and leaves it paused.
func loadRequest() request {
	return request{http.MethodPut, "/snapshot/load", object{
		"snapshot_path": stateFile, "mem_backend": object{"backend_type": "File", "backend_path": memoryFile},
	}}
}

func configRequest() request { return request{http.MethodGet, "/vm/config", nil} }

func resumeRequest() request { return request{http.MethodPatch, "/vm", object{"state": "Resumed"}} }

func (a api) send(ctx context.Context, requests ...request) error {
	for _, r := range requests {
		if _, err := a.ask(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (a api) ask(ctx context.Context, r request) ([]byte, error) {
	defer context.AfterFunc(ctx, func() { _ = a.conn.Close() })()
	status, answer, err := a.exchange(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", r.method, r.path, err)
	}
	if status != http.StatusOK && status != http.StatusNoContent {
		var fault struct {
			Message string `json:"fault_message"`
		}
		_ = json.Unmarshal(answer, &fault) // without it, the status has to do
		return nil, fmt.Errorf("%s %s: status %d: %.500q", r.method, r.path, status, fault.Message)
	}
	return answer, nil
}

func (a api) exchange(ctx context.Context, r request) (status int, answer []byte, err error) {
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return 0, nil, err
		}
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, "http://localhost"+r.path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	sent.Header.Set("Content-Type", "application/json")
	if err := sent.Write(a.conn); err != nil {
		return 0, nil, err
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(a.conn, maxAnswerBytes)), sent)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}
