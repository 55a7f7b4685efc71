package firecracker

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"albert/internal/guest/vmguest"
	"albert/internal/sandbox/javascript"
	"albert/internal/sandbox/vm/tier0"
)

// standIn is this binary playing Firecracker. It takes only the requests that
// are listed here, with these fields and types, and in an order that Firecracker
// takes. Its guest echoes its stream, or its script.
type standIn struct {
	// fault is the way in which it misbehaves, if any.
	fault  string
	log    *os.File
	state  string
	config object
}

// standInFields lists each request's fields; "?" marks those that may be left out.
var standInFields = map[string]string{
	"PUT /machine-config":  "mem_size_mib:float64 track_dirty_pages?bool vcpu_count:float64",
	"PUT /boot-source":     "boot_args?string initrd_path?string kernel_image_path:string",
	"PUT /drives":          "drive_id:string is_read_only:bool is_root_device:bool path_on_host:string",
	"PUT /vsock":           "guest_cid:float64 uds_path:string",
	"PUT /actions":         "action_type:string",
	"PATCH /vm":            "state:string",
	"PUT /snapshot/create": "mem_file_path:string snapshot_path:string snapshot_type?string",
	"PUT /snapshot/load":   "mem_backend:map snapshot_path:string",
	"GET /vm/config":       "",
}

