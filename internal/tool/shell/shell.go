// Package shell is the tool that runs a command line in a fresh sandbox.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"albert/internal/change"
	"albert/internal/egress/broker"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/buildcache"
	"albert/internal/tool"
)

const (
	defaultSeconds = 120
	maxSeconds     = 3600
	maxCommand     = 128<<10 - 1 // what Linux takes as one argument
	maxOutput      = 256 << 20
)

const description = "Run bash in the workspace, in a fresh sandbox with no network but to `hosts`. " +
	"Only workspace changes persist; .git is read-only. To propose a file elsewhere, write it to $ALBERT_EXCHANGE/<absolute path>."

var schema = tool.Object(`"command":{"type":"string"},"timeout_seconds":{"type":"integer"},`+
	`"hosts":{"type":"array","items":{"type":"string"}},"credentials":{"type":"array","items":{"type":"string"}}`, `"command"`)

type arguments struct {
	Command        string   `json:"command"`
	TimeoutSeconds float64  `json:"timeout_seconds"` // the schema takes 30.0 for an integer
	Hosts          []string `json:"hosts,omitempty"`
	Credentials    []string `json:"credentials,omitempty"`
}

// Options is what the tool runs commands with.
type Options struct {
	Backend sandbox.Backend
	Broker  *broker.Broker
	Cache   *buildcache.Cache
	Limits  sandbox.Limits
	// BinDirs is where commands are looked for first.
	BinDirs []string
	// Pinned, when set, gives the sandbox.Spec.Pinned of a command.
	Pinned func(command string) (map[string]string, error)
}

type shell struct {
	Options
	path string
}

// Tool returns the shell tool.
func Tool(o Options) (tool.Tool, error) {
	o.Limits = o.Limits.WithDefaults()
	s := shell{o, strings.Join(append(slices.Clone(o.BinDirs), sandbox.SystemPath), ":")}
	text := description
	usable, err := o.Broker.Credentials()
	if len(usable) > 0 {
		text += " Each of `credentials` is set as $NAME, for authentication headers to its hosts: " + broker.Names(usable) + "."
	}
	return tool.Tool{Name: "shell", Description: text, Schema: schema, Describe: tool.Typed(s.describe)}, err
}

func (s shell) describe(scope tool.Scope, args arguments) (tool.Action, error) {
	switch {
	case strings.TrimSpace(args.Command) == "":
		return tool.Action{}, errors.New("the command is empty")
	case strings.ContainsRune(args.Command, 0):
		return tool.Action{}, errors.New(`the command holds a NUL character; write it as an escape, such as printf '\0'`)
	case len(args.Command) > maxCommand:
		return tool.Action{}, errors.New("the command is over 128 KB; put it in a file and run that")
	case args.TimeoutSeconds < 0 || args.TimeoutSeconds > maxSeconds:
		return tool.Action{}, fmt.Errorf("timeout_seconds must be from 1 to %d", maxSeconds)
	}
	network, err := s.planNetwork(args)
	if err != nil {
		return tool.Action{}, err
	}
	var reads []layer.Path
	for _, folder := range scope.Files.Folders() {
		reads = append(reads, layer.Path{Name: folder.Path, Layer: folder.Layer, Root: folder.Path})
	}
	return tool.Action{
		Effects: gate.Effects{
			Declared: true, Command: true, Undoable: true, Reads: reads, Labels: gate.Private | gate.Untrusted,
			Irreversible: network.granted(), Destinations: network.destinations, Credentials: network.request.Credentials,
		},
		Summary:   args.Command,
		Contained: !network.granted(),
		Run:       func(ctx context.Context) (tool.Result, error) { return s.run(ctx, scope, args, network) },
	}, nil
}