// playFirecracker takes the arguments "stand-in FOLDER", then those of Firecracker or its jailer.
func playFirecracker() {
	if len(os.Args) < 3 || os.Args[1] != "stand-in" {
		return
	}
	fault, _ := os.ReadFile(filepath.Join(os.Args[2], "fault"))
	s := &standIn{fault: string(fault), state: "new", config: object{
		"drives": []any{}, "network-interfaces": []any{}, "pmem": []any{}, "mmds-config": nil, "vsock": nil, "balloon": nil,
	}}
	var err error
	s.log, err = os.OpenFile(filepath.Join(os.Args[2], "log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	orExit(err)
	arguments := os.Args[3:]
	if slices.Contains(arguments, "--exec-file") {
		arguments = playJailer(arguments)
	}
	flags := flag.NewFlagSet("firecracker", flag.ExitOnError)
	socket := flags.String("api-sock", "", "")
	flags.String("level", "", "")
	orExit(flags.Parse(arguments))
	if s.fault == "exit" {
		orExit(errors.New("no such \x1b[2J device"))
	}
	listener, err := net.Listen("unix", *socket)
	orExit(err)
	orExit(http.Serve(listener, s))
}

func playJailer(arguments []string) (rest []string) {
	flags := flag.NewFlagSet("jailer", flag.ExitOnError)
	id, program, base := flags.String("id", "", ""), flags.String("exec-file", "", ""), flags.String("chroot-base-dir", "", "")
	uid, gid := flags.Int("uid", 0, ""), flags.Int("gid", 0, "")
	orExit(flags.Parse(arguments))
	root := filepath.Join(*base, filepath.Base(*program), *id, "root")
	orExit(errors.Join(os.Chown(root, *uid, *gid), syscall.Chroot(root), os.Chdir("/"), syscall.Setgid(*gid), syscall.Setuid(*uid)))
	return flags.Args()
}

func orExit(err error) {
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	fmt.Fprintf(s.log, "%s %s %s\n", r.Method, r.URL.Path, raw)
	var body object
	_ = json.Unmarshal(raw, &body) // a missing body fails the check of fields
	call := r.Method + " " + r.URL.Path
	if id, ok := body["drive_id"].(string); ok {
		call = strings.TrimSuffix(call, "/"+id)
	}
	err := checkFields(call, body)
	if err == nil {
		err = s.do(call, body)
	}
	switch {
	case err != nil:
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(object{"fault_message": err.Error()})
	case r.Method == http.MethodGet:
		_ = json.NewEncoder(w).Encode(s.config)
	default:
		w.WriteHeader(http.StatusNoContent)
		_ = http.NewResponseController(w).Flush()
		if body["state"] == "Resumed" {
			go s.playGuest()
		}
	}
}

func checkFields(call string, body object) error {
	fields, known := standInFields[call]
	if !known {
		return errors.New("invalid request method or path")
	}
	unknown := maps.Clone(body)
	for field := range strings.FieldsSeq(fields) {
		at := strings.IndexAny(field, ":?")
		value, given := body[field[:at]]
		if (given || field[at] == ':') && !strings.HasPrefix(fmt.Sprintf("%T", value), field[at+1:]) {
			return fmt.Errorf("bad field %s", field)
		}
		delete(unknown, field[:at])
	}
	if len(unknown) > 0 {
		return fmt.Errorf("unknown fields %v", unknown)
	}
	return nil
}

func (s *standIn) do(call string, body object) error {
	before := s.state == "new" || s.state == "configured"
	switch {
	case s.fault == "deaf":
		select {}
	case s.fault == "no KVM" && call == "PUT /actions":
		return errors.New("error creating KVM object")
	case call == "GET /vm/config":
		return nil
	case call == "PUT /snapshot/load" && s.state == "new":
		return s.load(body)
	case call == "PUT /actions" && body["action_type"] == "InstanceStart" && before && s.config["boot-source"] != nil:
		s.state = "Resumed"
		fmt.Print(vmguest.Ready + "\r\n")
		return nil
	case call == "PATCH /vm" && !before && (body["state"] == "Paused" || body["state"] == "Resumed"):
		s.state = body["state"].(string)
		return nil
	case call == "PUT /snapshot/create" && s.state == "Paused":
		saved, _ := json.Marshal(s.config)
		return errors.Join(os.WriteFile(body["snapshot_path"].(string), saved, 0o600), os.WriteFile(body["mem_file_path"].(string), nil, 0o600))
	case call == "PUT /drives" && before:
		s.state, s.config["drives"] = "configured", append(s.config["drives"].([]any), body)
		return openDrive(body)
	case call == "PUT /boot-source" && before:
		s.state, s.config["boot-source"] = "configured", body
		return errors.Join(open(body["kernel_image_path"], os.O_RDONLY), open(body["initrd_path"], os.O_RDONLY))
	case (call == "PUT /machine-config" || call == "PUT /vsock") && before:
		s.state, s.config[strings.TrimPrefix(call, "PUT /")] = "configured", body
		return nil
	}
	return fmt.Errorf("not allowed in the state %s", s.state)
}

func (s *standIn) load(body object) error {
	saved, err := os.ReadFile(body["snapshot_path"].(string))
	if err == nil {
		err = errors.Join(json.Unmarshal(saved, &s.config), open(body["mem_backend"].(object)["backend_path"], os.O_RDONLY))
	}
	for _, d := range s.config["drives"].([]any) {
		err = errors.Join(err, openDrive(d.(object)))
	}
	if device, ok := s.config["vsock"].(object); ok {
		listener, err := net.Listen("unix", device["uds_path"].(string))
		orExit(err)
		go s.playVsock(listener)
	}
	if s.fault == "network" {
		s.config["network-interfaces"] = []any{object{"iface_id": "eth0"}}
	}
	s.state = "Paused"
	return err
}

func openDrive(d object) error {
	if d["is_read_only"] == true {
		return open(d["path_on_host"], os.O_RDONLY)
	}
	return open(d["path_on_host"], os.O_RDWR)
}

func open(name any, how int) error {
	file, err := os.OpenFile(fmt.Sprint(name), how, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func (s *standIn) playVsock(listener net.Listener) {
	conn, err := listener.Accept()
	orExit(err)
	defer conn.Close()
	lines := bufio.NewReader(conn)
	if line, _ := lines.ReadString('\n'); line != fmt.Sprintf("CONNECT %d\n", vmguest.VsockPort) || s.fault == "no listener" {
		return
	}
	fmt.Fprint(conn, "OK 1073741824\n")
	if s.fault == "talkative" {
		fmt.Fprint(conn, "early")
	}
	_, _ = io.Copy(conn, lines)
}

// playGuest plays the guest of a Tier 0 machine.
func (s *standIn) playGuest() {
	if s.config["vsock"] != nil || s.fault == "hang" {
		return
	}
	input, err := os.ReadFile(inputFile)
	orExit(err)
	var job tier0.Job
	orExit(tier0.Read(bytes.NewReader(input), tier0.DriveBytes, &job))
	output, err := os.OpenFile(outputFile, os.O_WRONLY, 0)
	orExit(err)
	switch s.fault {
	case "panic":
		fmt.Print(strings.Repeat("noise\n", 200_000), "Kernel panic")
	case "swap": // as a Firecracker that its guest has taken over might
		orExit(errors.Join(os.Remove(outputFile), os.Symlink(job.Code, outputFile)))
	default:
		orExit(tier0.Write(output, tier0.Result{Outcome: javascript.Outcome{Output: job.Code, Problem: fmt.Sprintf("%x", job.Seed)}}))
	}
	os.Exit(0)
}