func (s shell) run(ctx context.Context, scope tool.Scope, args arguments, network network) (tool.Result, error) {
	mounts, err := scope.Files.Mounts()
	if err != nil {
		return tool.Result{}, err
	}
	shelf, err := s.borrowCache(mounts, network)
	if err != nil {
		return tool.Result{}, err
	}
	var cached []change.Change
	defer func() { shelf.Return(cached) }()
	spec := sandbox.Spec{Mounts: mounts, Limits: s.Limits, Cache: shelf.Dir}
	if s.Pinned != nil {
		if spec.Pinned, err = s.Pinned(args.Command); err != nil {
			return tool.Result{}, err
		}
	}
	box, err := s.Backend.Create(ctx, spec)
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Release: func() { _ = box.Destroy() }}
	output := newExcerpt(scope.MaxResult)
	exit, err := s.execute(ctx, box, args, &network, output)
	if err == nil {
		result.Changes, err = box.CopyOut()
	}
	if err == nil {
		cached, _ = box.CopyOutCache() // what cannot be read is not kept
		result.Text, result.Failed = output.text(network.annotate(s.exitNote(box, exit, output))), exit.Code != 0
		if left := box.LeftInHome(); len(left) > 0 {
			result.Notes = []string{fmt.Sprintf("Not saved: %q. A command's home folder is scratch; "+
				"write to the workspace, or propose the file through $ALBERT_EXCHANGE.", left)}
		}
		return result, nil
	}
	result.Release()
	dropped := "its changes were dropped"
	if network.opened {
		dropped += ", but what it sent stays sent"
	}
	if limit, ok := errors.AsType[*sandbox.LimitError](err); ok {
		note := fmt.Sprintf("[%v; %s. %s]", limit, dropped, remedy(limit.Resource))
		return tool.Result{Text: output.text(network.annotate(note)), Failed: true}, nil
	}
	return tool.Result{}, fmt.Errorf("the command did not finish, and %s: %w", dropped, err)
}

func (s shell) execute(ctx context.Context, box sandbox.Sandbox, args arguments, n *network, output *excerpt) (sandbox.Exit, error) {
	env, closeProxy, err := n.open(s.Broker, box)
	if err != nil {
		return sandbox.Exit{}, err
	}
	defer closeProxy()
	program := interpreter()
	return box.Execute(ctx, sandbox.Command{
		Argv:      []string{program, "-c", args.Command},
		Env:       slices.Concat(env, cacheEnvironment(n), []string{"PATH=" + s.path, "SHELL=" + program}),
		Stdout:    output,
		Stderr:    output,
		Timeout:   time.Duration(cmp.Or(args.TimeoutSeconds, defaultSeconds)) * time.Second,
		MaxOutput: maxOutput,
	})
}

// interpreter is bash, which models write for, unless the system has none.
func interpreter() string {
	if _, err := os.Stat("/bin/bash"); err != nil {
		return "/bin/sh"
	}
	return "/bin/bash"
}

func (s shell) exitNote(box sandbox.Sandbox, exit sandbox.Exit, output *excerpt) string {
	_, imaged := box.(sandbox.Imaged)
	switch {
	case exit.Code == 0 && output.total == 0:
		return "[no output]"
	case exit.Code == 0:
		return ""
	case output.mentions("No space left on device"):
		return fmt.Sprintf("[exit status %d; the disk limit is %d MB. %s]", exit.Code, s.Limits.DiskMB, remedy(sandbox.Disk))
	case output.mentions("cross-device link"):
		return fmt.Sprintf("[exit status %d; here only mv can rename an existing folder.]", exit.Code)
	case output.mentions("too large for defined data type"):
		return fmt.Sprintf("[exit status %d; commands cannot change files of another user or group, but the file tools can.]", exit.Code)
	case output.mentions("pyenv: cannot rehash"):
		return fmt.Sprintf("[exit status %d; the owner's Python is read-only, so install into a venv in the workspace.]", exit.Code)
	case exit.Code == 127 && output.mentions("command not found") && imaged:
		return "[exit status 127; system programs come from the guest image, and the owner adds one with `albert sandbox build-image --package NAME`.]"
	case exit.Code == 127 && output.mentions("command not found"):
		return "[exit status 127; if the owner has that program on PATH, `albert init --find-toolchains` brings it here.]"
	case output.mentions("Read-only file system"):
		return fmt.Sprintf("[exit status %d; only the workspace can be changed, and its .git cannot, so the owner commits.]", exit.Code)
	case lacksNetwork(output):
		return fmt.Sprintf("[exit status %d; a command reaches only the hosts named in `hosts`, through $HTTPS_PROXY.]", exit.Code)
	default:
		return fmt.Sprintf("[exit status %d]", exit.Code)
	}
}

func remedy(resource sandbox.Resource) string {
	switch resource {
	case sandbox.Time:
		return fmt.Sprintf("timeout_seconds can be up to %d.", maxSeconds)
	case sandbox.Output:
		return "Print less, or write to a file."
	default:
		return "The owner can raise it under [limits] in config.toml."
	}
}
